package dbtest

import (
	"fmt"
	"slices"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"
)

// Rows returns every row of every table in a database, and the planner's samples of them, as sorted
// text under each table's name. Bytes are spelt out, so that words can be found in them.
func Rows(t testing.TB, url string) map[string][]string {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), url)
	require.NoError(t, err)
	defer func() { require.NoError(t, conn.Close(t.Context())) }()
	_, err = conn.Exec(t.Context(), `SET bytea_output = 'escape'`)
	require.NoError(t, err)
	texts := func(query string) []string {
		rows, _ := conn.Query(t.Context(), query)
		found, err := pgx.CollectRows(rows, pgx.RowTo[string])
		require.NoError(t, err)
		slices.Sort(found)
		return found
	}
	all := map[string][]string{"pg_stats": texts(`SELECT r::text FROM pg_stats AS r WHERE schemaname = current_schema()`)}
	for _, table := range texts(`SELECT format('%I.%I', schemaname, tablename)::regclass::text FROM pg_tables WHERE schemaname NOT IN ('pg_catalog', 'information_schema')`) {
		all[table] = texts(fmt.Sprintf(`SELECT r::text FROM %s AS r`, table))
	}
	return all
}
