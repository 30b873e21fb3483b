// Package postgres keeps the record: ledgers, review queues, messages, jobs, people, sessions and keys.
package postgres

import (
	"context"
	"fmt"
	"io/fs"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/lock"
	"github.com/riverqueue/river"

	"stale/db/liveness"
	"stale/db/postgres/queries"
	"stale/memory/ledger"
	"stale/migrations"
)

type Store struct {
	pool   *pgxpool.Pool
	dialer *liveness.Dialer
	jobs   *river.Client[pgx.Tx]
}

// Open connects and runs the migrations that the database lacks.
func Open(ctx context.Context, url string) (*Store, error) {
	config, err := poolConfig(url)
	if err != nil {
		return nil, err
	}
	store := &Store{dialer: watched(config.ConnConfig)}
	store.pool, err = pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		store.dialer.Close()
		return nil, fmt.Errorf("connect to Postgres: %w", err)
	}
	if err := store.Ping(ctx); err != nil {
		store.Close()
		return nil, err
	}
	err = store.migrate(ctx, migrations.Files)
	if err == nil {
		store.jobs, err = store.openJobs(ctx)
	}
	if err != nil {
		store.Close()
		return nil, fmt.Errorf("migrate Postgres: %w", err)
	}
	return store, nil
}

// migrate also runs one that is numbered below the newest applied, as when two branches merge.
func (s *Store) migrate(ctx context.Context, files fs.FS) error {
	if _, err := knownSchema(ctx, s.pool, files); err != nil {
		return err
	}
	db := stdlib.OpenDB(*s.pool.Config().ConnConfig)
	defer func() { _ = db.Close() }()
	const pollSeconds, polls = 1, 300
	locker, err := lock.NewPostgresSessionLocker(lock.WithLockTimeout(pollSeconds, polls))
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(
		goose.DialectPostgres, db, files, goose.WithSessionLocker(locker), goose.WithAllowOutofOrder(true),
	)
	if err != nil {
		return err
	}
	_, err = provider.Up(ctx)
	return err
}

func (s *Store) Ping(ctx context.Context) error {
	if err := s.pool.Ping(ctx); err != nil {
		return fmt.Errorf("reach Postgres: %w", explain(err))
	}
	return nil
}

func (s *Store) Close() {
	s.pool.Close()
	s.dialer.Close()
}

type txKey struct{}

// InTransaction runs do in a transaction, which every call with do's context joins.
// If ctx already carries one, do joins that.
func (s *Store) InTransaction(ctx context.Context, do func(context.Context) error) error {
	return s.transact(ctx, begin, do)
}

func (s *Store) transact(ctx context.Context, beginQuery string, do func(context.Context) error) error {
	if ctx.Value(txKey{}) != nil {
		return do(ctx)
	}
	return pgx.BeginTxFunc(ctx, s.pool, pgx.TxOptions{BeginQuery: beginQuery}, func(tx pgx.Tx) error {
		return do(context.WithValue(ctx, txKey{}, tx))
	})
}

func (s *Store) queries(ctx context.Context) *queries.Queries {
	ledger.NoteQuery(ctx)
	if tx, ok := ctx.Value(txKey{}).(pgx.Tx); ok {
		return queries.New(tx)
	}
	return queries.New(s.pool)
}
