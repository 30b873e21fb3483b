package memory

import (
	"context"
	"fmt"
)

// FileMany files many replacements of one fact in one entry, which no operation does.
func (s *Service) FileMany(ctx context.Context, caller Caller, fact, source string, count int) error {
	_, err := s.write(ctx, &command{caller: caller, decide: func(d *draft) error {
		for i := range count {
			d.record(VerbReviewFiled, d.file(ItemRecord{
				Kind: ItemReplace, Fact: d.Find(fact, 0), Source: d.FindSource(source), Reasons: []Reason{UntrustedSource},
				Proposal: Proposal{Text: NodeText{Content: fmt.Sprint("Claim ", i)}},
			}), count, "")
		}
		return nil
	}})
	return err
}
