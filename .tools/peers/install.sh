#!/bin/sh
# Installs the locked clients, servers and frameworks that the tests run, and prints their folder. Every clone with
# the same locks shares it. After editing requirements.in, lock it again:
#   uv pip compile --universal --python-version 3.11 --no-header --no-annotate requirements.in -o requirements.txt
set -eu
cd "$(dirname "$0")"
locks=$(cat package-lock.json requirements.txt | cksum | cut -d ' ' -f 1)
peers="${XDG_CACHE_HOME:-$HOME/.cache}/stale/tools/peers-$locks"
mkdir -p "$peers"
exec 9>"$peers/lock"
flock 9
if [ ! -e "$peers/installed" ]; then
	cp package.json package-lock.json "$peers"
	npm ci --prefix "$peers" --ignore-scripts --no-audit --no-fund >&2
	python3 -m venv "$peers/python"
	"$peers/python/bin/pip" install --quiet --disable-pip-version-check --no-deps --no-compile -r requirements.txt >&2
	touch "$peers/installed"
fi
echo "$peers"
