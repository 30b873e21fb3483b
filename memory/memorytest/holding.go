package memorytest

import (
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"stale/db/dbtest"
	"stale/db/falkor"
	"stale/memory/erase"
	"stale/memory/internal/fulltext"
)

// Marker returns a word that nothing else holds, and that is its own search term.
func Marker() string { return "zq" + strings.ToLower(rand.Text()[:12]) + "7" }

// The places that Holding names, apart from tables.
const (
	InGraph     = "the graph"
	InIndex     = "the search index"
	InSavedFile = "the saved file"
)

// Settle makes the stores write the copies that they would write sooner or later: Postgres's statistics, and
// FalkorDB's saved file.
func (w *World) Settle() {
	w.T.Helper()
	conn, err := pgx.Connect(w.T.Context(), w.Stores.DatabaseURL)
	require.NoError(w.T, err)
	_, err = conn.Exec(w.T.Context(), `DO $$ DECLARE name text; BEGIN
		FOR name IN SELECT tablename FROM pg_tables WHERE schemaname = current_schema()
		LOOP EXECUTE format('ANALYZE %I', name); END LOOP; END $$`)
	require.NoError(w.T, errors.Join(err, conn.Close(w.T.Context())))
	// Words could not be found in a compressed file.
	require.NoError(w.T, dbtest.FalkorClient(w.T).ConfigSet(w.T.Context(), "rdbcompression", "no").Err())
	require.NoError(w.T, w.Stores.Graphs.Scrub(w.T.Context(), w.Reviewer.WorkspaceID))
}

// Holding names each place in either store where a word is found. It asks the stores themselves, and not Stale. Call
// Settle first.
func (w *World) Holding(word string) []string {
	w.T.Helper()
	ctx := w.T.Context()
	client := dbtest.FalkorClient(w.T)
	name := falkor.GraphName(w.Reviewer.WorkspaceID)
	ask := func(query string) string {
		// The server's own limit for a read is a second, which a busy machine can miss.
		reply, err := client.Do(ctx, "GRAPH.RO_QUERY", name, query, "TIMEOUT", time.Minute.Milliseconds()).Result()
		require.NoError(w.T, err)
		return fmt.Sprint(reply)
	}
	saved, err := os.ReadFile(filepath.Join(client.ConfigGet(ctx, "dir").Val()["dir"], "dump.rdb"))
	require.NoError(w.T, err)
	// FalkorDB indexes a word only if it overflows a payload.
	search := fmt.Sprintf(`CALL db.idx.fulltext.queryNodes("Node", "x%x") YIELD node RETURN %q AS found`,
		fulltext.OverflowTerm(word), word)
	places := map[string]string{
		InGraph:     ask(`MATCH (n) OPTIONAL MATCH (n)-[e]->() RETURN n, collect(e)`),
		InIndex:     ask(search),
		InSavedFile: string(saved),
	}
	for table, rows := range dbtest.Rows(w.T, w.Stores.DatabaseURL) {
		places[table] = strings.Join(rows, "\n")
	}
	maps.DeleteFunc(places, func(_, held string) bool { return !strings.Contains(held, word) })
	return slices.Sorted(maps.Keys(places))
}

// EraseNode has the reviewer erase a node.
func (w *World) EraseNode(id string) *erase.Result {
	w.T.Helper()
	return Must(w, w.Erase.Node, w.Reviewer, erase.Request{ID: id, Reason: "Asked for by its subject."})
}

// RequireGone requires that no store holds the word, that all verifies, and that a rebuild changes neither.
func (w *World) RequireGone(word string) {
	w.T.Helper()
	require.Empty(w.T, w.Holding(word))
	_, err := w.Verify(w.T.Context(), w.Reviewer.WorkspaceID)
	require.NoError(w.T, err)
	before := w.Counts()
	_, err = w.Rebuild(w.T.Context(), w.Reviewer.WorkspaceID)
	require.NoError(w.T, err)
	require.Equal(w.T, before, w.Counts())
	require.Empty(w.T, w.Holding(word))
}
