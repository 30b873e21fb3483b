#!/bin/sh
# Installs products that `make bench` times beside Stale, and prints their folder. The argument is gateway or memories.
# Each needs other libraries than the tests do. Its .txt is locked from its .in, as install.sh describes.
set -eu
cd "$(dirname "$0")"
rival="${XDG_CACHE_HOME:-$HOME/.cache}/stale/tools/$1-$(cksum <"$1.txt" | cut -d ' ' -f 1)"
if [ ! -e "$rival/installed" ]; then
	python3 -m venv "$rival"
	"$rival/bin/pip" install --quiet --disable-pip-version-check --no-deps --no-compile -r "$1.txt" >&2
	touch "$rival/installed"
fi
echo "$rival"
