package engine

import (
	"context"
	"errors"
	"time"

	"stale/memory/background"
	"stale/memory/ledger"
)

// A graph holds only a workspace's recent records. Older ones are copied from the ledger into the archive, and from time
// to time the graph is made again from where the archive ends. Nothing is ever deleted from a graph.

const (
	// DefaultRecentRecords is how many of the newest records stay out of the archive, however old they are.
	DefaultRecentRecords = 50000
	// recentFor is how long every record stays out of it.
	recentFor = 24 * time.Hour
)

func (e *Engine) Jobs() []background.Job {
	return []background.Job{background.Periodic("archive_records", 10*time.Minute, e.ArchiveOldRecords)}
}

// ArchiveOldRecords extends each workspace's archive, and replaces each graph of which that has much.
func (e *Engine) ArchiveOldRecords(ctx context.Context) error {
	workspaces, failures := e.ledger.WorkspacesLargerThan(ctx, e.options.RecentRecords)
	for _, workspace := range workspaces {
		failures = errors.Join(failures, e.shrinkGraph(ctx, workspace))
	}
	return failures
}

func (e *Engine) shrinkGraph(ctx context.Context, workspace string) error {
	archived, err := e.extendArchive(ctx, workspace)
	if err != nil {
		return err
	}
	at, err := e.graphs.Position(ctx, workspace)
	if err != nil || at.Generation == "" {
		return err
	}
	// The records that stay are written again, which is worth it only if enough others go.
	going, staying := archived.Total()-at.Base.Total(), at.Total()-archived.Total()
	if going < max(e.options.RecentRecords, staying)/2 || going == 0 {
		return nil
	}
	return e.remakeGraph(ctx, workspace)
}

// resetGraph starts a workspace's graph again, or its spare, from the end of the archive.
func (e *Engine) resetGraph(ctx context.Context, workspace, graph string) error {
	// ctx may carry a writer's transaction, whose end must not take back what the graph starts from.
	start, err := e.extendArchive(e.life, workspace)
	if err != nil {
		return err
	}
	return e.graphs.Reset(ctx, graph, start)
}

// extendArchive adds all that is no longer recent, and returns where the archive then ends.
func (e *Engine) extendArchive(ctx context.Context, workspace string) (ledger.Position, error) {
	for {
		at, err := e.tryExtendingArchive(ctx, workspace)
		// Another server has added the same, or a text has been erased since it was read.
		if !errors.Is(err, ledger.ErrGraphMoved) {
			return at, err
		}
	}
}

var errRecent = errors.New("the entry is among the newest")

func (e *Engine) tryExtendingArchive(ctx context.Context, workspace string) (ledger.Position, error) {
	at, err := e.ledger.ArchivePosition(ctx, workspace)
	if err != nil {
		return at, err
	}
	head, err := e.ledger.Head(ctx, workspace)
	room := head.Totals.Total() - e.options.RecentRecords
	if err != nil || at.Total() >= room {
		return at, err
	}
	lastOld, err := e.ledger.RevisionAt(ctx, workspace, e.Now().Add(-recentFor))
	if err != nil {
		return at, err
	}
	apply := func(patch ledger.Patch) error { return e.ledger.ExtendArchive(ctx, workspace, patch, head.Revision) }
	return newProjector(at, apply).project(func(add func(*ledger.OpenEntry) error) error {
		err := e.replay(ctx, workspace, at.Revision, min(lastOld, head.Revision), func(entry *ledger.OpenEntry) error {
			if entry.Totals.Total() > room {
				return errRecent
			}
			return add(entry)
		})
		if errors.Is(err, errRecent) {
			return nil
		}
		return err
	})
}
