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
	if int(v.totals.Versions-then.Versions)+int(v.totals.Marks-then.Marks) < int(then.Versions)+int(then.Marks) {
		return v.rewound(revision, then)
	}
	return v.replayed(revision, then)
}

func (v *View) replayed(revision int64, then Counts) *View {
	past := newView(v.topology)
	past.advance(revision, then)
	return past
}

// fork returns a view of the first so many records that can be changed apart from v. It
// shares the state of each node, until amend is called for that node.
func (v *View) fork(revision int64, counts Counts) *View {
	fork := &View{
		topology: v.topology,
		revision: revision,
		totals:   Totals{Counts: counts},
		waiting:  v.waiting,
		tally:    v.tally,
		flags: slices.Clone(
			v.flags[:counts.Versions+1],
		),
		trust:      slices.Clone(v.trust[:counts.Sources+1]),
		invalid:    slices.Clone(v.invalid),
		lineAt:     v.lineAt,
		lines:      v.lines,
		amended:    maps.Clone(v.amended),
		suspicions: v.suspicions,
		holds:      v.holds,
	}
	fork.dirty.reset(counts.Versions)
	return fork
}

func (v *View) amend(s Seq, state lineState) {
	if v.amended == nil {
		v.amended = map[Seq]*lineState{}
	}
	v.amended[v.FirstVersion(s)] = &state
}

// rewound starts from the present, and replays only the nodes, sources and things that something has happened to since.
func (v *View) rewound(revision int64, then Counts) *View {
	past := v.fork(revision, then)
	past.suspicions = maps.Clone(v.suspicions)
	lines := map[Seq]bool{}
	sources := map[SourceSeq]bool{}
	held := map[ThingSeq]bool{}
	for s := then.Versions + 1; s <= v.totals.Versions; s++ {
		past.tally[v.class(s)]--
		if line := v.FirstVersion(s); line <= then.Versions {
			lines[line] = true
		}
	}
	for at := then.Marks + 1; at <= v.totals.Marks; at++ {
		past.waiting -= v.itemsOpened(at)
		switch m := &v.marks[at]; {
		case m.Kind == Held || m.Kind == Lifted:
			held[m.Thing] = true
		case m.Source != 0 && m.Source <= then.Sources:
			sources[m.Source] = true
		case m.Version > then.Versions:
			delete(past.suspicions, m.Version)
		case m.Version != 0:
			lines[v.FirstVersion(m.Version)] = true
		}
	}
	for line := range lines {
		past.replayLine(line)
	}
	for source := range sources {
		past.trust[source] = v.sources[source].state()
		for _, m := range past.MarksOnSource(source) {
			past.markSource(v.marks[m])
		}
		past.dirty.add(past.onWordOf(source)...)
	}
	if len(held) > 0 {
		past.replayHolds(held)
	}
	past.settle(then.Versions)
	return past
}

func (v *View) replayLine(line Seq) {
	v.amend(line, v.firstState(line))
	for _, s := range v.History(line) {
		v.flags[s].marked = 0
		delete(v.suspicions, s)
		v.write(s)
	}
	for _, m := range v.MarksOn(line) {
		v.markVersion(v.marks[m])
	}
}

func (v *View) replayHolds(changed map[ThingSeq]bool) {
	v.holds = maps.Clone(v.holds)
	for thing := range changed {
		delete(v.holds, thing)
		v.dirty.add(v.VersionsAbout(thing)...)
	}
	for at := MarkSeq(1); at <= v.totals.Marks; at++ {
		if m := &v.marks[at]; (m.Kind == Held || m.Kind == Lifted) && changed[m.Thing] {
			v.markThing(*m)
		}
	}
}
