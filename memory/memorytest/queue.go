package memorytest

import (
	"testing"

	"stale/memory"
	"stale/memory/firewall"
	"stale/memory/nodes"
	"stale/memory/review"
	"stale/memory/trust"
)

// Ask files a change from the team, and returns the item's id.
func (w Queue) Ask(update nodes.Update) string {
	update.SourceID = Team
	return Must(w.World, w.Nodes.Update, w.Agent, update).ReviewID
}

func (w Queue) FollowUps() []firewall.FollowUp {
	return Must(w.World, w.Firewall.FollowUps, w.Reviewer, memory.Page{}).Items
}

func (w Queue) PreviewTrustChange(in trust.Selection) *trust.BulkPreview {
	return Must(w.World, w.Trust.PreviewMany, w.Reviewer, in)
}

// Queue is a world with short ways to work its queue.
type Queue struct{ *World }

// Claim files a replacement of a new fact of the team's, and returns the item's id.
func (w Queue) Claim(fact, source string) string {
	w.Fact(fact, "Old "+fact, Team)
	return w.Replace(fact, "", "New "+fact, source).ReviewID
}

func (w Queue) ReviewEverything() {
	Must(w.World, w.Settings.Change, w.Reviewer, memory.SettingsChange{AutoApply: memory.ApplyNever})
}

func (w Queue) List(caller memory.Caller, in review.TriageQuery) *review.TriageList {
	return Must(w.World, w.Review.Triage, caller, in)
}

func (w Queue) Order(filter review.TriageFilter) []string {
	ids := []string{}
	for _, row := range w.List(w.Reviewer, review.TriageQuery{TriageFilter: filter}).Items {
		ids = append(ids, row.ID)
	}
	return ids
}

func (w Queue) Open(id string) *review.Case {
	return Must(w.World, w.Review.Case, w.Reviewer, memory.IDQuery{ID: id})
}

// Decide approves unless told otherwise.
func (w Queue) Decide(in review.Decision) *memory.Change {
	in.Basis = w.Open(in.ID).Basis
	if in.Decision == "" {
		in.Decision = review.Approve
	}
	return Must(w.World, w.Review.Decide, w.Reviewer, in)
}

func (w Queue) Picks() (picks []review.Pick) {
	for _, row := range w.List(w.Reviewer, review.TriageQuery{}).Items {
		picks = append(picks, row.Pick())
	}
	return picks
}

func (w Queue) QuarantineSource(source string) {
	Must(w.World, w.Trust.Quarantine, w.Reviewer, trust.SourceChange{ID: source})
}

func (w Queue) Undo(decision *memory.Change) *review.Decided {
	return Must(w.World, w.Review.Undo, w.Reviewer, review.Undo{Revision: decision.Revision})
}

func (w Queue) Register(in trust.NewSource) *memory.Source {
	return Must(w.World, w.Trust.RegisterSource, w.Agent, in)
}

func NewQueue(t *testing.T) Queue {
	t.Helper()
	t.Parallel()
	return Queue{New(t)}
}
