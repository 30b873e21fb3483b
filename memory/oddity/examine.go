package oddity

import (
	"context"
	"time"

	"stale/memory"
	"stale/memory/internal/engine"
	"stale/memory/lists"
)

// Examine reports on one action. The report is empty if the action has no payload.
func (s *Service) Examine(ctx context.Context, caller memory.Caller, in memory.IDQuery) (*Report, error) {
	if err := memory.Authorize(caller, memory.Viewers, in); err != nil {
		return nil, err
	}
	report := &Report{}
	var subjects []subject
	err := s.onIndex(ctx, caller, func(v *engine.View) (bool, error) {
		action, err := v.ActionNamed(in.ID)
		if err != nil {
			return false, err
		}
		subjects = []subject{subjectOf(v, action)}
		return hasPayload(v, action), nil
	}, func(x *index) error {
		readings, err := s.readAll(ctx, caller, x, subjects, nil)
		if err != nil {
			return err
		}
		compared, err := s.compareAll(ctx, caller, x, subjects, readings)
		if err != nil {
			return err
		}
		report = compared[0].report
		return s.readBeside(ctx, caller, x, compared[0].askForDetails)
	})
	if err != nil {
		return nil, err
	}
	return report, nil
}

// askForDetails adds what only a page needs: the sources, and the values that the history has only as digests.
func (c *comparison) askForDetails(v *engine.View) {
	var named []string
	for _, a := range c.report.Arguments {
		named = append(named, a.Place.SourceID, a.OnRecord.SourceID)
	}
	for _, from := range c.report.Senders {
		named = append(named, from.SourceID)
	}
	for i := range c.report.Findings {
		finding := &c.report.Findings[i]
		named = append(named, finding.Other.SourceID)
		if finding.Kind != Changed {
			continue
		}
		usual := c.changes[finding.Path]
		finding.Other.Ref = v.Ref(usual.action)
		v.WithNodeText(usual.action, func(text memory.NodeText) {
			earlier, _, _ := readCall(text.Payload)
			a, _ := lists.Find(earlier.arguments, func(a argument) bool { return a.valueKey == usual.valueKey })
			finding.Other.Text = shorten(a.value.String(), maxShownValue)
		})
	}
	c.report.Sources = map[string]*memory.Source{}
	for _, id := range lists.Distinct(named) {
		if source := v.FindSource(id); source != 0 {
			c.report.Sources[id] = v.ShowSource(source)
		}
	}
}

// PastCall is a call that ran. Amount is in millionths, and zero if it had none.
type PastCall struct {
	At     time.Time
	Amount int64
}

// LastCalls returns the last few calls of a tool, oldest first, each with its amount at a path.
func (s *Service) LastCalls(
	ctx context.Context, caller memory.Caller, tool, amountPath string, most int,
) (last []PastCall, err error) {
	err = s.onHistory(ctx, caller, func(h *history) {
		positions := h.byTool[tool]
		last = lists.Map(positions[max(0, len(positions)-most):], func(position int32) PastCall {
			ran := PastCall{At: memory.TimeOf(h.ran[position].at)}
			for value := range h.valuesAt([]int32{position}, digestOf(tool, amountPath)) {
				ran.Amount = value.amount
			}
			return ran
		})
	})
	return last, err
}

// LastDecisions returns the last few decisions that people made on calls, oldest first.
func (s *Service) LastDecisions(ctx context.Context, caller memory.Caller, most int) (last []Decision, err error) {
	err = s.onHistory(ctx, caller, func(h *history) {
		last = append(last, h.decisions[max(0, len(h.decisions)-most):]...)
	})
	return last, err
}

func (s *Service) onHistory(ctx context.Context, caller memory.Caller, use func(*history)) error {
	if err := memory.Viewers.Check(caller.Actor); err != nil {
		return err
	}
	hasActions := func(v *engine.View) (bool, error) { return len(v.Actions()) > 0, nil }
	return s.onIndex(ctx, caller, hasActions, func(x *index) error {
		x.history.mu.RLock()
		defer x.history.mu.RUnlock()
		use(&x.history)
		return nil
	})
}
