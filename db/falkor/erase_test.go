package falkor

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"stale/db/dbtest"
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
