package graph

import "sort"

// Reasons returns the kinds of cause against a current action that has not run. Unlike Verdict, it walks nothing.
func (f *Firewall) Reasons(action Seq) []Reason {
	var reasons []Reason
	add := func(reason Reason, applies bool) {
		if applies {
			reasons = append(reasons, reason)
		}
	}
	add(ReasonHeld, f.view.Held(action))
	add(ReasonStale, f.view.Status(action) == StatusStale)
	add(ReasonTainted, f.view.Tainted(action))
	add(ReasonDisputed, f.view.InDispute(action))
	add(ReasonRepeat, f.repeats(action))
	return reasons
}

// WrittenAt returns when a version was written, in the unit of Stamp.At.
func (v *View) WrittenAt(s Seq) int64 { return v.versions[s].At }

// Period counts what happened in a stretch of time.
type Period struct {
	// Written counts versions, Ran executions, and Filed review items.
	Written, Ran, Filed int
	// Decided counts the review items that people closed, and the actions that they approved or rejected.
	Decided int
}

// Between counts what happened from start until just before end. Records are in the order of
// their times, so it reads only the marks of that stretch.
func (v *View) Between(start, end int64) Period {
	versionsBefore := func(at int64) int {
		return sort.Search(int(v.totals.Versions), func(i int) bool { return v.versions[i+1].At >= at })
	}
	marksBefore := func(at int64) int {
		return sort.Search(int(v.totals.Marks), func(i int) bool { return v.marks[i+1].At >= at })
	}
	period := Period{Written: versionsBefore(end) - versionsBefore(start)}
	for at, last := marksBefore(start)+1, marksBefore(end); at <= last; at++ {
		if v.continues(MarkSeq(at)) {
			continue
		}
		switch v.marks[at].Kind {
		case Executed:
			period.Ran++
		case Filed, Disputed:
			period.Filed++
		case Closed, Settled, Approved, Rejected:
			period.Decided++
		default:
		}
	}
	return period
}
