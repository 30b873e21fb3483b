package main

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/require"

	"stale/handlers/handlertest"
	"stale/handlers/mcp"
	"stale/memory"
	"stale/memory/graph"
	"stale/memory/memorytest"
)

// bench is a server on real stores, reached over loopback by one plain HTTP client.
type bench struct {
	*handlertest.Server

	agent, reviewer *handlertest.Client
}

func newBench(b *testing.B) *bench {
	b.Helper()
	s := handlertest.New(b)
	agent := s.WithKey(s.Key)
	agent.Header.Set("Accept", "application/json, text/event-stream")
	agent.HTTP.Transport = &http.Transport{MaxIdleConnsPerHost: 64}
	return &bench{s, agent, s.SignIn(handlertest.Email)}
}

func (s *bench) get(route string) handlertest.Response {
	return s.agent.Get("/api/v1" + route).Expect(http.StatusOK)
}

func (s *bench) tool(name, arguments string) {
	call := `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"` + name + `","arguments":` + arguments + `}}`
	response := s.agent.Do(http.MethodPost, mcp.Path, "application/json", strings.NewReader(call)).Expect(http.StatusOK)
	require.Contains(s.T, response.Body, `"structuredContent"`)
}

// load sends nodes through the batch route, and returns how many it stored a second.
func (s *bench) load(nodes []memory.NewNode) float64 {
	start := time.Now()
	for batch := range slices.Chunk(nodes, 10000) {
		body, err := json.Marshal(memory.Batch{Nodes: batch})
		require.NoError(s.T, err)
		s.agent.API(http.MethodPost, "/nodes/batch", string(body)).Expect(http.StatusOK)
	}
	return float64(len(nodes)) / time.Since(start).Seconds()
}

func node(kind graph.Kind, id string, parents ...string) memory.NewNode {
	statement := memory.Statement{ID: id, Kind: kind, Content: fmt.Sprintf("The %s called %s", kind, id), DependsOn: parents}
	if kind == graph.Fact {
		statement.SourceID = memorytest.Team
	}
	return memory.NewNode{Statement: statement}
}

// ancestry is layers of nodes, each on three of the layer below, with actions on the whole top layer.
type ancestry struct {
	name          string
	layers, width int
}

const actionsPerAncestry = 20

func (a ancestry) id(layer, i int) string { return fmt.Sprintf("%s-%d-%d", a.name, layer, i) }

func (a ancestry) action(i int) string { return a.id(a.layers, i%actionsPerAncestry) }

func (a ancestry) nodes(random *rand.Rand) (nodes []memory.NewNode) {
	var top []string
	for i := range a.width {
		nodes, top = append(nodes, node(graph.Fact, a.id(0, i))), append(top, a.id(a.layers-1, i))
	}
	for layer := 1; layer < a.layers; layer++ {
		for i := range a.width {
			nodes = append(nodes, node(graph.Belief, a.id(layer, i), a.id(layer-1, i), a.id(layer-1, random.IntN(a.width)), a.id(layer-1, random.IntN(a.width))))
		}
	}
	for i := range actionsPerAncestry {
		nodes = append(nodes, node(graph.Action, a.action(i), top...))
	}
	return nodes
}

// measure times each call, reports the median and the 99th percentile, and returns the median.
func measure(b *testing.B, name string, call func(i int), baseline ...time.Duration) (median time.Duration) {
	b.Helper()
	b.Run(name, func(b *testing.B) {
		var took []time.Duration
		for i := 0; b.Loop(); i++ {
			start := time.Now()
			call(i)
			took = append(took, time.Since(start))
		}
		slices.Sort(took)
		median = took[len(took)/2]
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(median.Seconds()*1e3, "p50-ms")
		b.ReportMetric(took[len(took)*99/100].Seconds()*1e3, "p99-ms")
		for _, slower := range baseline {
			b.ReportMetric(float64(slower)/float64(median), "times-walk")
		}
	})
	return median
}

// BenchmarkCheck sets check_action beside a walk in Cypher, through the same HTTP stack and key check.
func BenchmarkCheck(b *testing.B) {
	s := newBench(b)
	s.serveWalk()
	random := rand.New(rand.NewPCG(1, 2))
	ancestries := []ancestry{{"20", 4, 5}, {"800", 20, 40}, {"17000", 40, 425}}
	for _, a := range ancestries {
		s.load(a.nodes(random))
	}
	for _, state := range []string{"allowed", "blocked"} {
		for _, a := range ancestries {
			if state == "blocked" {
				s.Replace(a.id(0, 0), "", "It has changed", memorytest.Team)
			}
			verdict := fmt.Sprintf(`"allowed":%t`, state == "allowed")
			name := fmt.Sprintf("ancestors=%s/%s/", a.name, state)
			walk := measure(b, name+"walk", func(i int) { require.Contains(b, s.get("/walk/"+a.action(i)).Body, verdict) })
			measure(b, name+"REST", func(i int) { require.Contains(b, s.get("/actions/"+a.action(i)+"/check").Body, verdict) }, walk)
			measure(b, name+"MCP", func(i int) { s.tool("check_action", `{"id":"`+a.action(i)+`"}`) }, walk)
		}
	}
}
