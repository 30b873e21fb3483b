package postgres

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5/pgconn"

	"stale/memory"
)

// spillToDisk makes the server write a temporary file of two megabytes. It needs no privilege, and leaves nothing behind.
const spillToDisk = `SELECT set_config('work_mem', '64kB', true);
SELECT count(*) FROM unnest(array_fill(repeat('x', 1000), ARRAY[2000]))`

const codeDiskFull = "53100"

// CheckRoom returns memory.ErrFull if the server's disk is full. Any other failure is for Ping to report.
func (s *Store) CheckRoom(ctx context.Context) error {
	_, err := s.pool.Exec(ctx, spillToDisk)
	if isDiskFull(err) {
		return fmt.Errorf("%w: Postgres has no room on its disk", memory.ErrFull)
	}
	return nil
}

func isDiskFull(err error) bool {
	refusal, ok := errors.AsType[*pgconn.PgError](err)
	return ok && refusal.Code == codeDiskFull
}

// sharesSessions reports whether something between Stale and the server hands sessions from client to client, as a
// pooler in transaction mode does. It prepares no statement, which such a pooler may not allow.
func sharesSessions(ctx context.Context, first, second *pgconn.PgConn) (bool, error) {
	// A pooler either gives both clients its last used session, or moves each of them on to another.
	var sessions []string
	for _, conn := range []*pgconn.PgConn{first, second, first, first} {
		results, err := conn.Exec(ctx, `SELECT pg_backend_pid()`).ReadAll()
		if err != nil {
			return false, err
		}
		sessions = append(sessions, string(results[0].Rows[0][0]))
	}
	return sessions[0] == sessions[1] || sessions[0] != sessions[2] || sessions[0] != sessions[3], nil
}

// behindTransactionPooler is false if it cannot tell, as when the server takes no second connection.
func behindTransactionPooler(ctx context.Context, conn *pgconn.PgConn, config *pgconn.Config) bool {
	other, err := pgconn.ConnectConfig(ctx, config)
	if err != nil {
		return false
	}
	defer func() { _ = other.Close(ctx) }()
	shares, _ := sharesSessions(ctx, conn, other)
	return shares
}
