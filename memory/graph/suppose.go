package graph

import "slices"

// Supposing returns the view as it would be after a change of trust or quarantine in the sources.
// It shares v's arrays, so it is good only for as long as v may be read.
func (v *View) Supposing(kind MarkKind, sources ...SourceSeq) *View {
	then := &View{
		topology: v.topology, revision: v.revision + 1, totals: v.totals, lines: v.lines, waiting: v.waiting, tally: v.tally,
		flags: slices.Clone(v.flags), trust: slices.Clone(v.trust),
	}
	then.dirty.reset(v.totals.Versions)
	for _, source := range sources {
		then.markSource(Mark{Stamp: Stamp{Revision: then.revision}, Kind: kind, Source: source})
		for _, s := range v.VersionsOf(source) {
			then.dirty.add(s)
		}
	}
	then.settle(v.totals.Versions)
	return then
}
