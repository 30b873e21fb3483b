package graph

import (
	"iter"
	"slices"
)

// Find returns the given version of an id, or its newest when number is zero.
// It returns zero when there is none.
func (v *View) Find(id string, number int32) Seq {
	s := Seq(v.ids.find(id))
	if s == 0 || s > v.totals.Versions {
		return 0
	}
	// A replaced fact has another id, so a fact's id only ever has one version.
	if v.Kind(s) != Fact {
		s = v.Newest(s)
	}
	if number == 0 {
		return s
	}
	for s != 0 && v.versions[s].number > number {
		s = v.versions[s].supersedes
	}
	if v.versions[s].number != number {
		return 0
	}
	return s
}

// FindSource returns zero when there is no such source.
func (v *View) FindSource(id string) SourceSeq {
	if s := SourceSeq(v.sourceIDs.find(id)); s <= v.totals.Sources {
		return s
	}
	return 0
}

// Newest follows s to the last version of its node, which may be retracted.
func (v *View) Newest(s Seq) Seq { return v.nodeState(s).newest }

// SupersededBy returns the version that replaced s, or zero.
func (v *View) SupersededBy(s Seq) Seq {
	if next := v.versions[s].next; next <= v.totals.Versions {
		return next
	}
	return 0
}

// History returns every version of the node, oldest first.
func (v *View) History(s Seq) []Seq {
	var history []Seq
	for s = v.FirstVersion(s); s != 0; s = v.SupersededBy(s) {
		history = append(history, s)
	}
	return history
}

// VersionsAddedAt returns the versions that one revision added, oldest first.
func (v *View) VersionsAddedAt(revision int64) []Seq {
	var added []Seq
	last := v.countsAt(revision).Versions
	for s := v.countsAt(revision-1).Versions + 1; s <= last; s++ {
		added = append(added, s)
	}
	return added
}

// MarksAddedAt returns the marks that one revision added, oldest first.
func (v *View) MarksAddedAt(revision int64) []Mark {
	if revision <= 0 {
		return nil
	}
	return slices.Collect(v.marksBetween(v.countsAt(revision-1).Marks, v.countsAt(revision).Marks))
}

// Children yields the versions that depend directly on s, newest first.
func (v *View) Children(s Seq) iter.Seq[Seq] {
	return func(yield func(Seq) bool) {
		for at := v.links[s].lastChild; at != 0; at = v.children[at].previous {
			if child := v.children[at].child; child <= v.totals.Versions && !yield(child) {
				return
			}
		}
	}
}

// VersionsOf returns what is from or by a source, oldest first. The caller must not change the slice.
func (v *View) VersionsOf(s SourceSeq) []Seq {
	return upTo(v.sourceVersions.of(int32(s)), v.totals.Versions)
}

// MarksOn returns the marks on all versions of the node, oldest first. The caller must not change the slice.
func (v *View) MarksOn(s Seq) []MarkSeq {
	return upTo(v.marksOfNode(v.FirstVersion(s)), v.totals.Marks)
}

// MarksOnSource returns a source's changes of trust and lifetime, oldest first. The caller must not change the slice.
func (v *View) MarksOnSource(s SourceSeq) []MarkSeq {
	return upTo(v.sourceMarks.of(int32(s)), v.totals.Marks)
}

// Quarantines returns every Quarantined mark, oldest first. The caller must not change the slice.
func (v *View) Quarantines() []MarkSeq { return upTo(v.quarantines, v.totals.Marks) }

// QuarantinedSources returns those that are quarantined, oldest first.
func (v *View) QuarantinedSources() (sources []SourceSeq) {
	for _, at := range v.Quarantines() {
		if source := v.Mark(at).Source; v.Quarantined(source) {
			sources = append(sources, source)
		}
	}
	slices.Sort(sources)
	return slices.Compact(sources)
}

// LastMark returns the latest mark of one of the kinds on this very version, with a zero Seq if there is none.
func (v *View) LastMark(s Seq, kinds ...MarkKind) Mark {
	for _, at := range slices.Backward(v.MarksOn(s)) {
		if v.marks[at].Version == s && slices.Contains(kinds, v.markKind(at)) {
			return v.Mark(at)
		}
	}
	return Mark{}
}

// FirstMark returns the earliest mark of one of the kinds on any version of the node, with a zero Seq if there is none.
func (v *View) FirstMark(s Seq, kinds ...MarkKind) Mark {
	for _, at := range v.MarksOn(s) {
		if slices.Contains(kinds, v.markKind(at)) {
			return v.Mark(at)
		}
	}
	return Mark{}
}

// Actions returns the first version of every action, oldest first. The caller must not change the slice.
func (v *View) Actions() []Seq { return upTo(v.actions, v.totals.Versions) }

// upTo returns the part of a sorted list that is no greater than last. A view uses it to hide later records.
func upTo[T ~int32](sorted []T, last T) []T {
	end, _ := slices.BinarySearch(sorted, last+1)
	return sorted[:end:end]
}
