package graph

import (
	"iter"
	"slices"
)

// mark is the part of a Mark that every kind has.
type mark struct {
	Stamp

	Version Seq
	By      SourceSeq
	// detail is a position in markDetails, and kind one in markKindNames.
	detail int32
	kind   uint16
}

// markDetail is the rest, which most marks lack.
type markDetail struct {
	StandingFields

	source      SourceSeq
	thing, into ThingSeq
	item        string
	until       int64
}

func (t *topology) storeMark(m *Mark) {
	kind := slices.Index(t.markKindNames[1:], m.Kind) + 1
	if kind == 0 {
		kind = len(t.markKindNames)
		t.markKindNames = append(t.markKindNames, m.Kind)
	}
	stored := mark{Stamp: m.Stamp, Version: m.Version, By: m.By, kind: uint16(kind)}
	if detail := (markDetail{m.StandingFields, m.Source, m.Thing, m.Into, m.Item, m.Until}); detail != (markDetail{}) {
		stored.detail = int32(len(t.markDetails))
		t.markDetails = append(t.markDetails, detail)
	}
	t.marks = append(t.marks, stored)
}

// Mark returns the zero Mark for number zero.
func (t *topology) Mark(m MarkSeq) Mark {
	stored := &t.marks[m]
	detail := &t.markDetails[stored.detail]
	return Mark{
		Stamp: stored.Stamp, Seq: m, Kind: t.markKindNames[stored.kind], Version: stored.Version, By: stored.By,
		StandingFields: detail.StandingFields, Source: detail.source, Thing: detail.thing, Into: detail.into,
		Item: detail.item, Until: detail.until,
	}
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
