package postgres

import (
	"context"
	"errors"
	"fmt"
	"net"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"stale/db/liveness"
)

// watched has the connections that config makes fail at once while their server is silent.
func watched(config *pgx.ConnConfig) *liveness.Dialer {
	plain := config.Config.Copy()
	plain.ValidateConnect = nil
	plain.AfterConnect = nil
	plain.ConnectTimeout = 0
	dialer := liveness.NewDialer(func(_, address string) liveness.Probe {
		p := &probe{config: plain.Copy()}
		p.config.DialFunc = func(ctx context.Context, network, candidate string) (net.Conn, error) {
			if candidate != address {
				return nil, errors.New("another probe watches this host")
			}
			return liveness.Direct.DialContext(ctx, network, address)
		}
		return p
	})
	config.DialFunc = dialer.DialContext
	return dialer
}

const stalledCommits = `SELECT FROM pg_stat_activity
WHERE datname = current_database() AND wait_event = 'SyncRep' AND query_start < now() - interval '5 seconds' LIMIT 1`

type probe struct {
	config *pgconn.Config
	conn   *pgconn.PgConn
}

func (p *probe) Ping(ctx context.Context) (err error) {
	if p.conn == nil || p.conn.IsClosed() {
		p.conn, err = pgconn.ConnectConfig(ctx, p.config)
		if err != nil {
			return err
		}
	}
	results, err := p.conn.Exec(ctx, stalledCommits).ReadAll()
	if err == nil && len(results[0].Rows) > 0 {
		return fmt.Errorf("%w: commits are waiting for a synchronous standby", liveness.ErrHung)
	}
	return err
}

func (p *probe) Close() {
	if p.conn != nil {
		ctx, cancel := context.WithTimeout(context.Background(), liveness.Patience)
		defer cancel()
		_ = p.conn.Close(ctx)
	}
}
