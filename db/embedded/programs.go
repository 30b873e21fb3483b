package embedded

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
)

const (
	anyMajor        = 0
	oldestPostgres  = 15
	defaultPostgres = 18
	redisVersion    = "8.8.0"
	falkorVersion   = "8.2.3-falkordb.4.16.3"
	moduleVariable  = "STALE_FALKORDB_MODULE"
)

// npmPackage is a release on npm, with the digest that its archive must have.
type npmPackage struct{ spec, integrity string }

var falkorPackages = map[string]npmPackage{
	"linux/amd64": {
		"@falkordblite/linux-x64@" + falkorVersion,
		"sha512-0X4Olb3lBnMkxvGsRiTTT4q/SNTkDPaNPBGWNm8qSBoWkbY6VxgCs9jHRkkZWB11hIzjLRJbcoVSjjGuroXp6w==",
	},
}

// Where packagers put Postgres, often without adding it to PATH.
var postgresFolders = []string{
	"/usr/lib/postgresql/*/bin",
	"/usr/pgsql-*/bin",
	"/opt/homebrew/opt/postgresql@*/bin",
	"/usr/local/opt/postgresql@*/bin",
	"/Applications/Postgres.app/Contents/Versions/*/bin",
}

var (
	postgresBanner = regexp.MustCompile(`\(PostgreSQL\) (\d+)`)
	redisBanner    = regexp.MustCompile(`^Redis server v=(\d+)\.(\d+).* malloc=` + redisAllocators[runtime.GOOS])
)

// redisAllocators holds those that wipeFreedMemory reaches.
var redisAllocators = map[string]string{"linux": "jemalloc", "darwin": "(?:jemalloc|libc)"}

// postgres returns a folder that holds postgres and initdb of the given major version.
func (in *installer) postgres(ctx context.Context, major int) (string, error) {
	servers := append(bundledFile("bin/postgres"), onPath("postgres")...)
	for _, pattern := range postgresFolders {
		found, _ := filepath.Glob(filepath.Join(pattern, "postgres"))
		slices.Reverse(found) // newest first
		servers = append(servers, found...)
	}
	for _, server := range servers {
		bin := filepath.Dir(server)
		if _, err := exec.LookPath(filepath.Join(bin, "initdb")); err != nil {
			continue
		}
		v := version(ctx, server, postgresBanner)
		if v != nil && (v[0] == major || major == anyMajor && v[0] >= oldestPostgres) {
			return bin, nil
		}
	}

	wanted := fmt.Sprintf("Postgres %d, which wrote this data folder,", major)
	if major == anyMajor {
		major = defaultPostgres
		wanted = fmt.Sprintf("Postgres %d or later", oldestPostgres)
	}
	bin, err := in.fromConda(ctx, "postgresql", strconv.Itoa(major))
	if err != nil {
		return "", missing(
			wanted, err,
			"install it with your package manager (apt install postgresql, brew install postgresql@"+strconv.Itoa(major)+")",
			condaAdvice, "set STALE_DATABASE_URL to a server of your own",
		)
	}
	return bin, nil
}

// redis returns a redis-server that can load the FalkorDB module.
func (in *installer) redis(ctx context.Context) (string, error) {
	for _, server := range append(bundledFile("bin/redis-server"), onPath("redis-server")...) {
		if slices.Compare(version(ctx, server, redisBanner), []int{7, 2}) >= 0 {
			return server, nil
		}
	}
	bin, err := in.fromConda(ctx, "redis-server", redisVersion)
	if err != nil {
		return "", missing(
			"Redis 7.2 or later",
			err,
			"install it with your package manager, so that redis-server is on PATH; on Linux it must be built with jemalloc, as is usual",
			condaAdvice,
			ownFalkorAdvice,
		)
	}
	return filepath.Join(bin, "redis-server"), nil
}

// falkorModule returns the path of falkordb.so.
func (in *installer) falkorModule(ctx context.Context) (string, error) {
	if path := os.Getenv(moduleVariable); path != "" {
		if _, err := os.Stat(path); err != nil { //nolint:gosec // the operator's own setting
			return "", fmt.Errorf("%s must name a falkordb.so: %w", moduleVariable, err)
		}
		return filepath.Abs(path)
	}
	if found := bundledFile("lib/falkordb.so"); len(found) > 0 {
		return found[0], nil
	}
	const wanted, ownModuleAdvice = "the FalkorDB module", "set " + moduleVariable + " to the path of a falkordb.so"
	platform := runtime.GOOS + "/" + runtime.GOARCH
	pkg, ok := falkorPackages[platform]
	if !ok {
		return "", missing(wanted, fmt.Errorf("there is no pinned build for %s", platform), ownModuleAdvice, ownFalkorAdvice)
	}
	path, err := in.pinnedModule(ctx, pkg)
	if err != nil {
		return "", missing(
			wanted, err, "install npm (it comes with Node.js), and Stale fetches the module itself", ownModuleAdvice,
			ownFalkorAdvice,
		)
	}
	return path, nil
}

func (in *installer) pinnedModule(ctx context.Context, pkg npmPackage) (string, error) {
	return in.fromNpm(ctx, "falkordb-"+falkorVersion, pkg, "package/bin/falkordb.so")
}

const (
	condaAdvice     = "install micromamba, mamba or conda, and Stale fetches it from conda-forge itself"
	ownFalkorAdvice = "set STALE_FALKORDB_URL to a server of your own"
)

func missing(what string, cause error, ways ...string) error {
	list := ""
	for _, way := range ways {
		list += "\n  - " + way
	}
	return fmt.Errorf("%s was not found and could not be installed: %w\nDo one of these:%s", what, cause, list)
}

// onPath returns every program of that name on PATH, since the first may be too old.
func onPath(name string) []string {
	var found []string
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		if !filepath.IsAbs(dir) {
			continue
		}
		if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil {
			found = append(found, path)
		}
	}
	return found
}

// version returns the numbers that banner captures from a program's --version, or nil.
func version(ctx context.Context, program string, banner *regexp.Regexp) []int {
	output, err := account{}.command(ctx, program, "--version").Output()
	match := banner.FindSubmatch(output)
	if err != nil || match == nil {
		return nil
	}
	numbers := make([]int, len(match)-1)
	for i := range numbers {
		numbers[i], _ = strconv.Atoi(string(match[i+1]))
	}
	return numbers
}
