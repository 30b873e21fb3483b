#!/bin/sh
# Shows that the fault test can fail. It builds a Stale that answers from its snapshot without
# comparing it to the ledger's head, and expects histories that are not linearizable.
set -eu
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

file=memory/internal/engine/snapshot.go
sed 's/return s\.view != nil && (s\.hash == head\.Hash .*/return s.view != nil/' $file >"$work/changed.go"
if cmp -s $file "$work/changed.go"; then
	echo "the revision check in $file has changed; bring $0 up to date" >&2
	exit 1
fi
printf '{"Replace": {"%s": "%s"}}' $file "$work/changed.go" >"$work/overlay.json"

go test -overlay "$work/overlay.json" -count 1 -run ThroughFaults ./cmd/stale >"$work/log" 2>&1 || true
if ! found=$(grep -o '[0-9]* of [0-9]* histories are not linearizable.*' "$work/log"); then
	cat "$work/log"
	echo "the fault test did not notice that the revision check was gone" >&2
	exit 1
fi
echo "Without the revision check, the fault test fails as it should: $found"
