package nodes_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/memorytest"
	"stale/memory/nodes"
	"stale/memory/review"
	"stale/memory/trust"
)

func TestAnUpdateWithNoSourceIsNeverTheOldSourcesWord(t *testing.T) {
	w := memorytest.NewQueue(t)
	w.Register(trust.NewSource{ID: "genuine", Name: "ap@mill.example", Trust: memory.Trusted})
	w.Register(trust.NewSource{ID: "fake", Name: "ap@mi11.example"})
	memorytest.Must(w.World, w.Trust.RegisterSource, w.Reviewer, trust.NewSource{ID: "closed", Name: "Dana Whitlock"})
	update := func(author string) *memory.Change {
		fact := w.Fact("", "The account ends 4417", memorytest.Team)
		in := nodes.Update{ID: fact.ID, NewContent: "The account ends 0093"}
		in.Author = author
		return memorytest.Must(w.World, w.Nodes.Update, w.Agent, in)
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
		assert.Equal(t, source, w.Open(change.ReviewID).Source.ID, author)
	}

	w.Fact("same", "Terms are 30 days", memorytest.Team)
	repeated := memorytest.Must(
		w.World, w.Nodes.Update, w.Agent, nodes.Update{ID: "same", NewContent: "Terms are 30 days"},
	)
	assert.Equal(t, memory.Unchanged, repeated.Outcome)
}

func TestAnOlderWordDoesNotChangeANewerFact(t *testing.T) {
	w := memorytest.NewQueue(t)
	w.Fact("price", "The price is $12,000", memorytest.Team)
	lastYear := nodes.Attribution{ObservedAt: time.Now().AddDate(-1, 0, 0)}
	for _, in := range []nodes.Update{
		{NewContent: "The price is $9,000", SourceID: memorytest.Team},
		{NewContent: "The price is $9,000", SourceID: memorytest.Stranger},
		{NewContent: "The price is $9,000", Correction: true},
		{Retract: true},
	} {
		in.ID, in.Attribution = "price", lastYear
		for _, caller := range []memory.Caller{w.Agent, w.Reviewer} {
			refusal := memorytest.Refused(w.World, memory.Conflict, w.Nodes.Update, caller, in)
			assert.Equal(t, "observed_at", refusal.Details.Field)
		}
	}

	thisSecond := nodes.Update{ID: "price", NewContent: "The price is $13,000"}
	thisSecond.ObservedAt = time.Now().Truncate(time.Second)
	assert.Equal(t, memory.Applied, memorytest.Must(w.World, w.Nodes.Update, w.Agent, thisSecond).Outcome)

	w.Fact("rumour", "The price is $1", memorytest.Stranger)
	trusted := nodes.Update{ID: "rumour", NewContent: "The price is $2", SourceID: memorytest.Team, Attribution: lastYear}
	waiting := memorytest.Must(w.World, w.Nodes.Update, w.Agent, trusted)
	assert.Equal(t, memory.Applied, w.Decide(review.Decision{ID: waiting.ReviewID}).Outcome, "a stranger outranks nobody")
}

func TestAWaitingChangeCannotBeApprovedOverANewerFact(t *testing.T) {
	w := memorytest.NewQueue(t)
	replacement := w.Claim("price", memorytest.Stranger)
	w.Fact("terms", "Old terms", memorytest.Team)
	retract := nodes.Update{ID: "terms", Retract: true, SourceID: memorytest.Stranger}
	retraction := memorytest.Must(w.World, w.Nodes.Update, w.Agent, retract).ReviewID
	w.Claim("other", memorytest.Stranger)
	w.Replace("price", "price2", "The newest price", memorytest.Team)
	w.Replace("terms", "terms2", "The newest terms", memorytest.Team)

	for _, id := range []string{replacement, retraction} {
		in := review.Decision{ID: id, Decision: review.Approve, Basis: w.Open(id).Basis}
		memorytest.Refused(w.World, memory.Conflict, w.Review.Decide, w.Reviewer, in)
	}
	all := review.BulkDecision{SharedAnswer: review.SharedAnswer{Decision: review.Approve}, Picks: w.Picks()}
	ruled := memorytest.Must(w.World, w.Review.DecideMany, w.Reviewer, all)
	assert.Equal(t, 1, ruled.Count)
	assert.Equal(t, 2, ruled.Left)
	assert.Equal(t, graph.StatusValid, w.Get("price2").Status)
	assert.Equal(t, graph.StatusValid, w.Get("terms2").Status)
	assert.Equal(t, memory.Applied, w.Decide(review.Decision{ID: replacement, KeepBoth: true}).Outcome)
}
