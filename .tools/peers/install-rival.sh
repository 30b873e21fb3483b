#!/bin/sh
# Installs the MCP gateway that `make bench` times beside the proxy, and prints its folder. It needs an older MCP
# library than the tests do. gateway.txt is locked from gateway.in, as install.sh describes.
set -eu
cd "$(dirname "$0")"
gateway="${XDG_CACHE_HOME:-$HOME/.cache}/stale/tools/gateway-$(cksum <gateway.txt | cut -d ' ' -f 1)"
if [ ! -e "$gateway/installed" ]; then
	python3 -m venv "$gateway"
	"$gateway/bin/pip" install --quiet --disable-pip-version-check --no-deps --no-compile -r gateway.txt >&2
	touch "$gateway/installed"
fi
echo "$gateway"
