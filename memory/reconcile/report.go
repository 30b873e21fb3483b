package reconcile

import (
	"cmp"
	"context"

	"stale/memory"
	"stale/memory/internal/engine"
	"stale/memory/lists"
)

// ClaimReport is a claim with what became of it.
type ClaimReport struct {
	Content string       `json:"content"`
	Quote   string       `json:"quote"`
	Outcome ClaimOutcome `json:"outcome"`
	// NodeID is the fact that it wrote, confirmed or came too late for.
	NodeID       string            `json:"node_id"`
	ReviewID     string            `json:"review_id"`
	ReviewStatus memory.ItemStatus `json:"review_status,omitzero"`
	// Quiet says that its review item waits outside the queue.
	Quiet      bool    `json:"quiet,omitzero"`
	Confidence float64 `json:"confidence"`
	Withdrawn  bool    `json:"withdrawn,omitzero"`

	Position int `json:"-"`
	// Node is that fact as it stands, and Old the one that it replaced. They are set only when a person is reading.
	Node *memory.Node `json:"-"`
	Old  *memory.Node `json:"-"`
}

// ReportClaims describes claims that have just been read from the store.
func (s *Service) ReportClaims(
	ctx context.Context, caller memory.Caller, records []ClaimRecord,
) ([]*ClaimReport, error) {
	return engine.Query(
		ctx, s.engine, caller, nil,
		func(v *engine.View) ([]*ClaimReport, error) { return lists.MapWith(v, records, claimReport), nil },
	)
}

func claimReport(v *engine.View, c ClaimRecord) *ClaimReport {
	report := &ClaimReport{
		Content: c.Content, Quote: c.Quote, Outcome: c.Outcome, ReviewID: c.Item, ReviewStatus: c.ItemStatus,
		Confidence: c.Confidence, Withdrawn: c.Withdrawn, Position: c.Position, Quiet: c.ItemQuiet,
	}
	if c.ItemStatus == memory.ItemRejected {
		report.Outcome = ClaimOutdated
	}
	fact := cmp.Or(c.Result, c.Fact)
	report.NodeID = v.ID(fact)
	if fact != 0 && v.Caller.IsPerson() {
		report.Node = v.ShowNode(fact)
		if old := v.Version(fact).Supersedes; old != 0 && (c.Outcome == ClaimUpdated || c.Result != 0) {
			report.Old = v.ShowNode(old)
		}
	}
	return report
}
