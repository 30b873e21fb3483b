package graph

import "slices"

// Supposing returns the view as it would be after a change of trust or quarantine in the sources.
// It shares v's arrays, so it is good only for as long as v may be read.
func (v *View) Supposing(kind MarkKind, sources ...SourceSeq) *View {
	return v.supposing(func(then *View) {
		for _, source := range sources {
			then.markSource(Mark{Stamp: Stamp{Revision: then.revision}, Kind: kind, Source: source})
			for _, s := range v.VersionsOf(source) {
				then.dirty.add(s)
			}
		}
	})
}

// SupposingEndorsed is Supposing for the endorsement of a fact.
func (v *View) SupposingEndorsed(fact Seq) *View {
	return v.supposing(func(then *View) {
		then.lines = slices.Clone(v.lines)
		then.markVersion(Mark{Stamp: Stamp{Revision: then.revision}, Kind: Endorsed, Version: fact})
		then.dirty.add(fact)
	})
}

func (v *View) supposing(change func(then *View)) *View {
	then := &View{
		topology: v.topology, revision: v.revision + 1, totals: v.totals, lines: v.lines, waiting: v.waiting, tally: v.tally,
		suspicions: v.suspicions, holds: v.holds,
		flags: slices.Clone(v.flags), trust: slices.Clone(v.trust),
	}
	then.dirty.reset(v.totals.Versions)
	change(then)
	then.settle(v.totals.Versions)
	return then
}
