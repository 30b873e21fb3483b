package graph

import (
	"maps"
	"slices"
)

// At returns the view as it was at an earlier revision. It is good only for as long as v may be read.
func (v *View) At(revision int64) *View {
	if revision >= v.revision {
		return v
	}
	then := v.countsAt(revision)
	recordsBefore := int(then.Versions) + int(then.Marks)
	recordsSince := int(v.totals.Versions-then.Versions) + int(v.totals.Marks-then.Marks)
	if recordsSince < recordsBefore {
		return v.rewound(revision, then)
	}
	return v.replayed(revision, then)
}

// replayed builds a past view from the first record on.
func (v *View) replayed(revision int64, then Counts) *View {
	past := newView(v.topology)
	past.advance(revision, then)
	return past
}

// fork returns a view of the first so many records that can be changed apart from v.
func (v *View) fork(revision int64, counts Counts) *View {
	fork := &View{
		topology:   v.topology,
		revision:   revision,
		totals:     Totals{Counts: counts},
		waiting:    v.waiting,
		tally:      v.tally,
		staleCalls: v.staleCalls,
		invalid:    slices.Clone(v.invalid),
		suspicions: v.suspicions,
		holds:      v.holds,
	}
	v.flags.copyTo(&fork.flags)
	v.nodeStates.copyTo(&fork.nodeStates)
	v.sourceStates.copyTo(&fork.sourceStates)
	fork.dirty.reset(counts.Versions)
	return fork
}

// rewound builds a past view from the present one. It replays only the nodes, sources and things that have changed
// since.
func (v *View) rewound(revision int64, then Counts) *View {
	past := v.fork(revision, then)
	past.suspicions = maps.Clone(v.suspicions)
	nodes := map[Seq]bool{}
	sources := map[SourceSeq]bool{}
	held := map[ThingSeq]bool{}
	for s := then.Versions + 1; s <= v.totals.Versions; s++ {
		past.tally[v.class(s)]--
		past.staleCalls -= int32(bit(v.isStaleCall(s)))
		if node := v.FirstVersion(s); node <= then.Versions {
			nodes[node] = true
		}
	}
	for at := then.Marks + 1; at <= v.totals.Marks; at++ {
		past.waiting -= v.itemsOpened(at)
		switch m := v.Mark(at); {
		case m.Kind == Held || m.Kind == Lifted:
			held[m.Thing] = true
		case m.Source != 0 && m.Source <= then.Sources:
			sources[m.Source] = true
		case m.Version > then.Versions:
			delete(past.suspicions, m.Version)
		case m.Version != 0:
			nodes[v.FirstVersion(m.Version)] = true
		}
	}
	for node := range nodes {
		past.replayNode(node)
	}
	for source := range sources {
		*past.editSourceState(source) = v.firstSourceState(source)
		for _, m := range past.MarksOnSource(source) {
			past.markSource(v.Mark(m))
		}
		past.dirty.add(past.versionsRelyingOn(source)...)
	}
	if len(held) > 0 {
		past.replayHolds(held)
	}
	past.recomputeFlags(then.Versions)
	return past
}

func (v *View) replayNode(node Seq) {
	*v.editNodeState(node) = v.firstState(node)
	for _, s := range v.History(node) {
		v.flags.edit(s).marked = 0
		delete(v.suspicions, s)
		v.makeNewest(s)
	}
	for _, m := range v.MarksOn(node) {
		v.markVersion(v.Mark(m))
	}
}

func (v *View) replayHolds(changed map[ThingSeq]bool) {
	v.holds = maps.Clone(v.holds)
	for thing := range changed {
		delete(v.holds, thing)
		v.dirty.add(v.VersionsAbout(thing)...)
	}
	for at := MarkSeq(1); at <= v.totals.Marks; at++ {
		if m := v.Mark(at); (m.Kind == Held || m.Kind == Lifted) && changed[m.Thing] {
			v.markThing(m)
		}
	}
}

// Pinned returns a view that stays at v's revision when v is extended. It shares the topology, so it may not be read
// while Extend runs.
func (v *View) Pinned() *View {
	pinned := v.fork(v.revision, v.totals.Counts)
	pinned.totals = v.totals
	pinned.suspicions = v.suspicions.clone()
	pinned.holds = v.holds.clone()
	return pinned
}
