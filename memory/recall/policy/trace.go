package policy

import (
	"cmp"
	"slices"

	"stale/memory/graph"
)

// Graph is how a trace reads a workspace. It reads only the snapshot, which adds up to the ledger's
// checksum. An edge that the graph store had lost would leave things unheld, and nothing would show it.
type Graph interface {
	// Read may call use more than once.
	Read(use func(*graph.View)) error
}

// Inquiry is what a trace starts from.
type Inquiry struct {
	Pack  Pack
	Scope Scope
	// Suspects holds the facts that the recall has marked, or would.
	Suspects []graph.Seq
	// Recalled holds the sources under any open recall, this one included.
	Recalled []graph.SourceSeq
	// Settled is the revision at which a person last set the scope. What agents have written since
	// is judged as well as what stood then, and never instead of it.
	Settled  int64
	IsPerson func(sourceID string) bool
	// Raised holds the units held by hand that are to stay in the case, even if nothing leads to them any longer.
	Raised []graph.ThingSeq
	// Known bounds the records that the trace looks at.
	Known graph.Counts
}

// tracer stops at its first error, after which it finds nothing.
type tracer struct {
	Inquiry

	graph Graph
	err   error

	steps map[graph.Seq]Step
	// reach holds the decisions to judge, and about what they are about.
	reach  map[graph.Seq]Reach
	about  map[graph.Seq][]graph.ThingSeq
	things map[graph.ThingSeq]*Thing
	order  []graph.ThingSeq
}

// Trace goes from the suspect facts to the decisions on them, the things those are about and onward
// along the flows, and gathers each decision's evidence.
func Trace(g Graph, in Inquiry) (*Case, error) {
	t := &tracer{
		Inquiry: in, graph: g, steps: map[graph.Seq]Step{}, reach: map[graph.Seq]Reach{},
		about: map[graph.Seq][]graph.ThingSeq{}, things: map[graph.ThingSeq]*Thing{},
	}
	traced := t.climb()
	subjects := t.subjectsOf(traced)
	if in.Scope.Thing != 0 {
		subjects = slices.Insert(subjects, 0, in.Scope.Thing)
	}
	t.descend(subjects)
	if in.Scope.Sideways {
		t.lookSideways()
	}
	t.descend(in.Raised)
	c := &Case{Nodes: t.gather(), Root: in.Scope.Thing, Suspects: len(in.Suspects)}
	for _, s := range t.order {
		c.Things = append(c.Things, *t.things[s])
	}
	// Each of these can take tens of milliseconds, so writes go ahead between them.
	t.read(func(v *graph.View) { c.Steps = t.paths(v, traced) })
	t.read(func(v *graph.View) { c.Measures = t.measures(v) })
	t.read(func(v *graph.View) {
		c.Blanket = t.blanket(v)
		c.Unmeasured = !slices.ContainsFunc(in.Suspects, func(s graph.Seq) bool { return t.settled(v, s) })
	})
	c.Index()
	return c, t.err
}

func (t *tracer) read(use func(*graph.View)) {
	if t.err == nil {
		t.err = t.graph.Read(use)
	}
}

// readEach calls use for each entry of a list. It lets writes go ahead between a few thousand and the next.
func readEach[T any](t *tracer, list []T, use func(v *graph.View, entry *T)) {
	const entriesAtOnce = 8192
	for some := range slices.Chunk(list, entriesAtOnce) {
		t.read(func(v *graph.View) {
			for i := range some {
				use(v, &some[i])
			}
		})
	}
}

// follow returns links in a fixed order, so that a trace that is run again stores the same paths.
func follow[From, To graph.Seq | graph.ThingSeq](t *tracer, along graph.Edge, from []From, last To) []graph.Link {
	if len(from) == 0 {
		return nil
	}
	var links []graph.Link
	t.read(func(v *graph.View) {
		links = nil
		for _, s := range from {
			links = append(links, v.Follow(along, int32(s))...)
		}
	})
	slices.SortFunc(
		links, func(a, b graph.Link) int { return cmp.Or(cmp.Compare(a.From, b.From), cmp.Compare(a.To, b.To)) },
	)
	return slices.DeleteFunc(links, func(link graph.Link) bool { return To(link.To) > last })
}

