package main

import (
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/stretchr/testify/require"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/nodes"
)

const actionsOnGraph = 200

// timeGraph loads edges.tsv (child, parent; parents first) and requires the totals of why and impact to be those
// in expected.tsv (a heading, then node, descendants, ancestors). Then it puts actions on the newest nodes.
func (r *rig) timeGraph(dir string) {
	w := &world{tenant: r.newTenant(strings.ReplaceAll(memory.NewID("graph"), "_", "-")), plan: &plan{}}
	parents, position := map[string][]string{}, map[string]int{}
	var children []string
	for _, edge := range slices.DeleteFunc(r.readTSV(dir, "edges.tsv"), func(row []string) bool { return row[0] == "child" }) {
		if _, known := position[edge[1]]; !known && parents[edge[1]] == nil {
			position[edge[1]] = w.add(planned{kind: graph.Fact, source: team})
		}
		if parents[edge[0]] == nil {
			children = append(children, edge[0])
		}
		parents[edge[0]] = append(parents[edge[0]], edge[1])
	}
	for _, child := range children {
		n := planned{kind: graph.Belief}
		for _, parent := range parents[child] {
			n.parents = append(n.parents, position[parent])
		}
		position[child] = w.add(n)
	}
	w.store()
	expected := r.readTSV(dir, "expected.tsv")[1:]
	for _, row := range expected {
		node := "/nodes/" + w.name(position[row[0]])
		got := []string{row[0], strconv.Itoa(total(w.get(node + "/impact"))), strconv.Itoa(total(w.get(node + "/why")))}
		require.Equal(r, row, got)
	}
	fmt.Printf("why and impact give the expected totals for all %d nodes\n", len(expected))

	size := len(w.nodes)
	var actions []int
	for i := range min(actionsOnGraph, size) {
		actions = append(actions, w.add(planned{kind: graph.Action, parents: []int{size - 1 - i}}))
	}
	w.load(len(actions), func(i int) nodes.NewNode { return w.node(actions[i]) })
	details := r.table(
		"A real graph of "+count(size)+" nodes, p50 / p99 in milliseconds", "Verdict", "Floor", "REST", "MCP", "CTE",
		"Walk", "`why`", "`impact`", "Page: action",
	)
	for _, verdict := range []string{"allowed", "blocked"} {
		if verdict == "blocked" {
			w.replace(w.name(0), team)
			w.nodes[0].replaced = true
			for i := range w.nodes {
				w.nodes[i].stale = slices.ContainsFunc(
					w.nodes[i].parents,
					func(parent int) bool { return w.nodes[parent].replaced || w.nodes[parent].stale },
				)
			}
		}
		w.copyForCTE()
		c := w.contest(actions)
		var why, impact, page samples
		for i, action := range actions {
			why.time(func() { w.get("/nodes/" + w.name(action) + "/why") })
			impact.time(func() { w.get("/nodes/" + w.name(i) + "/impact") })
			page.time(func() { w.page("/actions/" + w.name(action)) })
		}
		details.add(
			verdict, c.floor.spread(99), c.rest.spread(99), c.mcp.spread(99), c.cte.spread(99), c.walk.spread(99),
			why.spread(99), impact.spread(99), page.spread(99),
		)
	}
}

func (r *rig) readTSV(dir, name string) [][]string {
	file, err := os.Open(filepath.Join(dir, name))
	require.NoError(r, err)
	defer func() { _ = file.Close() }()
	reader := csv.NewReader(file)
	reader.Comma = '\t'
	rows, err := reader.ReadAll()
	require.NoError(r, err)
	return rows
}
