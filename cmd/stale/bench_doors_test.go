package main

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/stretchr/testify/require"

	"stale/handlers/handlertest"
	"stale/memory"
	"stale/memory/graph"
	"stale/memory/nodes"
)

// door is a page or a tool. It is called with a different number each time.
type door struct {
	name string
	call func(i int)
	// writes marks a tool that changes the workspace. grows marks work that is larger in a larger one.
	writes, grows bool
}

const (
	doorCalls           = 40
	doorCallsAfterWrite = 30
	waitingItems        = 60
)

// doors lists the pages and the tools. action and fact name ordinary nodes, and hub the fact with the most dependents.
func (t *tenant) doors(action, fact func(i int) string, hub, source, item string) []door {
	var doors []door
	page := func(name string, path func(i int) string) {
		doors = append(doors, door{name: "Page: " + name, call: func(i int) { t.page(path(i)) }})
	}
	use := func(name string, arguments func(i int) string) {
		doors = append(
			doors,
			door{
				name: "`" + strings.Replace(name+" ", " ", "` ", 1),
				call: func(i int) { tool(t, t.agent, strings.Fields(name)[0], arguments(i)) },
			},
		)
	}
	always := func(text string) func(int) string { return func(int) string { return text } }
	for _, fixed := range []string{"review", "actions", "memory", "repair", "sources", "inbox", "activity", "follow-ups", "standing-approvals", "recalls", "settings"} {
		page(fixed, always("/"+fixed))
	}
	page("overview", always(""))
	page("review item", always("/review/"+item))
	page("action", func(i int) string { return "/actions/" + action(i) })
	page("dossier", func(i int) string { return "/actions/" + action(i) + "/dossier" })
	page("node", func(i int) string { return "/nodes/" + fact(i) })
	past := t.overview().Revision - 1
	page("node in the past", func(i int) string { return fmt.Sprintf("/nodes/%s?as_of=%d", action(i), past-int64(i%2)) })
	page("source", always("/sources/"+source))
	page("live poll", always("/live"))
	use("why", func(i int) string { return idArgument(action(i)) })
	use("impact", func(i int) string { return idArgument(fact(i)) })
	use("memory_overview", always("{}"))
	use("repair_plan", always("{}"))

	steady := len(doors)
	page("text search", always("/memory?query=renewal"))
	use("search_memory", always(`{"query":"renewal"}`))
	page("the widest fact", always("/nodes/"+hub))
	page("the widest source", always("/sources/"+wholesaler))
	use("impact of the widest fact", always(idArgument(hub)))
	for i := range doors[steady:] {
		doors[steady+i].grows = true
	}
	return doors
}

// writingTools goes through an agent's loop, each call on what an earlier tool made for the same number.
func (t *tenant) writingTools() []door {
	run := memory.NewID("run")
	var doors []door
	for _, call := range [][2]string{
		{"register_source", `{"id":"ID-desk","name":"A desk","trust":"trusted"}`},
		{"remember", `{"id":"ID-price","kind":"fact","content":"The price of ID is $9","source_id":"ID-desk"}`},
		{"propose_action", `{"id":"ID-pay","content":"Pay $9","depends_on":["ID-price"],"payload":{"order":"ID"}}`},
		{"update_fact", `{"id":"ID-price","new_content":"The price of ID is $12"}`},
		{"resolve", `{"id":"ID-pay","new_content":"Pay $12"}`},
		{"execute_action", `{"id":"ID-pay"}`},
		{"report_outcome", `{"id":"ID-pay","outcome":"succeeded"}`},
		{"quarantine_source", `{"id":"ID-desk"}`},
		{"restore_source", `{"id":"ID-desk"}`},
	} {
		doors = append(doors, door{name: "`" + call[0] + "`", writes: true, call: func(i int) {
			tool(t, t.agent, call[0], strings.ReplaceAll(call[1], "ID", fmt.Sprint(run, "-", i)))
		}})
	}
	return doors
}

// passage is a door's times at rest, and as the first call after a write.
type passage struct {
	door

	resting, afterWrite samples
}

// visitor is a workspace's doors, and a write to make between calls: a replacement that blocks an action, so that every count and list moves.
type visitor struct {
	passages []passage
	write    func()
}

func (t *tenant) newVisitor(doors []door) *visitor {
	run, used := memory.NewID("spare"), 0
	spare := func(i int) string { return fmt.Sprint(run, "-", i) }
	t.load(2*len(doors)*doorCallsAfterWrite, func(i int) nodes.NewNode {
		if i%2 == 0 {
			return nodes.NewNode{
				Statement: nodes.Statement{ID: spare(i), Kind: graph.Fact, Content: "The terms stand", SourceID: team},
			}
		}
		return nodes.NewNode{
			Statement: nodes.Statement{
				ID:        spare(i),
				Kind:      graph.Action,
				Content:   "Sign " + spare(i),
				DependsOn: []string{spare(i - 1)},
			},
		}
	})
	v := &visitor{write: func() {
		t.replace(spare(used), team)
		used += 2
	}}
	for _, d := range doors {
		v.passages = append(v.passages, passage{door: d})
	}
	return v
}

