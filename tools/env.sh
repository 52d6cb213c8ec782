# Sourced by the other scripts: moves to the project's root and makes .venv match requirements.lock.
cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit

if ! cat requirements.lock pyproject.toml | cmp -s - .venv/installed; then
  python=
  for candidate in ${PYTHON:-python3 python3.13 python3.12 python3.11}; do
    if "$candidate" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
      python=$candidate
      break
    fi
  done
  if [ -z "$python" ]; then
    echo "stilltrue needs Python 3.11 or later. Install it, or set PYTHON to its path." >&2
    exit 3
  fi
  echo "Installing into .venv (once)..." >&2
  "$python" -m venv .venv
  install=(.venv/bin/python -m pip install --disable-pip-version-check)
  if [ -x .tools/bin/uv ]; then # `.ci/run` puts it there, since it is quicker than pip
    install=(.tools/bin/uv pip install --python .venv/bin/python --compile-bytecode)
  fi
  "${install[@]}" --quiet --requirement requirements.lock --editable .
  cat requirements.lock pyproject.toml >.venv/installed
fi
.venv/bin/python -m compileall -q engine # an editable install has no bytecode, and Python may be told to write none
export PATH="$PWD/.venv/bin:$PATH"
