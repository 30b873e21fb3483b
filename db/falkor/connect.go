package falkor

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"strings"
	"sync/atomic"
	"time"

	"github.com/FalkorDB/falkordb-go/v2"
	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"
	"github.com/redis/go-redis/v9/maintnotifications"

	"stale/db/liveness"
	"stale/memory/ledger"
)

const (
	// maxQueries stays well under the 25 queued queries at which the official image starts refusing them.
	maxQueries = 8
	// replyTimeout outlasts any write, since the server would finish one that the client gave up on.
	replyTimeout = time.Minute
)

// The client would print, in a format of its own, each failure that it also returns.
func init() { logging.Disable() }

// Open takes a redis://, rediss:// or unix:// URL; falkor:// and falkors:// mean the first two.
// Any node of a cluster stands for the whole.
func Open(ctx context.Context, url string) (*Store, error) {
	at, err := parseURL(url)
	if err != nil {
		return nil, err
	}
	s := &Store{dialer: liveness.NewDialer(func(network, address string) liveness.Probe {
		return &probe{dial: at.securing(liveness.Direct.DialContext), network: network, address: address}
	})}
	s.db, err = connect(ctx, at, at.securing(s.dialer.DialContext))
	if err != nil {
		s.dialer.Close()
		return nil, unreachable(err)
	}
	if err := s.Ping(ctx); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func connect(ctx context.Context, at *endpoint, dial dialFunc) (*falkordb.FalkorDB, error) {
	o := at.options
	// The client's own retries would run a slow write again.
	o.Dialer = dial
	o.MaxRetries = -1
	o.DialerRetries = 1
	o.ReadTimeout = replyTimeout
	o.WriteTimeout = replyTimeout
	o.PoolTimeout = replyTimeout
	o.PoolSize = maxQueries
	o.ContextTimeoutEnabled = true
	o.MaintNotificationsConfig = &maintnotifications.Config{Mode: maintnotifications.ModeDisabled}
	if len(at.otherNodes) == 0 {
		switch info, err := describe(ctx, *o); {
		case err != nil:
			return nil, err
		case strings.Contains(info, "_mode:sentinel"):
			return nil, errors.New("this is a Sentinel; name the primary itself, or a node of a cluster")
		case !strings.Contains(info, "cluster_enabled:1"):
			return falkordb.FalkorDBNew(o)
		}
	}
	return falkordb.FalkorDBNewCluster(&redis.ClusterOptions{
		Addrs: append(
			[]string{o.Addr},
			at.otherNodes...),
		Username:                 o.Username,
		Password:                 o.Password,
		ClientName:               o.ClientName,
		Dialer:                   dial,
		TLSConfig:                o.TLSConfig,
		MaxRetries:               o.MaxRetries,
		DialerRetries:            o.DialerRetries,
		ReadTimeout:              o.ReadTimeout,
		WriteTimeout:             o.WriteTimeout,
		PoolTimeout:              o.PoolTimeout,
		PoolSize:                 o.PoolSize,
		ContextTimeoutEnabled:    true,
		MaintNotificationsConfig: o.MaintNotificationsConfig,
		// Every command goes to the primary that holds its first argument.
		DisableRoutingPolicies: true,
	})
}

func describe(ctx context.Context, options redis.Options) (string, error) {
	client := redis.NewClient(&options)
	defer client.Close()
	return client.Info(ctx).Result()
}

// Ping uses a graph command, which a Redis without the module does not know. A cluster answers
// while any shard does, since the workspaces on that shard can be served.
func (s *Store) Ping(ctx context.Context) error {
	var answered atomic.Bool
	err := s.eachShard(ctx, func(ctx context.Context, shard *redis.Client) error {
		err := shard.Do(ctx, "GRAPH.CONFIG", "GET", "RESULTSET_SIZE").Err()
		answered.CompareAndSwap(false, err == nil)
		return err
	})
	if answered.Load() {
		return nil
	}
	return unreachable(err)
}

// eachShard visits the primaries of a cluster side by side, or the one server.
func (s *Store) eachShard(ctx context.Context, visit func(context.Context, *redis.Client) error) error {
	if server, alone := s.db.Conn.(*redis.Client); alone {
		return visit(ctx, server)
	}
	return s.db.Conn.(*redis.ClusterClient).ForEachMaster(ctx, visit)
}

func unreachable(err error) error {
	if _, unverified := errors.AsType[*tls.CertificateVerificationError](err); unverified {
		return fmt.Errorf(
			"reach FalkorDB: %w; use a host name that is in its certificate, and name a private CA with sslrootcert=FILE in the URL",
			err,
		)
	}
	return fmt.Errorf("reach FalkorDB: %w", err)
}

func (s *Store) Close() error {
	defer s.dialer.Close()
	return s.db.Conn.Close()
}

// once is a command that a cluster's client may redirect, but not send again.
type once struct{ *redis.Cmd }

func (once) NoRetry() bool { return true }

func (s *Store) do(ctx context.Context, args ...any) (any, error) {
	cmd := redis.NewCmd(ctx, args...)
	err := s.db.Conn.Process(ctx, once{cmd})
	if err == nil || ctx.Err() != nil || !isOutage(err) {
		return cmd.Val(), err
	}
	if cluster, ok := s.db.Conn.(*redis.ClusterClient); ok {
		// A replica may have taken the shard over.
		cluster.ReloadState(ctx)
	}
	return nil, fmt.Errorf("%w: %w", ledger.ErrGraphDown, err)
}

func isOutage(err error) bool {
	_, replied := errors.AsType[redis.Error](err)
	return !replied || redis.IsLoadingError(err) || redis.IsClusterDownError(err)
}

// probe checks that a server answers. It needs no password, since a refusal is an answer too.
type probe struct {
	dial             dialFunc
	network, address string
	conn             net.Conn
}

func (p *probe) Ping(ctx context.Context) (err error) {
	if p.conn == nil {
		p.conn, err = p.dial(ctx, p.network, p.address)
		if err != nil {
			return err
		}
	}
	conn := p.conn
	defer context.AfterFunc(ctx, func() { _ = conn.SetDeadline(time.Now()) })()
	_, err = conn.Write([]byte("PING\r\n"))
	if err == nil {
		_, err = conn.Read(make([]byte, 512))
	}
	if err != nil || ctx.Err() != nil {
		p.Close()
	}
	return err
}

func (p *probe) Close() {
	if p.conn != nil {
		_ = p.conn.Close()
		p.conn = nil
	}
}
