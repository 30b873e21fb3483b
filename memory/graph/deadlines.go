package graph

import (
	"cmp"
	"container/heap"
	"slices"
)

// A view has no clock. It lists what is due and when, and the engine writes that to the ledger before it answers.

// Deadline is a moment at which a fact expires, or at which the change that it announces takes effect.
type Deadline struct {
	At   int64
	Fact Seq
	// Announces tells the second from the first.
	Announces bool
}

// Lifetime returns how long a source's facts hold after they were last heard, in the unit of Stamp.At. Zero is for ever.
func (v *View) Lifetime(s SourceSeq) int64 {
	state, _ := v.sourceStates.at(s)
	return state.lifetime
}

// OwnExpiry returns the expiry that the fact itself was given, or zero.
func (v *View) OwnExpiry(fact Seq) int64 { return v.LastMark(fact, Heard).Until }

// Expiry returns when a fact expires or expired, or zero if it never does.
func (v *View) Expiry(s Seq) int64 {
	if v.From(s) == 0 || v.Traced(s) {
		return 0
	}
	if v.flags.at(s).own&expired != 0 {
		return v.LastMark(s, Expired).Until
	}
	if own := v.OwnExpiry(s); own != 0 || v.Lifetime(v.From(s)) == 0 {
		return own
	}
	return v.LastHeard(s) + v.Lifetime(v.From(s))
}

// LastHeard returns when a fact was written or last renewed.
func (v *View) LastHeard(fact Seq) int64 { return max(v.versions[fact].At, v.LastMark(fact, Heard).At) }

// Announcement returns the mark of the change that a fact announces, with a zero Seq unless that is still to come.
func (v *View) Announcement(fact Seq) Mark {
	if last := v.LastMark(fact, Announced, TookEffect); last.Kind == Announced && v.Current(fact) {
		return last
	}
	return Mark{}
}

// WithAnnouncements adds to some versions those that announced one of them, or in which one of them took effect.
func (v *View) WithAnnouncements(versions []Seq) []Seq {
	all := slices.Clone(versions)
	for i := 0; i < len(all); i++ {
		for _, m := range v.MarksOn(all[i]) {
			if mark := v.Mark(m); mark.Kind == TookEffect && mark.Item != "" {
				if other := v.Find(mark.Item, 0); !slices.Contains(all, other) {
					all = append(all, v.History(other)...)
				}
			}
		}
	}
	return all
}

// NextDeadline returns the earliest moment at which something is due, or zero.
func (v *View) NextDeadline() int64 {
	if len(v.deadlines) == 0 {
		return 0
	}
	return v.deadlines[0].At
}

// DueBy returns the deadlines up to a moment, earliest first.
func (v *View) DueBy(moment int64) []Deadline {
	var due []Deadline
	// Nothing in the heap is due before its parent.
	for left := []int{0}; len(left) > 0; left = left[1:] {
		if at := left[0]; at < len(v.deadlines) && v.deadlines[at].At <= moment {
			due = append(due, v.deadlines[at])
			left = append(left, 2*at+1, 2*at+2)
		}
	}
	due = slices.DeleteFunc(due, func(d Deadline) bool { return !v.stands(d) })
	slices.SortFunc(due, earliestFirst)
	return slices.Compact(due)
}

func earliestFirst(a, b Deadline) int {
	return cmp.Or(cmp.Compare(a.At, b.At), cmp.Compare(bit(b.Announces), bit(a.Announces)), cmp.Compare(a.Fact, b.Fact))
}

// stands reports whether a deadline has been neither met nor moved.
func (v *View) stands(d Deadline) bool {
	if d.Announces {
		return v.Announcement(d.Fact).Until == d.At
	}
	return v.flags.at(d.Fact).own&lapsed == 0 && v.Expiry(d.Fact) == d.At
}

// noteDeadlines adds those that the records after some counts have set or moved.
func (v *View) noteDeadlines(after Counts) {
	noteExpiry := func(s Seq) {
		if at := v.Expiry(s); at != 0 && v.flags.at(s).own&lapsed == 0 {
			heap.Push(&v.deadlines, Deadline{At: at, Fact: s})
		}
	}
	for s := after.Versions + 1; s <= v.totals.Versions; s++ {
		if v.Lifetime(v.From(s)) != 0 {
			noteExpiry(s)
		}
	}
	for m := after.Marks + 1; m <= v.totals.Marks; m++ {
		switch mark := v.Mark(m); mark.Kind {
		case Heard:
			noteExpiry(mark.Version)
		case Announced:
			heap.Push(&v.deadlines, Deadline{At: mark.Until, Fact: mark.Version, Announces: true})
		case LifetimeSet:
			for _, s := range upTo(v.VersionsOf(mark.Source), after.Versions) {
				noteExpiry(s)
			}
		default:
		}
	}
	for len(v.deadlines) > 0 && !v.stands(v.deadlines[0]) {
		heap.Pop(&v.deadlines)
	}
}

// deadlineHeap may hold deadlines that no longer stand, but never as its first.
type deadlineHeap []Deadline

func (h *deadlineHeap) Len() int           { return len(*h) }
func (h *deadlineHeap) Less(i, j int) bool { return (*h)[i].At < (*h)[j].At }
func (h *deadlineHeap) Swap(i, j int)      { (*h)[i], (*h)[j] = (*h)[j], (*h)[i] }

func (h *deadlineHeap) Push(entry any) {
	deadline, _ := entry.(Deadline)
	*h = append(*h, deadline)
}

func (h *deadlineHeap) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}

// Ending returns the fact that a deadline would end. It is zero for an announcement that names none.
func (v *View) Ending(d Deadline) Seq {
	if d.Announces {
		return v.Newest(v.Find(v.Announcement(d.Fact).Item, 0))
	}
	return d.Fact
}

// DueUnderWaitingActions returns the deadlines up to a moment that would make an action stale which has yet to run.
func (v *View) DueUnderWaitingActions(moment int64) []Deadline {
	due := slices.DeleteFunc(v.DueBy(moment), func(d Deadline) bool { return v.links[v.Ending(d)].lastChild == 0 })
	var facts, actions []Seq
	for _, d := range due {
		facts = append(facts, v.Ending(d))
	}
	for _, s := range v.EffectOfChanging(facts...).Affected {
		if v.Kind(s) == Action {
			actions = append(actions, s)
		}
	}
	beneath := v.ancestry(0, actions...)
	defer beneath.done()
	return slices.DeleteFunc(due, func(d Deadline) bool { return !beneath.has(v.Ending(d)) })
}

// LastWrittenAt returns when the newest version or mark was written.
func (v *View) LastWrittenAt() int64 {
	return max(v.versions[v.totals.Versions].At, v.marks[v.totals.Marks].At)
}
