#!/bin/sh
# Writes static/dist, which is committed so that building Stale needs Go alone.
set -eu
cd "$(dirname "$0")"
./install.sh

out=$(mktemp -d)
trap 'rm -rf "$out"' EXIT
mkdir "$out/icons" "$out/licenses"

# Not minified: it is served compressed, and one rule a line merges and reviews well.
NODE_PATH="$PWD/node_modules" node_modules/.bin/tailwindcss --silent --optimize \
	--input ../../static/css/app.css --output "$out/app.css"

cp node_modules/htmx.org/dist/htmx.min.js "$out/htmx.js"
cp node_modules/@fontsource-variable/inter/files/inter-latin-wght-normal.woff2 "$out/inter.woff2"
while read -r icon; do
	cp "node_modules/lucide-static/icons/$icon.svg" "$out/icons/"
done <icons.txt
for package in htmx.org lucide-static tailwindcss @fontsource-variable/inter; do
	cp "node_modules/$package/LICENSE" "$out/licenses/${package##*/}.txt"
done

rm -rf ../../static/dist
cp -R "$out/." ../../static/dist
chmod 755 ../../static/dist
