package postgres

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"stale/db/pulse"
)

const (
	defaultPoolSize       = 16
	defaultConnectTimeout = 5 * time.Second

	// A commit is an acknowledgement, so it must be durable, on a synchronous standby too, whatever the server's default.
	// The rest has Postgres release the locks of a Stale server that the network has lost.
	sessionSettings = `SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') <> 'remote_apply';
SET tcp_keepalives_idle = 5; SET tcp_keepalives_interval = 2; SET tcp_keepalives_count = 3`

	stalledCommits = `SELECT FROM pg_stat_activity
WHERE datname = current_database() AND wait_event = 'SyncRep' AND query_start < now() - interval '5 seconds' LIMIT 1`
)

func poolConfig(url string) (*pgxpool.Config, error) {
	config, err := pgxpool.ParseConfig(url)
	if err == nil && verifiesByDefault(url, &config.ConnConfig.Config) {
		config, err = pgxpool.ParseConfig(withSetting(url, "sslmode=verify-full"))
	}
	if unread, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fmt.Errorf("read a file that the Postgres URL names: %w", unread)
	}
	if err != nil {
		// The parser's own message may repeat the password.
		return nil, errors.New("the Postgres URL is malformed, or names a certificate that is not PEM; it should look like postgres://user:password@host:5432/database")
	}
	if !strings.Contains(url, "pool_max_conns") {
		config.MaxConns = defaultPoolSize
	}
	config.PrepareConn = renewPlans
	if config.ConnConfig.ConnectTimeout == 0 {
		config.ConnConfig.ConnectTimeout = defaultConnectTimeout
	}
	// A standby's head may be behind, and would let an action through that is already blocked.
	config.ConnConfig.ValidateConnect = pgconn.ValidateConnectTargetSessionAttrsReadWrite
	config.ConnConfig.AfterConnect = func(ctx context.Context, conn *pgconn.PgConn) error { return conn.Exec(ctx, sessionSettings).Close() }
	return config, nil
}

// verifiesByDefault replaces the driver's default, which believes any certificate and does without TLS if asked to.
func verifiesByDefault(url string, config *pgconn.Config) bool {
	if strings.Contains(url, "sslmode=") || os.Getenv("PGSSLMODE") != "" {
		return false
	}
	remote := func(host string) bool {
		return !strings.HasPrefix(host, "/") && host != "localhost" && !net.ParseIP(host).IsLoopback()
	}
	return strings.Contains(url, "sslrootcert=") || remote(config.Host) ||
		slices.ContainsFunc(config.Fallbacks, func(other *pgconn.FallbackConfig) bool { return remote(other.Host) })
}

func withSetting(url, setting string) string {
	switch {
	case !strings.HasPrefix(url, "postgres://") && !strings.HasPrefix(url, "postgresql://"):
		return url + " " + setting
	case strings.Contains(url, "?"):
		return url + "&" + setting
	default:
		return url + "?" + setting
	}
}

// explain adds the way out of a failure to connect, where there is a known one.
func explain(err error) error {
	_, unverified := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case unverified:
		return fmt.Errorf("%w; use a host name that is in its certificate, and name a private CA with sslrootcert=FILE in the URL", err)
	case strings.Contains(err.Error(), "server refused TLS"):
		return fmt.Errorf("%w; turn TLS on there or, on a network that you trust, add sslmode=disable to the URL", err)
	case errors.Is(err, pgconn.ErrReadOnlyConnection):
		return fmt.Errorf("%w; Stale reads and writes only on the primary, so name that in the URL", err)
	default:
		return err
	}
}

// watched has the connections that config makes fail at once while their server is silent.
func watched(config *pgx.ConnConfig) *pulse.Dialer {
	plain := config.Config.Copy()
	plain.ValidateConnect, plain.AfterConnect, plain.ConnectTimeout = nil, nil, 0
	dialer := pulse.NewDialer(func(_, address string) pulse.Probe {
		p := &probe{config: plain.Copy()}
		p.config.DialFunc = func(ctx context.Context, network, candidate string) (net.Conn, error) {
			if candidate != address {
				return nil, errors.New("another probe watches this host")
			}
			return pulse.Direct.DialContext(ctx, network, address)
		}
		return p
	})
	config.DialFunc = dialer.DialContext
	return dialer
}

type probe struct {
	config *pgconn.Config
	conn   *pgconn.PgConn
}

func (p *probe) Ping(ctx context.Context) (err error) {
	if p.conn == nil || p.conn.IsClosed() {
		if p.conn, err = pgconn.ConnectConfig(ctx, p.config); err != nil {
			return err
		}
	}
	results, err := p.conn.Exec(ctx, stalledCommits).ReadAll()
	if err == nil && len(results[0].Rows) > 0 {
		return fmt.Errorf("%w: commits are waiting for a synchronous standby", pulse.ErrHung)
	}
	return err
}

func (p *probe) Close() {
	if p.conn != nil {
		ctx, cancel := context.WithTimeout(context.Background(), pulse.Patience)
		defer cancel()
		_ = p.conn.Close(ctx)
	}
}
