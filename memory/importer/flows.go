package importer

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"stale/memory"
	"stale/memory/graph"
)

type flow struct{ from, into graph.ThingSeq }

// flowKind is the types at the two ends of a flow.
type flowKind struct{ from, into string }

// flowSet is what an import knows of its flows.
type flowSet struct {
	// named holds the flows that the rows give.
	named map[flow]bool
	// stored holds the mark of each flow out of the things in loaded.
	stored map[flow]graph.MarkSeq
	loaded map[graph.ThingSeq]bool
	// listed holds the types that each sheet of things names among the inputs, and among the outputs.
	listed map[listedType]bool

	// The rest is about sheets of flows alone. repeated counts the stored flows among them, by the revision that added
	// each, and added holds the rows of the others.
	kinds    map[flowKind]bool
	repeated map[int64]int
	added    []addedFlow
}

type listedType struct {
	sheet     string
	side      Side
	thingType string
}

type addedFlow struct {
	flow

	at rowRef
}

func (m *run) addFlows() {
	set := &flowSet{
		named:    make(map[flow]bool, len(m.in.Flows)),
		stored:   map[flow]graph.MarkSeq{},
		loaded:   map[graph.ThingSeq]bool{},
		listed:   map[listedType]bool{},
		kinds:    map[flowKind]bool{},
		repeated: map[int64]int{},
	}
	m.ReserveMarks(len(m.in.Flows))
	for i := range m.in.Flows {
		m.Yield()
		m.addFlow(set, rowIn(flowRows, i), &m.in.Flows[i])
	}
	m.compareListedFlows(set)
	m.compareWithEarlierImports(set)
}

func (m *run) addFlow(set *flowSet, at rowRef, row *FlowRow) {
	if !m.accepts(at, checkTags(row)) {
		return
	}
	f := flow{m.thingNamed(at, "from", row.From), m.thingNamed(at, "to", row.To)}
	if f.from == 0 || f.into == 0 {
		return
	}
	kind := m.kindOf(f)
	switch row.Side {
	case Inputs:
		set.listed[listedType{row.Sheet, Inputs, kind.from}] = true
	case Outputs:
		set.listed[listedType{row.Sheet, Outputs, kind.into}] = true
	default:
		set.kinds[kind] = true
	}
	if set.named[f] {
		return
	}
	set.named[f] = true
	switch mark := m.storedFlow(set, f); {
	case f.from == f.into:
		m.refuse(at, memory.Invalid, "to", "%s cannot flow into itself. Correct one of the two ids.", row.From)
	case mark != 0:
		m.report.Flows.Unchanged++
		if row.Side == 0 {
			set.repeated[m.WriteOf(m.Mark(mark).Revision)]++
		}
	default:
		m.AddMark(graph.Mark{Kind: graph.Flowed, Thing: f.from, Into: f.into})
		m.report.Flows.New++
		if row.Side == 0 {
			set.added = append(set.added, addedFlow{f, at})
		}
		if m.packs.Order(kind.from, kind.into) > 0 {
			m.warnings.backward.add(func() string {
				return fmt.Sprintf("%s %s to %s %s (%s)", kind.from, row.From, kind.into, row.To, m.in.place(at).Place())
			})
		}
	}
}

func (m *run) kindOf(f flow) flowKind { return flowKind{m.typeOf(f.from), m.typeOf(f.into)} }

// storedFlow returns the mark by which a flow is in force, or zero.
func (m *run) storedFlow(set *flowSet, f flow) graph.MarkSeq {
	if m.isStoredThing(f.from) && !set.loaded[f.from] {
		set.loaded[f.from] = true
		out, _ := m.FlowMarks(f.from)
		for _, at := range out {
			mark := m.Mark(at)
			set.stored[flow{f.from, mark.Into}] = at
			if mark.Kind == graph.FlowRemoved {
				delete(set.stored, flow{f.from, mark.Into})
			}
		}
	}
	return set.stored[f]
}

// compareListedFlows finds the stored flows that a thing's row lacks. A column answers only for the types of thing
// that it names, since another sheet may give the rest.
func (m *run) compareListedFlows(set *flowSet) {
	compared := map[importedSide]bool{}
	for i := range m.in.Things {
		m.Yield()
		row := &m.in.Things[i]
		thing := m.things[row.ID].seq
		if row.Lists == 0 || !m.isStoredThing(thing) || compared[importedSide{thing, row.Lists}] {
			continue
		}
		compared[importedSide{thing, row.Lists}] = true
		for _, input := range m.FlowsInto(thing) {
			if set.listed[listedType{row.Sheet, row.Lists & Inputs, m.typeOf(input)}] {
				m.dropUnlessNamed(set, rowIn(thingRows, i), flow{input, thing})
			}
		}
		for _, output := range m.FlowsFrom(thing) {
			if set.listed[listedType{row.Sheet, row.Lists & Outputs, m.typeOf(output)}] {
				m.dropUnlessNamed(set, rowIn(thingRows, i), flow{thing, output})
			}
		}
	}
}

type importedSide struct {
	thing graph.ThingSeq
	side  Side
}

func (m *run) dropUnlessNamed(set *flowSet, at rowRef, f flow) {
	if set.named[f] {
		return
	}
	set.named[f] = true
	if m.differs(at, m.ThingID(f.from), "went into", m.ThingID(f.into), "") {
		m.removeFlow(f)
	}
}

func (m *run) removeFlow(f flow) {
	m.AddMark(graph.Mark{Kind: graph.FlowRemoved, Thing: f.from, Into: f.into})
	m.report.Flows.Removed++
}

// compareWithEarlierImports is for sheets of flows, whose rows have no id. One that repeats at least half of an earlier
// import is taken for a corrected copy of it. A flow that it lacks is then a difference if a new flow of the same kind
// shares an end with it. Any other is only warned of, since the sheet may cover a later period.
func (m *run) compareWithEarlierImports(set *flowSet) {
	if len(set.repeated) == 0 {
		return
	}
	type end struct {
		kind flowKind
		flow
	}
	replacements := map[end]rowRef{}
	for _, added := range set.added {
		replacements[end{m.kindOf(added.flow), flow{from: added.from}}] = added.at
		replacements[end{m.kindOf(added.flow), flow{into: added.into}}] = added.at
	}
	for _, revision := range slices.Sorted(maps.Keys(set.repeated)) {
		var lacking []flow
		for mark := range m.marksOfImport(revision) {
			f := flow{mark.Thing, mark.Into}
			if mark.Kind == graph.Flowed && !set.named[f] && set.kinds[m.kindOf(f)] && m.storedFlow(set, f) == mark.Seq {
				lacking = append(lacking, f)
			}
		}
		if len(lacking) > set.repeated[revision] {
			continue
		}
		for _, f := range lacking {
			kind := m.kindOf(f)
			at := cmp.Or(replacements[end{kind, flow{from: f.from}}], replacements[end{kind, flow{into: f.into}}])
			if at != (rowRef{}) {
				m.dropUnlessNamed(set, at, f)
			} else {
				m.warnings.absent.add(func() string { return m.ThingID(f.from) + " to " + m.ThingID(f.into) })
			}
		}
	}
}
