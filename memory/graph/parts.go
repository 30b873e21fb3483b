package graph

import (
	"cmp"
	"slices"
)

// writePart is one ledger entry of a write that took several. Other entries may lie between them.
type writePart struct {
	mark     MarkSeq
	revision int64
	// first is the position of the write's first part among all parts.
	first int
}

func (t *topology) addPart(m Mark) {
	part := writePart{mark: m.Seq, revision: m.Revision, first: len(t.parts)}
	if last := len(t.parts) - 1; last >= 0 && t.markKind(t.parts[last].mark) == Continued {
		part.first = t.parts[last].first
	}
	t.parts = append(t.parts, part)
}

// partAt returns where a revision is, or would be, among the parts.
func (t *topology) partAt(revision int64) (at int, found bool) {
	return slices.BinarySearchFunc(t.parts, revision, func(part writePart, revision int64) int {
		return cmp.Compare(part.revision, revision)
	})
}

// Unfinished returns the mark that ends the latest part of a write that has more to come. It is zero if there is none.
func (v *View) Unfinished() Mark {
	after, _ := v.partAt(v.revision + 1)
	if after == 0 || v.markKind(v.parts[after-1].mark) != Continued {
		return Mark{}
	}
	return v.Mark(v.parts[after-1].mark)
}

// WriteOf returns the revision at which a write began, given that of any of its parts.
func (v *View) WriteOf(revision int64) int64 {
	if at, found := v.partAt(revision); found {
		return v.parts[v.parts[at].first].revision
	}
	return revision
}

// PartsOf returns the revisions of a write so far, given any one of them. Most writes have only that one.
func (v *View) PartsOf(revision int64) []int64 {
	at, found := v.partAt(revision)
	if !found {
		return []int64{revision}
	}
	var revisions []int64
	first := v.parts[at].first
	for _, part := range v.parts[first:] {
		if part.first != first || part.revision > v.revision {
			break
		}
		revisions = append(revisions, part.revision)
	}
	return revisions
}

// EndOf returns the revision of a write's last part so far, given any one of them.
func (v *View) EndOf(revision int64) int64 { return slices.Max(v.PartsOf(revision)) }

// Renumbering gives drafted records, and the references to them, the numbers under which they are stored.
type Renumbering struct {
	sources  shifts[SourceSeq]
	things   shifts[ThingSeq]
	versions shifts[Seq]
	// drafted counts the records that have their place, in the draft's numbers.
	drafted Counts
}

// shifts holds, in order, by how much the numbers after each point have moved.
type shifts[S ~int32] []struct{ after, by S }

func (s *shifts[S]) add(drafted, stored S) {
	*s = append(*s, struct{ after, by S }{drafted, stored - drafted})
}

func (s shifts[S]) of(seq S) S {
	at, _ := slices.BinarySearchFunc(s, seq, func(shift struct{ after, by S }, seq S) int {
		return cmp.Compare(shift.after, seq)
	})
	if at == 0 {
		return seq
	}
	return seq + s[at-1].by
}

func (s shifts[S]) all(seqs []S) []S {
	moved := slices.Clone(seqs)
	for i, seq := range moved {
		moved[i] = s.of(seq)
	}
	return moved
}

// Renumbering is for the next part of a write that was drafted on base, and whose earlier parts have these revisions.
func (v *View) Renumbering(base Counts, earlier []int64) *Renumbering {
	r := &Renumbering{drafted: base}
	for _, revision := range earlier {
		r.place(v.countsAt(revision-1), v.countsAt(revision))
	}
	r.place(v.totals.Counts, v.totals.Counts)
	return r
}

// place says that the draft's next records are stored after one count and up to another.
func (r *Renumbering) place(after, through Counts) {
	r.sources.add(r.drafted.Sources, after.Sources)
	r.things.add(r.drafted.Things, after.Things)
	r.versions.add(r.drafted.Versions, after.Versions)
	r.drafted.Sources += through.Sources - after.Sources
	r.drafted.Things += through.Things - after.Things
	r.drafted.Versions += through.Versions - after.Versions
}

func (r *Renumbering) Source(s Source) Source {
	s.Seq = r.sources.of(s.Seq)
	s.Registrar = r.sources.of(s.Registrar)
	return s
}

func (r *Renumbering) Thing(s Thing) Thing {
	s.Seq = r.things.of(s.Seq)
	return s
}

func (r *Renumbering) Version(v Version) Version {
	v.Seq = r.versions.of(v.Seq)
	v.Supersedes = r.versions.of(v.Supersedes)
	v.Parents = r.versions.all(v.Parents)
	v.From = r.sources.of(v.From)
	v.By = r.sources.all(v.By)
	relevance := v.RelevanceOrEmpty()
	relevance.About = r.things.all(relevance.About)
	relevance.Supports = r.versions.all(relevance.Supports)
	relevance.SetAside = r.versions.all(relevance.SetAside)
	v.Relevance = relevance.Stored()
	return v
}

// Mark leaves the mark's own number alone. No record refers to a mark of a later part than the first.
func (r *Renumbering) Mark(m Mark) Mark {
	m.Version = r.versions.of(m.Version)
	m.Source = r.sources.of(m.Source)
	m.By = r.sources.of(m.By)
	m.Agent = r.sources.of(m.Agent)
	m.Thing = r.things.of(m.Thing)
	m.Into = r.things.of(m.Into)
	return m
}

// RecordsSince returns those that were added after a count.
func (v *View) RecordsSince(since Counts) Records {
	records := Records{Marks: slices.Collect(v.marksBetween(since.Marks, v.totals.Marks))}
	for s := since.Sources + 1; s <= v.totals.Sources; s++ {
		records.Sources = append(records.Sources, v.Source(s))
	}
	for s := since.Things + 1; s <= v.totals.Things; s++ {
		records.Things = append(records.Things, v.Thing(s))
	}
	for s := since.Versions + 1; s <= v.totals.Versions; s++ {
		records.Versions = append(records.Versions, v.Version(s))
	}
	return records
}
