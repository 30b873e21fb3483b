package postgres

import (
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/require"

	"stale/db/dbtest"
)

func connectPlainly(t *testing.T, url string) *pgconn.PgConn {
	t.Helper()
	conn, err := pgconn.Connect(t.Context(), url)
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close(t.Context()) })
	return conn
}

func TestTheCheckOfRoomReallyWritesToDisk(t *testing.T) {
	t.Parallel()
	conn := connectPlainly(t, dbtest.DatabaseURL(t))
	require.NoError(t, conn.Exec(t.Context(), spillToDisk).Close())
	require.NoError(t, conn.Exec(t.Context(), `SET temp_file_limit = '1MB'`).Close())
	err := conn.Exec(t.Context(), spillToDisk).Close()
	require.ErrorContains(t, err, "temp_file_limit")
	require.False(t, isDiskFull(err), "an operator's limit is not a full disk")
}

func TestClientsThatShareASessionAreNoticed(t *testing.T) {
	t.Parallel()
	url := dbtest.DatabaseURL(t)
	first := connectPlainly(t, url)
	for second, want := range map[*pgconn.PgConn]bool{first: true, connectPlainly(t, url): false} {
		shares, err := sharesSessions(t.Context(), first, second)
		require.NoError(t, err)
		require.Equal(t, want, shares)
	}
}
