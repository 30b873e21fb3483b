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

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

const (
	defaultPoolSize       = 16
	defaultConnectTimeout = 5 * time.Second

	// A commit is an acknowledgement, so it must be durable, on a synchronous standby too, whatever the server's default.
	// The rest has Postgres release the locks of a Stale server that the network has lost.
	sessionSettings = `SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') <> 'remote_apply';
SET tcp_keepalives_idle = 5; SET tcp_keepalives_interval = 2; SET tcp_keepalives_count = 3`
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
		return nil, errors.New(
			"the Postgres URL is malformed, or names a certificate that is not PEM; it should look like postgres://user:password@host:5432/database",
		)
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
		return fmt.Errorf(
			"%w; use a host name that is in its certificate, and name a private CA with sslrootcert=FILE in the URL",
			err,
		)
	case strings.Contains(err.Error(), "server refused TLS"):
		return fmt.Errorf("%w; turn TLS on there or, on a network that you trust, add sslmode=disable to the URL", err)
	case errors.Is(err, pgconn.ErrReadOnlyConnection):
		return fmt.Errorf("%w; Stale reads and writes only on the primary, so name that in the URL", err)
	default:
		return err
	}
}
