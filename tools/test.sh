#!/usr/bin/env bash
# Installs what is missing, runs every check, then the tests. Arguments go to pytest; paths are from the project's root.
set -euo pipefail
source "$(dirname "$0")/env.sh"

ruff check --quiet
ruff format --check --quiet
mypy
lint-imports --no-logo
tools/check.sh
# .tools has Postgres, Gitea and the like, if they were installed; without one, its tests say that they were skipped.
PATH="$PATH:$PWD/.tools/bin" exec pytest -n auto --dist loadgroup "$@"
