package graph

import (
	"maps"
	"slices"
)

// Try says what the firewall would make of some actions if the records were written: of those that the
// records touch, and of their twins. Each is named by its newest version in v.
//
// A view cannot take versions that were never written, so this plays the records on a copy of just the
// part of the workspace that those verdicts read.
func (v *View) Try(change Records, revision, now int64) map[Seq]State {
	part := excerpt{view: v, versions: map[Seq]bool{}, calls: map[twinKey]bool{}}
	for i := range change.Versions {
		part.includeAround(&change.Versions[i])
	}
	for _, mark := range change.Marks {
		part.include(mark.Version)
		if mark.Kind == Identified {
			part.includeClaims(mark.Key)
		}
	}
	kept := part.complete()
	records := v.copyOf(kept, change)
	then := New()
	then.add(records)
	then.advance(revision, Totals{}.Plus(records).Counts)

	firewall := then.Firewall(now).Unpaused()
	states := map[Seq]State{}
	for i, s := range kept {
		if v.openAction(s) && v.Newest(s) == s {
			states[s] = firewall.State(then.Newest(Seq(i + 1)))
		}
	}
	return states
}

// excerpt gathers whole nodes, with their ancestors, their twins and whatever last did their deeds.
type excerpt struct {
	view     *View
	versions map[Seq]bool
	calls    map[twinKey]bool
	// unvisited holds the versions whose own surroundings are not gathered yet.
	unvisited []Seq
}

func (e *excerpt) include(s Seq) {
	if s == 0 || s > e.view.totals.Versions || e.versions[s] {
		return
	}
	for _, version := range e.view.History(s) {
		e.versions[version] = true
		e.unvisited = append(e.unvisited, version)
	}
}

func (e *excerpt) includeClaims(deed int64) {
	if claims := e.view.claimsOf(deed); len(claims) > 0 {
		e.include(claims[len(claims)-1].version)
	}
}

func (e *excerpt) includeAround(version *Version) {
	e.include(version.Supersedes)
	for _, parent := range version.Parents {
		e.include(parent)
	}
	if version.Kind != Action {
		return
	}
	for _, key := range version.twinsUnder() {
		if e.calls[key] {
			continue
		}
		e.calls[key] = true
		for _, twin := range e.view.allTwins(key) {
			e.include(twin)
		}
	}
}

// complete returns all the versions of the excerpt, oldest first.
func (e *excerpt) complete() []Seq {
	for len(e.unvisited) > 0 {
		version := e.view.Version(e.unvisited[0])
		e.unvisited = e.unvisited[1:]
		e.includeAround(&version)
		for _, deed := range e.view.Deeds(version.Seq) {
			e.includeClaims(deed)
		}
	}
	return slices.Sorted(maps.Keys(e.versions))
}

// copyOf returns the kept versions and their marks, followed by the change. Both are numbered anew
// from 1, in their old order. Sources and things keep their numbers.
func (v *View) copyOf(kept []Seq, change Records) Records {
	c := recordCopier{versions: map[Seq]Seq{}, marks: map[MarkSeq]MarkSeq{}}
	for s := SourceSeq(1); s <= v.totals.Sources; s++ {
		c.Sources = append(c.Sources, v.Source(s))
	}
	c.Sources = append(c.Sources, change.Sources...)
	for _, thing := range v.things[1 : v.totals.Things+1] {
		c.Things = append(c.Things, thing.Thing)
	}
	for _, s := range kept {
		c.copyVersion(v.Version(s))
	}
	for _, version := range change.Versions {
		c.copyVersion(version)
	}
	for m := MarkSeq(1); m <= v.totals.Marks; m++ {
		c.copyMark(new(v.Mark(m)))
	}
	for i := range change.Marks {
		c.copyMark(&change.Marks[i])
	}
	return c.Records
}

type recordCopier struct {
	Records

	// versions and marks map old numbers to new ones.
	versions map[Seq]Seq
	marks    map[MarkSeq]MarkSeq
}

func (c *recordCopier) copyVersion(version Version) {
	c.versions[version.Seq] = Seq(len(c.Versions) + 1)
	version.Seq = c.versions[version.Seq]
	version.Supersedes = c.versions[version.Supersedes]
	version.Parents = slices.Clone(version.Parents)
	for i, parent := range version.Parents {
		version.Parents[i] = c.versions[parent]
	}
	// The rest of a Relevance matters only to a recall.
	version.Relevance = Relevance{About: version.RelevanceOrEmpty().About}.Stored()
	c.Versions = append(c.Versions, version)
}

// copyMark keeps a run under a standing approval even if its action is left out, since it counts against the caps.
func (c *recordCopier) copyMark(original *Mark) {
	leftOut := original.Version != 0 && c.versions[original.Version] == 0
	spends := original.Kind == Executed && original.Under != 0
	if original.Kind == Flowed || leftOut && !spends {
		return
	}
	mark := *original
	c.marks[mark.Seq] = MarkSeq(len(c.Marks) + 1)
	mark.Seq = c.marks[mark.Seq]
	mark.Version = c.versions[mark.Version]
	mark.Under = c.marks[mark.Under]
	c.Marks = append(c.Marks, mark)
}

// Supposing returns the view as it would be after a change of trust or quarantine in the sources.
// It shares v's arrays, so it is good only for as long as v may be read.
func (v *View) Supposing(kind MarkKind, sources ...SourceSeq) *View {
	return v.supposing(func(then *View) {
		for _, source := range sources {
			then.markSource(Mark{Stamp: Stamp{Revision: then.revision}, Kind: kind, Source: source})
			then.dirty.add(v.versionsRelyingOn(source)...)
		}
	})
}

// SupposingEndorsed is Supposing for the endorsement of a fact.
func (v *View) SupposingEndorsed(fact Seq) *View {
	return v.supposing(func(then *View) {
		then.amend(fact, v.nodeState(fact))
		then.markVersion(Mark{Stamp: Stamp{Revision: then.revision}, Kind: Endorsed, Version: fact})
		then.supposedEndorsed = fact
		then.dirty.add(fact)
	})
}

// SupposingRenewed is Supposing for hearing a fact again.
func (v *View) SupposingRenewed(fact Seq) *View {
	return v.supposing(func(then *View) {
		then.flags[fact].marked &^= expired
		then.dirty.add(fact)
	})
}

func (v *View) supposing(change func(then *View)) *View {
	then := v.fork(v.revision+1, v.totals.Counts)
	change(then)
	then.recomputeFlags(v.totals.Versions)
	return then
}
