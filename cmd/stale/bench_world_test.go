package main

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/stretchr/testify/require"

	"stale/handlers/handlertest"
	"stale/memory"
	"stale/memory/graph"
	"stale/memory/nodes"
	"stale/memory/reports"
)

const smallestWorld = 10000

// shape is layers of nodes on one of facts. Each rests on up to three of the layer below, and so does each action on top.
type shape struct {
	name                   string
	layers, width, actions int
	// percent is its share of a workspace.
	percent int
}

func (s shape) size() int { return s.layers*s.width + s.actions }

var (
	shallow = shape{name: "20 ancestors", layers: 5, width: 5, actions: 2}
	layered = shape{"800 ancestors", 23, 40, 25, 20}
	chain   = shape{"a chain of 1,000", 1000, 1, 25, 11}
	vast    = shape{"17,000 ancestors", 45, 425, 300, 8}
	shapes  = []shape{shallow, layered, chain, vast}
)

// planned is a node before it is stored. Nodes are named by their place in the plan.
type planned struct {
	kind    graph.Kind
	parents []int
	source  string
	// replaced and untrusted are true of facts, and stale and tainted follow from them.
	replaced, untrusted, stale, tainted bool
}

// cluster is a part of a plan that shares no node with the rest. Its first node is a fact.
type cluster struct {
	shape   shape
	first   int
	actions []int
}

// plan is a seeded workspace.
type plan struct {
	random   *rand.Rand
	nodes    []planned
	clusters []cluster
	// fans each have a tenth of the nodes resting on their one fact.
	fans           []cluster
	sources        int
	stale, tainted int
}

const fans = 3

func newPlan(seed uint64, size int) *plan {
	p := &plan{random: rand.New(rand.NewPCG(seed, uint64(size))), sources: max(20, size/1000)}
	var parts []func()
	rest := size
	for _, s := range shapes[1:] {
		for i := range size * s.percent / 100 / s.size() {
			rest -= s.size()
			parts = append(parts, func() { p.addCluster(s, i%4 == 1 && s.size() < size/20, i%12 == 4) })
		}
	}
	for range fans {
		rest -= size/10 + 1
		parts = append(parts, func() { p.addFan(size / 10) })
	}
	p.random.Shuffle(len(parts), func(i, j int) { parts[i], parts[j] = parts[j], parts[i] })
	// Shallow clusters lie between the others, and make up a tenth stale and a twentieth tainted.
	between := rest / shallow.size() / (len(parts) + 1)
	behind := func(have, wanted int) bool { return have < wanted*len(p.nodes)/size && p.random.IntN(2) == 0 }
	addShallow := func() { p.addCluster(shallow, behind(p.stale, size/10), behind(p.tainted, size/20)) }
	for _, part := range parts {
		for range between {
			addShallow()
		}
		part()
	}
	for len(p.nodes)+shallow.size() <= size {
		addShallow()
	}
	for len(p.nodes) < size {
		p.add(planned{kind: graph.Fact, source: p.anySource()})
	}
	return p
}

func (p *plan) add(n planned) int {
	n.parents, n.tainted = slices.Compact(slices.Sorted(slices.Values(n.parents))), n.untrusted
	for _, parent := range n.parents {
		n.stale = n.stale || p.nodes[parent].stale || p.nodes[parent].replaced
		n.tainted = n.tainted || p.nodes[parent].tainted
	}
	if n.stale {
		p.stale++
	}
	if n.tainted {
		p.tainted++
	}
	p.nodes = append(p.nodes, n)
	return len(p.nodes) - 1
}

const (
	stranger = "stranger"
	// wholesaler says the fact of every fan, and team the replacements.
	wholesaler = "wholesaler"
	team       = "team"
)

func supplier(i int) string { return fmt.Sprint("supplier-", i) }

func (p *plan) anySource() string { return supplier(p.random.IntN(p.sources)) }

