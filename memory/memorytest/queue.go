package memorytest

import (
	"testing"

	"stale/memory"
	"stale/memory/firewall"
	"stale/memory/nodes"
	"stale/memory/review"
	"stale/memory/trust"
)

// Queue is a world with short ways to work its queue.
type Queue struct{ *World }

// NewQueue marks the test as parallel, and returns a new workspace.
func NewQueue(t *testing.T) Queue {
	t.Helper()
	t.Parallel()
	return Queue{New(t)}
}

// Ask files a change from the team, and returns the item's id.
func (q Queue) Ask(update nodes.Update) string {
	update.SourceID = Team
	return Must(q.World, q.Nodes.Update, q.Agent, update).ReviewID
}

func (q Queue) FollowUps() []firewall.FollowUp {
	return Must(q.World, q.Firewall.FollowUps, q.Reviewer, memory.Page{}).Items
}

func (q Queue) PreviewTrustChange(in trust.Selection) *trust.BulkPreview {
	return Must(q.World, q.Trust.PreviewMany, q.Reviewer, in)
}

// Claim adds a fact from Team, files a replacement of it from the source, and returns the item's id.
func (q Queue) Claim(fact, source string) string {
	q.Fact(fact, "Old "+fact, Team)
	return q.Replace(fact, "", "New "+fact, source).ReviewID
}

func (q Queue) ReviewEverything() {
	Must(q.World, q.Settings.Change, q.Reviewer, memory.SettingsChange{AutoApply: memory.ApplyNever})
}

func (q Queue) List(caller memory.Caller, in review.TriageQuery) *review.TriageList {
	return Must(q.World, q.Review.Triage, caller, in)
}

func (q Queue) Order(filter review.TriageFilter) []string {
	ids := []string{}
	for _, row := range q.List(q.Reviewer, review.TriageQuery{TriageFilter: filter}).Items {
		ids = append(ids, row.ID)
	}
	return ids
}

func (q Queue) Open(id string) *review.Case {
	return Must(q.World, q.Review.Case, q.Reviewer, memory.IDQuery{ID: id})
}

// Decide approves unless told otherwise.
func (q Queue) Decide(in review.Decision) *memory.Change {
	in.Basis = q.Open(in.ID).Basis
	if in.Decision == "" {
		in.Decision = review.Approve
	}
	return Must(q.World, q.Review.Decide, q.Reviewer, in)
}

func (q Queue) Picks() (picks []review.Pick) {
	for _, row := range q.List(q.Reviewer, review.TriageQuery{}).Items {
		picks = append(picks, row.Pick())
	}
	return picks
}

func (q Queue) QuarantineSource(source string) {
	Must(q.World, q.Trust.Quarantine, q.Reviewer, trust.SourceChange{ID: source})
}

func (q Queue) Undo(decision *memory.Change) *review.Decided {
	return Must(q.World, q.Review.Undo, q.Reviewer, review.Undo{Revision: decision.Revision})
}

func (q Queue) Register(in trust.NewSource) *memory.Source {
	return Must(q.World, q.Trust.RegisterSource, q.Agent, in)
}
