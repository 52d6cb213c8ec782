#!/usr/bin/env bash
# Installs what is missing, runs every check, the tests and then the quick claims.
# Arguments go to pytest; paths are from the project's root.
set -euo pipefail
source "$(dirname "$0")/env.sh"

ruff check --quiet
ruff format --check --quiet
mypy --num-workers auto
lint-imports --no-logo
tools/check.sh

# The tests sync many small files, and are much quicker in memory. They need 2 GB there, and to run scripts.
if grep -qs '^[^ ]* /dev/shm ' /proc/mounts && ! grep -q '^[^ ]* /dev/shm .*noexec' /proc/mounts &&
  [ "$(df -Pk /dev/shm | awk 'NR == 2 { print $4 }')" -gt 2000000 ]; then
  export TMPDIR=/dev/shm
fi
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# The manual is held against the code, with none of the developer's state or settings. stilltrue.toml names its pages.
(unset "${!STILLTRUE_@}" && STILLTRUE_HOME=$scratch stilltrue verify --no-judge --dry-run)

# .tools has Postgres, Gitea and the like, if they were installed; without one, its tests say that they were skipped.
# One worker more than there are cores, since some tests mostly wait for a server.
PATH="$PATH:$PWD/.tools/bin" pytest -n "$(($(getconf _NPROCESSORS_ONLN) + 1))" --maxprocesses 8 --dist loadgroup \
  -o tmp_path_retention_policy=failed --junitxml="$scratch/tests.xml" "$@"

# A claim whose test was skipped or left out is only said to be unchecked, unless REQUIRE_PROGRAMS is set, as in CI.
if [ -n "${REQUIRE_PROGRAMS:-}" ]; then
  python tools/claims.py --junit "$scratch/tests.xml"
else
  python tools/claims.py --junit "$scratch/tests.xml" --lenient
fi
