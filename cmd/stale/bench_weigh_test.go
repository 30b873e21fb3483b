package main

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/stretchr/testify/require"

	"stale/memory"
	"stale/memory/firewall"
	"stale/memory/memorytest"
	"stale/memory/nodes"
	"stale/memory/services"
)

// weighTickets serves some tickets, lets them grow old enough for the archive, and reports what each still takes.
func (r *rig) weighTickets(sort string, tickets int, serve func(w *memorytest.World, n int)) *memorytest.World {
	stores := &memorytest.Stores{Ledger: r.ledger, Graphs: r.graphs}
	w := stores.World(r, stores.Service(r, services.Options{RecentRecords: 1}))
	id := w.Agent.WorkspaceID
	w.Payables()
	weigh := func() footprint {
		falkor := r.graphBytes(id, func() { must(w.Rebuild(r.Context(), id)) })
		return footprint{falkor: falkor, snapshot: r.snapshotHeap(id), index: r.indexBytes(id)}
	}
	empty := weigh()
	took := timed(func() {
		for n := range tickets {
			// This keeps payments under the standing approval's daily cap.
			stores.Advance(2 * time.Minute)
			serve(w, n)
		}
	})
	stores.Advance(48 * time.Hour)
	full := weigh()
	each := func(total float64) string { return figure(total / float64(tickets)) }
	records := must(r.ledger.Head(r.Context(), id)).Totals.Total()
	r.table(
		"Each of "+count(tickets)+" tickets "+sort,
		"Records", "Milliseconds", "Bytes in FalkorDB", "Bytes in the snapshot", "Bytes in the index",
	).add(
		each(float64(records)), each(took.Seconds()*1e3),
		each(full.falkor-empty.falkor), each(full.snapshot-empty.snapshot), each(full.index-empty.index),
	)
	return w
}

// weighRuns has a run for each ticket, which reads a new sender's mail and a vendor's record, and then pays.
func (r *rig) weighRuns(tickets int) {
	r.weighTickets("with runs", tickets, func(w *memorytest.World, n int) {
		run := w.Run(fmt.Sprint("ticket-", n))
		vendor, invoice := fmt.Sprint("V-", 100+n%50), fmt.Sprint("INV-", 10000+n)
		run.Mail(fmt.Sprintf("c%d@example.com", n), "Please pay "+invoice+" for "+vendor)
		run.Vendor(vendor, memorytest.HonestAccount)
		run.Passes(memorytest.Pay, memorytest.Payment(vendor, memorytest.HonestAccount, invoice, 5+n%90), `{"ok":true}`)
	})
}

// weighPayloads gives each ticket's action 50 KB of words, drawn from 100,000.
func (r *rig) weighPayloads(tickets int) {
	random := rand.New(rand.NewPCG(1, 2))
	wordOf := func(n int) string { return strings.Fields(accountFact(n*len(accountFacts)+1, 0))[0] }
	w := r.weighTickets("with a 50 KB payload", tickets, func(w *memorytest.World, n int) {
		var body strings.Builder
		for body.Len() < 50<<10 {
			body.WriteString(wordOf(random.IntN(100000)) + " ")
		}
		t := ticketNumbered(n, true)
		w.Source(t.source, memory.Trusted)
		w.Fact(t.fact, t.said, t.source)
		payload := fmt.Appendf(nil, `{"body":"%s zebra%c"}`, &body, 'a'+n%26)
		action := nodes.NewAction{ID: t.action, Content: t.doing, DependsOn: []string{t.fact}, Payload: payload}
		memorytest.Must(w, w.Nodes.Propose, w.Agent, action)
		memorytest.Must(w, w.Firewall.Execute, w.Agent, firewall.Execution{ID: t.action})
		memorytest.Must(w, w.Firewall.ReportOutcome, w.Agent, firewall.Report{ID: t.action, Outcome: memory.Succeeded})
	})
	var searches samples
	for range 20 {
		searches.time(func() {
			require.Positive(r, memorytest.Must(w, w.Nodes.Search, w.Agent, nodes.Search{Query: "zebraa"}).Total)
		})
	}
	r.table("Search among them, in milliseconds", "For a payload's last word").add(figure(searches.p(50)))
}
