// Package falkor keeps each workspace's memory graph in FalkorDB.
package falkor

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/FalkorDB/falkordb-go/v2"
	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/maintnotifications"

	"stale/memory"
)

const (
	// maxQueries stays well under the 25 queued queries at which the official image starts refusing them.
	maxQueries = 8
	// replyTimeout outlasts any write, since the server would finish one that the client gave up on.
	replyTimeout = time.Minute
)

type Store struct {
	db *falkordb.FalkorDB
}

var _ memory.GraphStore = (*Store)(nil)

// Open takes a redis://, rediss:// or unix:// URL; falkor:// and falkors:// mean the first two.
func Open(ctx context.Context, url string) (*Store, error) {
	if rest, ok := strings.CutPrefix(url, "falkor"); ok {
		url = "redis" + rest
	}
	options, err := redis.ParseURL(url)
	if err != nil {
		// The parser's own message may repeat the password.
		return nil, errors.New("the FalkorDB URL is malformed; it should look like redis://user:password@host:6379")
	}
	// The client's own retries would run a slow write again.
	options.MaxRetries, options.DialerRetries = -1, 1
	options.ReadTimeout, options.WriteTimeout, options.PoolTimeout = replyTimeout, replyTimeout, replyTimeout
	options.PoolSize, options.ContextTimeoutEnabled = maxQueries, true
	options.MaintNotificationsConfig = &maintnotifications.Config{Mode: maintnotifications.ModeDisabled}
	db, err := falkordb.FalkorDBNew(options)
	if err != nil {
		return nil, fmt.Errorf("connect to FalkorDB: %w", err)
	}
	store := &Store{db: db}
	if err := store.Ping(ctx); err != nil {
		return nil, errors.Join(err, store.Close())
	}
	return store, nil
}

// Ping uses a graph command, which a Redis without the module does not know.
func (s *Store) Ping(ctx context.Context) error {
	if err := s.db.Conn.Do(ctx, "GRAPH.CONFIG", "GET", "RESULTSET_SIZE").Err(); err != nil {
		return fmt.Errorf("reach FalkorDB: %w", err)
	}
	return nil
}

func (s *Store) Close() error { return s.db.Conn.Close() }

// GraphName is the key of a workspace's graph.
func GraphName(workspace string) string { return "stale:" + workspace }

const (
	readOnly = "GRAPH.RO_QUERY"
	writing  = "GRAPH.QUERY"
)

// run sends a query that returns at most one row, so that the server's limit on rows cannot
// cut an answer short. With no row, or no graph, the query's guard has failed.
func (s *Store) run(ctx context.Context, command, workspace string, args *params, query string) ([]any, error) {
	reply, err := s.send(ctx, command, GraphName(workspace), args.before(query))
	switch {
	case err == nil:
	case strings.Contains(err.Error(), "empty key"):
		return nil, memory.ErrGraphMoved
	case strings.Contains(err.Error(), "Division by zero"):
		return nil, fmt.Errorf("%w: a node that an edge needs is missing or doubled", memory.ErrGraphDamaged)
	default:
		return nil, fmt.Errorf("query FalkorDB: %w", err)
	}
	// Queries return only scalars and lists, so the parser needs no Graph, whose cache of names is unsafe.
	result, err := falkordb.QueryResultNew(nil, reply)
	if err != nil {
		return nil, fmt.Errorf("read FalkorDB's reply: %w", err)
	}
	if !result.Next() {
		return nil, memory.ErrGraphMoved
	}
	if result.Record() == nil {
		return nil, errors.New("read FalkorDB's reply: a row could not be parsed")
	}
	return result.Record().Values(), nil
}

// send tries again when the server was only too busy: it refused the query, which several
// servers together can cause, or cut a read short at its time limit. Neither has changed anything.
func (s *Store) send(ctx context.Context, command, graph, query string) (any, error) {
	const timeoutRetries = 2
	for pause, timeouts := time.Millisecond, 0; ; pause *= 2 {
		reply, err := s.db.Conn.Do(ctx, command, graph, query, "--compact").Result()
		switch {
		case err == nil:
			return reply, nil
		case strings.Contains(err.Error(), "Max pending queries exceeded") && pause < time.Second:
		case strings.Contains(err.Error(), "Query timed out") && command == readOnly && timeouts < timeoutRetries:
			timeouts++
		default:
			return nil, err
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}
