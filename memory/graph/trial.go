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
	part := v.excerptAround(change, now)
	kept := slices.Sorted(maps.Keys(part.versions))
	records := part.followedBy(change)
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
		then.markVersion(Mark{Stamp: Stamp{Revision: then.revision}, Kind: Endorsed, Version: fact})
		then.supposedEndorsed = fact
		then.dirty.add(fact)
	})
}

// SupposingRenewed is Supposing for hearing a fact again.
func (v *View) SupposingRenewed(fact Seq) *View {
	return v.supposing(func(then *View) {
		then.flags.edit(fact).marked &^= expired
		then.dirty.add(fact)
	})
}

func (v *View) supposing(change func(then *View)) *View {
	then := v.fork(v.revision+1, v.totals.Counts)
	change(then)
	then.recomputeFlags(v.totals.Versions)
	return then
}
