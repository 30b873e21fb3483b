package main

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"stale/db/falkor"
	"stale/memory"
	"stale/memory/graph"
	"stale/memory/ledger"
	"stale/memory/nodes"
)

// rate has the clients share the calls, each waiting for its answer, and returns how many were made a second.
func rate(clients, calls int, call func(i int)) float64 {
	var all sync.WaitGroup
	var sent atomic.Int64
	return float64(calls) / timed(func() {
		for range clients {
			all.Go(func() {
				for i := int(sent.Add(1)); i <= calls; i = int(sent.Add(1)) {
					call(i - 1)
				}
			})
		}
		all.Wait()
	}).Seconds()
}

// timeRemember stores facts and beliefs in turn.
func (r *rig) timeRemember(w *world) {
	run := memory.NewID("ground")
	w.post("/nodes", nodes.Statement{ID: run, Kind: graph.Fact, Content: "The terms stand", SourceID: team})
	var stated atomic.Int64
	newFact := func() string { return accountFact(int(stated.Add(1))*len(accountFacts), 40) }
	fact := func(content string, keepBoth bool) string {
		return fmt.Sprintf(`{"kind":"fact","content":%q,"source_id":%q,"keep_both":%t}`, content, team, keepBoth)
	}
	remember := func(i int) {
		body := fact(newFact(), false)
		if i%2 == 1 {
			body = fmt.Sprintf(`{"kind":"belief","content":"The order %d can be shipped","depends_on":[%q]}`, i, run)
		}
		w.agent.API(http.MethodPost, "/nodes", body).Expect(http.StatusOK)
	}
	alone, together := rate(1, 1000, remember), rate(16, 12000, remember)
	r.judge("`remember` from 16 clients, durable",
		atLeast("%s a second", together, 2000), atLeast("%s times one client's "+figure(alone), together/alone, 3))

	const calls = 4000
	costs := r.table("Facts remembered a second, 16 clients", "With `keep_both`", "New", "Repeated", "Changed")
	before := int(stated.Load())
	perSecond := func(body func(i int) string) float64 {
		return rate(16, calls, func(i int) { w.agent.API(http.MethodPost, "/nodes", body(i)).Expect(http.StatusOK) })
	}
	again := func(value int) func(int) string {
		return func(i int) string { return fact(accountFact((before+1+i)*len(accountFacts), value), false) }
	}
	asGiven := perSecond(func(int) string { return fact(newFact(), true) })
	unmatched := perSecond(func(int) string { return fact(newFact(), false) })
	costs.add(figure(asGiven), figure(unmatched), figure(perSecond(again(40))), figure(perSecond(again(55))))
	r.judge("`remember` of facts that match nothing", atLeast("%s a second", unmatched, 2000))
}

func (r *rig) timeBulk(w *world) {
	perSecond := func(took time.Duration) float64 { return float64(len(w.nodes)) / took.Seconds() }
	raw := perSecond(w.loadRaw())
	ofRaw := func(rate float64) goal {
		return atLeast(figure(rate)+" nodes a second, %s of raw `UNWIND`'s "+figure(raw), rate/raw, 0.5)
	}
	if w.loading > 0 {
		r.judge("`/nodes/batch`", ofRaw(perSecond(w.loading)))
	}
	before := w.overview()
	took := timed(func() { mustRun(r, "", "--data", r.data, "rebuild", "--only", w.slug) })
	head, err := r.ledger.Head(r.Context(), w.id)
	require.NoError(r, err)
	r.judge("`stale rebuild`", ofRaw(float64(head.Totals.Versions)/took.Seconds()))
	r.restart()
	require.Equal(r, before, w.overview())
}

// The raw load writes the properties, edges and indexes that Stale does, with no ledger, guard, count or snapshot.
const (
	rawSources = `UNWIND range(1, $last) AS s CREATE (:Source {key: toString(s)})`
	rawNodes   = `UNWIND $rows AS r CREATE (:Node {key: toString(r[0]), revision: r[1], at: r[2], version: 1, source: r[3], text_key: r[4], payload_key: r[4],
	correction: false, by: [1], parents: r[5], id: r[6], kind: r[7], content: r[8], payload: r[9], terms: r[10]})`
	rawEdges = `UNWIND $rows AS r WITH toString(r[0]) AS tail, toString(r[1]) AS head
	MATCH (a:Node {key: tail}) MATCH (b:%s {key: head}) CREATE (a)-[:%s]->(b)`
)

// loadRaw returns the time spent in FalkorDB alone: each query is spelt out before its clock starts.
func (w *world) loadRaw() (took time.Duration) {
	const name = "raw"
	require.NoError(w, w.graphs.Reset(w.Context(), name, ledger.Position{}))
	defer func() { require.NoError(w, w.graphs.Drop(w.Context(), name)) }()
	options := must(redis.ParseURL(w.stores.FalkorURL))
	options.ReadTimeout = time.Minute
	client := redis.NewClient(options)
	defer func() { require.NoError(w, client.Close()) }()
	send := func(query string) {
		took += timed(
			func() { require.NoError(w, client.Do(w.Context(), "GRAPH.QUERY", falkor.GraphName(name), query).Err()) },
		)
	}
	unwind := func(rows []string, query string) { send("CYPHER rows=[" + strings.Join(rows, ",") + "] " + query) }
	send(fmt.Sprintf("CYPHER last=%d %s", w.sources, rawSources))
	for first := 0; first < len(w.nodes); first += batchSize {
		var nodes, dependsOn, from, by []string
		for i := first; i < min(first+batchSize, len(w.nodes)); i++ {
			n, source, key, payload := w.node(i), "null", "null", "null"
			var parents []string
			for _, parent := range w.nodes[i].parents {
				parents = append(parents, fmt.Sprint(parent+1))
				dependsOn = append(dependsOn, fmt.Sprintf("[%d,%d]", i+1, parent+1))
			}
			by = append(by, fmt.Sprintf("[%d,1]", i+1))
			switch n.Kind {
			case graph.Fact:
				source = fmt.Sprint(1 + i%w.sources)
				from = append(from, fmt.Sprintf("[%d,%s]", i+1, source))
			case graph.Action:
				key = fmt.Sprint(i << 32)
				payload = fmt.Sprintf("%q", n.Payload)
			default:
			}
			terms := fmt.Sprintf("t%s b%d", strings.ReplaceAll(strings.ToLower(n.Content), " ", " t"), i/8192)
			nodes = append(nodes, fmt.Sprintf(
				"[%d,%d,%d,%s,%s,[%s],%q,%q,%q,%s,%q]", i+1, first, time.Now().UnixMicro(), source, key,
				strings.Join(parents, ","), n.ID, n.Kind, n.Content, payload, terms,
			))
		}
		unwind(nodes, rawNodes)
		unwind(dependsOn, fmt.Sprintf(rawEdges, "Node", "DEPENDS_ON"))
		unwind(from, fmt.Sprintf(rawEdges, "Source", "FROM"))
		unwind(by, fmt.Sprintf(rawEdges, "Source", "BY"))
	}
	return took
}
