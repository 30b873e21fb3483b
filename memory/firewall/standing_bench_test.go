package firewall_test

import (
	"fmt"
	"testing"

	"stale/memory/firewall"
	"stale/memory/graph"
	"stale/memory/memorytest"
	"stale/memory/nodes"
)

// BenchmarkStandingApproval has a month of 2,000 refunds a day waiting, each on a fact of its own.
func BenchmarkStandingApproval(b *testing.B) {
	const refunds, batchSize = 60_000, 5_000
	h := newHelpdesk(memorytest.New(b))
	for first := 0; first < refunds; first += batchSize {
		var batch nodes.Batch
		for i := first; i < first+batchSize; i++ {
			claim := nodes.Statement{ID: fmt.Sprint("claim", i), Kind: graph.Fact, Content: "Torn", SourceID: "torn"}
			batch.Nodes = append(batch.Nodes, nodes.NewNode{Statement: claim}, nodes.NewNode{
				Statement: nodes.Statement{
					ID:        fmt.Sprint("refund", i),
					Kind:      graph.Action,
					Content:   "Refund",
					DependsOn: []string{claim.ID},
				},
				Payload: fmt.Appendf(nil, `{"tool":"refund","input":{"order":"A%d","usd":19.5}}`, i),
			})
		}
		memorytest.Must(h.World, h.Nodes.AddBatch, h.Agent, batch)
	}
	terms := h.terms(1_000_000, "1000000000")
	terms.Condition = `payload.input.all(key, key in ["order", "usd"])`
	measure := func(name string, step func()) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				step()
			}
		})
	}
	measure("replay", func() {
		memorytest.Must(h.World, h.Firewall.ReplayStanding, h.Reviewer, firewall.ProposedTerms{StandingTerms: terms})
	})
	measure("sign", func() {
		terms.DailyCount--
		h.sign(terms)
	})
	measure("check", func() { h.Verdict("refund1") })
	measure("propose and execute", func() { h.run(h.refund("5", "torn")) })
	measure("overview after a write", func() {
		h.refund("5", "torn")
		h.Counts()
	})
}
