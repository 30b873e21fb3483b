package graph

import (
	"slices"
	"sort"
)

// Unused returns the versions that still have their text and that nothing has used since a time, newest first. heard
// holds the facts that messages have repeated since then, and kept reports those that must stay for another reason.
//
// A version is in use if it was written, replaced or marked since, is about a thing, is suspected or disputed, has
// an open follow-up, or is part of a change that is still to come. So is all that such a version needs. Whatever rests
// on an unused version is thus unused too, or has lost its text already.
func (v *View) Unused(since int64, heard []Seq, kept func(Seq) bool) []Seq {
	versions := sort.Search(int(v.totals.Versions), func(i int) bool { return v.versions[i+1].At >= since })
	marks := sort.Search(int(v.totals.Marks), func(i int) bool { return v.marks[i+1].At >= since })
	needed := slices.Concat(heard, v.touchedAfter(Counts{Versions: Seq(versions), Marks: MarkSeq(marks)}))
	for s := Seq(1); s <= Seq(versions); s++ {
		if v.relevances[s] != nil || len(v.suspicions[s]) > 0 || v.flags.at(s).own&disputed != 0 || kept(s) {
			needed = append(needed, s)
		}
	}
	for m := range v.marksBetween(0, MarkSeq(marks)) {
		if m.Kind == Announced && v.Announcement(m.Version).Seq == m.Seq {
			needed = append(needed, m.Version, v.Find(m.Item, 0))
		}
	}
	for _, followUp := range v.FollowUps() {
		needed = append(needed, followUp.Action)
	}
	inUse := v.neededBy(needed)
	var unused []Seq
	for s := Seq(versions); s > 0; s-- {
		if !inUse.has(s) && !v.Erased(s) {
			unused = append(unused, s)
		}
	}
	return unused
}

// StillUnused returns those of the versions that nothing has come to use after a revision.
func (v *View) StillUnused(versions []Seq, revision int64) []Seq {
	known := v.countsAt(revision)
	needed := v.touchedAfter(known)
	// A quarantine is on no version, and may have opened follow-ups.
	if len(v.Quarantines()) > len(upTo(v.quarantines, known.Marks)) {
		for _, followUp := range v.FollowUps() {
			needed = append(needed, followUp.Action)
		}
	}
	inUse := v.neededBy(needed)
	return slices.DeleteFunc(slices.Clone(versions), func(s Seq) bool { return inUse.has(s) || v.Erased(s) })
}

// touchedAfter returns the versions that later records add, replace or mark. Erasing a version is no use of it, and
// nor is Stale's own bookkeeping, whose marks have no text.
func (v *View) touchedAfter(known Counts) (touched []Seq) {
	for s := known.Versions + 1; s <= v.totals.Versions; s++ {
		touched = append(touched, s, v.versions[s].supersedes)
	}
	for m := range v.marksBetween(known.Marks, v.totals.Marks) {
		if m.Version != 0 && (m.Kind.HasText() || m.Kind == Suspected) && !v.Erased(m.Version) {
			touched = append(touched, m.Version)
		}
	}
	return touched
}

// neededBy returns the versions with all that they rest on, what replaced any of those, and the earlier calls that an
// open action repeats.
func (v *View) neededBy(versions []Seq) bitSet {
	needed := bitSet{}.through(v.totals.Versions)
	calls := map[twinKey]bool{}
	for len(versions) > 0 {
		s := versions[len(versions)-1]
		versions = versions[:len(versions)-1]
		if s == 0 || s > v.totals.Versions || needed.has(s) {
			continue
		}
		needed.set(s, true)
		versions = append(versions, v.Parents(s)...)
		versions = append(versions, v.Relevance(s).SetAside...)
		versions = append(versions, v.SupersededBy(s))
		if !v.versions[s].hasTwin || !v.openAction(s) || !v.Current(s) {
			continue
		}
		for _, key := range v.callDigests[s].twinsUnder() {
			if !calls[key] {
				calls[key] = true
				versions = append(versions, v.allTwins(key)...)
			}
		}
	}
	return needed
}

// outlived reports whether a retraction only took a version out of use along with its text.
func (v *View) outlived(m Mark) bool {
	return m.Kind == Retracted && v.LastMark(m.Version, Outlived).Revision == m.Revision
}
