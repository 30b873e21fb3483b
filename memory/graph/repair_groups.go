package graph

import (
	"cmp"
	"slices"
)

// RepairGroup is the part of the repair plan that one change made necessary.
type RepairGroup struct {
	// Cause is the version that was replaced, was retracted or expired, and Move how that came about.
	Cause Seq
	Move  Move
	// Steps is in the plan's order.
	Steps []Step
	// Done counts the nodes that have been rechecked or retracted since.
	Done int
	// Actions counts the steps that are actions yet to run.
	Actions int
}

// RepairGroups divides the plan by cause, oldest first. A node with several causes goes with the latest, so no step
// waits for a step of a later group. The caller must not change the result.
func (v *View) RepairGroups() []RepairGroup {
	plan := v.Plan()
	return remember(&v.memo, &v.memo.repairGroups, func() []RepairGroup { return v.repairGroups(plan) })
}

func (v *View) repairGroups(plan []Step) []RepairGroup {
	if len(plan) == 0 {
		return nil
	}
	// A version that was replaced while stale only passes on the cause beneath it.
	var causes []ended
	var passing []Seq
	above := make([]Seq, 0, len(plan))
	for s := range v.invalid.upTo(v.totals.Versions) {
		switch flags := v.flags.at(s); {
		case flags.below&lapsed == 0:
			causes = append(causes, ended{s, v.ending(s).Revision})
		case flags.own&gone != 0:
			passing = append(passing, s)
			above = append(above, s)
		default:
			above = append(above, s)
		}
	}
	slices.SortFunc(causes, func(a, b ended) int {
		return cmp.Or(cmp.Compare(a.revision, b.revision), cmp.Compare(a.version, b.version))
	})
	// latest holds one more than the position of a version's latest cause.
	latest, release := v.scratchTable()
	defer release()
	for at, cause := range causes {
		latest[cause.version] = int32(at + 1)
	}
	actions := make([]int, len(causes)+1)
	done := make([]int, len(causes)+1)
	// redirected is set once a parent has a newest version that is not valid, and so may bring a later cause.
	redirected := false
	for _, s := range above {
		for _, parent := range v.Parents(s) {
			latest[s] = max(latest[s], latest[parent])
			redirected = redirected || v.flags.at(parent).own&superseded != 0 && v.Status(v.Newest(parent)) != StatusValid
		}
	}
	for i := 0; i < len(plan) && redirected; i++ {
		s := plan[i].Seq
		for _, parent := range v.Parents(s) {
			latest[s] = max(latest[s], latest[v.quickNewest(parent)])
		}
	}
	for _, s := range above {
		if v.flags.at(s).stale() && v.openAction(s) {
			actions[latest[s]]++
		}
	}
	for _, s := range passing {
		// Undoing a recheck writes a version that is stale from the start, and its node must count only once.
		changed := causes[latest[s]-1].revision
		wasCurrent := v.versions[s].Revision <= changed && v.ending(s).Revision > changed
		if wasCurrent && v.Status(v.Newest(s)) != StatusStale {
			done[latest[s]]++
		}
	}
	var byCause stepSorter
	for _, step := range plan {
		byCause.expect(latest[step.Seq])
	}
	steps := byCause.allot()
	for _, step := range plan {
		steps[byCause.place(latest[step.Seq])] = step
	}
	repairGroups := make([]RepairGroup, 0, min(len(byCause), len(plan)))
	for at := 1; at < len(byCause); at++ {
		if start, end := byCause[at-1], byCause[at]; start < end {
			cause := causes[at-1].version
			repairGroups = append(repairGroups, RepairGroup{
				Cause:   cause,
				Move:    v.ending(cause),
				Steps:   steps[start:end:end],
				Done:    done[at],
				Actions: actions[at],
			})
		}
	}
	return repairGroups
}

// ended is a version that is not current, and the revision at which it ceased to be.
type ended struct {
	version  Seq
	revision int64
}

// ending returns the move by which a version ceased to be current, or expired.
func (v *View) ending(s Seq) Move {
	if v.Current(s) {
		return v.LastMark(s, Expired)
	}
	if v.flags.at(s).own&retracted != 0 {
		return v.LastMark(s, Retracted, Rejected)
	}
	return v.replacement(v.SupersededBy(s))
}

// LatestChange returns the last replacement, retraction or expiry of a node. The node must have had one.
func (v *View) LatestChange(s Seq) Move {
	newest := v.Newest(s)
	if v.flags.at(newest).own&lapsed == 0 {
		return v.replacement(newest)
	}
	return v.ending(newest)
}
