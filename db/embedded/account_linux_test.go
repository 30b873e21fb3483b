package embedded

import (
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// As root, the data also changes hands twice, as when a folder moves between a host and a container.
func TestDataSurvivesAChangeOfStandIn(t *testing.T) {
	all := rootStandIns
	t.Cleanup(func() { rootStandIns = all })
	opts := Options{Dir: t.TempDir(), Postgres: true}
	for i, order := range [][]account{{nobodyWithFileAccess, renumberedRoot}, all, {nobodyWithFileAccess, renumberedRoot}} {
		rootStandIns = order
		s := start(t, opts)
		if i == 0 {
			sql(t, s, "CREATE TABLE kept AS SELECT 'yes'")
		}
		assert.Equal(t, "yes", sql(t, s, "TABLE kept"))
		require.NoError(t, s.Close())
		assertPrivate(t, opts.Dir+"/postgres")
	}
}

func TestOrdinaryUser(t *testing.T) {
	t.Parallel()
	home, err := os.MkdirTemp("/tmp", "stale-user-")
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, os.RemoveAll(home)) })
	dir := filepath.Join(home, "data")
	cmd := otherCommand(dir, "postgres")
	if os.Geteuid() == 0 {
		// The user can reach neither this test binary nor root's cache, so it gets a home of its own.
		// Another process makes the copy: a file that this one had open as a parallel test forked would be too busy to run.
		binary := filepath.Join(home, "stale")
		require.NoError(t, exec.CommandContext(t.Context(), "install", "-m", "755", cmd.Path, binary).Run())
		cmd.Path, cmd.Dir = binary, home
		require.NoError(t, os.Chown(home, nobody, nobody))
		cmd.Env = append(cmd.Env, "HOME="+home, "XDG_CACHE_HOME=")
		cmd.SysProcAttr.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
	}
	other := startOther(t, dir, cmd)
	assert.Equal(t, "1", sql(t, other.servers(t), "SELECT 1"))
	other.leave(t)
	assert.NoFileExists(t, filepath.Join(dir, "postgres", "data", "postmaster.pid"))
}
