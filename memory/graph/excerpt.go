package graph

import (
	"maps"
	"slices"
)

// excerpt gathers all that some verdicts read: whole nodes with their ancestors, their twins and whatever last did their
// deeds, and the marks, sources and things of them all. Its size does not depend on the workspace's history.
type excerpt struct {
	view     *View
	versions map[Seq]bool
	marks    map[MarkSeq]bool
	sources  map[SourceSeq]bool
	things   map[ThingSeq]bool
	calls    map[twinKey]bool
	// unvisited holds the versions whose own surroundings are not gathered yet.
	unvisited []Seq
}

// excerptAround gathers what bears on the verdicts that a change may move.
func (v *View) excerptAround(change Records, now int64) *excerpt {
	e := &excerpt{
		view: v, versions: map[Seq]bool{}, marks: map[MarkSeq]bool{}, sources: map[SourceSeq]bool{},
		things: map[ThingSeq]bool{}, calls: map[twinKey]bool{},
	}
	e.includeMarks(v.rules)
	for _, signed := range v.StandingApprovals() {
		// A run counts against the caps even if its action is left out.
		runs := v.RunsUnder(signed)
		e.includeMarks(runs[len(runs)-len(v.Spending(signed).window(now)):])
	}
	for i := range change.Versions {
		e.includeAround(&change.Versions[i])
	}
	for _, mark := range change.Marks {
		e.includeNode(mark.Version)
		e.includeNamedBy(mark)
		if mark.Kind == Identified {
			e.includeClaims(mark.Key)
		}
	}
	for len(e.unvisited) > 0 {
		version := v.Version(e.unvisited[0])
		e.unvisited = e.unvisited[1:]
		e.includeAround(&version)
		for _, deed := range v.Deeds(version.Seq) {
			e.includeClaims(deed)
		}
	}
	return e
}

func (e *excerpt) includeNode(s Seq) {
	if s == 0 || s > e.view.totals.Versions || e.versions[s] {
		return
	}
	for _, version := range e.view.History(s) {
		e.versions[version] = true
		e.unvisited = append(e.unvisited, version)
	}
	e.includeMarks(e.view.MarksOn(s))
}

func (e *excerpt) includeMarks(marks []MarkSeq) {
	for _, at := range upTo(marks, e.view.totals.Marks) {
		if !e.marks[at] {
			e.marks[at] = true
			e.includeNamedBy(e.view.Mark(at))
		}
	}
}

func (e *excerpt) includeNamedBy(m Mark) {
	e.includeSources(m.By, m.Source, m.Agent)
	e.includeThings(m.Thing, m.Into)
}

func (e *excerpt) includeSources(sources ...SourceSeq) {
	for _, s := range sources {
		if s != 0 && s <= e.view.totals.Sources && !e.sources[s] {
			e.sources[s] = true
			e.includeMarks(e.view.MarksOnSource(s))
		}
	}
}

func (e *excerpt) includeThings(things ...ThingSeq) {
	for _, s := range things {
		if s != 0 && s <= e.view.totals.Things && !e.things[s] {
			e.things[s] = true
			e.includeMarks(e.view.holdMarks[s])
		}
	}
}

func (e *excerpt) includeClaims(deed int64) {
	if claims := e.view.claimsOf(deed); len(claims) > 0 {
		e.includeNode(claims[len(claims)-1].version)
	}
}

func (e *excerpt) includeAround(version *Version) {
	e.includeNode(version.Supersedes)
	for _, parent := range version.Parents {
		e.includeNode(parent)
	}
	e.includeSources(version.From)
	e.includeSources(version.By...)
	e.includeThings(version.RelevanceOrEmpty().About...)
	if version.Kind == Action {
		for _, key := range version.twinsUnder() {
			e.includeTwins(key)
		}
	}
}

// includeTwins leaves out those that have finished, but for the last to run and any that a person decided on.
func (e *excerpt) includeTwins(key twinKey) {
	if e.calls[key] {
		return
	}
	e.calls[key] = true
	open, lastRun := e.view.openTwins(key)
	for _, twin := range open {
		e.includeNode(twin)
	}
	e.includeNode(e.view.marks[lastRun].Version)
	for _, decided := range e.view.decisions.through(key, e.view.totals.Marks) {
		e.includeNode(decided.version)
	}
}

// followedBy returns the excerpt's records, and then those of a change. Each sort is numbered anew from 1, in its old
// order.
func (e *excerpt) followedBy(change Records) Records {
	v := e.view
	sources := slices.Sorted(maps.Keys(e.sources))
	things := slices.Sorted(maps.Keys(e.things))
	versions := slices.Sorted(maps.Keys(e.versions))
	marks := slices.Sorted(maps.Keys(e.marks))
	renumbered := Renumbering{
		sources:  closingGaps(sources, v.totals.Sources),
		things:   closingGaps(things, v.totals.Things),
		versions: closingGaps(versions, v.totals.Versions),
	}
	markNumbers := closingGaps(marks, v.totals.Marks)

	var kept Records
	for _, source := range sources {
		kept.Sources = append(kept.Sources, v.Source(source))
	}
	for _, version := range versions {
		kept.Versions = append(kept.Versions, v.Version(version))
	}
	for _, mark := range marks {
		kept.Marks = append(kept.Marks, v.Mark(mark))
	}

	var records Records
	for _, source := range append(kept.Sources, change.Sources...) {
		source.Registrar = 0
		records.Sources = append(records.Sources, renumbered.Source(source))
	}
	for _, thing := range things {
		records.Things = append(records.Things, renumbered.Thing(v.things[thing].Thing))
	}
	for _, version := range append(kept.Versions, change.Versions...) {
		// The rest of a Relevance matters only to a recall.
		version.Relevance = Relevance{About: version.RelevanceOrEmpty().About}.Stored()
		records.Versions = append(records.Versions, renumbered.Version(version))
	}
	for _, mark := range append(kept.Marks, change.Marks...) {
		if mark.Version <= v.totals.Versions && !e.versions[mark.Version] {
			mark.Version = 0
		}
		mark.Seq = markNumbers.of(mark.Seq)
		mark.Under = markNumbers.of(mark.Under)
		records.Marks = append(records.Marks, renumbered.Mark(mark))
	}
	return records
}

// closingGaps numbers some kept records from 1, and after them any that are newer than last.
func closingGaps[S ~int32](kept []S, last S) (s shifts[S]) {
	for i, seq := range kept {
		s.add(seq-1, S(i))
	}
	s.add(last, S(len(kept)))
	return s
}
