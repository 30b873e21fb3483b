#!/bin/sh
# Checks the JSDoc types of the browser script.
set -eu
cd "$(dirname "$0")"
./install.sh
node_modules/.bin/tsc --project tsconfig.json
