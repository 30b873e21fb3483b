package graph

// BlockingCauses names the causes beneath blocked actions that a review can remove.
type BlockingCauses struct {
	// Disputed holds nodes, by their first versions.
	Disputed map[Seq]bool
	// Untrusted and Quarantined hold the sources whose lack of trust, or quarantine, taints a blocked action.
	Untrusted, Quarantined map[SourceSeq]bool
}

// BlockingCauses returns the causes beneath the blocked actions. It walks only the part of their ancestry that is
// disputed or tainted. The caller must not change the result.
func (v *View) BlockingCauses(now int64) BlockingCauses {
	states := v.actionStates(now)
	return remember(&v.memo, &states.blockingCauses, func() BlockingCauses { return v.blockingCauses(states.byState) })
}

func (v *View) blockingCauses(actions map[State][]Seq) BlockingCauses {
	found := BlockingCauses{Disputed: map[Seq]bool{}, Untrusted: map[SourceSeq]bool{}, Quarantined: map[SourceSeq]bool{}}
	w := v.startWalk(nil)
	defer w.done()
	follow := func(versions []Seq) {
		for _, s := range versions {
			if v.flags.at(s).all()&(disputed|tainted) != 0 {
				w.visit(s, 0, -1)
			}
		}
	}
	follow(actions[StateBlocked])
	follow(actions[StateWithdrawn])
	follow(actions[StatePaused])
	for at := 0; at < len(w.reached); at++ {
		found.add(v, w.reached[at].Seq)
		follow(v.Parents(w.reached[at].Seq))
	}
	return found
}

func (c BlockingCauses) add(v *View, s Seq) {
	own := v.flags.at(s).own
	if own&disputed != 0 {
		c.Disputed[v.FirstVersion(s)] = true
	}
	if own&tainted == 0 {
		return
	}
	if from := v.From(s); v.Quarantined(from) {
		c.Quarantined[from] = true
	} else if v.taintedByOrigin(s) {
		c.Untrusted[from] = true
	}
	for _, by := range v.By(s) {
		if v.Quarantined(by) {
			c.Quarantined[by] = true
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
			w.visit(child, 0, -1)
			if len(w.reached) > limit {
				break
			}
		}
	}
	return len(v.effect(w.reached[:min(len(w.reached), limit)]).Affected), len(w.reached) > limit
}
