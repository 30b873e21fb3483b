// Package falkor keeps each workspace's memory graph in FalkorDB.
package falkor

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"syscall"
	"time"

	"github.com/FalkorDB/falkordb-go/v2"

	"stale/db/liveness"
	"stale/memory/ledger"
)

type Store struct {
	db     *falkordb.FalkorDB
	dialer *liveness.Dialer
}

var _ ledger.GraphStore = (*Store)(nil)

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
	case strings.Contains(err.Error(), "empty key"), strings.Contains(err.Error(), "different graph value"):
		return nil, ledger.ErrGraphMoved
	case strings.Contains(err.Error(), "Division by zero"):
		return nil, fmt.Errorf("%w: a node that an edge needs is missing or doubled", ledger.ErrGraphDamaged)
	default:
		return nil, fmt.Errorf("query FalkorDB: %w", err)
	}
	// Queries return only scalars and lists, so the parser needs no Graph, whose cache of names is unsafe.
	result, err := falkordb.QueryResultNew(nil, reply)
	if err != nil {
		return nil, fmt.Errorf("read FalkorDB's reply: %w", err)
	}
	if !result.Next() {
		return nil, ledger.ErrGraphMoved
	}
	if result.Record() == nil {
		return nil, errors.New("read FalkorDB's reply: a row could not be parsed")
	}
	return result.Record().Values(), nil
}

// send tries again when the server was only too busy: it refused the query, which several
// servers together can cause, or cut a read short at its time limit. Neither has changed anything.
// Nor has a read on a connection that had died in the pool, as all do when the server restarts.
func (s *Store) send(ctx context.Context, command, graph, query string) (any, error) {
	const timeoutRetries = 2
	for pause, timeouts := time.Millisecond, 0; ; pause *= 2 {
		reply, err := s.do(ctx, command, graph, query, "--compact")
		switch {
		case err == nil:
			return reply, nil
		case strings.Contains(err.Error(), "Max pending queries exceeded") && pause < time.Second:
		case strings.Contains(err.Error(), "Query timed out") && command == readOnly && timeouts < timeoutRetries:
			timeouts++
		case connectionLost(err) && command == readOnly && pause < time.Millisecond<<maxQueries:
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

func connectionLost(err error) bool {
	return errors.Is(err, io.EOF) || errors.Is(err, net.ErrClosed) || errors.Is(err, syscall.ECONNRESET) ||
		errors.Is(err, syscall.EPIPE)
}
