package graph

// Prospect is what would become of an action.
type Prospect struct {
	Action Seq
	// Remains is a reason for which it would still be blocked, and empty if it would be allowed.
	Remains Reason
}

// AfterRecheck judges the actions among the steps, as if a person had rechecked them all, and what
// they wait for, and dropped what is retracted. Those that would be allowed come first.
func (f *Firewall) AfterRecheck(steps []Step) []Prospect {
	v := f.view
	after, rechecked := make([]flag, len(v.flags)), make([]bool, len(v.flags))
	var freed, held []Prospect
	for _, step := range steps {
		var flags flag
		for _, parent := range v.Parents(step.Seq) {
			newest := v.Newest(parent)
			if rechecked[newest] {
				flags |= after[newest]
			} else if v.Current(newest) {
				flags |= v.flags[newest].all()
			}
		}
		if after[step.Seq], rechecked[step.Seq] = flags, true; !v.openAction(step.Seq) {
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

// obstacle names what would block an action that had these flags, once it was no longer stale.
func (f *Firewall) obstacle(action Seq, flags flag) Reason {
	switch {
	case flags&tainted != 0:
		return ReasonTainted
	case flags&disputed != 0:
		return ReasonDisputed
	case f.repeats(action):
		return ReasonRepeat
	default:
		return ""
	}
}
