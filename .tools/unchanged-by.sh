#!/bin/sh
# Usage: unchanged-by.sh ADVICE COMMAND...
# Fails if COMMAND would change the source. It runs on a copy, so the tree is untouched and git is not needed.
set -eu
advice=$1
shift

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$work/before"
for entry in cmd db docs handlers memory migrations static views .tools go.mod go.sum tailwind.config.js Makefile; do
	if [ -e "$entry" ]; then cp -R "$entry" "$work/before/"; fi
done
cp -R "$work/before" "$work/after"

(cd "$work/after" && "$@")
if ! (cd "$work" && diff -rq -x node_modules before after); then
	echo "These files are out of date: $advice." >&2
	exit 1
fi
