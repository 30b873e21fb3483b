package main

import (
	"encoding/csv"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"stale/db/dbtest"
	"stale/handlers/handlertest"
	"stale/memory"
	"stale/memory/graph"
	"stale/memory/memorytest"
)

// BenchmarkDoors times the tools, the pages and the commands on a small workspace and a large
// one, in each of which a tenth of the nodes are stale. STALE_BENCH_GRAPH adds a real graph.
func BenchmarkDoors(b *testing.B) {
	for _, size := range []int{1000, 100000} {
		b.Run(fmt.Sprint("nodes=", size), func(b *testing.B) {
			s, random := newBench(b), rand.New(rand.NewPCG(3, 4))
			var nodes []memory.NewNode
			parts := make([]ancestry, size/100)
			for i := range parts {
				parts[i] = ancestry{fmt.Sprint("part", i), 8, 10}
				nodes = append(nodes, parts[i].nodes(random)...)
			}
			s.reportLoad(b, nodes)
			for _, part := range parts[:len(parts)/10] {
				s.Replace(part.id(0, 0), "", "It has changed", memorytest.Team)
				s.Replace(part.id(0, 1), "", "A stranger says otherwise", memorytest.Stranger)
			}
			s.timeDoors(b, parts[0].id(0, 2), parts[0].action(0))
			s.timeWrites(b)
		})
	}
	if dir := os.Getenv("STALE_BENCH_GRAPH"); dir != "" {
		b.Run("graph", func(b *testing.B) { benchmarkGraph(b, dir) })
	}
}

// reportLoad prints, because the log of a benchmark that has sub-benchmarks is not shown.
func (s *bench) reportLoad(b *testing.B, nodes []memory.NewNode) {
	b.Helper()
	fmt.Printf("%s: POST /nodes/batch stored %d nodes at %.0f a second\n", b.Name(), len(nodes), s.load(nodes))
}

func (s *bench) timeDoors(b *testing.B, fact, action string) {
	b.Helper()
	for _, door := range [][3]string{
		{"check_action", `{"id":"` + action + `"}`, "/actions/" + action + "/check"},
		{"why", `{"id":"` + action + `"}`, "/nodes/" + action + "/why"},
		{"impact", `{"id":"` + fact + `"}`, "/nodes/" + fact + "/impact"},
		{"search_memory", `{"query":"belief"}`, "/nodes?query=belief"},
		{"memory_overview", `{}`, "/overview"},
		{"repair_plan", `{}`, "/repair-plan"},
	} {
		measure(b, "REST/"+door[0], func(int) { s.get(door[2]) })
		measure(b, "MCP/"+door[0], func(int) { s.tool(door[0], door[1]) })
	}
	for _, page := range [][2]string{
		{"overview", ""}, {"review", "/review"}, {"actions", "/actions"}, {"action", "/actions/" + action}, {"why", "/nodes/" + action},
		{"memory", "/memory?query=belief"}, {"repair", "/repair"}, {"sources", "/sources"}, {"source", "/sources/team"}, {"activity", "/activity"},
	} {
		measure(b, "page/"+page[0], func(int) { s.reviewer.Get(handlertest.Path(page[1])).Expect(http.StatusOK) })
	}
	stores := []string{"--data", b.TempDir(), "--database-url", s.Stores.DatabaseURL, "--falkordb-url", dbtest.FalkorURL(b)}
	for _, command := range []string{"verify", "rebuild"} {
		measure(b, "command/"+command, func(int) { mustRun(b, "", append(stores, command)...) })
	}
}

func (s *bench) timeWrites(b *testing.B) {
	b.Helper()
	remember := func(int) {
		s.agent.API(http.MethodPost, "/nodes", `{"kind":"fact","content":"One more fact","source_id":"team"}`).Expect(http.StatusOK)
	}
	measure(b, "REST/remember", remember)
	b.Run("REST/remember/clients=16", func(b *testing.B) {
		var clients sync.WaitGroup
		var sent atomic.Int64
		start := time.Now()
		for range 16 {
			clients.Go(func() {
				for sent.Add(1) <= int64(b.N) {
					remember(0)
				}
			})
		}
		clients.Wait()
		b.ReportMetric(float64(b.N)/time.Since(start).Seconds(), "writes/s")
	})
}

// benchmarkGraph loads edges.tsv (child, parent; parents first) and requires the totals of why
// and impact to be those in expected.tsv (a heading, then node, descendants, ancestors).
func benchmarkGraph(b *testing.B, dir string) {
	b.Helper()
	var nodes []memory.NewNode
	position := map[string]int{}
	place := func(kind graph.Kind, id string) int {
		if _, known := position[id]; !known {
			position[id], nodes = len(nodes), append(nodes, node(kind, id))
		}
		return position[id]
	}
	edges := readTSV(b, dir, "edges.tsv")
	for _, edge := range slices.DeleteFunc(edges, func(row []string) bool { return row[0] == "child" }) {
		place(graph.Fact, edge[1])
		child := place(graph.Belief, edge[0])
		nodes[child].DependsOn = append(nodes[child].DependsOn, edge[1])
	}
	// A root is first met as a parent, perhaps after a child that also has other parents.
	slices.SortStableFunc(nodes, func(a, b memory.NewNode) int { return min(len(a.DependsOn), 1) - min(len(b.DependsOn), 1) })

	s := newBench(b)
	s.reportLoad(b, nodes)
	expected := readTSV(b, dir, "expected.tsv")[1:]
	for _, row := range expected {
		total := func(route string) string {
			return fmt.Sprint(handlertest.Decoded[memory.Listing](s.get("/nodes/" + row[0] + route)).Total)
		}
		got := []string{row[0], total("/impact"), total("/why")}
		require.Equal(b, row, got)
	}
	fmt.Printf("%s: why and impact give the expected totals for all %d nodes\n", b.Name(), len(expected))

	root, tip := nodes[0].ID, nodes[len(nodes)-1].ID
	s.Action("release", "Release it", tip)
	s.Replace(nodes[1].ID, "", "It has changed", memorytest.Team)
	s.timeDoors(b, root, "release")
}

func readTSV(b *testing.B, dir, name string) [][]string {
	b.Helper()
	file, err := os.Open(filepath.Join(dir, name))
	require.NoError(b, err)
	defer func() { _ = file.Close() }()
	reader := csv.NewReader(file)
	reader.Comma = '\t'
	rows, err := reader.ReadAll()
	require.NoError(b, err)
	return rows
}
