package falkor

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"stale/db/dbtest"
	"stale/db/embedded"
)

// The embedded server keeps no telemetry, but one's own does by default.
func TestScrubClearsBothLogsOfQueries(t *testing.T) {
	const workspace, word = "scrubbed", "swordfish"
	s, err := Open(t.Context(), dbtest.FalkorURL(t))
	require.NoError(t, err)
	ask := func(args ...any) string {
		reply, err := s.do(context.Background(), args...)
		require.NoError(t, err)
		return fmt.Sprint(reply)
	}
	ask("GRAPH.CONFIG", "SET", "CMD_INFO", "yes")
	defer func() {
		ask("GRAPH.CONFIG", "SET", "CMD_INFO", "no")
		require.NoError(t, s.Close())
	}()
	name := GraphName(workspace)
	// It must be slow to be logged, and so must write: the server cuts a read short after a second.
	_, err = s.run(
		t.Context(), writing, workspace, new(params).named("word").text(word),
		`CREATE (:Scratch) WITH 1 AS once UNWIND range(1, 300000) AS n RETURN count($word + n)`,
	)
	require.NoError(t, err)
	slow := func() string { return ask("GRAPH.SLOWLOG", name) }
	telemetry := func() string { return ask("XRANGE", "telemetry{"+name+"}", "-", "+") }
	require.Contains(t, slow(), word)
	require.Eventually(t, func() bool { return strings.Contains(telemetry(), word) }, time.Minute, 20*time.Millisecond)

	require.NoError(t, s.Scrub(t.Context(), workspace))
	require.NotContains(t, slow()+telemetry()+ask("SLOWLOG", "GET"), word)
}

func TestScrubRewritesAnAppendOnlyFile(t *testing.T) {
	t.Parallel()
	const workspace = "appended"
	own := dbtest.StartOwn(
		t, embedded.Options{FalkorDB: true, FalkorArgs: []string{"--appendonly", "yes", "--appendfsync", "always"}},
	)
	s, err := Open(t.Context(), own.FalkorURL)
	require.NoError(t, err)
	defer func() { require.NoError(t, s.Close()) }()
	for _, query := range []string{`CREATE (:Node {content: "swordfish", id: "kept"})`, `MATCH (n:Node) SET n.content = ""`} {
		require.NoError(t, own.Falkor.Do(t.Context(), "GRAPH.QUERY", GraphName(workspace), query).Err())
	}
	onDisk := func() (all string) {
		paths, err := filepath.Glob(filepath.Join(own.Dir, "falkordb", "appendonlydir", "*"))
		require.NoError(t, err)
		for _, path := range paths {
			content, err := os.ReadFile(path)
			require.NoError(t, err)
			all += string(content)
		}
		return all
	}
	require.Contains(t, onDisk(), "swordfish")
	require.NoError(t, s.Scrub(t.Context(), workspace))
	require.NotContains(t, onDisk(), "swordfish")
	require.Contains(t, onDisk(), "kept")
}
