package review

import (
	"context"
	"fmt"

	"stale/memory"
	"stale/memory/internal/engine"
	"stale/memory/internal/filing"
)

// FileMany files many replacements of one fact in one entry, which no operation does.
func (s *Service) FileMany(ctx context.Context, caller memory.Caller, fact, source string, count int) error {
	return engine.Commit(ctx, s.engine, caller, func(tx *engine.Tx) error {
		for i := range count {
			tx.Record(memory.VerbReviewFiled, filing.File(tx, memory.ItemRecord{
				Kind:     memory.ItemReplace,
				Fact:     tx.Find(fact, 0),
				Source:   tx.FindSource(source),
				Reasons:  []memory.Reason{memory.UntrustedSource},
				Proposal: memory.Proposal{Text: memory.NodeText{Content: fmt.Sprint("Claim ", i)}},
			}), count, "")
		}
		return nil
	})
}
