package dbtest

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gofrs/flock"
	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestMain(m *testing.M) { Main(m) }

func TestDatabasesAreSeparateAndDropped(t *testing.T) {
	var urls []string
	t.Run("in use", func(t *testing.T) {
		for range 2 {
			url := DatabaseURL(t)
			urls = append(urls, url)
			conn, err := pgx.Connect(t.Context(), url) // left open: the drop must not wait for it
			require.NoError(t, err)
			_, err = conn.Exec(t.Context(), "CREATE TABLE same_name ()")
			require.NoError(t, err)
		}
	})
	for _, url := range urls {
		_, err := pgx.Connect(t.Context(), url)
		require.ErrorContains(t, err, "does not exist")
	}
}

func TestFalkorURLAnswersCypher(t *testing.T) {
	require.NoError(t, FalkorClient(t).Do(t.Context(), "GRAPH.QUERY", "g", "CREATE (:Fact)").Err())
}

func TestNothingIsLeftBehind(t *testing.T) {
	const endVariable = "STALE_DBTEST_END"
	if end := os.Getenv(endVariable); end != "" {
		DatabaseURL(t)
		FalkorURL(t)
		fmt.Println(dataDir)
		_, _ = io.Copy(io.Discard, os.Stdin)
		switch end {
		case "panic":
			panic("as asked")
		case "kill":
			require.NoError(t, syscall.Kill(os.Getpid(), syscall.SIGKILL))
		}
		return
	}
	for _, end := range []string{"pass", "panic", "kill"} {
		t.Run(end, func(t *testing.T) {
			t.Parallel()
			child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestNothingIsLeftBehind$")
			child.Env = append(os.Environ(), endVariable+"="+end)
			proceed, err := child.StdinPipe()
			require.NoError(t, err)
			output, err := child.StdoutPipe()
			require.NoError(t, err)
			require.NoError(t, child.Start())
			line, err := bufio.NewReader(output).ReadString('\n')
			require.NoError(t, err)
			dir := strings.TrimSpace(line)

			var servers []*flock.Flock // each server holds a lock on its pid file for as long as it lives
			for _, name := range []string{"postgres.pid", "falkordb.pid"} {
				kept := filepath.Join(t.TempDir(), name)
				require.NoError(t, os.Link(filepath.Join(dir, "run", name), kept))
				server := flock.New(kept)
				free, err := server.TryRLock()
				require.NoError(t, err)
				require.False(t, free)
				servers = append(servers, server)
			}

			require.NoError(t, proceed.Close())
			assert.Equal(t, end == "pass", child.Wait() == nil)
			require.EventuallyWithT(t, func(t *assert.CollectT) { assert.NoDirExists(t, dir) }, time.Minute, 10*time.Millisecond)
			for _, server := range servers {
				free, err := server.TryRLock()
				require.NoError(t, err)
				assert.True(t, free, server.Path())
				require.NoError(t, server.Unlock())
			}
		})
	}
}
