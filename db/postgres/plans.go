package postgres

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// planLifetime is how many uses of a connection its plans last.
const planLifetime = 256

// renewPlans has Postgres plan again now and then. It keeps a prepared statement's plan until the table is next
// analysed, a minute at the least. One made for an empty table may read all of a workspace's rows to find one,
// which made a first import take time in the square of its size.
func renewPlans(ctx context.Context, conn *pgx.Conn) (usable bool, err error) {
	const key = "uses"
	data := conn.PgConn().CustomData()
	uses, _ := data[key].(int)
	data[key] = uses + 1
	if (uses+1)%planLifetime != 0 {
		return true, nil
	}
	// The pool closes a connection that this fails on, and takes another.
	return conn.PgConn().Exec(ctx, "DISCARD PLANS").Close() == nil, nil
}
