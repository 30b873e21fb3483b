package engine

import (
	"context"
	"errors"
	"fmt"

	"stale/memory"
	"stale/memory/ledger"
)

// Rebuild makes a workspace's graph again from its ledger, and its archive too if that differs from the ledger.
// It leaves both alone if the ledger is not sound, since they may then be the better copy.
func (e *Engine) Rebuild(ctx context.Context, workspace string) (memory.Head, error) {
	if err := e.retryAfterErasure(ctx, workspace, func() error { return e.verifyChain(ctx, workspace) }); err != nil {
		return memory.Head{}, err
	}
	err := e.retryAfterErasure(ctx, workspace, func() error { return e.verifyArchive(ctx, workspace) })
	if errors.Is(err, ledger.ErrGraphDamaged) {
		e.options.Log.WarnContext(ctx, "rebuilding an archive from its ledger", "workspace", workspace, "cause", err)
		err = e.ledger.DropArchive(ctx, workspace)
	}
	if err == nil {
		err = e.remakeGraph(ctx, workspace)
	}
	if err != nil {
		return memory.Head{}, err
	}
	head, _, err := e.align(ctx, workspace, "")
	return head, err
}

// remakeGraph fills a spare, so that the old graph answers meanwhile.
func (e *Engine) remakeGraph(ctx context.Context, workspace string) error {
	spare := e.graphs.Spare(workspace)
	return e.ledger.Exclusively(ctx, spare, func() error {
		err := e.replaceGraph(ctx, workspace)
		if err != nil {
			err = errors.Join(err, e.graphs.Drop(context.WithoutCancel(ctx), spare))
		}
		return err
	})
}

// replaceGraph starts again if the spare is lost, as it is at each erasure.
func (e *Engine) replaceGraph(ctx context.Context, workspace string) (err error) {
	const attempts = 5
	for range attempts {
		err = e.fillSpare(ctx, workspace)
		if err == nil {
			err = e.ledger.Exclusively(ctx, workspace, func() error { return e.graphs.PromoteSpare(ctx, workspace) })
		}
		if !errors.Is(err, ledger.ErrGraphMoved) {
			return err
		}
	}
	return fmt.Errorf(
		"an erasure or a restart of FalkorDB cut the rebuild short %d times; run it again: %w",
		attempts,
		err,
	)
}

func (e *Engine) fillSpare(ctx context.Context, workspace string) error {
	spare := e.graphs.Spare(workspace)
	if err := e.resetGraph(ctx, workspace, spare); err != nil {
		return err
	}
	at, err := e.graphs.Position(ctx, spare)
	if err != nil {
		return err
	}
	// Each pass adds what was written during the one before, so that requests have little to catch up on.
	const passes = 4
	for range passes {
		head, err := e.ledger.Head(ctx, workspace)
		if err != nil || head.Revision == at.Revision {
			return err
		}
		p := e.projector(ctx, spare, at)
		// FalkorDB runs one write at a time, and the old graph is still taking them.
		p.limit = e.options.PartWeight
		at, err = p.project(func(add func(*ledger.OpenEntry) error) error {
			return e.replay(ctx, workspace, at.Revision, head.Revision, add)
		})
		if err != nil {
			return err
		}
		if err := e.graphs.Pack(ctx, spare, at); err != nil {
			return err
		}
	}
	return nil
}
