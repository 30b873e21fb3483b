package postgres

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"stale/db/backup"
	"stale/memory/lists"
	"stale/migrations"
)

// ErrNotEmpty means that the database has people or workspaces.
var ErrNotEmpty = errors.New(
	"this installation already has people or workspaces, and nothing was changed; restore into a new --data folder or a new database",
)

// CheckBackup refuses a backup that a newer Stale made.
func CheckBackup(from *backup.File) error {
	return requireKnown("the backup", from.Schema, migrations.Files)
}

// Load fills a database that nobody has used, in one transaction. It
// returns the names of the tables that it left out because they are not Stale's.
func (s *Store) Load(ctx context.Context, from *backup.File) (foreign []string, err error) {
	return s.load(ctx, from, migrations.Files)
}

// load runs the last steps, if there are any, before it commits.
func (s *Store) load(
	ctx context.Context,
	from *backup.File,
	files fs.FS,
	last ...func(pgx.Tx) error,
) (foreign []string, err error) {
	err = copying(ctx, s.pool.Config(), pgx.TxOptions{IsoLevel: pgx.ReadCommitted}, func(tx pgx.Tx) error {
		l := loader{tx: tx, from: from, files: files}
		schema, err := knownSchema(ctx, tx, files)
		if err := cmp.Or(err, requireKnown("the backup", from.Schema, files)); err != nil {
			return err
		}
		if err := l.claim(ctx); err != nil {
			return err
		}
		fill := l.fill
		if !slices.Equal(schema, from.Schema) {
			fill = l.fillThroughMigrations
		}
		foreign, err = fill(ctx)
		if err != nil {
			return err
		}
		for _, step := range last {
			if err := step(tx); err != nil {
				return err
			}
		}
		if jobs, kept := l.table(unfinishedJobs.Name); kept {
			return l.copyIn(ctx, jobs)
		}
		return nil
	})
	return foreign, err
}

type loader struct {
	tx    pgx.Tx
	from  *backup.File
	files fs.FS
}

// claim keeps anyone else from starting to use the database. It looks before it locks, so as not to stall one that is in use.
func (l loader) claim(ctx context.Context) error {
	for _, then := range []string{`LOCK workspaces, users IN EXCLUSIVE MODE`, `SET CONSTRAINTS ALL DEFERRED`} {
		var inUse bool
		if err := l.tx.QueryRow(ctx, `SELECT `+anyoneThere).Scan(&inUse); err != nil {
			return err
		} else if inUse {
			return ErrNotEmpty
		}
		if _, err := l.tx.Exec(ctx, then); err != nil {
			return err
		}
	}
	return nil
}

func (l loader) table(name string) (backup.Table, bool) {
	return lists.Find(l.from.Tables, func(table backup.Table) bool { return table.Name == name })
}

// fill copies the backup into the current schema, which must be of the backup's version.
func (l loader) fill(ctx context.Context) (foreign []string, err error) {
	tables, err := tablesOf(ctx, l.tx)
	if err != nil {
		return nil, err
	}
	for _, table := range l.from.Tables {
		if table.Name != unfinishedJobs.Name &&
			!slices.ContainsFunc(tables, func(t catalogued) bool { return t.Name == table.Name }) {
			foreign = append(foreign, table.Name)
		}
	}
	tables = slices.DeleteFunc(tables, func(table catalogued) bool {
		_, kept := l.table(table.Name)
		return !kept
	})
	return foreign, l.replace(ctx, tables, func(table catalogued) error {
		kept, _ := l.table(table.Name)
		return l.copyIn(ctx, kept)
	})
}

func (l loader) copyIn(ctx context.Context, table backup.Table) error {
	return l.from.Read(table, func(rows io.Reader) (int64, error) {
		copied, err := l.tx.Conn().PgConn().CopyFrom(
			ctx, rows, fmt.Sprintf("COPY %s (%s) FROM STDIN", quoted(table.Name), quoted(table.Columns...)),
		)
		return copied.RowsAffected(), err
	})
}

// replace has insert fill each table, in place of what an unused server left there, such as its link for the first admin.
func (l loader) replace(ctx context.Context, tables []catalogued, insert func(catalogued) error) error {
	for _, table := range tables {
		if _, err := l.tx.Exec(ctx, "DELETE FROM "+quoted(table.Name)); err != nil {
			return err
		}
		if err := insert(table); err != nil {
			return err
		}
		for _, column := range table.Counted {
			advance := fmt.Sprintf(
				"SELECT setval(pg_get_serial_sequence($1, $2), max(%s)) FROM %s", quoted(column), quoted(table.Name),
			)
			if _, err := l.tx.Exec(ctx, advance, quoted(table.Name), column); err != nil {
				return err
			}
		}
		// Until the planner has seen the rows, it would check the next table's references by scanning.
		if _, err := l.tx.Exec(ctx, "ANALYZE "+quoted(table.Name)); err != nil {
			return err
		}
	}
	return nil
}

const stagingSchema = "stale_restore"

// fillThroughMigrations builds the backup's own version of the tables in a schema apart, fills
// and migrates them there, and moves the rows across.
func (l loader) fillThroughMigrations(ctx context.Context) (foreign []string, err error) {
	if _, err := l.tx.Exec(ctx, "CREATE SCHEMA "+stagingSchema+"; SET LOCAL search_path = "+stagingSchema); err != nil {
		return nil, err
	}
	if err := l.migrate(ctx, true); err != nil {
		return nil, err
	}
	foreign, err = l.fill(ctx)
	if err != nil {
		return nil, err
	}
	if err := l.migrate(ctx, false); err != nil {
		return nil, err
	}
	tables, err := tablesOf(ctx, l.tx)
	if err != nil {
		return nil, err
	}
	if _, err := l.tx.Exec(ctx, "SET LOCAL search_path TO DEFAULT; SET CONSTRAINTS ALL DEFERRED"); err != nil {
		return nil, err
	}
	err = l.replace(ctx, tables, func(table catalogued) error {
		_, err := l.tx.Exec(
			ctx,
			fmt.Sprintf(
				"INSERT INTO %s (%s) OVERRIDING SYSTEM VALUE SELECT %[2]s FROM %[3]s.%[1]s", quoted(table.Name),
				quoted(table.Columns...), stagingSchema,
			),
		)
		return err
	})
	if err == nil {
		_, err = l.tx.Exec(ctx, "DROP SCHEMA "+stagingSchema+" CASCADE")
	}
	return foreign, err
}

// migrate runs the migrations that the backup had, or those that it lacked. goose would commit each by itself.
func (l loader) migrate(ctx context.Context, had bool) error {
	all, err := migrationsIn(l.files)
	if err != nil {
		return err
	}
	for _, m := range all {
		if slices.Contains(l.from.Schema, m.version) != had {
			continue
		}
		script, err := fs.ReadFile(l.files, m.name)
		if err != nil {
			return err
		}
		// A table cannot be altered while checks on it are put off.
		up, _, _ := strings.Cut(string(script), "-- +goose Down")
		if _, err := l.tx.Exec(ctx, "SET CONSTRAINTS ALL IMMEDIATE;\n"+up+"\n;SET CONSTRAINTS ALL DEFERRED"); err != nil {
			return fmt.Errorf("migration %s: %w", m.name, err)
		}
	}
	return nil
}
