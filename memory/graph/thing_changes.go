package graph

import (
	"cmp"
	"iter"
	"slices"
)

func (t *topology) changeThing(m Mark) {
	changed := &t.things[m.Thing]
	switch m.Kind {
	case Flowed, FlowRemoved:
		changed.flows = append(changed.flows, m.Seq)
		t.things[m.Into].inflows = append(t.things[m.Into].inflows, m.Seq)
	case Edited:
		changed.edits = append(changed.edits, m.Seq)
		changed.firstType = cmp.Or(changed.firstType, changed.Type)
		changed.Type = t.things[m.Into].Type
	default:
		changed.edits = append(changed.edits, m.Seq)
	}
}

// Things yields the things that have not been removed, oldest first.
func (v *View) Things() iter.Seq[ThingSeq] {
	return func(yield func(ThingSeq) bool) {
		for s := ThingSeq(1); s <= v.totals.Things; s++ {
			if v.ThingListed(s) && !yield(s) {
				return
			}
		}
	}
}

// ThingListed reports whether a record is a thing that has not been removed, and not the edit of one.
func (v *View) ThingListed(s ThingSeq) bool { return !v.things[s].isEdit && !v.ThingRemoved(s) }

// ThingEdits returns the marks that edited or removed a thing, oldest first. The caller must not change the slice.
func (v *View) ThingEdits(s ThingSeq) []MarkSeq { return upTo(v.things[s].edits, v.totals.Marks) }

// ThingRemoved reports whether the import that added a thing was undone.
func (v *View) ThingRemoved(s ThingSeq) bool {
	edits := v.ThingEdits(s)
	return len(edits) > 0 && v.markKind(edits[len(edits)-1]) == Removed
}

// ThingAsOf returns the record that held a thing's type and text once a mark had been written.
func (v *View) ThingAsOf(s ThingSeq, last MarkSeq) Thing {
	for _, m := range slices.Backward(upTo(v.things[s].edits, last)) {
		if v.markKind(m) == Edited {
			return v.Thing(v.Mark(m).Into)
		}
	}
	first := v.Thing(s)
	first.Type = cmp.Or(v.things[s].firstType, first.Type)
	return first
}

// ThingRecords returns every record that has held a thing's text, oldest first.
func (v *View) ThingRecords(s ThingSeq) []ThingSeq {
	records := []ThingSeq{s}
	for _, m := range v.ThingEdits(s) {
		if v.markKind(m) == Edited {
			records = append(records, v.Mark(m).Into)
		}
	}
	return records
}

// FlowMarks returns the marks that added or removed a flow out of a thing, and those for the flows into it.
// The caller must not change the slices.
func (v *View) FlowMarks(s ThingSeq) (out, in []MarkSeq) {
	return upTo(v.things[s].flows, v.totals.Marks), upTo(v.things[s].inflows, v.totals.Marks)
}

// FlowsFrom returns the things that s went into.
func (v *View) FlowsFrom(s ThingSeq) []ThingSeq {
	out, _ := v.FlowMarks(s)
	return v.flowEnds(out, func(m Mark) ThingSeq { return m.Into })
}

// FlowsInto returns the things that went into s.
func (v *View) FlowsInto(s ThingSeq) []ThingSeq {
	_, in := v.FlowMarks(s)
	return v.flowEnds(in, func(m Mark) ThingSeq { return m.Thing })
}

// flowEnds returns the far end of each flow that the marks leave in force, oldest first.
func (v *View) flowEnds(marks []MarkSeq, farEnd func(Mark) ThingSeq) []ThingSeq {
	var removedAt map[ThingSeq]MarkSeq
	for _, at := range marks {
		if v.markKind(at) != FlowRemoved {
			continue
		}
		if removedAt == nil {
			removedAt = map[ThingSeq]MarkSeq{}
		}
		removedAt[farEnd(v.Mark(at))] = at
	}
	ends := make([]ThingSeq, 0, len(marks))
	for _, at := range marks {
		end := farEnd(v.Mark(at))
		if at > removedAt[end] {
			ends = append(ends, end)
		}
	}
	return ends
}

// Unimported reports whether a version was taken back by undoing an import. One written since then was not.
func (v *View) Unimported(s Seq) bool {
	return slices.ContainsFunc(v.MarksOn(s), func(m MarkSeq) bool {
		return v.markKind(m) == Unimported && v.marks[m].Version >= s
	})
}

// NextCopy returns the fact that puts right how this one was copied down, or zero.
func (v *View) NextCopy(fact Seq) Seq {
	next := v.SupersededBy(fact)
	if next == 0 || v.LastMark(next, Recopied).Seq == 0 {
		return 0
	}
	return next
}

// LastCopy follows NextCopy as far as it leads.
func (v *View) LastCopy(fact Seq) Seq {
	for v.NextCopy(fact) != 0 {
		fact = v.NextCopy(fact)
	}
	return fact
}
