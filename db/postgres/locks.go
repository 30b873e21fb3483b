package postgres

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"stale/memory/background"
)

// A server that is frozen, or cut off behind a proxy, keeps its connections and so its locks.
// Postgres takes them back once it has heard nothing for half a minute.
const (
	// A stricter isolation would fail a writer that had merely waited its turn for the head.
	begin       = `BEGIN ISOLATION LEVEL READ COMMITTED`
	beginAppend = begin + `; SET LOCAL lock_timeout = '10s'; SET LOCAL idle_in_transaction_session_timeout = '30s'`

	leaseSession = `SET idle_session_timeout = '30s'`
	renewEvery   = 5 * time.Second
)

// Exclusively holds an advisory lock on a connection of its own. Taking one from the pool
// could deadlock with writers, who keep theirs while they wait for this lock.
func (s *Store) Exclusively(ctx context.Context, workspace string, do func() error) error {
	if tx, ok := ctx.Value(txKey{}).(pgx.Tx); ok {
		// A writer that waits for a rebuild is silent for a good reason.
		if _, err := tx.Exec(ctx, `SET LOCAL idle_in_transaction_session_timeout = 0`); err != nil {
			return err
		}
	}
	conn, err := pgx.ConnectConfig(ctx, s.pool.Config().ConnConfig)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close(context.WithoutCancel(ctx)) }()
	if _, err := conn.Exec(ctx, leaseSession); err != nil {
		return err
	}
	if _, err := conn.Exec(
		ctx, `SELECT pg_advisory_lock(hashtextextended('stale:' || $1::text, 0))`, workspace,
	); err != nil {
		return err
	}
	defer keepAlive(context.WithoutCancel(ctx), conn)()
	return do()
}

func keepAlive(ctx context.Context, conn *pgx.Conn) (stop func()) {
	return background.Go(ctx, func(wanted context.Context) {
		// A ping that was interrupted would break the connection.
		for alive := true; alive && background.Sleep(wanted, renewEvery) == nil; {
			alive = conn.Ping(ctx) == nil
		}
	})
}
