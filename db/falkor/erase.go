package falkor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/ledger"
)

// Properties are emptied and not removed: asked to remove several at once, FalkorDB keeps one and drops another.
const (
	eraseSources = `WITH toString(r[0]) AS key MATCH (n:Source {key: key}) SET n.name = "", n.url = ""`

	eraseVersions = `WITH toString(r[0]) AS key MATCH (n:Node {key: key})
SET n.content = "", n.terms = "", n.filed = "", n.quote = "", n.author = "", n.url = "", n.observed_at = "", n.confidence = "",
	n.payload = "", n.note = "", n.trace = "", n.text_key = 0, n.payload_key = 0`

	eraseNotes = `WITH toString(r[0]) AS key MATCH (n:Node {key: key}) SET n.note = ""`

	eraseThings = `WITH toString(r[0]) AS key, r[1] AS name MATCH (n:Thing {key: key}) SET n.name = name, n.email = ""`

	eraseMarks = `WITH toString(r[0]) AS key MATCH (n:Mark {key: key}) SET n.note = "", n.idempotency_key = ""`
)

func (q *patchQuery) erase(patch ledger.Patch) {
	_, keys := patch.Erase.Split(q.base)
	_, notes := ledger.Keys{Versions: patch.EraseNotes}.Split(q.base)
	part(q, "erased_sources", eraseSources, keys.Sources, func(_ int, s *graph.SourceSeq) { q.args.number(int64(*s)) })
	part(q, "erased_versions", eraseVersions, keys.Versions, func(_ int, s *graph.Seq) { q.args.number(int64(*s)) })
	q.emptyPacksOf(keys.Versions, patch.To.Versions)
	part(q, "erased_notes", eraseNotes, notes.Versions, func(_ int, s *graph.Seq) { q.args.number(int64(*s)) })
	part(q, "erased_things", eraseThings, keys.Things, func(_ int, s *graph.ThingSeq) {
		q.args.number(int64(*s)).text(memory.ErasedText)
	})
	part(q, "erased_marks", eraseMarks, keys.Marks, func(_ int, m *graph.MarkSeq) { q.args.number(int64(*m)) })
}

// Scrub clears FalkorDB's two logs of a graph's queries, which hold their parameters, and has it
// write each file that it keeps again. A server that refuses one of these commands is its operator's to clean.
func (s *Store) Scrub(ctx context.Context, workspace string) error {
	name := GraphName(workspace)
	server, err := s.shardOf(ctx, name)
	if err != nil {
		return unreachable(err)
	}
	for _, command := range [][]any{{"GRAPH.SLOWLOG", name, "RESET"}, {"DEL", "telemetry{" + name + "}"}} {
		if err := server.Do(ctx, command...).Err(); err != nil && !forbidden(err) {
			return fmt.Errorf("clear FalkorDB's log of queries: %w", err)
		}
	}
	settings, err := server.ConfigGet(ctx, "save").Result()
	if err == nil && settings["save"] != "" {
		err = snapshotFile.rewrite(ctx, server)
	}
	if err != nil && !forbidden(err) {
		return fmt.Errorf("have FalkorDB save its file again: %w", err)
	}
	state, err := server.Info(ctx, "persistence").Result()
	if err == nil && strings.Contains(state, "aof_enabled:1") {
		err = appendOnlyFile.rewrite(ctx, server)
	}
	if err != nil && !forbidden(err) {
		return fmt.Errorf("have FalkorDB rewrite its append-only file: %w", err)
	}
	return nil
}

func (s *Store) shardOf(ctx context.Context, key string) (*redis.Client, error) {
	if server, alone := s.db.Conn.(*redis.Client); alone {
		return server, nil
	}
	return s.db.Conn.(*redis.ClusterClient).MasterForKey(ctx, key)
}

func forbidden(err error) bool {
	return redis.HasErrorPrefix(err, "NOPERM") || redis.HasErrorPrefix(err, "unknown command")
}

// savedFile is a file in which a server keeps its data.
type savedFile struct {
	// command starts writing it anew.
	command string
	// INFO has one of the busy lines until that ends, and then the line succeeded.
	busy      []string
	succeeded string
}

var (
	snapshotFile   = savedFile{"BGSAVE", []string{"rdb_bgsave_in_progress:1"}, "rdb_last_bgsave_status:ok"}
	appendOnlyFile = savedFile{
		"BGREWRITEAOF", []string{"aof_rewrite_in_progress:1", "aof_rewrite_scheduled:1"}, "aof_last_bgrewrite_status:ok",
	}
)

// rewrite returns once a write that began after the call has ended. One that was under way may hold what has been erased since.
func (f savedFile) rewrite(ctx context.Context, server *redis.Client) error {
	const pause = 10 * time.Millisecond
	for begun := false; ; {
		if !begun {
			err := server.Do(ctx, f.command).Err()
			begun = err == nil
			if !begun && !strings.Contains(err.Error(), "in progress") && !strings.Contains(err.Error(), "child process") {
				return err
			}
		} else if state, err := server.Info(ctx, "persistence").Result(); err != nil {
			return err
		} else if !slices.ContainsFunc(f.busy, func(line string) bool { return strings.Contains(state, line) }) {
			if !strings.Contains(state, f.succeeded) {
				return errors.New("it failed; FalkorDB's log says why")
			}
			return nil
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
