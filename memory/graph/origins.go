package graph

import "slices"

// TaintingSources returns the sources that taint any of the versions, oldest first.
func (v *View) TaintingSources(versions []Seq) []SourceSeq {
	w := v.ancestry(0, slices.DeleteFunc(slices.Clone(versions), func(s Seq) bool { return !v.Tainted(s) })...)
	defer w.done()
	var sources []SourceSeq
	for _, r := range w.reached {
		if v.taintedByOrigin(r.Seq) {
			sources = append(sources, v.From(r.Seq))
		}
		for _, by := range v.By(r.Seq) {
			if v.Quarantined(by) {
				sources = append(sources, by)
			}
		}
	}
	slices.Sort(sources)
	return slices.Compact(sources)
}

// CleanFacts returns up to limit of the valid, untainted facts that are among the versions or beneath them, nearest
// first. It leaves out those that Stale traced.
func (v *View) CleanFacts(versions []Seq, limit int) []Seq {
	w := v.ancestry(0, versions...)
	defer w.done()
	var facts []Seq
	for _, r := range w.reached {
		isClean := v.Status(r.Seq) == StatusValid && !v.Tainted(r.Seq)
		if v.Kind(r.Seq) == Fact && isClean && !v.Traced(r.Seq) && len(facts) < limit {
			facts = append(facts, r.Seq)
		}
	}
	return facts
}

// Ancestors returns all that a version rests on, whether stored or drafted.
func (d *Draft) Ancestors(s Seq) (ancestors []Seq) {
	var stored []Seq
	visited := map[Seq]bool{}
	for unvisited := slices.Clone(d.Version(s).Parents); len(unvisited) > 0; unvisited = unvisited[1:] {
		parent := unvisited[0]
		switch {
		case visited[parent]:
		case d.IsNew(parent):
			ancestors = append(ancestors, parent)
			unvisited = append(unvisited, d.Version(parent).Parents...)
		default:
			stored = append(stored, parent)
		}
		visited[parent] = true
	}
	w := d.view.ancestry(0, stored...)
	defer w.done()
	for _, r := range w.reached {
		ancestors = append(ancestors, r.Seq)
	}
	return ancestors
}
