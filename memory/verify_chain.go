package memory

import (
	"context"
	"errors"
	"fmt"
	"math"
)

// verifyChain checks each entry, the head, and that the texts which are gone are just those that were erased.
func (s *Service) verifyChain(ctx context.Context, workspace string) error {
	head, err := s.ledger.Head(ctx, workspace)
	if err != nil {
		return err
	}
	var last Head
	audit := newErasureAudit()
	err = s.replay(ctx, workspace, 0, head.Revision, func(entry *contents) error {
		if last.Totals.Plus(entry.records) != entry.totals {
			return &BrokenChainError{entry.Revision, "does not add up to its totals"}
		}
		audit.add(entry)
		last = entry.head()
		return nil
	})
	if err != nil {
		return err
	}
	if err := audit.firstFault(); err != nil {
		return err
	}
	if last.Hash != head.Hash || last.Totals != head.Totals {
		return &BrokenChainError{head.Revision, "is not the one that the workspace's head names"}
	}
	return s.verifyEnd(ctx, workspace, head)
}

// verifyEnd finds entries that the head has been set back from. It reads them before the head, since writers go on.
func (s *Service) verifyEnd(ctx context.Context, workspace string, verified Head) error {
	beyond, err := s.ledger.Entries(ctx, workspace, verified.Revision, math.MaxInt64)
	if err != nil || len(beyond) == 0 {
		return err
	}
	head, err := s.ledger.Head(ctx, workspace)
	for _, entry := range beyond {
		if err == nil && entry.Revision > head.Revision {
			return &BrokenChainError{entry.Revision, fmt.Sprintf("lies beyond the workspace's head, which is at %d", head.Revision)}
		}
	}
	return err
}

var errOvertakenByErasure = errors.New("an erasure rewrote entries while they were being checked")

// despiteErasures runs a check again if it failed while an erasure changed the entries under it.
func (s *Service) despiteErasures(ctx context.Context, workspace string, check func() error) error {
	for {
		before, err := s.ledger.Head(ctx, workspace)
		if err != nil {
			return err
		}
		failure := check()
		if failure == nil {
			return nil
		}
		after, err := s.ledger.Head(ctx, workspace)
		if err == nil {
			err = s.replay(ctx, workspace, before.Revision, after.Revision, func(entry *contents) error {
				if entry.Verb.isErasure() {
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
