#!/bin/sh
# Builds an archive in dist/ for each OS/ARCH given, and a file of their checksums. On Linux x86-64, that platform gets
# a second archive, with the stores and the models inside.
set -eu

version=${VERSION:-$(git describe --tags --always --dirty 2>/dev/null || echo unversioned)}
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
rm -rf dist
mkdir dist

# Root would otherwise unpack files that belong to whoever has the builder's user id.
if tar --version | grep -q GNU; then
	owner='--owner=0 --group=0 --numeric-owner'
else
	owner='--uid=0 --gid=0 --numeric-owner'
fi

for platform; do
	name=stale_${version}_${platform%/*}_${platform#*/}
	echo "dist/$name.tar.gz"
	mkdir "$stage/$name"
	CGO_ENABLED=0 GOOS=${platform%/*} GOARCH=${platform#*/} \
		go build -trimpath -ldflags "-s -w -X main.release=$version" -o "$stage/$name/stale" ./cmd/stale
	cp -R README.md CHANGELOG.md docs "$stage/$name"
	chmod -R u=rwX,go=rX "$stage/$name"
	# shellcheck disable=SC2086 # owner is several flags.
	tar $owner -czf "dist/$name.tar.gz" -C "$stage" "$name"

	[ "$platform" = linux/amd64 ] || continue
	if [ "$(uname -sm)" != "Linux x86_64" ]; then
		echo "The archive with the stores inside can be built only on Linux x86-64, and is left out." >&2
		continue
	fi
	full=${name}_full
	echo "dist/$full.tar.gz"
	mv "$stage/$name" "$stage/$full"
	.tools/bundle.sh "$stage/$full/bundled"
	chmod -R u=rwX,go=rX "$stage/$full"
	# shellcheck disable=SC2086 # owner is several flags.
	tar $owner -czf "dist/$full.tar.gz" -C "$stage" "$full"
done

cd dist
if command -v sha256sum >/dev/null; then
	sha256sum -- *.tar.gz
else
	shasum -a 256 -- *.tar.gz
fi >SHA256SUMS
