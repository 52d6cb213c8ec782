#!/usr/bin/env bash
# Installs what is missing, runs every check, the tests and then the quick claims.
# Arguments go to pytest; paths are from the project's root.
set -euo pipefail
source "$(dirname "$0")/env.sh"

ruff check --quiet
ruff format --check --quiet
mypy
lint-imports --no-logo
tools/check.sh

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# The manual is held against the code, with none of the developer's state or settings. stilltrue.toml names its pages.
(unset "${!STILLTRUE_@}" && STILLTRUE_HOME=$scratch stilltrue verify --no-judge --dry-run)

# .tools has Postgres, Gitea and the like, if they were installed; without one, its tests say that they were skipped.
PATH="$PATH:$PWD/.tools/bin" pytest -n auto --dist loadgroup --junitxml="$scratch/tests.xml" "$@"

# A claim whose test was skipped or left out is only said to be unchecked, unless REQUIRE_PROGRAMS is set, as in CI.
if [ -n "${REQUIRE_PROGRAMS:-}" ]; then
  python tools/claims.py --junit "$scratch/tests.xml"
else
  python tools/claims.py --junit "$scratch/tests.xml" --lenient
fi
