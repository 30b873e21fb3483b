#!/bin/sh
# Makes sure that the tests have a program, installing it where that needs no password.
set -eu

case "${1:-}" in
chromium)
	names="chromium-browser google-chrome" first="${STALE_CHROMIUM:-chromium}" debian=chromium
	advice="The browser tests need Chromium or Google Chrome. Install one, then run 'make test' again:
  sudo apt-get install chromium | sudo dnf install chromium | brew install --cask google-chrome
If it is not on PATH, as on macOS, set STALE_CHROMIUM to the program's path."
	;;
tesseract)
	names="" first=tesseract debian=tesseract-ocr
	advice="The tests of pictures and scans need Tesseract. Install it, then run 'make test' again:
  sudo apt-get install tesseract-ocr | sudo dnf install tesseract | brew install tesseract"
	;;
curl | jq)
	names="" first=$1 debian=$1
	advice="The test of the tutorial needs $1. Install it, then run 'make test' again:
  sudo apt-get install $1 | sudo dnf install $1 | brew install $1"
	;;
*)
	echo "usage: $0 chromium|tesseract|curl|jq" >&2
	exit 2
	;;
esac

for program in "$first" $names; do
	if command -v "$program" >/dev/null; then exit 0; fi
done

as_root() {
	if [ "$(id -u)" = 0 ]; then "$@"; else sudo -n "$@"; fi
}

if command -v apt-get >/dev/null && as_root true 2>/dev/null; then
	echo "Installing $debian for the tests"
	as_root apt-get update -qq || true # one unreachable source need not stop the install
	if as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$debian" >/dev/null; then
		exit 0
	fi
fi

echo "$advice" >&2
exit 1
