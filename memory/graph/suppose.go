package graph

// Supposing returns the view as it would be after a change of trust or quarantine in the sources.
// It shares v's arrays, so it is good only for as long as v may be read.
func (v *View) Supposing(kind MarkKind, sources ...SourceSeq) *View {
	return v.supposing(func(then *View) {
		for _, source := range sources {
			then.markSource(Mark{Stamp: Stamp{Revision: then.revision}, Kind: kind, Source: source})
			then.dirty.add(v.onWordOf(source)...)
		}
	})
}

// SupposingEndorsed is Supposing for the endorsement of a fact.
func (v *View) SupposingEndorsed(fact Seq) *View {
	return v.supposing(func(then *View) {
		then.amend(fact, v.line(fact))
		then.markVersion(Mark{Stamp: Stamp{Revision: then.revision}, Kind: Endorsed, Version: fact})
		then.supposedEndorsed = fact
		then.dirty.add(fact)
	})
}

func (v *View) supposing(change func(then *View)) *View {
	then := v.fork(v.revision+1, v.totals.Counts)
	change(then)
	then.settle(v.totals.Versions)
	return then
}
