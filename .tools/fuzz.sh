#!/bin/sh
# Runs each fuzz test of the packages for the time given, since go test takes only one at a time.
set -eu

time=$1
shift
for dir in $(go list -f '{{.Dir}}' "$@"); do
	for name in $(cat "$dir"/*_test.go 2>/dev/null | sed -n 's/^func \(Fuzz[[:alnum:]_]*\)(.*/\1/p'); do
		echo "$name"
		go test "$dir" -run '^$' -fuzz "^$name\$" -fuzztime "$time"
	done
done
