package memory_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"stale/memory"
	"stale/memory/lists"
	"stale/memory/memorytest"
)

func TestMeanwhileListsOnlyWhatBearsOnThePage(t *testing.T) {
	w := afterAPriceRise(t)
	item := w.Replace("price2", "", "The price is $1", memorytest.Stranger).ReviewID
	opened := w.Counts().Revision
	verbsAbout := func(ids ...string) []memory.Verb {
		deeds := memorytest.Must(w, w.Meanwhile, w.Reviewer, memory.Shown{Revision: opened, About: ids})
		return lists.Map(deeds, func(deed memory.Deed) memory.Verb { return deed.Verb })
	}
	assert.Empty(t, verbsAbout("wire", item, memorytest.Stranger))

	w.ApproveNow("wire")
	w.Replace("term", "term2", "The term is two years", memorytest.Team)
	memorytest.Must(w, w.Quarantine, w.Agent, memory.SourceChange{ID: memorytest.Stranger, Reason: "Forged."})
	basis := memorytest.Must(w, w.ReviewCase, w.Reviewer, memory.ItemQuery{ID: item}).Basis
	memorytest.Must(w, w.Decide, w.Reviewer, memory.Decision{ID: item, Decision: memory.RuledRejected, Basis: basis})

	assert.Equal(t, []memory.Verb{memory.VerbQuarantined, memory.VerbApproved}, verbsAbout("wire@1"))
	assert.Equal(t, []memory.Verb{memory.VerbReplaced}, verbsAbout("contract"))
	assert.Equal(t, []memory.Verb{memory.VerbQuarantined}, verbsAbout(memorytest.Stranger))
	assert.Equal(t, []memory.Verb{memory.VerbReviewRejected}, verbsAbout(item))
	assert.Empty(t, verbsAbout("unknown"))
}

func TestMeanwhileListsADecisionOnATwin(t *testing.T) {
	w := afterAPriceRise(t)
	w.Action("twin", "Wire the deposit", "claim")
	shown := memory.Shown{Revision: w.Counts().Revision, About: []string{"wire"}}
	memorytest.Must(w, w.Reject, w.Reviewer, memory.Veto{ID: "contract", Note: "Another call."})
	memorytest.Must(w, w.Reject, w.Reviewer, memory.Veto{ID: "twin", Note: "Fraud."})

	deeds := memorytest.Must(w, w.Meanwhile, w.Reviewer, shown)
	assert.Equal(t, []string{"twin@1"}, lists.Map(deeds, func(deed memory.Deed) string { return deed.Subject }))
}
