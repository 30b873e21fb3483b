#!/bin/sh
# Installs the locked front-end packages, unless they are already in place.
set -eu
cd "$(dirname "$0")"
if ! cmp -s package-lock.json node_modules/.installed-lock; then
	npm ci --ignore-scripts --no-audit --no-fund >&2
	cp package-lock.json node_modules/.installed-lock
fi
