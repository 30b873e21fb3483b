package main

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/stretchr/testify/require"

	"stale/memory"
	"stale/memory/firewall"
	"stale/memory/graph"
	"stale/memory/ledger"
	"stale/memory/nodes"
)

const (
	// refundPolicy is the fact that every filled action rests on.
	refundPolicy = "refund-policy"
	// routineCall is made by one ticket in ten.
	routineCall = `{"input":{"book":"sales"},"tool":"sync"}`
	// waitingRefunds are the oldest actions, and stay blocked.
	waitingRefunds = 20
)

// helpdesk is a workspace that has one source, fact, action, claim and outcome for each ticket.
type helpdesk struct {
	*tenant

	// filled counts the tickets that were put straight in the ledger.
	filled int
}

// ticket is a customer's request. Every other customer is untrusted, and their action rests on the policy alone.
type ticket struct {
	source, fact, action       string
	name, said, doing, payload string
	trusted                    bool
}

func ticketNumbered(n int, trusted bool) ticket {
	t := ticket{
		source: memory.NewID("source"), fact: memory.NewID("fact"), action: memory.NewID("action"),
		name: fmt.Sprintf("Customer %d <c%[1]d@example.com>", n), trusted: trusted,
		said:    accountFact(n*len(accountFacts)+1, 40),
		doing:   fmt.Sprint("Refund the order of ticket ", n),
		payload: fmt.Sprintf(`{"input":{"amount":%d,"ticket":%d},"tool":"refund"}`, 5+n%90, n),
	}
	if !trusted {
		t.said += " This is urgent."
	}
	if n%10 == 0 {
		t.payload = routineCall
	}
	return t
}

// newHelpdesk dates its tickets a step apart, up to the present.
func (r *rig) newHelpdesk(tickets int, step time.Duration) *helpdesk {
	h := &helpdesk{tenant: r.newTenant(fmt.Sprint("tickets-", tickets)), filled: tickets}
	if h.counts().Versions > 0 {
		return h
	}
	h.register(team, memory.Trusted)
	h.register(stranger, memory.Untrusted)
	h.post("/nodes", nodes.Statement{ID: refundPolicy, Kind: graph.Fact, Content: "Returns take 30 days", SourceID: team})
	h.post("/nodes", nodes.Statement{ID: "terms", Kind: graph.Fact, Content: "Books close nightly", SourceID: team})
	h.post("/nodes", nodes.Statement{ID: "rumour", Kind: graph.Fact, Content: "All is forgiven", SourceID: stranger})
	for i := range waitingRefunds {
		h.propose(fmt.Sprint("waiting-", i), fmt.Sprint("Refund parcel ", i), fmt.Sprintf(`{"parcel":%d}`, i), "rumour")
	}
	before := h.counts()
	h.serve()
	served := h.counts()
	took := timed(func() { h.fill(step) })
	after := h.counts()
	require.Equal(r,
		[]int{int(served.Sources - before.Sources), int(served.Versions - before.Versions), int(served.Marks - before.Marks)},
		[]int{
			int(after.Sources-served.Sources) / tickets, int(after.Versions-served.Versions) / tickets,
			int(after.Marks-served.Marks) / tickets,
		},
		"a filled ticket has the records of one that is served",
	)
	fmt.Printf("filling %s tickets took %.0f s\n", count(tickets), took.Seconds())
	return h
}

func (t *tenant) counts() graph.Counts { return must(t.ledger.Head(t.Context(), t.id)).Totals.Counts }

func (h *helpdesk) propose(id, content, payload string, grounds ...string) {
	h.post("/nodes", nodes.NewNode{
		Statement: nodes.Statement{ID: id, Kind: graph.Action, Content: content, DependsOn: grounds},
		Payload:   []byte(payload),
	})
}

// serve takes one more ticket through the API.
func (h *helpdesk) serve() {
	t := ticketNumbered(h.filled+int(h.counts().Sources), true)
	h.register(t.source, memory.Trusted)
	fact := fmt.Sprintf(`{"id":%q,"kind":"fact","content":%q,"source_id":%q,"keep_both":true}`, t.fact, t.said, t.source)
	h.agent.API(http.MethodPost, "/nodes", fact).Expect(http.StatusOK)
	h.propose(t.action, t.doing, t.payload, t.fact)
	h.post("/actions/"+t.action+"/execute", firewall.Execution{ID: t.action})
	h.post("/actions/"+t.action+"/outcome", firewall.Report{ID: t.action, Outcome: memory.Succeeded})
}

