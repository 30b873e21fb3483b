package graph

// PredictedVerdict is what would become of an action.
type PredictedVerdict struct {
	Action Seq
	// Remains is a reason for which it would still be blocked, and empty if it would be allowed.
	Remains Reason
}

// AfterRecheck judges the actions among the steps, as if a person had rechecked them all, and what
// they wait for, and dropped what is retracted. Those that would be allowed come first.
func (f *Firewall) AfterRecheck(steps []Step) []PredictedVerdict {
	v := f.view
	// after holds one more than the flags that a rechecked node would have.
	after, release := v.scratchTable()
	defer release()
	taintTypes := map[Seq]int64{}
	var freed, stopped []PredictedVerdict
	for _, step := range steps {
		flags := v.flags.at(step.Seq).own & held
		for _, parent := range v.Parents(step.Seq) {
			newest := v.Newest(parent)
			if after[newest] != 0 {
				flags |= flag(after[newest] - 1)
			} else if v.Current(newest) {
				flags |= v.flags.at(newest).all()
			}
		}
		waivable := flags&tainted != 0 && len(v.StandingApprovals()) > 0
		if waivable {
			taintTypes[step.Seq] = f.taintTypeAfter(step.Seq, after, taintTypes)
		}
		after[step.Seq] = int32(flags) + 1
		if !v.openAction(step.Seq) {
			continue
		}
		// A recheck withdraws a person's approval, after which no standing approval applies.
		if waivable && v.nodeState(step.Seq).approval == 0 &&
			f.matchOf(step.Seq, func() int64 { return taintTypes[step.Seq] }).applies() {
			flags &^= tainted
		}
		if remains := f.remainingReason(step.Seq, flags); remains == "" {
			freed = append(freed, PredictedVerdict{Action: step.Seq})
		} else {
			stopped = append(stopped, PredictedVerdict{step.Seq, remains})
		}
	}
	return append(freed, stopped...)
}

func (f *Firewall) taintTypeAfter(s Seq, rechecked []int32, after map[Seq]int64) (merged int64) {
	for _, parent := range f.view.Parents(s) {
		if newest := f.view.Newest(parent); rechecked[newest] != 0 {
			merged = mergeTaintTypes(merged, after[newest])
		} else if f.view.Current(newest) {
			merged = mergeTaintTypes(merged, f.taintType(newest))
		}
	}
	return merged
}

// remainingReason returns the most serious reason that would block an action with these flags, once it was no longer
// stale.
func (f *Firewall) remainingReason(action Seq, flags flag) Reason {
	reasons := f.Unpaused().reasonsAgainst(action, flags&^lapsed).list()
	if len(reasons) == 0 {
		return ""
	}
	return reasons[0]
}
