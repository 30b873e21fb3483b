package embedded

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"strconv"
)

// Bundled returns the path of something that the full archive has beside the program. It is empty if that is not there.
func Bundled(name string) string {
	program, err := os.Executable()
	if err == nil {
		program, err = filepath.EvalSymlinks(program)
	}
	if err != nil {
		return ""
	}
	path := filepath.Join(filepath.Dir(program), "bundled", name)
	if _, err := os.Stat(path); err != nil {
		return ""
	}
	return path
}

// bundledFile is Bundled as a list of candidates.
func bundledFile(name string) []string {
	if path := Bundled(name); path != "" {
		return []string{path}
	}
	return nil
}

// Pinned is what a first start would install, and so what the full archive must hold.
type Pinned struct {
	// Packages are conda-forge's.
	Packages []string
	// Module is the path of falkordb.so, and ModuleVersion its release on npm.
	Module, ModuleVersion string
}

// FetchPinned installs the FalkorDB module into the user's cache, unless it is there.
func FetchPinned(ctx context.Context, progress io.Writer) (Pinned, error) {
	module, err := (&installer{progress: progress}).pinnedModule(ctx, falkorPackages["linux/amd64"])
	packages := []string{"postgresql=" + strconv.Itoa(defaultPostgres), "redis-server=" + redisVersion}
	return Pinned{Packages: packages, Module: module, ModuleVersion: falkorVersion}, err
}
