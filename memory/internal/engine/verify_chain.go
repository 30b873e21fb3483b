package engine

import (
	"context"
	"errors"
	"fmt"
	"math"

	"stale/memory"
	"stale/memory/ledger"
)

// verifyChain checks each entry, the head, and that the texts which are gone are just those that were erased.
func (e *Engine) verifyChain(ctx context.Context, workspace string) error {
	head, err := e.ledger.Head(ctx, workspace)
	if err != nil {
		return err
	}
	var last memory.Head
	audit := ledger.NewErasureAudit()
	err = e.replay(ctx, workspace, 0, head.Revision, func(entry *ledger.OpenEntry) error {
		if last.Totals.Plus(entry.Records) != entry.Totals {
			return &ledger.BrokenChainError{Revision: entry.Revision, Fault: "does not add up to its totals"}
		}
		audit.Add(entry)
		last = entry.Head()
		return nil
	})
	if err != nil {
		return err
	}
	if err := audit.FirstFault(); err != nil {
		return err
	}
	if last.Hash != head.Hash || last.Totals != head.Totals {
		return &ledger.BrokenChainError{Revision: head.Revision, Fault: "is not the one that the workspace's head names"}
	}
	return e.verifyEnd(ctx, workspace, head)
}

// verifyEnd fails if there are entries beyond the head, which means that the head was set back. It reads the entries
// before the head, since other writes may be going on.
func (e *Engine) verifyEnd(ctx context.Context, workspace string, verified memory.Head) error {
	beyond, err := e.ledger.Entries(ctx, workspace, verified.Revision, math.MaxInt64)
	if err != nil || len(beyond) == 0 {
		return err
	}
	head, err := e.ledger.Head(ctx, workspace)
	for _, entry := range beyond {
		if err == nil && entry.Revision > head.Revision {
			return &ledger.BrokenChainError{
				Revision: entry.Revision,
				Fault:    fmt.Sprintf("lies beyond the workspace's head, which is at %d", head.Revision),
			}
		}
	}
	return err
}

var errOvertakenByErasure = errors.New("an erasure rewrote entries while they were being checked")

// retryAfterErasure runs a check again if it failed while an erasure changed the entries under it.
func (e *Engine) retryAfterErasure(ctx context.Context, workspace string, check func() error) error {
	for {
		before, err := e.ledger.Head(ctx, workspace)
		if err != nil {
			return err
		}
		failure := check()
		if failure == nil {
			return nil
		}
		after, err := e.ledger.Head(ctx, workspace)
		if err == nil {
			err = e.replay(ctx, workspace, before.Revision, after.Revision, func(entry *ledger.OpenEntry) error {
				if entry.Verb.IsErasure() {
					return errOvertakenByErasure
				}
				return nil
			})
		}
		if !errors.Is(err, errOvertakenByErasure) {
			return failure
		}
	}
}
