package memory_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/memorytest"
)

func (w tray) register(in memory.NewSource) *memory.Source {
	return memorytest.Must(w.World, w.RegisterSource, w.Agent, in)
}

func TestAnUpdateWithNoSourceIsNeverTheOldSourcesWord(t *testing.T) {
	w := newTray(t)
	w.register(memory.NewSource{ID: "genuine", Name: "ap@mill.example", Trust: memory.Trusted})
	w.register(memory.NewSource{ID: "fake", Name: "ap@mi11.example"})
	memorytest.Must(w.World, w.RegisterSource, w.Reviewer, memory.NewSource{ID: "closed", Name: "Dana Whitlock"})
	update := func(author string) *memory.Change {
		fact := w.Fact("", "The account ends 4417", memorytest.Team)
		in := memory.Update{ID: fact.ID, NewContent: "The account ends 0093"}
		in.Author = author
		return memorytest.Must(w.World, w.Update, w.Agent, in)
	}
	for _, author := range []string{"", "Somebody new", "ap@mill.example", memorytest.Team} {
		assert.Equal(t, w.Agent.Source, update(author).Node.SourceID, author)
	}
	for author, source := range map[string]string{
		"ap@mi11.example": "fake", "Accounts <AP@MI11.example>": "fake", "fake": "fake", " dana  whitlock": "closed",
		"D\u0430na Whitlock": "closed",
	} {
		change := update(author)
		require.Equal(t, memory.Queued, change.Outcome, author)
		assert.Equal(t, source, w.open(change.ReviewID).Source.ID, author)
	}

	w.Fact("same", "Terms are 30 days", memorytest.Team)
	repeated := memorytest.Must(w.World, w.Update, w.Agent, memory.Update{ID: "same", NewContent: "Terms are 30 days"})
	assert.Equal(t, memory.Unchanged, repeated.Outcome)
}

func TestAnOlderWordDoesNotChangeANewerFact(t *testing.T) {
	w := newTray(t)
	w.Fact("price", "The price is $12,000", memorytest.Team)
	lastYear := memory.Attribution{ObservedAt: time.Now().AddDate(-1, 0, 0)}
	for _, in := range []memory.Update{
		{NewContent: "The price is $9,000", SourceID: memorytest.Team},
		{NewContent: "The price is $9,000", SourceID: memorytest.Stranger},
		{NewContent: "The price is $9,000", Correction: true},
		{Retract: true},
	} {
		in.ID, in.Attribution = "price", lastYear
		for _, caller := range []memory.Caller{w.Agent, w.Reviewer} {
			refusal := memorytest.Refused(w.World, memory.Conflict, w.Update, caller, in)
			assert.Equal(t, "observed_at", refusal.Details.Field)
		}
	}

	thisSecond := memory.Update{ID: "price", NewContent: "The price is $13,000"}
	thisSecond.ObservedAt = time.Now().Truncate(time.Second)
	assert.Equal(t, memory.Applied, memorytest.Must(w.World, w.Update, w.Agent, thisSecond).Outcome)

	w.Fact("rumour", "The price is $1", memorytest.Stranger)
	trusted := memory.Update{ID: "rumour", NewContent: "The price is $2", SourceID: memorytest.Team, Attribution: lastYear}
	waiting := memorytest.Must(w.World, w.Update, w.Agent, trusted)
	assert.Equal(t, memory.Applied, w.decide(memory.Decision{ID: waiting.ReviewID}).Outcome, "a stranger outranks nobody")
}

func TestAWaitingChangeCannotBeApprovedOverANewerFact(t *testing.T) {
	w := newTray(t)
	replacement := w.claim("price", memorytest.Stranger)
	w.Fact("terms", "Old terms", memorytest.Team)
	retract := memory.Update{ID: "terms", Retract: true, SourceID: memorytest.Stranger}
	retraction := memorytest.Must(w.World, w.Update, w.Agent, retract).ReviewID
	w.claim("other", memorytest.Stranger)
	w.Replace("price", "price2", "The newest price", memorytest.Team)
	w.Replace("terms", "terms2", "The newest terms", memorytest.Team)

	for _, id := range []string{replacement, retraction} {
		in := memory.Decision{ID: id, Decision: memory.RuledApproved, Basis: w.open(id).Basis}
		memorytest.Refused(w.World, memory.Conflict, w.Decide, w.Reviewer, in)
	}
	all := memory.BulkDecision{Rulings: memory.Rulings{Decision: memory.RuledApproved}, Picks: w.picks()}
	ruled := memorytest.Must(w.World, w.DecideMany, w.Reviewer, all)
	assert.Equal(t, 1, ruled.Count)
	assert.Equal(t, 2, ruled.Left)
	assert.Equal(t, graph.StatusValid, w.Get("price2").Status)
	assert.Equal(t, graph.StatusValid, w.Get("terms2").Status)
	assert.Equal(t, memory.Applied, w.decide(memory.Decision{ID: replacement, KeepBoth: true}).Outcome)
}
