package embedded

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha512"
	"encoding/base64"
	"io"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
)

// bareMachine empties PATH and the cache, and returns the one folder now on PATH.
func bareMachine(t *testing.T) string {
	bin, folders := t.TempDir(), postgresFolders
	t.Setenv("PATH", bin)
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CACHE_HOME", "")
	t.Setenv(moduleVariable, "")
	postgresFolders = nil
	t.Cleanup(func() { postgresFolders = folders })
	return bin
}

func script(t *testing.T, dir, name, body string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	//nolint:gosec // The file is a program.
	require.NoError(t, os.WriteFile(path, []byte("#!/bin/sh\nPATH=/usr/bin:/bin\n"+body+"\n"), 0o700))
	return path
}

func TestMissingProgramsSayHowToGetThem(t *testing.T) {
	bareMachine(t)
	_, err := Start(t.Context(), Options{Dir: t.TempDir(), Postgres: true})
	assert.Regexp(t, `(?s)Postgres 15 or later was not found.*apt install.*micromamba.*STALE_DATABASE_URL`, err)
	_, err = Start(t.Context(), Options{Dir: t.TempDir(), FalkorDB: true})
	assert.Regexp(t, `(?s)FalkorDB module was not found.*STALE_FALKORDB_MODULE.*STALE_FALKORDB_URL`, err)
	_, err = (&installer{progress: io.Discard}).redis(t.Context())
	assert.Regexp(t, `(?s)Redis 7.2 or later was not found.*micromamba.*STALE_FALKORDB_URL`, err)
}

func TestOnlySuitableProgramsAreUsed(t *testing.T) {
	old, unwiped, recent := bareMachine(t), t.TempDir(), t.TempDir()
	t.Setenv("PATH", old+":"+unwiped+":"+recent)
	script(t, unwiped, "redis-server", "echo 'Redis server v=8.0.0 malloc=tcmalloc-2.10'")
	for dir, versions := range map[string][2]string{old: {"14.9", "7.0.15"}, recent: {"17.2", "7.10.0"}} {
		script(t, dir, "initdb", "")
		script(t, dir, "postgres", "echo 'postgres (PostgreSQL) "+versions[0]+"'")
		script(t, dir, "redis-server", "echo 'Redis server v="+versions[1]+" malloc=jemalloc-5.3.0'")
	}
	in := &installer{progress: io.Discard}
	for major, want := range map[int]string{anyMajor: recent, 17: recent, 14: old} {
		bin, err := in.postgres(t.Context(), major)
		require.NoError(t, err)
		assert.Equal(t, want, bin)
	}
	server, err := in.redis(t.Context())
	require.NoError(t, err)
	assert.Equal(t, recent+"/redis-server", server)

	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, fstest.MapFS{"postgres/data/PG_VERSION": {Data: []byte("16\n")}}))
	_, err = Start(t.Context(), Options{Dir: dir, Postgres: true})
	require.ErrorContains(t, err, "Postgres 16, which wrote this data folder, was not found")
}

func TestInstallIsRetriedAfterFailureThenDoneOnce(t *testing.T) {
	bin := bareMachine(t)
	script(t, bin, "conda", `mkdir "$5"; echo no network; exit 1`)
	var progress bytes.Buffer
	_, err := (&installer{progress: &progress}).redis(t.Context())
	require.ErrorContains(t, err, "no network")
	assert.Contains(t, progress.String(), "Installing redis-server")

	script(t, bin, "conda", `mkdir "$5" && echo "$6 $7 $8 $9" >> "$0.calls"`)
	var installs errgroup.Group
	for range 8 {
		installs.Go(func() error {
			_, err := (&installer{progress: io.Discard}).redis(t.Context())
			return err
		})
	}
	require.NoError(t, installs.Wait())
	calls, err := os.ReadFile(bin + "/conda.calls")
	require.NoError(t, err)
	assert.Equal(t, "--override-channels --channel conda-forge redis-server=8.8.0\n", string(calls))
}

func TestNpmArchiveMustMatchItsDigest(t *testing.T) {
	bin := bareMachine(t)
	var archive bytes.Buffer
	zipped := gzip.NewWriter(&archive)
	files := tar.NewWriter(zipped)
	require.NoError(t, files.AddFS(fstest.MapFS{"package/module.so": {Data: []byte("module")}}))
	require.NoError(t, files.Close())
	require.NoError(t, zipped.Close())
	require.NoError(t, os.WriteFile(bin+"/npm.tgz", archive.Bytes(), 0o600))
	script(t, bin, "npm", `cp "$0.tgz" .`)
	in := &installer{progress: io.Discard}

	path, err := in.fromNpm(t.Context(), "module", npmPackage{"module@1", "sha512-other"}, "package/module.so")
	require.ErrorContains(t, err, "not the pinned sha512-other")
	assert.NoFileExists(t, path)

	sum := sha512.Sum512(archive.Bytes())
	path, err = in.fromNpm(
		t.Context(), "module", npmPackage{"module@1", "sha512-" + base64.StdEncoding.EncodeToString(sum[:])},
		"package/module.so",
	)
	require.NoError(t, err)
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, "module", string(content))
}
