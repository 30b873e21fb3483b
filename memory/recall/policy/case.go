package policy

import (
	"slices"

	"stale/memory/graph"
)

// Scope says what is suspect: a source's facts in a window, chosen facts, or a thing and the facts about it.
type Scope struct {
	Source graph.SourceSeq `json:"source,omitzero"`
	// From and To are a date or a time in RFC 3339. An empty one leaves that end open.
	From string `json:"from,omitzero"`
	To   string `json:"to,omitzero"`
	// Zone is the workspace's time zone when the window was set. A date is a whole day in it.
	Zone     string         `json:"zone,omitzero"`
	Facts    []graph.Seq    `json:"facts,omitempty"`
	Thing    graph.ThingSeq `json:"thing,omitzero"`
	Sideways bool           `json:"sideways,omitzero"`
}

// Case is all that Judge needs, as Trace found it. It is stored, so its names are short.
type Case struct {
	// Nodes holds the decisions to judge and all that they rest on, each after its evidence.
	Nodes []Node `json:"nodes"`
	// Steps holds the shortest paths from the suspect facts to the traced decisions.
	Steps []Step `json:"steps"`
	// Things holds those that the trace reached, nearest first, and then those that a step sideways could.
	Things []Thing `json:"things"`
	// Root is the thing that the recall is of, if it is of one.
	Root graph.ThingSeq `json:"root,omitzero"`
	// Measures holds what the suspect facts measure, and Suspects counts them.
	Measures []string `json:"measures"`
	Suspects int      `json:"suspects"`
	// Unmeasured says that agents have written every suspect fact since a person set the scope, so they answer no question.
	Unmeasured bool `json:"unmeasured,omitzero"`
	// Blanket holds the units that the suspect facts' sources ever touched.
	Blanket []graph.ThingSeq `json:"blanket"`

	nodeAt  map[graph.Seq]int32
	stepAt  map[graph.Seq]int32
	thingAt map[graph.ThingSeq]int32
}

// Node is a version with its evidence. A version and a recall's rebasing of it are one Node.
type Node struct {
	Seq graph.Seq `json:"s"`
	ID  string    `json:"id"`
	// Source is zero for all but a fact.
	Source     graph.SourceSeq `json:"f,omitzero"`
	Measures   string          `json:"m,omitzero"`
	Unverified bool            `json:"u,omitzero"`
	// Flaw is what is wrong with the version itself, whatever it rests on.
	Flaw     Grade      `json:"x,omitzero"`
	Evidence []Evidence `json:"e,omitempty"`

	Reach Reach            `json:"r,omitzero"`
	About []graph.ThingSeq `json:"a,omitempty"`
	// Unsettled marks a decision to judge that an agent has written since a person set the scope. It can only make a verdict worse.
	Unsettled bool `json:"n,omitzero"`
}

// Evidence is a node, or the id of one that was named and is not there.
type Evidence struct {
	Node    graph.Seq  `json:"s,omitzero"`
	Missing string     `json:"id,omitzero"`
	Role    graph.Role `json:"r,omitzero"`
}

// Reach says how the trace came to a decision that may be judged.
type Reach string

const (
	// Exposed rests on a suspect fact, or did until a recall rebased it.
	Exposed Reach = "exposed"
	// Later was built on a rebased decision, and is judged only if that no longer stands.
	Later Reach = "later"
	// Beside is about a unit that a step sideways could reach.
	Beside Reach = "beside"
)

// Step is a version on a path, and the one that it was reached from. A suspect fact has no Via.
type Step struct {
	Seq  graph.Seq `json:"s"`
	ID   string    `json:"id"`
	Via  graph.Seq `json:"v,omitzero"`
	Hops int32     `json:"h,omitzero"`
}

type Thing struct {
	Seq  graph.ThingSeq `json:"s"`
	ID   string         `json:"id"`
	Type string         `json:"t"`
	// Into holds the things that it went into.
	Into []graph.ThingSeq `json:"o,omitempty"`
}

// Index prepares the lookups. It must be called once the case is read back, before any other method.
func (c *Case) Index() {
	c.nodeAt = positions(c.Nodes, func(n *Node) graph.Seq { return n.Seq })
	c.stepAt = positions(c.Steps, func(s *Step) graph.Seq { return s.Seq })
	c.thingAt = positions(c.Things, func(t *Thing) graph.ThingSeq { return t.Seq })
}

func positions[T any, K comparable](list []T, key func(*T) K) map[K]int32 {
	at := make(map[K]int32, len(list))
	for i := range list {
		at[key(&list[i])] = int32(i)
	}
	return at
}

func lookUp[T any, K comparable](list []T, at map[K]int32, key K) *T {
	if i, found := at[key]; found {
		return &list[i]
	}
	return nil
}

// Node, Step and Thing return nil for what is not in the case.
func (c *Case) Node(s graph.Seq) *Node        { return lookUp(c.Nodes, c.nodeAt, s) }
func (c *Case) Step(s graph.Seq) *Step        { return lookUp(c.Steps, c.stepAt, s) }
func (c *Case) Thing(s graph.ThingSeq) *Thing { return lookUp(c.Things, c.thingAt, s) }

// Onward returns those of the things that are in the case, and all that they went into.
func (c *Case) Onward(from ...graph.ThingSeq) (onward []graph.ThingSeq) {
	seen := map[graph.ThingSeq]bool{}
	add := func(things []graph.ThingSeq) {
		for _, s := range things {
			if !seen[s] && c.Thing(s) != nil {
				seen[s] = true
				onward = append(onward, s)
			}
		}
	}
	add(from)
	for at := 0; at < len(onward); at++ {
		add(c.Thing(onward[at]).Into)
	}
	return onward
}

// union joins two sorted sets. It shares memory with one of them where it can, so the result must not be changed.
func union[T ~string | ~int32](a, b []T) []T {
	if len(a) < len(b) {
		a, b = b, a
	}
	if !slices.ContainsFunc(b, func(entry T) bool { return !has(a, entry) }) {
		return a
	}
	joined := slices.Concat(a, b)
	slices.Sort(joined)
	return slices.Compact(joined)
}

func has[T ~string | ~int32](sorted []T, entry T) bool {
	_, found := slices.BinarySearch(sorted, entry)
	return found
}
