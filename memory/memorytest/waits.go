package memorytest

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"stale/memory"
	"stale/memory/background"
	"stale/memory/firewall"
	"stale/memory/nodes"
)

// ReportWaits runs a job while one agent checks an action, and another proposes and claims actions. None has anything to
// do with the job. It reports the job's time, and the longest time and the 99th percentile of a check and of a claim.
func (w *World) ReportWaits(b *testing.B, name string, job func()) {
	b.Helper()
	ground := w.Fact("", "The customer asked for it", Team).ID
	checked := w.Action("", "Answer the customer", ground).ID
	check := func() error {
		_, err := w.Firewall.Check(b.Context(), w.Agent, memory.NodeQuery{ID: checked})
		return err
	}
	// Proposing counts as a claim too, since it may take the wait that the claim would have had.
	var proposed *memory.Node
	claim := func() (err error) {
		if proposed != nil {
			_, err = w.Firewall.Execute(b.Context(), w.Agent, firewall.Execution{ID: proposed.ID})
			proposed = nil
			return err
		}
		action := nodes.NewAction{Content: memory.NewID("refund"), DependsOn: []string{ground}}
		proposed, err = w.Nodes.Propose(b.Context(), w.Agent, action)
		return err
	}
	took, waits := WaitsDuring(b, job, check, claim)
	b.ReportMetric(took.Seconds(), name+"-s")
	for i, what := range []string{"check", "claim"} {
		sorted := waits[i]
		b.ReportMetric(sorted[len(sorted)-1].Seconds()*1000, fmt.Sprint(name, "-", what, "-max-ms"))
		b.ReportMetric(sorted[len(sorted)*99/100].Seconds()*1000, fmt.Sprint(name, "-", what, "-p99-ms"))
	}
}

// WaitsDuring makes each call every few milliseconds while a job runs. It returns the job's time, and the times of each
// call, shortest first.
func WaitsDuring(b *testing.B, job func(), calls ...func() error) (took time.Duration, waits [][]time.Duration) {
	b.Helper()
	ctx, stop := context.WithCancel(b.Context())
	defer stop()
	var agents errgroup.Group
	waits = make([][]time.Duration, len(calls))
	for i, call := range calls {
		agents.Go(func() error {
			for more := true; more; more = background.Sleep(ctx, 10*time.Millisecond) == nil {
				start := time.Now()
				if err := call(); err != nil {
					return err
				}
				waits[i] = append(waits[i], time.Since(start))
			}
			slices.Sort(waits[i])
			return nil
		})
	}
	start := time.Now()
	job()
	took = time.Since(start)
	stop()
	require.NoError(b, agents.Wait())
	return took, waits
}