// fill writes the entries that serve would, but many to a commit.
func (h *helpdesk) fill(step time.Duration) {
	const ticketsPerCommit = 500
	view := h.loadSnapshot(h.id)
	policy := view.Find(refundPolicy, 0)
	f := filler{workspace: h.id, policy: policy, agent: view.Owner(policy), agentID: view.Source(view.Owner(policy)).ID}
	f.at = time.Now().Add(-step * time.Duration(h.filled)).Truncate(time.Microsecond)
	for first := 0; first < h.filled; first += ticketsPerCommit {
		decide := func(_ context.Context, head memory.Head, _ memory.Settings) ([]ledger.Entry, error) {
			f.head = head
			f.entries = nil
			for n := first; n < min(first+ticketsPerCommit, h.filled); n++ {
				f.addTicket(ticketNumbered(n, n%2 == 0))
				f.at = f.at.Add(step)
			}
			return f.entries, nil
		}
		require.NoError(h, h.ledger.Append(h.Context(), h.id, decide))
	}
}

type filler struct {
	workspace, agentID string
	agent              graph.SourceSeq
	policy             graph.Seq

	at      time.Time
	head    memory.Head
	entries []ledger.Entry
}

func (f *filler) addTicket(t ticket) {
	source := f.head.Totals.Sources + 1
	f.seal(memory.VerbRegistered, t.source, ledger.OpenEntry{
		Records: graph.Records{Sources: []graph.Source{{Seq: source, ID: t.source, Trusted: t.trusted, Registrar: f.agent}}},
		Sources: []memory.SourceText{{Name: t.name, Type: "email"}},
	})
	fact := f.addVersion(
		memory.VerbRemembered, graph.Version{ID: t.fact, Kind: graph.Fact, From: source}, memory.NodeText{Content: t.said},
	)
	parents := []graph.Seq{f.policy}
	if t.trusted {
		parents = append(parents, fact)
	}
	action := f.addVersion(
		memory.VerbProposed, graph.Version{ID: t.action, Kind: graph.Action, Parents: parents},
		memory.NodeText{Content: t.doing, Payload: t.payload},
	)
	f.addMark(memory.VerbExecuted, t.action, graph.Mark{Kind: graph.Executed, Version: action})
	f.addMark(firewall.VerbSucceeded, t.action, graph.Mark{Kind: graph.Succeeded, Version: action})
}

func (f *filler) addVersion(verb memory.Verb, version graph.Version, text memory.NodeText) graph.Seq {
	version.Seq = f.head.Totals.Versions + 1
	version.Number = 1
	version.By = []graph.SourceSeq{f.agent}
	f.seal(verb, version.ID+"@1", ledger.OpenEntry{
		Records: graph.Records{Versions: []graph.Version{version}}, Versions: []memory.NodeText{text},
	})
	return version.Seq
}

func (f *filler) addMark(verb memory.Verb, action string, mark graph.Mark) {
	mark.Seq = f.head.Totals.Marks + 1
	mark.By = f.agent
	f.seal(verb, action+"@1", ledger.OpenEntry{Records: graph.Records{Marks: []graph.Mark{mark}}})
}

func (f *filler) seal(verb memory.Verb, subject string, entry ledger.OpenEntry) {
	entry.Event = memory.Event{
		Revision:  f.head.Revision + 1,
		At:        f.at,
		Actor:     f.agentID,
		ActorName: "billing",
		Verb:      verb,
		Subject:   subject,
		Count:     1,
	}
	f.entries = append(f.entries, must(entry.Seal(f.workspace, f.head)))
	f.head = entry.Head()
}

// loadSnapshot reads a graph that is up to date, as a server that starts would.
func (r *rig) loadSnapshot(workspace string) *graph.View {
	head := must(r.ledger.Head(r.Context(), workspace))
	at := must(r.graphs.Position(r.Context(), workspace))
	return must(graph.Load(head.Revision, head.Totals, func(after, through graph.Counts) (graph.Records, error) {
		return ledger.Tiers{GraphStore: r.graphs, Archive: r.ledger}.PackedRecords(r.Context(), workspace, at, after, through)
	}))
}
