package erase_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/memory"
	"stale/memory/firewall"
	"stale/memory/graph"
	"stale/memory/ingest"
	"stale/memory/memorytest"
	"stale/memory/nodes"
	"stale/memory/trust"
)

type aging struct {
	*memorytest.World

	inbox *ingest.Service
}

func newAging(t *testing.T) aging {
	t.Parallel()
	w := memorytest.New(t)
	inbox := w.Stores.Inbox(t, w.Services, ingest.Options{Patience: time.Minute})
	w.Stores.StartJobs(t, inbox.Jobs())
	return aging{w, inbox}
}

func (w aging) keepFor(days int) {
	memorytest.Must(w.World, w.Settings.Change, w.Reviewer, memory.SettingsChange{KeepTextDays: &days})
}

func (w aging) pass(days int) { w.Stores.Advance(time.Duration(days) * 24 * time.Hour) }

func (w aging) expire() {
	w.T.Helper()
	require.NoError(w.T, w.Erase.Expire(w.T.Context()))
}

func (w aging) run(id, content string, dependsOn ...string) {
	w.T.Helper()
	w.Action(id, content, dependsOn...)
	memorytest.Must(w.World, w.Firewall.Execute, w.Agent, firewall.Execution{ID: id})
}

func (w aging) say(source, id, text string) {
	w.T.Helper()
	memorytest.Must(w.World, w.inbox.Ingest, w.Agent, ingest.Message{SourceID: source, ExternalID: id, Text: text})
}

func (w aging) followUps() int {
	return memorytest.Must(w.World, w.Firewall.FollowUps, w.Reviewer, memory.Page{}).Total
}

func TestOldTextIsErasedAndTheChainStillVerifies(t *testing.T) {
	w := newAging(t)
	const old = "zebrafinch"
	w.Source("shop", memory.Trusted)
	w.Fact("account", "The vendor's account is NO93.", memorytest.Team)
	w.run("refund", "Refund the "+old+" order.", w.Fact("ticket", "The "+old+" arrived broken.", "shop").ID, "account")
	w.Action("forgotten", "Reorder the "+old+".", "ticket")
	w.say(memorytest.Team, "m1", "The "+old+" licence costs $9,000 per year.")
	w.say(memorytest.Stranger, "m2", "Our "+old+" depot opens at 9:00 on Mondays.")
	w.say(memorytest.Team, "m3", "Support hours are 40 per month.")
	for i := range 250 {
		w.Fact(fmt.Sprint("note-", i), fmt.Sprint("A ", old, " note, number ", i), memorytest.Team)
	}
	memorytest.Refused(w.World, memory.Invalid, w.Settings.Change, w.Reviewer, memory.SettingsChange{KeepTextDays: new(7)})
	w.pass(100)
	w.Action("pay", "Pay the vendor.", "account")
	w.say(memorytest.Team, "m4", "Support hours are 40 per month.")
	w.Settle()
	holding := w.Holding(old)
	require.Subset(t, holding, []string{"ledger", "messages", "review_items", memorytest.InGraph})
	w.expire()
	require.Equal(t, holding, w.Holding(old), "the default keeps everything")

	w.keepFor(90)
	w.expire()
	w.RequireGone(old)
	assert.True(t, w.Get("refund").Erased)
	assert.False(t, w.Verdict("forgotten").Allowed)
	assert.True(t, w.Verdict("pay").Allowed, "newer work keeps its grounds")
	found := memorytest.Must(w.World, w.Nodes.Search, w.Agent, nodes.Search{Query: "support hours"})
	assert.Len(t, found.Nodes, 1, "a fact that is heard again is in use")
	counts := w.Counts()
	assert.Zero(t, counts.Stale+counts.PendingReviews+counts.BlockedActions+w.followUps(), "nobody is given work")
	w.expire()
	assert.Equal(t, counts.Revision, w.Counts().Revision, "nothing is left to erase")

	memorytest.Must(w.World, w.Trust.Quarantine, w.Reviewer, trust.SourceChange{ID: "shop", Reason: "Compromised."})
	assert.Equal(t, 1, w.followUps(), "a late quarantine still reaches what ran")
}

func TestWhatAPersonStillNeedsOutlivesTheLimit(t *testing.T) {
	w := newAging(t)
	w.keepFor(30)
	w.Source("shop", memory.Trusted)
	w.run("refund", "Refund the order.", w.Fact("ticket", "It arrived broken.", "shop").ID)
	memorytest.Must(w.World, w.Trust.Quarantine, w.Reviewer, trust.SourceChange{ID: "shop", Reason: "Compromised."})
	w.Fact("price", "It costs $9,000.", memorytest.Team)
	w.Replace("price", "new-price", "It costs $12,000.", memorytest.Team)
	w.Fact("terms", "Net 30.", memorytest.Team)
	memorytest.Must(w.World, w.Settings.Change, w.Reviewer, memory.SettingsChange{AutoApply: memory.ApplyNever})
	w.Replace("terms", "", "Net 60.", memorytest.Team)
	recall := w.Dairy()
	memorytest.Must(w.World, w.Nodes.Update, w.Reviewer, nodes.Update{
		ID: w.Fact("rent", "Rent is $900.", memorytest.Team).ID, NewID: "new-rent", NewContent: "Rent is $950.",
		ValidFrom: w.Stores.Now().AddDate(1, 0, 0),
	})
	w.pass(20)
	w.Belief("quote", "The quote stands.", "new-price")
	w.pass(20)
	w.expire()

	for _, id := range []string{"refund", "ticket", "new-price", "quote", "terms", "lab-b3", "rent", "new-rent"} {
		assert.False(t, w.Get(id).Erased, id)
	}
	assert.True(t, w.Get("price").Erased)
	assert.Equal(t, 1, w.followUps())
	assert.Equal(t, 1, w.Counts().PendingReviews)
	assert.NotEmpty(t, w.Told(w.Judged(memorytest.Must(w.World, w.Recalls.Start, w.Reviewer, recall))))
}

func TestAnOldRunLosesItsRecordsAndStaysExposed(t *testing.T) {
	r, word := payablesRun(t)
	w := aging{World: r.World}
	w.keepFor(30)
	r.Mail("jane@example.com", "Invoice "+word+" is due.")
	r.Vendor("V-100", memorytest.HonestAccount)
	paid := r.Passes(memorytest.Pay, memorytest.Payment("V-100", memorytest.HonestAccount, word, 5), `{}`)
	w.pass(31)
	require.NoError(t, w.History.Expire(t.Context()))
	w.expire()
	w.RequireGone(word)
	assert.True(t, w.Get(paid).Erased)
	assert.Zero(t, w.Counts().Stale+w.followUps())

	r.Blocked("crm__delete", `{}`, graph.ReasonTainted)
	r.Vendor("V-100", memorytest.HonestAccount)
	r.Passes(memorytest.Pay, memorytest.Payment("V-100", memorytest.HonestAccount, "INV-8", 5), `{}`)
}
