// Package postgres keeps the record: ledgers, review queues, messages, jobs, people, sessions and keys.
package postgres

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/lock"
	"github.com/riverqueue/river"

	"stale/db/postgres/queries"
	"stale/migrations"
)

const (
	defaultPoolSize       = 16
	defaultConnectTimeout = 5 * time.Second
)

type Store struct {
	pool *pgxpool.Pool
	jobs *river.Client[pgx.Tx]
}

// Open connects and runs the migrations that the database lacks.
func Open(ctx context.Context, url string) (*Store, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		// The parser's own message may repeat the password.
		return nil, errors.New("the Postgres URL is malformed; it should look like postgres://user:password@host:5432/database")
	}
	if !strings.Contains(url, "pool_max_conns") {
		config.MaxConns = defaultPoolSize
	}
	if config.ConnConfig.ConnectTimeout == 0 {
		config.ConnConfig.ConnectTimeout = defaultConnectTimeout
	}
	// A commit is an acknowledgement, so it must be durable even where the server's default is not.
	config.AfterConnect = func(ctx context.Context, conn *pgx.Conn) error {
		_, err := conn.Exec(ctx, `SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'`)
		return err
	}
	pool, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return nil, fmt.Errorf("connect to Postgres: %w", err)
	}
	store := &Store{pool: pool}
	if err := store.Ping(ctx); err != nil {
		pool.Close()
		return nil, err
	}
	if err = store.migrate(ctx, migrations.Files); err == nil {
		store.jobs, err = store.openJobs(ctx)
	}
	if err != nil {
		pool.Close()
		return nil, fmt.Errorf("migrate Postgres: %w", err)
	}
	return store, nil
}

// migrate also runs one that is numbered below the newest applied, as when two branches merge.
func (s *Store) migrate(ctx context.Context, files fs.FS) error {
	db := stdlib.OpenDB(*s.pool.Config().ConnConfig)
	defer func() { _ = db.Close() }()
	const pollSeconds, polls = 1, 300
	locker, err := lock.NewPostgresSessionLocker(lock.WithLockTimeout(pollSeconds, polls))
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(goose.DialectPostgres, db, files, goose.WithSessionLocker(locker), goose.WithAllowOutofOrder(true))
	if err != nil {
		return err
	}
	current, known, err := provider.GetVersions(ctx)
	switch {
	case err != nil:
		return err
	case current > known:
		return fmt.Errorf("the database has schema version %d, and this Stale knows only up to %d; use a newer Stale", current, known)
	}
	_, err = provider.Up(ctx)
	return err
}

func (s *Store) Ping(ctx context.Context) error {
	if err := s.pool.Ping(ctx); err != nil {
		return fmt.Errorf("reach Postgres: %w", err)
	}
	return nil
}

func (s *Store) Close() { s.pool.Close() }

type txKey struct{}

// InTransaction runs do in a transaction, which every call with do's context joins.
// If ctx already carries one, do joins that.
func (s *Store) InTransaction(ctx context.Context, do func(context.Context) error) error {
	if ctx.Value(txKey{}) != nil {
		return do(ctx)
	}
	// A stricter default would fail a writer that had merely waited its turn for the head.
	return pgx.BeginTxFunc(ctx, s.pool, pgx.TxOptions{IsoLevel: pgx.ReadCommitted}, func(tx pgx.Tx) error {
		return do(context.WithValue(ctx, txKey{}, tx))
	})
}

func (s *Store) queries(ctx context.Context) *queries.Queries {
	if tx, ok := ctx.Value(txKey{}).(pgx.Tx); ok {
		return queries.New(tx)
	}
	return queries.New(s.pool)
}

// Exclusively holds an advisory lock on a connection of its own. Taking one from the pool
// could deadlock with writers, who keep theirs while they wait for this lock.
func (s *Store) Exclusively(ctx context.Context, workspace string, do func() error) error {
	conn, err := pgx.ConnectConfig(ctx, s.pool.Config().ConnConfig)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close(context.WithoutCancel(ctx)) }()
	if _, err := conn.Exec(ctx, `SELECT pg_advisory_lock(hashtextextended('stale:' || $1::text, 0))`, workspace); err != nil {
		return err
	}
	return do()
}
