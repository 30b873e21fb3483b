package postgres

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/pressly/goose/v3/lock"

	"stale/db/backup"
	"stale/migrations"
)

// ErrNothingToDump means that the database has no people and no workspaces.
var ErrNothingToDump = errors.New(
	"this installation is empty, so there is nothing to back up; check --data and --database-url",
)

// Dump copies every table into a backup, as of one moment. It blocks no writer, and changes
// nothing: a database older than the program is copied as it is, and not migrated.
func Dump(ctx context.Context, url string, to *backup.Writer) error {
	config, err := poolConfig(url)
	if err != nil {
		return err
	}
	return copying(
		ctx, config, pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly},
		func(tx pgx.Tx) (err error) {
			to.Schema, err = knownSchema(ctx, tx, migrations.Files)
			if err != nil {
				return err
			}
			if len(to.Schema) == 0 {
				return ErrNothingToDump
			}
			var inUse bool
			if err := tx.QueryRow(ctx, `SELECT now(), `+anyoneThere).Scan(&to.TakenAt, &inUse); err != nil {
				return err
			} else if !inUse {
				return ErrNothingToDump
			}
			to.TakenAt = to.TakenAt.UTC()
			tables, err := tablesOf(ctx, tx)
			if err != nil {
				return err
			}
			for _, table := range tables {
				if err := dumpTable(ctx, tx, to, backup.Table{Name: table.Name, Columns: table.Columns}, ""); err != nil {
					return err
				}
			}
			return dumpTable(ctx, tx, to, unfinishedJobs, "WHERE finalized_at IS NULL ORDER BY id")
		},
	)
}

const anyoneThere = `EXISTS (SELECT FROM workspaces) OR EXISTS (SELECT FROM users)`

func dumpTable(ctx context.Context, tx pgx.Tx, to *backup.Writer, table backup.Table, filter string) error {
	return to.Add(table, func(out io.Writer) (int64, error) {
		copied, err := tx.Conn().PgConn().CopyTo(
			ctx, out,
			fmt.Sprintf("COPY (SELECT %s FROM %s %s) TO STDOUT", quoted(table.Columns...), quoted(table.Name), filter),
		)
		return copied.RowsAffected(), err
	})
}

// copying runs do in a transaction on a connection of its own, while no migration can.
func copying(ctx context.Context, config *pgxpool.Config, options pgx.TxOptions, do func(pgx.Tx) error) error {
	conn, err := pgx.ConnectConfig(ctx, config.ConnConfig)
	if err != nil {
		return fmt.Errorf("reach Postgres: %w", explain(err))
	}
	defer func() { _ = conn.Close(context.WithoutCancel(ctx)) }()
	if _, err := conn.Exec(
		ctx, fmt.Sprintf("%s; SELECT pg_advisory_lock_shared(%d)", copySettings, lock.DefaultLockID),
	); err != nil {
		return err
	}
	return pgx.BeginTxFunc(ctx, conn, options, do)
}
