package reports_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"stale/memory"
	"stale/memory/firewall"
	"stale/memory/lists"
	"stale/memory/memorytest"
	"stale/memory/reports"
	"stale/memory/review"
	"stale/memory/trust"
)

func TestMeanwhileListsOnlyWhatBearsOnThePage(t *testing.T) {
	w := memorytest.AfterAPriceRise(t)
	item := w.Replace("price2", "", "The price is $1", memorytest.Stranger).ReviewID
	opened := w.Counts().Revision
	verbsAbout := func(ids ...string) []memory.Verb {
		rows := memorytest.Must(w, w.Reports.Meanwhile, w.Reviewer, reports.Shown{Revision: opened, About: ids})
		return lists.Map(rows, func(row reports.ActivityRow) memory.Verb { return row.Verb })
	}
	assert.Empty(t, verbsAbout("wire", item, memorytest.Stranger))

	w.ApproveNow("wire")
	w.Replace("term", "term2", "The term is two years", memorytest.Team)
	memorytest.Must(w, w.Trust.Quarantine, w.Agent, trust.SourceChange{ID: memorytest.Stranger, Reason: "Forged."})
	basis := memorytest.Must(w, w.Review.Case, w.Reviewer, memory.IDQuery{ID: item}).Basis
	memorytest.Must(w, w.Review.Decide, w.Reviewer, review.Decision{ID: item, Decision: review.Reject, Basis: basis})

	assert.Equal(t, []memory.Verb{memory.VerbQuarantined, memory.VerbApproved}, verbsAbout("wire@1"))
	assert.Equal(t, []memory.Verb{memory.VerbReplaced}, verbsAbout("contract"))
	assert.Equal(t, []memory.Verb{memory.VerbQuarantined}, verbsAbout(memorytest.Stranger))
	assert.Equal(t, []memory.Verb{memory.VerbReviewRejected}, verbsAbout(item))
	assert.Empty(t, verbsAbout("unknown"))
}

func TestMeanwhileListsADecisionOnATwin(t *testing.T) {
	w := memorytest.AfterAPriceRise(t)
	w.Action("twin", "Wire the deposit", "claim")
	shown := reports.Shown{Revision: w.Counts().Revision, About: []string{"wire"}}
	memorytest.Must(w, w.Firewall.Reject, w.Reviewer, firewall.StopRequest{ID: "contract", Note: "Another call."})
	memorytest.Must(w, w.Firewall.Reject, w.Reviewer, firewall.StopRequest{ID: "twin", Note: "Fraud."})

	rows := memorytest.Must(w, w.Reports.Meanwhile, w.Reviewer, shown)
	assert.Equal(t, []string{"twin@1"}, lists.Map(rows, func(row reports.ActivityRow) string { return row.Subject }))
}
