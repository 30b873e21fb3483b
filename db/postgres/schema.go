package postgres

import (
	"context"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/pressly/goose/v3"

	"stale/db/backup"
	"stale/db/postgres/queries"
	"stale/memory/lists"
)

// migration is one numbered file of SQL.
type migration struct {
	version int64
	name    string
}

func migrationsIn(files fs.FS) ([]migration, error) {
	names, err := fs.Glob(files, "*.sql")
	found := make([]migration, len(names))
	for i := 0; i < len(names) && err == nil; i++ {
		found[i].name = names[i]
		found[i].version, err = goose.NumericComponent(names[i])
	}
	return found, err
}

// appliedMigrations only reads, and returns none for a database that Stale has not used.
func appliedMigrations(ctx context.Context, db queries.DBTX) (versions []int64, err error) {
	var used bool
	if err := db.QueryRow(ctx, `SELECT to_regclass('goose_db_version') IS NOT NULL`).Scan(&used); err != nil || !used {
		return nil, err
	}
	row := db.QueryRow(
		ctx,
		`SELECT ARRAY(SELECT DISTINCT version_id FROM goose_db_version WHERE version_id > 0 ORDER BY 1)`,
	)
	err = row.Scan(&versions)
	return versions, err
}

// requireKnown refuses a schema that has a migration which files lacks, whatever its number.
func requireKnown(holder string, schema []int64, files fs.FS) error {
	known, err := migrationsIn(files)
	if err != nil {
		return err
	}
	for _, version := range slices.Backward(schema) {
		if !slices.ContainsFunc(known, func(m migration) bool { return m.version == version }) {
			return fmt.Errorf(
				"%s has schema version %d, which this Stale does not know; nothing was changed, so use a newer Stale",
				holder, version,
			)
		}
	}
	return nil
}

// knownSchema returns the database's migrations, unless it is newer than the program.
func knownSchema(ctx context.Context, db queries.DBTX, files fs.FS) ([]int64, error) {
	schema, err := appliedMigrations(ctx, db)
	if err != nil {
		return nil, err
	}
	return schema, requireKnown("the database", schema, files)
}

// catalogued is a table as Postgres describes it.
type catalogued struct {
	Name string
	// Columns leaves out those that Postgres computes. Counted holds those that a sequence fills.
	Columns, Counted []string
	RefersTo         []string
}

// The migration tools make their own tables, and River's hold nothing but jobs that must last.
const listTables = `
SELECT c.relname::text,
    ARRAY(SELECT attname::text FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped AND attgenerated = '' ORDER BY attnum),
    ARRAY(SELECT attname::text FROM pg_attribute WHERE attrelid = c.oid AND CASE WHEN attnum > 0 AND NOT attisdropped
        THEN pg_get_serial_sequence(c.oid::regclass::text, attname) IS NOT NULL END),
    ARRAY(SELECT relname::text FROM pg_constraint JOIN pg_class ON pg_class.oid = confrelid WHERE conrelid = c.oid AND confrelid <> c.oid)
FROM pg_class AS c JOIN pg_namespace AS n ON n.oid = c.relnamespace
WHERE n.nspname = current_schema() AND c.relkind IN ('r', 'p') AND NOT c.relispartition
    AND c.relname <> 'goose_db_version' AND c.relname NOT LIKE 'river\_%'
    AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = c.oid AND deptype = 'e')
ORDER BY 1`

// tablesOf returns the tables of the current schema, each after those that it refers to.
func tablesOf(ctx context.Context, tx pgx.Tx) ([]catalogued, error) {
	rows, _ := tx.Query(ctx, listTables)
	left, err := pgx.CollectRows(rows, pgx.RowToStructByPos[catalogued])
	if err != nil {
		return nil, err
	}
	var ordered []catalogued
	for len(left) > 0 {
		next := slices.IndexFunc(left, func(table catalogued) bool {
			return !slices.ContainsFunc(left, func(other catalogued) bool { return slices.Contains(table.RefersTo, other.Name) })
		})
		// Tables in a circle can be filled in any order if their constraints are deferred, and otherwise in none.
		next = max(next, 0)
		ordered = append(ordered, left[next])
		left = slices.Delete(left, next, next+1)
	}
	return ordered, nil
}

// unfinishedJobs is what a backup keeps of River's table: enough to insert each job again, under any version of River.
var unfinishedJobs = backup.Table{
	Name:    "river_job",
	Columns: []string{"kind", "args", "queue", "priority", "max_attempts", "scheduled_at"},
}

func quoted(names ...string) string {
	return strings.Join(lists.Map(names, func(name string) string { return pgx.Identifier{name}.Sanitize() }), ", ")
}

// copySettings spell every value the same way on any server, and lift the limits that a long copy would meet.
const copySettings = `
SET client_encoding = 'UTF8'; SET DateStyle = 'ISO'; SET IntervalStyle = 'postgres'; SET TimeZone = 'UTC';
SET extra_float_digits = 3; SET bytea_output = 'hex'; SET row_security = off;
SELECT set_config(name, '0', false) FROM pg_settings
WHERE name IN ('statement_timeout', 'lock_timeout', 'idle_in_transaction_session_timeout', 'transaction_timeout')`
