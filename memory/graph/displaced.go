package graph

import "slices"

// Displaced returns the versions that an action has rested on and that are no longer current, with each
// version between one of those and its newest. Recent holds the ones that a recheck would leave behind,
// and earlier those that the action's older versions did.
func (v *View) Displaced(action Seq) (recent, earlier []Seq) {
	listed := map[Seq]bool{}
	beneath := func(versions ...Seq) []Seq {
		w := v.ancestry(0, versions...)
		defer w.done()
		var found []Seq
		for _, r := range w.reached[len(versions):] {
			for s := r.Seq; s != 0 && !v.Current(s) && !listed[s]; s = v.SupersededBy(s) {
				listed[s] = true
				found = append(found, s)
			}
		}
		slices.Sort(found)
		return found
	}
	recent = beneath(action)
	earlier = beneath(v.History(action)...)
	return recent, earlier
}

// FactsOf returns the facts among the versions and beneath them.
func (v *View) FactsOf(versions []Seq) []Seq {
	w := v.ancestry(0, versions...)
	defer w.done()
	var facts []Seq
	for _, r := range w.reached {
		if v.Kind(r.Seq) == Fact {
			facts = append(facts, r.Seq)
		}
	}
	return facts
}
