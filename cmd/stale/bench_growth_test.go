package main

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"

	"github.com/stretchr/testify/require"

	"stale/handlers/handlertest"
	"stale/memory"
	"stale/memory/graph"
	"stale/memory/ingest"
	"stale/memory/nodes"
	"stale/memory/reconcile"
)

var accountFacts = []string{
	"%s's renewal price is $%d per year.", "%s has %d seats.", "The credit limit for %s is $%d.",
	"%s pays within %d days.", "The support plan of %s includes %d hours.",
}

// accountFact is the nth of the facts about invented customers, five to a customer.
func accountFact(n, value int) string {
	syllables := []string{
		"ba",
		"cor",
		"del",
		"fi",
		"gan",
		"ho",
		"jur",
		"ka",
		"lom",
		"mi",
		"nor",
		"pa",
		"quil",
		"ra",
		"sol",
		"tu",
	}
	var name string
	// An odd factor keeps the names distinct, and neighbours from reading as each other's misspellings.
	for rest, i := n/len(accountFacts)*0x9E3779B1, 0; i < 6; rest, i = rest/len(syllables), i+1 {
		name += syllables[rest%len(syllables)]
	}
	return fmt.Sprintf(
		accountFacts[n%len(accountFacts)], strings.ToUpper(name[:1])+name[1:], value+100*(n%len(accountFacts)),
	)
}

// growth is what is timed in a workspace of some facts, in milliseconds.
type growth struct {
	ingestAlone, ingestTogether, rareWord, commonWord, export, live float64
}

const (
	fewerFacts, moreFacts = 10000, 100000
	// factsPerEntry sets the length of the ledger, which is what an export writes.
	factsPerEntry = 5
)

// timeGrowth runs the same work in two workspaces, one ten times the other. Only an export has more to do in the larger.
func (r *rig) timeGrowth() {
	small, large := r.grow(fewerFacts), r.grow(moreFacts)
	r.judge(
		"Ingest into "+count(moreFacts)+" facts",
		atLeast("%s messages a second from one client", 1e3/large.ingestAlone, 20),
		atLeast("%s a second from 32", 1e3/large.ingestTogether, 200),
	)
	details := r.table(
		"Growth, in milliseconds", "Work", count(fewerFacts)+" facts", count(moreFacts)+" facts", "Growth", "Target",
		"Result",
	)
	row := func(work string, small, large, limit float64) {
		g := atMost("%s times", large/small, limit)
		details.add(work, figure(small), figure(large), g.measured, g.target, g.result())
	}
	row("Ingest a message, one client", small.ingestAlone, large.ingestAlone, 3)
	row("Ingest a message, 32 clients", small.ingestTogether, large.ingestTogether, 3)
	row("Search for a rare word", small.rareWord, large.rareWord, 3)
	row("Search for a word in a fifth of the facts", small.commonWord, large.commonWord, 10)
	row("Export the activity, an entry for every five facts", small.export, large.export, 12)
	row("Live update: a write, the poll that sees it, and the overview again", small.live, large.live, 3)
}

func (r *rig) grow(facts int) growth {
	t := r.newTenant(strings.ReplaceAll(memory.NewID("facts"), "_", "-"))
	t.register(team, memory.Trusted)
	fact := func(i int) nodes.NewNode {
		return nodes.NewNode{Statement: nodes.Statement{Kind: graph.Fact, SourceID: team, Content: accountFact(i, 40)}}
	}
	entries := facts / factsPerEntry
	t.load(facts-entries, fact)
	rate(64, entries, func(i int) { t.post("/nodes", fact(facts-entries+i)) })
	t.lendVectors(randomVector)

	var rare, common, export, live samples
	for i := range 100 {
		name, _, _ := strings.Cut(accountFact(i*len(accountFacts)+1, 40), " ")
		rare.time(func() { require.Equal(r, len(accountFacts), total(t.get("/nodes?match=all&query="+name))) })
		common.time(func() { t.get("/nodes?query=renewal") })
	}
	for range 3 {
		export.time(func() { require.Greater(r, strings.Count(t.page("/activity.csv").Body, "\n"), entries) })
	}
	for i := range 50 {
		shown := t.overview().Revision
		live.time(func() {
			t.post("/nodes", fact(2*facts+i))
			t.page(fmt.Sprint("/live?revision=", shown))
			t.page("")
		})
	}
	const alone, together = 600, 1800
	var unexpected atomic.Int64
	send := func(i int) {
		if !t.ingest(facts, i) {
			unexpected.Add(1)
		}
	}
	// A few invented names are so like others that they rightly wait for review.
	defer func() { require.Less(r, int(unexpected.Load()), (alone+together)/100) }()
	return growth{
		ingestAlone:    1e3 / rate(1, alone, send),
		ingestTogether: 1e3 / rate(32, together, func(i int) { send(alone + i) }),
		rareWord:       rare.p(50), commonWord: common.p(50), export: export.p(50), live: live.p(50),
	}
}

// ingest posts the nth message and waits for its answer. A third confirm a fact, a third change one and a third are new.
func (t *tenant) ingest(facts, n int) (asExpected bool) {
	text, want := accountFact(facts+n, 40), reconcile.ClaimAdded
	// The stride is coprime to the number of facts, so none is visited twice.
	if known := n * 7919 % facts; n%3 == 1 {
		text, want = accountFact(known, 40), reconcile.ClaimConfirmed
	} else if n%3 == 2 {
		text, want = accountFact(known, 55), reconcile.ClaimUpdated
	}
	response := t.agent.API(
		http.MethodPost, "/ingest", fmt.Sprintf(`{"text":%q,"source_id":%q,"external_id":"m%d"}`, text, team, n),
	)
	claims := handlertest.Decoded[ingest.Report](response.Expect(http.StatusOK)).Claims
	return len(claims) == 1 && claims[0].Outcome == want
}