func ends[To graph.Seq | graph.ThingSeq](links []graph.Link) []To {
	found := make([]To, len(links))
	for i, link := range links {
		found[i] = To(link.To)
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// climb walks to all that rests on the suspect facts, and returns the decisions to judge, oldest first.
func (t *tracer) climb() []graph.Seq {
	exposed := map[graph.Seq]bool{}
	for _, s := range t.Suspects {
		t.steps[s] = Step{Seq: s}
		exposed[s] = true
	}
	var climbed []graph.Link
	for level := t.Suspects; len(level) > 0; {
		links := follow(t, graph.ToDependents, level, t.Known.Versions)
		climbed = append(climbed, links...)
		level = nil
		for _, link := range links {
			from := graph.Seq(link.From)
			to := graph.Seq(link.To)
			if _, seen := t.steps[to]; !seen {
				t.steps[to] = Step{Seq: to, Via: from, Hops: t.steps[from].Hops + 1}
				level = append(level, to)
			}
		}
	}
	// Parents are older than their children, so one pass in that order carries exposure all the way up.
	slices.SortFunc(climbed, func(a, b graph.Link) int { return cmp.Compare(a.From, b.From) })
	rebased := map[graph.Seq]bool{}
	for _, link := range climbed {
		if to := graph.Seq(link.To); link.Role == graph.SetAside {
			rebased[to] = true
		} else if exposed[graph.Seq(link.From)] {
			exposed[to] = true
		}
	}
	var traced []graph.Seq
	t.read(func(v *graph.View) {
		traced = slices.DeleteFunc(ends[graph.Seq](climbed), func(s graph.Seq) bool { return !t.stands(v, s) })
		for _, s := range traced {
			t.reach[s] = Later
			if exposed[s] || rebased[s] || v.Relevance(s).Rebased {
				t.reach[s] = Exposed
			}
		}
	})
	return traced
}

// stands reports whether s is a version of a decision that is to be judged: the newest, or the
// last that a person has had a say in. So an agent's recheck cannot talk a recall out of a hold.
func (t *tracer) stands(v *graph.View, s graph.Seq) bool {
	if v.Kind(s) != graph.Decision || v.Unimported(s) {
		return false
	}
	first := v.SupersededBy(s)
	for next := first; next != 0; next = v.SupersededBy(next) {
		if t.settled(v, next) || next == first && t.byPerson(v, next) {
			return false
		}
	}
	return true
}

// settled reports whether a person has had a say in a version. An import or a rebasing is in a person's
// name, but keeps the earlier writers, and is no more settled than the version that it carries forward.
func (t *tracer) settled(v *graph.View, s graph.Seq) bool {
	for ; v.Version(s).Revision > t.Settled; s = v.Version(s).Supersedes {
		if byPerson := t.byPerson(v, s); !byPerson || len(v.By(s)) == 1 {
			return byPerson
		}
	}
	return true
}

func (t *tracer) byPerson(v *graph.View, s graph.Seq) bool {
	by := v.By(s)
	return t.IsPerson(v.Source(by[len(by)-1]).ID)
}

func (t *tracer) subjectsOf(decisions []graph.Seq) []graph.ThingSeq {
	links := follow(t, graph.ToThings, decisions, t.Known.Things)
	for _, link := range links {
		t.about[graph.Seq(link.From)] = append(t.about[graph.Seq(link.From)], graph.ThingSeq(link.To))
	}
	return ends[graph.ThingSeq](links)
}

// descend adds things to the case, with all that they went into.
func (t *tracer) descend(level []graph.ThingSeq) {
	for len(level) > 0 {
		level = t.flowsOutOf(slices.DeleteFunc(t.admit(level), t.isRecipient))
	}
}

func (t *tracer) isRecipient(s graph.ThingSeq) bool {
	return t.things[s] != nil && t.things[s].Type == t.Pack.Recipient
}

// admit returns those of the things that are new to the case.
func (t *tracer) admit(things []graph.ThingSeq) []graph.ThingSeq {
	before := len(t.order)
	t.read(func(v *graph.View) {
		for _, s := range things {
			if t.things[s] == nil {
				t.things[s] = &Thing{Seq: s, ID: v.Thing(s).ID, Type: v.Thing(s).Type}
				t.order = append(t.order, s)
			}
		}
	})
	return slices.Clone(t.order[before:])
}

func (t *tracer) flowsOutOf(things []graph.ThingSeq) []graph.ThingSeq {
	links := follow(t, graph.Downstream, things, t.Known.Things)
	for _, link := range links {
		from := t.things[graph.ThingSeq(link.From)]
		from.Into = append(from.Into, graph.ThingSeq(link.To))
	}
	return ends[graph.ThingSeq](links)
}

// lookSideways adds every unit that shares an input with a traced one. Which of them matter is
// known only once the traced ones are judged.
func (t *tracer) lookSideways() {
	isOther := func(s graph.ThingSeq) bool { return t.things[s] == nil || t.things[s].Type != t.Pack.Unit }
	inputs := ends[graph.ThingSeq](
		follow(t, graph.Upstream, slices.DeleteFunc(slices.Clone(t.order), isOther), t.Known.Things),
	)
	t.descend(inputs)
	// What a recipient sent back is an input like any other.
	t.descend(
		t.flowsOutOf(slices.DeleteFunc(slices.Clone(inputs), func(s graph.ThingSeq) bool { return !t.isRecipient(s) })),
	)
	var siblings []graph.ThingSeq
	for _, input := range inputs {
		if thing := t.things[input]; thing != nil {
			siblings = append(siblings, thing.Into...)
		}
	}
	slices.Sort(siblings)
	nodes := ends[graph.Seq](
		follow(t, graph.ToNodes, slices.DeleteFunc(slices.Compact(siblings), isOther), t.Known.Versions),
	)
	var beside []graph.Seq
	t.read(func(v *graph.View) {
		beside = slices.DeleteFunc(slices.Clone(nodes), func(s graph.Seq) bool {
			withdrawn := v.LastMark(s, graph.Retracted)
			return t.reach[s] != "" || !t.stands(v, s) || withdrawn.Seq != 0 && withdrawn.Revision <= t.Settled
		})
	})
	for _, s := range beside {
		t.reach[s] = Beside
	}
	t.descend(t.subjectsOf(beside))
}

// paths keeps the steps that lead to a traced decision, oldest first.
func (t *tracer) paths(v *graph.View, traced []graph.Seq) []Step {
	var kept []Step
	seen := map[graph.Seq]bool{}
	for _, s := range traced {
		for ; s != 0 && !seen[s]; s = t.steps[s].Via {
			step := t.steps[s]
			step.ID = v.ID(s)
			seen[s] = true
			kept = append(kept, step)
		}
	}
	slices.SortFunc(kept, func(a, b Step) int { return cmp.Compare(a.Seq, b.Seq) })
	return kept
}

func (t *tracer) measures(v *graph.View) []string {
	measures := make([]string, len(t.Suspects))
	for i, s := range t.Suspects {
		measures[i] = v.Relevance(s).Measures
	}
	slices.Sort(measures)
	return slices.Clone(slices.Compact(measures))
}

// blanket is what would be recalled with no way to tell one unit from another.
func (t *tracer) blanket(v *graph.View) []graph.ThingSeq {
	sources := []graph.SourceSeq{t.Scope.Source}
	for _, s := range t.Suspects {
		sources = append(sources, v.From(s))
	}
	slices.Sort(sources)
	units := slices.DeleteFunc(
		v.Touched(slices.Compact(sources)...), func(s graph.ThingSeq) bool { return v.Thing(s).Type != t.Pack.Unit },
	)
	slices.Sort(units)
	return units
}
