package graph

import (
	"iter"
	"math/bits"
	"slices"
)

// mark is the part of a Mark that every kind has.
type mark struct {
	Stamp

	Version Seq
	By      SourceSeq
	// Of its details, those that are not zero lie in markDetails from firstDetail on. hasDetails has a bit for each.
	firstDetail int32
	hasDetails  uint16
	// kind is a position in markKindNames.
	kind uint16
}

// The details of a mark are the rest of its fields. Most marks have none, and few have more than two.
const (
	sourceDetail = iota
	thingDetail
	intoDetail
	itemDetail
	untilDetail
	underDetail
	amountDetail
	countDetail
	agentDetail
	typeKeyDetail
	keyDetail
	detailsOfMark
)

func (t *topology) storeMark(m *Mark) {
	kind := slices.Index(t.markKindNames[1:], m.Kind) + 1
	if kind == 0 {
		kind = len(t.markKindNames)
		t.markKindNames = append(t.markKindNames, m.Kind)
	}
	stored := mark{
		Stamp:       m.Stamp,
		Version:     m.Version,
		By:          m.By,
		kind:        uint16(kind),
		firstDetail: int32(len(t.markDetails)),
	}
	details := [detailsOfMark]int64{
		sourceDetail: int64(m.Source), thingDetail: int64(m.Thing), intoDetail: int64(m.Into),
		itemDetail: int64(t.items.numberOf(m.Item)), untilDetail: m.Until,
		underDetail: int64(m.Under), amountDetail: m.Amount, countDetail: m.Count, agentDetail: int64(m.Agent),
		typeKeyDetail: m.TypeKey, keyDetail: m.Key,
	}
	for place, detail := range &details {
		if detail != 0 {
			stored.hasDetails |= 1 << place
			t.markDetails = append(t.markDetails, detail)
		}
	}
	t.marks = append(t.marks, stored)
}

// Mark returns the zero Mark for number zero.
func (t *topology) Mark(m MarkSeq) Mark {
	stored := &t.marks[m]
	whole := Mark{Stamp: stored.Stamp, Seq: m, Kind: t.markKindNames[stored.kind], Version: stored.Version, By: stored.By}
	if stored.hasDetails == 0 {
		return whole
	}
	var details [detailsOfMark]int64
	next := stored.firstDetail
	for left := stored.hasDetails; left != 0; left &= left - 1 {
		details[bits.TrailingZeros16(left)] = t.markDetails[next]
		next++
	}
	whole.Source = SourceSeq(details[sourceDetail])
	whole.Thing = ThingSeq(details[thingDetail])
	whole.Into = ThingSeq(details[intoDetail])
	whole.Item = t.items.at(int32(details[itemDetail]))
	whole.Until = details[untilDetail]
	whole.StandingFields = StandingFields{
		Under: MarkSeq(details[underDetail]), Amount: details[amountDetail], Count: details[countDetail],
		Agent: SourceSeq(details[agentDetail]), TypeKey: details[typeKeyDetail], Key: details[keyDetail],
	}
	return whole
}

func (t *topology) markKind(m MarkSeq) MarkKind { return t.markKindNames[t.marks[m].kind] }

// MarksOfKind yields them oldest first. It is many times quicker than reading every mark.
func (v *View) MarksOfKind(kind MarkKind) iter.Seq[Mark] {
	return func(yield func(Mark) bool) {
		wanted := slices.Index(v.markKindNames, kind)
		for m := MarkSeq(1); wanted > 0 && m <= v.totals.Marks; m++ {
			if int(v.marks[m].kind) == wanted && !yield(v.Mark(m)) {
				return
			}
		}
	}
}

// marksBetween yields the marks after one and up to another.
func (t *topology) marksBetween(after, through MarkSeq) iter.Seq[Mark] {
	return func(yield func(Mark) bool) {
		for m := after + 1; m <= through; m++ {
			if !yield(t.Mark(m)) {
				return
			}
		}
	}
}