func (p *plan) addCluster(s shape, stale, tainted bool) {
	c, source := cluster{shape: s, first: len(p.nodes)}, p.anySource()
	for i := range s.width {
		fact := planned{kind: graph.Fact, source: source, replaced: stale && i == 0}
		if tainted && i == s.width-1 && !fact.replaced {
			fact.source, fact.untrusted = stranger, true
		}
		p.add(fact)
	}
	on := func(layer, i int) []int {
		below := c.first + layer*s.width
		return []int{below + i%s.width, below + p.random.IntN(s.width), below + p.random.IntN(s.width)}
	}
	for layer := 1; layer < s.layers; layer++ {
		for i := range s.width {
			p.add(planned{kind: graph.Kinds[1+layer%2], parents: on(layer-1, i)})
		}
	}
	for i := range s.actions {
		c.actions = append(c.actions, p.add(planned{kind: graph.Action, parents: on(s.layers-1, i)}))
	}
	p.clusters = append(p.clusters, c)
}

// addFan puts a fifth of the dependents directly on the fact, and the rest on one or two of those before them.
func (p *plan) addFan(dependents int) {
	c := cluster{first: p.add(planned{kind: graph.Fact, source: wholesaler})}
	direct, beliefs := dependents/5, dependents-dependents/20
	for i := range dependents {
		earlier := func() int { return c.first + 1 + p.random.IntN(min(i, beliefs)) }
		switch {
		case i < direct:
			p.add(planned{kind: graph.Belief, parents: []int{c.first}})
		case i < beliefs:
			p.add(planned{kind: graph.Belief, parents: []int{earlier(), earlier()}})
		default:
			c.actions = append(c.actions, p.add(planned{kind: graph.Action, parents: []int{earlier()}}))
		}
	}
	p.fans = append(p.fans, c)
}

func (p *plan) blocked(i int) bool { return p.nodes[i].stale || p.nodes[i].tainted }

// name is as long as an id that Stale makes.
func (p *plan) name(i int) string {
	return fmt.Sprintf("%s_%016x", p.nodes[i].kind, uint64(i+1)*0x9E3779B97F4A7C15)
}

var vocabulary = strings.Fields(
	"renewal invoice discount shipment warranty forecast deposit refund licence quota margin contract audit",
)

func (p *plan) node(i int) nodes.NewNode {
	n := p.nodes[i]
	content := fmt.Sprintf(
		"The %s of account %d depends on its %s", vocabulary[i%len(vocabulary)], i/100,
		vocabulary[i/7%len(vocabulary)],
	)
	node := nodes.NewNode{Statement: nodes.Statement{ID: p.name(i), Kind: n.kind, Content: content, SourceID: n.source}}
	for _, parent := range n.parents {
		node.DependsOn = append(node.DependsOn, p.name(parent))
	}
	if n.kind == graph.Action {
		node.Payload = fmt.Appendf(nil, `{"tool":"pay","input":{"order":%d}}`, i)
	}
	return node
}

// actions returns those of one shape and verdict, in a random order.
func (p *plan) actions(s shape, blocked bool) (found []int) {
	for _, c := range p.clusters {
		for _, action := range c.actions {
			if c.shape == s && p.blocked(action) == blocked {
				found = append(found, action)
			}
		}
	}
	p.random.Shuffle(len(found), func(i, j int) { found[i], found[j] = found[j], found[i] })
	return found
}

// world is a plan that has been stored.
type world struct {
	*tenant
	*plan

	// loading is zero for a workspace that an earlier run left.
	loading time.Duration
}

func (r *rig) newWorld(size int) *world {
	w := &world{tenant: r.newTenant(fmt.Sprintf("seed-%d-nodes-%d", *benchSeed, size)), plan: newPlan(*benchSeed, size)}
	if w.overview().Valid > 0 {
		return w
	}
	took := timed(func() {
		for i := range w.sources {
			w.register(supplier(i), memory.Trusted)
		}
		w.register(wholesaler, memory.Trusted)
		w.store()
		w.copyForCTE()
	})
	w.lendVectors(randomVector)
	counts := w.overview()
	require.Equal(r, []int{w.stale, w.tainted}, []int{counts.Stale, counts.Tainted})
	fmt.Printf(
		"loading %s nodes, %s stale and %s tainted, took %.0f s\n", count(size), count(w.stale), count(w.tainted),
		took.Seconds(),
	)
	return w
}

func (w *world) store() {
	w.register(team, memory.Trusted)
	w.register(stranger, memory.Untrusted)
	w.loading = w.load(len(w.nodes), w.node)
	for i, n := range w.nodes {
		if n.replaced {
			require.Equal(w, memory.Applied, w.replace(w.name(i), team).Outcome)
		}
	}
}

func (t *tenant) overview() reports.Overview {
	return handlertest.Decoded[reports.Overview](t.get("/overview"))
}
