package main

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"stale/handlers/handlertest"
	"stale/memory/memorytest"
)

// BenchmarkGuard sets a run of the built binary, as init sets it up and from its start to its exit,
// beside check_action on the same action. The two take turns, so that both meet the same load.
func BenchmarkGuard(b *testing.B) {
	s := handlertest.New(b)
	agent := tune(s.WithKey(s.Key))
	h := hook{b, filepath.Join(b.TempDir(), "stale"), s.URL, s.Key}
	output, err := exec.CommandContext(b.Context(), "go", "build", "-o", h.program, ".").CombinedOutput()
	require.NoError(b, err, string(output))
	s.Fact("invoice", "Acme is owed money", memorytest.Team)

	took := map[string][]time.Duration{}
	timed := func(name string, call func()) {
		start := time.Now()
		call()
		took[name] = append(took[name], time.Since(start))
	}
	for i := 0; b.Loop(); i++ {
		id := fmt.Sprint("pay", i)
		proposeCall(s, id, "invoice", `{"tool":"Bash","input":`+payInput(i)+`}`)
		timed("check", func() { tool(b, agent, "check_action", idArgument(id)) })
		timed("guard", func() { h.passes(event("Bash", payInput(i))) })
		timed("start", func() { h.passes(event("mcp__stale-memory__why", `{}`)) })
	}
	median := map[string]float64{}
	for name, times := range took {
		slices.Sort(times)
		median[name] = times[len(times)/2].Seconds() * 1e3
		b.ReportMetric(median[name], name+"-p50-ms")
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median["guard"]-median["check"], "extra-ms")
}
