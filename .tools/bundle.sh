#!/bin/sh
# Fills the given folder with the stores, the models and the licences that the full archive holds.
set -eu

for program in micromamba jq; do
	command -v $program >/dev/null || { echo "The full archive needs $program on PATH." >&2; exit 1; }
done
out=$1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$out/bin" "$out/lib" "$out/share" "$out/models" "$out/licenses"
go run ./cmd/pinned >"$work/pinned.json"
pinned() { jq -r "$1" "$work/pinned.json"; }

# The programs find their libraries and data relative to themselves. The one fixed path, to time zones, is the system's.
# Postgres has the length of the path that it was built for compiled in, and cannot find its files under one of another
# length. So /usr is padded with slashes.
env=$work/env
usr=$(printf '%-255s' /usr | tr ' ' /)
# shellcheck disable=SC2046 # These are several packages.
micromamba create --yes --quiet --prefix "$env" --relocate-prefix "$usr" --override-channels --channel conda-forge \
	$(pinned '.Packages[]') libgomp libstdcxx
cp "$(pinned .Module)" "$env/lib/falkordb.so"

# Redis's search path also serves the module that it loads.
for file in bin/postgres bin/initdb bin/redis-server lib/plpgsql.so lib/dict_snowball.so lib/falkordb.so; do
	echo $file
	LD_LIBRARY_PATH=$env/lib ldd "$env/$file" | awk -v env="$env/" 'index($3, env) == 1 { print "lib/" $1 }'
done | sort -u >"$work/files"
while read -r file; do cp -L "$env/$file" "$out/$file"; done <"$work/files"
jq -r '.files[] | select(startswith("share/") and (test("^share/(man|doc|locale)/") | not))' \
	"$env"/conda-meta/postgresql-*.json "$env"/conda-meta/libpq-*.json |
	tar -C "$env" -cf - -T - | tar -C "$out" -xf -
pinned '.Models[]' | while read -r model; do cp -R "$model" "$out/models"; done

notice=$out/licenses/README.txt
cat >"$notice" <<'END'
Stale's full archive holds these works of others, unchanged. Each has its licence in the folder of its name.

Programs and libraries, as built by conda-forge. The recipes, which name the sources, are at github.com/conda-forge.

END
texts_of() { echo "$(jq -r .extracted_package_dir "$1")/info/licenses"; }
for package in "$env"/conda-meta/*.json; do
	jq -r '.files[]' "$package" | grep -qxF -f "$work/files" || continue
	name=$(jq -r .name "$package")
	case $name in
	libgcc | libgomp | libstdcxx)
		# These come with only their exception to the GPL. Readline comes with the GPL itself.
		mkdir "$out/licenses/$name"
		cp "$env/share/licenses/gcc-libs/RUNTIME.LIBRARY.EXCEPTION" "$(texts_of "$env"/conda-meta/readline-*.json)/COPYING" \
			"$out/licenses/$name"
		;;
	*) cp -RL "$(texts_of "$package")" "$out/licenses/$name" ;;
	esac
	jq -r '"  \(.name) \(.version): \(.license)"' "$package" >>"$notice"
done

# The module and the models come without the texts of their licences. Redis and OpenSSL come with the same ones.
mkdir "$out/licenses/falkordb" "$out/licenses/models"
sed -n '/^  *Server Side Public License *$/,/END OF TERMS AND CONDITIONS/p' "$out/licenses/redis-server/LICENSE.txt" \
	>"$out/licenses/falkordb/SSPL-1.0.txt"
cp "$out/licenses/openssl/LICENSE.txt" "$out/licenses/models/Apache-2.0.txt"
grep -q 'END OF TERMS' "$out/licenses/falkordb/SSPL-1.0.txt"
grep -q 'Apache License' "$out/licenses/models/Apache-2.0.txt"
cat >>"$notice" <<END

falkordb: the FalkorDB module, from npm's @falkordblite/linux-x64 $(pinned .ModuleVersion): SSPL-1.0.
  Its source, with the licences of the libraries built into it, is at github.com/FalkorDB/FalkorDB.

models: sentence-transformers/all-MiniLM-L6-v2 and cross-encoder/nli-deberta-v3-xsmall, from huggingface.co: Apache-2.0.

go: Go itself, and the modules that the program stale is built from. web: what its pages use.
END
{
	echo "std $(go env GOROOT)"
	CGO_ENABLED=0 go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}' ./cmd/stale | sort -u
} | while read -r module dir; do
	mkdir -p "$out/licenses/go/$module"
	find "$dir" -maxdepth 1 -type f \( -iname 'licen[sc]e*' -o -iname 'copying*' -o -iname 'notice*' \) \
		-exec cp {} "$out/licenses/go/$module" \;
	[ -n "$(ls "$out/licenses/go/$module")" ] || echo "  $module has no licence file; see its source." >>"$notice"
done
cp -R static/dist/licenses "$out/licenses/web"
