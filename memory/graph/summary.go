package graph

import "sort"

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
		switch kind := v.markKind(MarkSeq(at)); {
		case kind == Executed:
			period.Ran++
		case kind.OpensItem():
			period.Filed++
		case kind.EndsItem(), kind == Approved, kind == Rejected:
			period.Decided++
		}
	}
	return period
}