// pass times one door. The workspaces take turns at each call, so that all meet the same noise.
func pass(visitors []*visitor, at int) {
	for i := range doorCalls + doorCallsAfterWrite {
		for _, v := range visitors {
			switch p := &v.passages[at]; {
			case i < doorCalls:
				p.resting.time(func() { p.call(i) })
			case !p.writes:
				v.write()
				p.afterWrite.time(func() { p.call(i) })
			}
		}
	}
}

// fillQueues gives the review queue and the inbox a page of work, and returns one of the items.
func (t *tenant) fillQueues(fact func(i int) string) (item string) {
	for i := range waitingItems {
		item = t.replace(fact(i), stranger).ReviewID
		response := t.agent.API(
			http.MethodPost,
			"/ingest",
			fmt.Sprintf(`{"text":%q,"source_id":%q}`, accountFact(i, 40), team),
		)
		response.Expect(http.StatusOK)
	}
	require.NotEmpty(t, item)
	return item
}

func (w *world) visitor() *visitor {
	blocked := w.actions(shallow, true)
	standing := slices.DeleteFunc(
		slices.Clone(w.clusters), func(c cluster) bool { return c.shape != shallow || w.nodes[c.first].replaced },
	)
	action := func(i int) string { return w.name(blocked[i%len(blocked)]) }
	fact := func(i int) string { return w.name(standing[i%len(standing)].first) }
	// An ordinary source has about a thousand nodes resting on it, at every size.
	resting := map[string]int{}
	for _, c := range w.clusters {
		resting[w.nodes[c.first].source] += c.shape.size()
	}
	distance := func(source string) int { return max(resting[source]-1000, 1000-resting[source]) }
	source := supplier(0)
	for i := range w.sources {
		if distance(supplier(i)) < distance(source) {
			source = supplier(i)
		}
	}
	return w.newVisitor(
		append(w.doors(action, fact, w.name(w.fans[0].first), source, w.fillQueues(fact)), w.writingTools()...),
	)
}

func (r *rig) timeDoors(worlds []*world) {
	headings, visitors := []string{"Door"}, []*visitor{}
	for _, w := range worlds {
		headings, visitors = append(headings, count(len(w.nodes))+" nodes"), append(visitors, w.visitor())
	}
	smallest, largest := visitors[0].passages, visitors[len(visitors)-1].passages
	for at := range largest {
		pass(visitors, at)
	}
	r.targets()
	details := r.table(
		"Pages, and tools over MCP, p50 / p95 in milliseconds",
		append(headings, "After a write: "+headings[1], "After a write: "+headings[len(worlds)])...)
	for at, p := range largest {
		row := []string{strings.TrimSpace(p.name)}
		for _, v := range visitors {
			row = append(row, v.passages[at].resting.spread(95))
		}
		details.add(append(row, smallest[at].spreadAfterWrite(), p.spreadAfterWrite())...)
	}
	judge := func(work string, writes bool, times func(passage) samples) {
		var slowest, growth []named
		for at, p := range largest {
			if p.writes != writes {
				continue
			}
			slowest = append(slowest, named{p.name, times(p).p(95)})
			if !p.grows {
				growth = append(growth, named{p.name, times(p).p(50) / times(smallest[at]).p(50)})
			}
		}
		r.judge(work, worst("p95 %s ms", slowest, 50), worst("p50 %s times that at "+headings[1], growth, 3))
	}
	judge("Pages and tools that read", false, func(p passage) samples { return p.resting })
	judge("The same, as the first call after a write", false, func(p passage) samples { return p.afterWrite })
	judge("Tools that write", true, func(p passage) samples { return p.resting })
}

func (p passage) spreadAfterWrite() string {
	if p.writes {
		return ""
	}
	return p.afterWrite.spread(95)
}

type named struct {
	name  string
	value float64
}

// worst names the largest figure, and counts those that miss.
func worst(wording string, figures []named, limit float64) goal {
	top := slices.MaxFunc(figures, func(a, b named) int { return int(1e6 * (a.value - b.value)) })
	g := atMost(wording, top.value, limit)
	g.measured += " at worst (" + strings.TrimSpace(top.name) + ")"
	if total := len(figures); !g.met {
		g.measured += fmt.Sprintf(
			"; %d of %d miss", len(slices.DeleteFunc(figures, func(f named) bool { return f.value <= limit })), total,
		)
	}
	return g
}

func total(response handlertest.Response) int {
	return handlertest.Decoded[memory.Listing](response).Total
}
