#!/bin/sh
# Installs the package that this plugin came with, and runs `plasticity init --plugin`.
# It goes in our own folder, as uninstalling a plugin deletes the plugin's.
set -e
source=$(cd "$(dirname "$0")/.." && pwd)
venv=$HOME/.local/state/plasticity/venv
link=$HOME/.local/bin/plasticity
mkdir -p "${link%/*}"
(umask 077 && mkdir -p "${venv%/*}")

new_enough() {
  for python in python3 python python3.14 python3.13 python3.12 python3.11; do
    "$python" -c 'import ensurepip, sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && return
  done
  return 1
}

if command -v uv >/dev/null; then
  uv venv --quiet --no-project --allow-existing --python '>=3.11' "$venv"
  uv pip install --quiet --compile-bytecode --python "$venv" \
    --reinstall-package agent-plasticity "$source"
elif new_enough; then
  "$python" -I -m venv "$venv"
  [ -d "$venv/bin" ] && bin=bin || bin=Scripts
  "$venv/$bin/python" -I -m pip install --quiet --disable-pip-version-check "$source"
else
  echo "Plasticity needs uv, or Python 3.11 or later with venv. Install one, and run this again."
  exit 1
fi

[ -d "$venv/bin" ] && bin=bin || bin=Scripts
"$venv/$bin/plasticity" init --plugin "$@" </dev/null
[ -e "$link" ] || ln -sf "$venv/$bin/plasticity" "$link"
command -v plasticity >/dev/null || echo "For the command in a terminal, add ${link%/*} to your PATH."
