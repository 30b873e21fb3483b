package handlertest

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

// Peers is the folder that holds the real MCP clients, servers and agent frameworks that .tools/peers locks.
type Peers string

var installPeers = sync.OnceValues(func() ([]byte, error) {
	const script = `"$(dirname "$(go env GOMOD)")/.tools/peers/install.sh"`
	// Tests share it, so no test's context may end it.
	install := exec.CommandContext(context.Background(), "sh", "-c", script)
	install.Stderr = os.Stderr
	return install.Output()
})

// InstallPeers installs them if that has not been done.
func InstallPeers(t testing.TB) Peers {
	t.Helper()
	folder, err := installPeers()
	require.NoError(t, err, "the peers could not be installed; run .tools/peers/install.sh")
	return Peers(strings.TrimSpace(string(folder)))
}

func (p Peers) Python() string { return filepath.Join(string(p), "python", "bin", "python") }

// Program returns the path of a command that an npm package provides.
func (p Peers) Program(name string) string {
	return filepath.Join(string(p), "node_modules", ".bin", name)
}

// Project returns a temporary folder with copies of the files of other folders, in which Node finds the packages.
func (p Peers) Project(t testing.TB, folders ...string) string {
	t.Helper()
	project := t.TempDir()
	for _, folder := range folders {
		require.NoError(t, os.CopyFS(project, os.DirFS(folder)))
	}
	require.NoError(t, os.Symlink(filepath.Join(string(p), "node_modules"), filepath.Join(project, "node_modules")))
	return project
}
