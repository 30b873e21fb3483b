package postgres

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"stale/memory/connect"
	"stale/migrations"
)

// Inspection is what decides whether a database suits Stale.
type Inspection struct {
	Version, Encoding         string
	Fsync, MayCreate, Exposed bool
	// Full says that the disk takes no more, and Pooled that a pooler in transaction mode is in the way.
	Full, Pooled bool
	// Applied and Pending count migrations.
	Applied, Pending int
	// Sealed holds the id and credentials of each integration.
	Sealed []connect.Record
}

const describeServer = `
SELECT split_part(current_setting('server_version'), ' ', 1), current_setting('server_encoding'), current_setting('fsync')::boolean,
    coalesce(has_schema_privilege(current_schema(), 'CREATE'), false),
    coalesce(NOT (inet_client_addr() << '127.0.0.0/8' OR inet_client_addr() = '::1'), false)
        AND NOT (SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid())`

// Inspect only reads, where Open would migrate.
func Inspect(ctx context.Context, url string) (found Inspection, err error) {
	config, err := poolConfig(url)
	if err != nil {
		return found, err
	}
	conn, err := pgx.ConnectConfig(ctx, config.ConnConfig)
	if err != nil {
		return found, fmt.Errorf("reach Postgres: %w", explain(err))
	}
	defer func() { _ = conn.Close(ctx) }()
	found.Pooled = behindTransactionPooler(ctx, conn.PgConn(), &config.ConnConfig.Config)
	found.Full = isDiskFull(conn.PgConn().Exec(ctx, spillToDisk).Close())
	row := conn.QueryRow(ctx, describeServer)
	if err := row.Scan(&found.Version, &found.Encoding, &found.Fsync, &found.MayCreate, &found.Exposed); err != nil {
		return found, err
	}
	applied, err := knownSchema(ctx, conn, migrations.Files)
	if err != nil {
		return found, err
	}
	known, err := migrationsIn(migrations.Files)
	found.Applied, found.Pending = len(applied), len(known)-len(applied)
	if err != nil || found.Pending > 0 {
		return found, err
	}
	rows, _ := conn.Query(ctx, `SELECT id, sealed FROM integrations WHERE sealed <> ''`)
	found.Sealed, err = pgx.CollectRows(rows, pgx.RowToStructByNameLax[connect.Record])
	return found, err
}
