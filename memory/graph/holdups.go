package graph

// HoldUps names the causes beneath blocked actions that a review can remove.
type HoldUps struct {
	// Disputed holds nodes, by their first versions.
	Disputed map[Seq]bool
	// Untrusted and Quarantined hold the sources that taint by being so.
	Untrusted, Quarantined map[SourceSeq]bool
}

// HoldUps walks only the part of the blocked actions' ancestry that is disputed or tainted.
func (v *View) HoldUps(now int64) HoldUps {
	found := HoldUps{Disputed: map[Seq]bool{}, Untrusted: map[SourceSeq]bool{}, Quarantined: map[SourceSeq]bool{}}
	actions := v.ActionsByState(now)
	w := v.startWalk(actions[StateBlocked])
	defer w.done()
	for _, action := range actions[StateWithdrawn] {
		w.visit(action, 0, -1)
	}
	for at := 0; at < len(w.reached); at++ {
		here := w.reached[at]
		found.add(v, here.Seq)
		for _, parent := range v.Parents(here.Seq) {
			if v.flags[parent].all()&(disputed|tainted) != 0 {
				w.visit(parent, here.Depth+1, int32(at))
			}
		}
	}
	return found
}

func (h HoldUps) add(v *View, s Seq) {
	own := v.flags[s].own
	if own&disputed != 0 {
		h.Disputed[v.Line(s)] = true
	}
	if own&tainted == 0 {
		return
	}
	if from := v.From(s); v.Quarantined(from) {
		h.Quarantined[from] = true
	} else if v.taintedByOrigin(s) {
		h.Untrusted[from] = true
	}
	for _, by := range v.By(s) {
		if v.Quarantined(by) {
			h.Quarantined[by] = true
		}
	}
}

// CountResting counts the current versions that are from or by a source or rest on one that is,
// apart from actions that have run. It gives up after visiting limit versions, and then reports a floor.
func (v *View) CountResting(source SourceSeq, limit int) (count int, floor bool) {
	own := v.VersionsOf(source)
	w := v.startWalk(own[max(0, len(own)-limit-1):])
	defer w.done()
	for at := 0; at < len(w.reached) && len(w.reached) <= limit; at++ {
		for child := range v.Children(w.reached[at].Seq) {
			if w.visit(child, 0, -1); len(w.reached) > limit {
				break
			}
		}
	}
	return len(v.effect(w.reached[:min(len(w.reached), limit)]).Affected), len(w.reached) > limit
}
