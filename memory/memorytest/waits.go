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
	ctx, stop := context.WithCancel(b.Context())
	defer stop()
	var agents errgroup.Group
	waits := map[string]*[]time.Duration{}
	repeat := func(what string, call func() error) {
		times := new([]time.Duration)
		waits[what] = times
		agents.Go(func() error {
			for background.Sleep(ctx, 10*time.Millisecond) == nil {
				start := time.Now()
				if err := call(); err != nil {
					return err
				}
				*times = append(*times, time.Since(start))
			}
			return nil
		})
	}
	repeat("check", func() error {
		_, err := w.Firewall.Check(b.Context(), w.Agent, memory.NodeQuery{ID: checked})
		return err
	})
	// Proposing counts as a claim too, since it may take the wait that the claim would have had.
	var proposed *memory.Node
	repeat("claim", func() (err error) {
		if proposed != nil {
			_, err = w.Firewall.Execute(b.Context(), w.Agent, firewall.Execution{ID: proposed.ID})
			proposed = nil
			return err
		}
		action := nodes.NewAction{Content: memory.NewID("refund"), DependsOn: []string{ground}}
		proposed, err = w.Nodes.Propose(b.Context(), w.Agent, action)
		return err
	})
	start := time.Now()
	job()
	b.ReportMetric(time.Since(start).Seconds(), name+"-s")
	stop()
	require.NoError(b, agents.Wait())
	for what, times := range waits {
		sorted := slices.Sorted(slices.Values(append(*times, 0)))
		b.ReportMetric(sorted[len(sorted)-1].Seconds()*1000, fmt.Sprint(name, "-", what, "-max-ms"))
		b.ReportMetric(sorted[len(sorted)*99/100].Seconds()*1000, fmt.Sprint(name, "-", what, "-p99-ms"))
	}
}
