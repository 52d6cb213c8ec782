#!/usr/bin/env bash
# Installs what is missing, runs every check, then the tests. Arguments go to pytest; paths are from the project's root.
set -euo pipefail
source "$(dirname "$0")/env.sh"

ruff check --quiet
ruff format --check --quiet
mypy
lint-imports
tools/check.sh
exec pytest -n auto "$@"
