package embedded

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha512"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"stale/memory/background"
)

const progressInterval = 10 * time.Second

// installer finds the servers' programs, and puts those the machine lacks in the user's cache.
type installer struct {
	progress io.Writer
	// lookOnly fails with errNotInstalled in place of installing.
	lookOnly bool
}

// fromConda installs a conda-forge package and returns its folder of programs.
func (in *installer) fromConda(ctx context.Context, name, version string) (string, error) {
	dir, err := in.once(ctx, name+"-"+version, func(dir string) error {
		for _, client := range condaClients {
			if program, err := exec.LookPath(client); err == nil {
				return run(ctx, filepath.Dir(dir), program, "create", "--yes", "--quiet", "--prefix", dir,
					"--override-channels", "--channel", "conda-forge", name+"="+version)
			}
		}
		return errors.New("none of micromamba, mamba and conda is on PATH")
	})
	return filepath.Join(dir, "bin"), err
}

// fromNpm installs one file of an npm package and returns its path. None of the package's scripts run.
func (in *installer) fromNpm(ctx context.Context, name string, pkg npmPackage, file string) (string, error) {
	dir, err := in.once(ctx, name, func(dir string) error {
		if err := os.Mkdir(dir, 0o700); err != nil {
			return err
		}
		if err := run(ctx, dir, "npm", "pack", "--ignore-scripts", "--loglevel=error", pkg.spec); err != nil {
			return err
		}
		archives, _ := fs.Glob(os.DirFS(dir), "*.tgz")
		if len(archives) != 1 {
			return fmt.Errorf("npm pack left %d archives in place of one", len(archives))
		}
		archive := filepath.Join(dir, archives[0])
		defer os.Remove(archive)
		return unpack(archive, pkg, file, filepath.Join(dir, path.Base(file)))
	})
	return filepath.Join(dir, path.Base(file)), err
}

// once fills a folder of the cache unless some process already has. A conda environment cannot be
// renamed into place, so a marker written last tells a whole install from an interrupted one.
func (in *installer) once(ctx context.Context, name string, install func(dir string) error) (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("find the user's cache: %w", err)
	}
	dir := filepath.Join(cache, "stale", "stores", name)
	marker := filepath.Join(dir, ".installed")
	installed := func() bool {
		_, err := os.Stat(marker)
		return err == nil
	}
	if installed() {
		return dir, nil
	}
	if in.lookOnly {
		return "", errNotInstalled
	}
	if err := os.MkdirAll(filepath.Dir(dir), 0o700); err != nil {
		return "", err
	}
	defer in.report(name, dir)()
	return dir, withLock(ctx, flock.New(dir+".lock"), func() error {
		if installed() {
			return nil
		}
		if err := os.RemoveAll(dir); err != nil {
			return err
		}
		if err := install(dir); err != nil {
			return errors.Join(err, os.RemoveAll(dir))
		}
		return os.WriteFile(marker, nil, 0o600)
	})
}

// report announces an install, and that it is still going, until the returned function is called.
func (in *installer) report(name, dir string) (stop func()) {
	fmt.Fprintf(in.progress, "Installing %s into %s (first start only)\n", name, dir)
	return background.Go(context.Background(), func(ctx context.Context) {
		for waited := progressInterval; background.Sleep(ctx, progressInterval) == nil; waited += progressInterval {
			fmt.Fprintf(in.progress, "  still installing %s (%s)\n", name, waited)
		}
	})
}

func run(ctx context.Context, dir, program string, args ...string) error {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = dir
	cmd.WaitDelay = time.Second
	output, err := cmd.CombinedOutput()
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case len(output) == 0:
		return err
	}
	return fmt.Errorf("%s: %w\n%s", program, err, tail(output))
}

// unpack checks an archive against the package's digest, then writes one file of it to target.
func unpack(archive string, pkg npmPackage, file, target string) error {
	data, err := os.ReadFile(archive)
	if err != nil {
		return err
	}
	sum := sha512.Sum512(data)
	if got := "sha512-" + base64.StdEncoding.EncodeToString(sum[:]); got != pkg.integrity {
		return fmt.Errorf("%s has digest %s, not the pinned %s: check which registry npm uses", pkg.spec, got, pkg.integrity)
	}
	unzipped, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return err
	}
	for files := tar.NewReader(unzipped); ; {
		header, err := files.Next()
		if err != nil {
			return fmt.Errorf("find %s in %s: %w", file, pkg.spec, err)
		}
		if header.Name != file {
			continue
		}
		//nolint:gosec // Redis loads only executable modules.
		out, err := os.OpenFile(target, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o700)
		if err != nil {
			return err
		}
		_, err = io.CopyN(out, files, header.Size)
		return errors.Join(err, out.Sync(), out.Close())
	}
}
