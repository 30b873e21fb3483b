package controls_test

import (
	"fmt"
	"testing"
	"time"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/memorytest"
	"stale/memory/nodes"
)

// maxCheckRatio is the most that controls may multiply the time of a check by.
const maxCheckRatio = 1.5

// payments returns an office with many payments that wait, every tenth of them tainted.
func payments(b *testing.B, count int) office {
	b.Helper()
	const batchSize = 2_000
	o := officeIn(memorytest.New(b))
	for first := 0; first < count; first += batchSize {
		var batch nodes.Batch
		for i := first; i < first+batchSize; i++ {
			action := nodes.Statement{ID: fmt.Sprint("pay", i), Kind: graph.Action, Content: "Pay", DependsOn: []string{clean}}
			if i%10 == 0 {
				action.DependsOn = []string{tainted}
			}
			call := payload(memorytest.Payment("V-1", memorytest.HonestAccount, fmt.Sprint("INV-", i), 90))
			batch.Nodes = append(batch.Nodes, nodes.NewNode{Statement: action, Payload: []byte(call)})
		}
		memorytest.Must(o.World, o.Nodes.AddBatch, o.Agent, batch)
	}
	return o
}

// BenchmarkControls takes turns between two workspaces of 20,000 payments, of which one has all four controls.
func BenchmarkControls(b *testing.B) {
	const count = 20_000
	plain, controlled := payments(b, count), payments(b, count)
	all := memory.Controls{
		ReviewWhen: largePayments.ReviewWhen, UniqueBy: oncePerBill.UniqueBy, Approvals: 2, Agents: []string{"billing"},
	}
	b.Run("replay", func(b *testing.B) {
		for b.Loop() {
			controlled.ReportWaits(b, "replay", func() {
				memorytest.Must(controlled.World, controlled.Controls.Replay, controlled.Reviewer, newControls(all).Proposal)
			})
		}
	})
	b.Run("save", func(b *testing.B) {
		for b.Loop() {
			all.Approvals = 2 + (all.Approvals+1)%2
			controlled.ReportWaits(b, "save", func() { controlled.set(all) })
		}
	})
	controlled.set(all)
	controlled.claim("pay2")
	compare := func(name string, limit float64, step func(office, int)) {
		b.Run(name, func(b *testing.B) {
			var took [2]time.Duration
			for i := 0; b.Loop(); i++ {
				for side, o := range []office{plain, controlled} {
					start := time.Now()
					step(o, i)
					took[side] += time.Since(start)
				}
			}
			ratio := float64(took[1]) / float64(took[0])
			b.ReportMetric(float64(took[1].Microseconds())/float64(b.N), "µs-with-controls")
			b.ReportMetric(ratio, "times-without")
			if limit > 0 && ratio > limit {
				b.Errorf("controls make it %.2f times as slow, and the target is %.1f", ratio, limit)
			}
		})
	}
	compare("allowed check", maxCheckRatio, func(o office, _ int) { o.Verdict("pay1") })
	compare("blocked check", maxCheckRatio, func(o office, _ int) { o.Verdict("pay10") })
	compare("propose and claim", 0, func(o office, i int) {
		id := fmt.Sprint("new", i)
		memorytest.ProposeCall(o.World, id, payload(memorytest.Payment("V-2", "cash", id, 90)), clean)
		o.claim(id)
	})
	compare("overview after a write", 0, func(o office, i int) {
		o.Fact(fmt.Sprint("fact", i), "A fact", memorytest.Team)
		o.Counts()
	})
}
