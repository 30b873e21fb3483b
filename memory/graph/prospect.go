package graph

import "slices"

// Prospect is what would become of an action.
type Prospect struct {
	Action Seq
	// Remains is a reason for which it would still be blocked, and empty if it would be allowed.
	Remains Reason
}

// AfterRecheck judges the actions among the steps, as if a person had rechecked them all and
// dropped what is retracted. Those that would be allowed come first.
func (f *Firewall) AfterRecheck(steps []Step) []Prospect {
	v := f.view
	after := make(map[Seq]flag, len(steps))
	var freed, held []Prospect
	for _, step := range steps {
		var flags flag
		for _, parent := range v.Parents(step.Seq) {
			newest := v.Newest(parent)
			if rechecked, ok := after[newest]; ok {
				flags |= rechecked
			} else if v.Current(newest) {
				flags |= v.flags[newest].all()
			}
		}
		if after[step.Seq] = flags; !v.openAction(step.Seq) {
			continue
		}
		if remains := f.obstacle(step.Seq, flags); remains == "" {
			freed = append(freed, Prospect{Action: step.Seq})
		} else {
			held = append(held, Prospect{step.Seq, remains})
		}
	}
	return append(freed, held...)
}

// obstacle names what would block an action that had these flags.
func (f *Firewall) obstacle(action Seq, flags flag) Reason {
	switch {
	case flags&tainted != 0:
		return ReasonTainted
	case flags&disputed != 0:
		return ReasonDisputed
	case flags&gone != 0:
		return ReasonStale
	case f.repeats(action):
		return ReasonRepeat
	default:
		return ""
	}
}

// AfterEndorsing counts the current versions above a fact that its endorsement would clear of
// taint, and returns the blocked actions that it would allow.
func (f *Firewall) AfterEndorsing(fact Seq) (cleared int, freed []Seq) {
	v := f.view
	if !v.Tainted(fact) || v.Quarantined(v.From(fact)) {
		return 0, nil
	}
	w := v.progeny(fact)
	defer w.done()
	slices.SortFunc(w.reached, func(a, b Reached) int { return int(a.Seq - b.Seq) })
	clean := map[Seq]bool{}
	taints := func(parent Seq) bool { return v.Tainted(parent) && !clean[parent] }
	for _, r := range w.reached {
		s := r.Seq
		clean[s] = !slices.ContainsFunc(v.By(s), v.Quarantined) && !slices.ContainsFunc(v.Parents(s), taints)
		if s == fact || !clean[s] || !v.Current(s) || v.HasRun(s) {
			continue
		}
		if cleared++; v.Kind(s) == Action && !f.State(s).Allowed() && f.obstacle(s, v.flags[s].all()&^tainted) == "" {
			freed = append(freed, s)
		}
	}
	return cleared, freed
}
