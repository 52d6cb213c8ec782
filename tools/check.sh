#!/usr/bin/env bash
# Keeps secrets, oversized files and the words in .private-words out of the project's own tree.
set -euo pipefail
source "$(dirname "$0")/env.sh"
exec python tools/check_tree.py
