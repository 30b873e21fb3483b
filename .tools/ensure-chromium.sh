#!/bin/sh
# Makes sure that the browser tests have a browser, installing Chromium where that needs no password.
set -eu

for browser in "${STALE_CHROMIUM:-chromium}" chromium-browser google-chrome; do
	if command -v "$browser" >/dev/null; then exit 0; fi
done

as_root() {
	if [ "$(id -u)" = 0 ]; then "$@"; else sudo -n "$@"; fi
}

if command -v apt-get >/dev/null && as_root true 2>/dev/null; then
	echo "Installing Chromium for the browser tests"
	as_root apt-get update -qq || true # one unreachable source need not stop the install
	if as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends chromium >/dev/null; then
		exit 0
	fi
fi

echo "The browser tests need Chromium or Google Chrome. Install one, then run 'make test' again:" >&2
echo "  sudo apt-get install chromium | sudo dnf install chromium | brew install --cask google-chrome" >&2
echo "If it is not on PATH, as on macOS, set STALE_CHROMIUM to the program's path." >&2
exit 1
