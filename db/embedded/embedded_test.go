package embedded

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestServersAreDurablePrivateAndLimited(t *testing.T) {
	t.Setenv("PGPORT", "1")
	dir := t.TempDir()
	s := start(t, both(dir))
	for setting, want := range map[string]string{
		"fsync": "on", "synchronous_commit": "on", "server_encoding": "UTF8", "max_connections": "200", "listen_addresses": "",
	} {
		assert.Equal(t, want, sql(t, s, "SHOW "+setting), setting)
	}
	assert.Equal(t, "é", sql(t, s, "SELECT lower('É')"))
	for setting, want := range map[string]string{"RESULTSET_SIZE": "10000", "TIMEOUT": "1000", "MAX_QUEUED_QUERIES": "25"} {
		assert.Equal(t, "["+setting+" "+want+"]", redisDo(t, s, "GRAPH.CONFIG", "GET", setting))
	}
	assert.Equal(t, "map[port:0]", redisDo(t, s, "CONFIG", "GET", "port"))
	for _, private := range []string{s.stores[0].sockets, s.stores[1].sockets, dir + "/postgres", dir + "/falkordb"} {
		assertPrivate(t, private)
	}
}

func TestAwkwardFolderKeepsDataAcrossRestarts(t *testing.T) {
	closed := t.TempDir()
	require.NoError(t, os.Chmod(closed, 0o700)) //nolint:gosec // a folder
	t.Chdir(closed)
	dir := filepath.Join(`-it's "my" $data, 100% [é]\`, strings.Repeat("long", 50), strings.Repeat("er", 100))
	s := start(t, both(dir))
	write(t, s)
	assertPrivate(t, s.stores[0].sockets)
	require.NoError(t, os.Symlink(dir, "alias"))
	viaAlias := start(t, both("alias"))
	assert.Equal(t, s.DatabaseURL, viaAlias.DatabaseURL)

	require.NoError(t, s.Close())
	require.NoError(t, viaAlias.Close())
	requireStopped(t, dir)
	assert.NoDirExists(t, s.stores[0].sockets)
	assert.NoDirExists(t, s.stores[1].sockets)
	requireWritten(t, start(t, both(dir)))
	assertPrivate(t, closed)
}

func TestProcessesShareServersAndTheLastStopsThem(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	var others []otherProcess
	for range 3 {
		others = append(others, startOther(t, dir, otherCommand(dir, "both")))
	}
	write(t, others[0].servers(t))
	for _, other := range others[1:] {
		requireWritten(t, other.servers(t))
	}
	s := start(t, both(dir))
	since := sql(t, s, "SELECT pg_postmaster_start_time()")
	for _, other := range others {
		other.leave(t)
	}
	require.NoError(t, StopAbandoned(dir))
	requireWritten(t, s)
	assert.Equal(t, since, sql(t, s, "SELECT pg_postmaster_start_time()"))
	require.NoError(t, s.Close())
	requireStopped(t, dir)
}

func TestCtrlCAndKill(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	other := startOther(t, dir, otherCommand(dir, "both"))
	s := other.servers(t)
	write(t, s)
	since := sql(t, s, "SELECT pg_postmaster_start_time()")

	require.NoError(t, syscall.Kill(-other.Process.Pid, syscall.SIGINT))
	requireWritten(t, s)
	require.NoError(t, syscall.Kill(-other.Process.Pid, syscall.SIGKILL))
	require.Error(t, other.Wait())
	assert.Equal(t, since, sql(t, s, "SELECT pg_postmaster_start_time()"))

	s = start(t, both(dir))
	requireWritten(t, s)
	require.NoError(t, s.Close())
	requireStopped(t, dir)
}

func TestStartAfterPowerCutIgnoresReusedPids(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	other := startOther(t, dir, otherCommand(dir, "both"))
	write(t, other.servers(t))
	require.NoError(t, other.Process.Kill())
	require.Error(t, other.Wait())
	killServers(t, dir)
	require.Eventually(t, func() bool {
		running, err := process{pidFile: dir + "/run/postgres.pid"}.running()
		return err == nil && !running
	}, time.Minute, pollInterval)

	bystanderDir := t.TempDir()
	bystander := start(t, Options{Dir: bystanderDir, FalkorDB: true})
	pid, err := os.ReadFile(bystanderDir + "/run/falkordb.pid")
	require.NoError(t, err)
	for _, file := range []string{"run/postgres.pid", "postgres/data/postmaster.pid"} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, file), pid, 0o600))
	}
	assert.Equal(t, "yes", sql(t, start(t, both(dir)), "TABLE kept"))
	assert.Contains(t, redisDo(t, bystander, "INFO", "server"), "process_id:"+strings.TrimSpace(string(pid)))
}

func TestDeadStoresComeBackOnTheSameSockets(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	starter := start(t, both(dir))
	s := start(t, both(dir))
	require.NoError(t, starter.Close())
	write(t, s)
	redisDo(t, s, "SAVE")
	since := sql(t, s, "SELECT pg_postmaster_start_time()")
	killServers(t, dir)
	require.EventuallyWithT(t, func(t *assert.CollectT) {
		require.NotEqual(t, since, sql(t, s, "SELECT pg_postmaster_start_time()"))
		requireWritten(t, s)
	}, time.Minute, watchInterval)
}

func TestFalkorSavesNoScrapOfFreedMemory(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	s := start(t, Options{Dir: dir, FalkorDB: true})
	redisDo(t, s, "CONFIG", "SET", "rdbcompression", "no")
	saved := func(queries ...string) int {
		for _, query := range queries {
			redisDo(t, s, "GRAPH.QUERY", "g", query)
		}
		redisDo(t, s, "SAVE")
		file, err := os.ReadFile(filepath.Join(dir, "falkordb", falkorSave))
		require.NoError(t, err)
		return strings.Count(string(file), "secret7")
	}
	// Texts of many sizes leave holes of many sizes, which the matrices then grow into.
	require.Positive(
		t,
		saved(
			`UNWIND range(1, 300) AS i CREATE (:Fact {text: string.join([j IN range(1, i * 20) | "secret7"], " ")})-[:ON]->(:Fact)`,
		),
	)
	require.Zero(
		t,
		saved(
			`MATCH (n:Fact) SET n.text = ""`, `UNWIND range(1, 700) AS i CREATE (:Fact)-[:ON]->(:Fact)`,
			`MATCH (:Fact)-[e:ON]->() RETURN count(e)`,
		),
	)
}

func TestFalkorStartsEmptyWithoutAUsableSave(t *testing.T) {
	t.Parallel()
	for name, damage := range map[string]func(save string) error{
		"deleted":   func(save string) error { return os.RemoveAll(filepath.Dir(save)) },
		"garbage":   func(save string) error { return os.WriteFile(save, []byte("not a save"), 0o600) },
		"truncated": func(save string) error { return os.Truncate(save, 200) },
	} {
		t.Run(name, func(t *testing.T) {
			opts := Options{Dir: t.TempDir(), FalkorDB: true}
			s := start(t, opts)
			assert.Empty(t, s.DatabaseURL)
			redisDo(t, s, "GRAPH.QUERY", "g", "UNWIND range(1, 100) AS i CREATE (:Fact {i: i})")
			require.NoError(t, s.Close())
			require.NoError(t, damage(filepath.Join(opts.Dir, "falkordb", falkorSave)))
			assert.Equal(t, "[]", redisDo(t, start(t, opts), "GRAPH.LIST"))
		})
	}
}

func TestFailedStartQuotesTheLogAndLosesNothing(t *testing.T) {
	dir := t.TempDir()
	s := start(t, both(dir))
	write(t, s)
	require.NoError(t, s.Close())

	t.Setenv(moduleVariable, script(t, t.TempDir(), "falkordb.so", "not a module"))
	_, err := Start(t.Context(), both(dir))
	require.ErrorContains(t, err, "Can't load module")
	requireStopped(t, dir)

	t.Setenv(moduleVariable, "")
	requireWritten(t, start(t, both(dir)))
}

func TestUnusableFolders(t *testing.T) {
	t.Parallel()
	damaged := t.TempDir()
	require.NoError(t, os.MkdirAll(damaged+"/postgres/data/base", 0o700))
	for dir, want := range map[string]string{
		"":                                      "need a data folder",
		t.TempDir() + "/a\nb":                   "no line break",
		t.TempDir() + strings.Repeat("/a", 500): "at most 900 bytes",
		script(t, t.TempDir(), "file", ""):      "not a directory",
		damaged:                                 "restore it from a backup",
	} {
		_, err := Start(t.Context(), both(dir))
		require.ErrorContains(t, err, want)
	}
	assert.DirExists(t, damaged+"/postgres/data/base")
}

func assertPrivate(t *testing.T, path string) {
	t.Helper()
	info, err := os.Stat(path)
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o700), info.Mode().Perm(), path)
}

func BenchmarkWarmStartAndStop(b *testing.B) {
	opts := both(b.TempDir())
	cycle := func() {
		s, err := Start(b.Context(), opts)
		require.NoError(b, err)
		require.NoError(b, s.Close())
	}
	cycle()
	for b.Loop() {
		cycle()
	}
}
