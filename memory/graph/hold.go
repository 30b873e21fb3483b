package graph

import "slices"

// recallMarks holds, for each version or thing, the ids of the recalls that have a mark in force on it.
type recallMarks[K Seq | ThingSeq] map[K][]string

func (r recallMarks[K]) set(key K, recall string, inForce bool) {
	recalls := slices.DeleteFunc(r[key], func(id string) bool { return id == recall })
	if inForce {
		recalls = append(recalls, recall)
	}
	r[key] = recalls
	if len(recalls) == 0 {
		delete(r, key)
	}
}

func (r recallMarks[K]) clone() recallMarks[K] {
	cloned := make(recallMarks[K], len(r))
	for key, recalls := range r {
		cloned[key] = slices.Clone(recalls)
	}
	return cloned
}

func (r recallMarks[K]) of(recall string) []K {
	var keys []K
	for key, recalls := range r {
		if slices.Contains(recalls, recall) {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return keys
}

// HasRecalls reports whether the workspace has ever had a recall.
func (t *topology) HasRecalls() bool { return t.recalled }

// SuspectedBy returns the recalls that have marked this very version. The caller must not change the slice.
func (v *View) SuspectedBy(s Seq) []string { return v.suspicions[s] }

// HeldBy returns the recalls that hold a thing. The caller must not change the slice.
func (v *View) HeldBy(s ThingSeq) []string { return v.holds[s] }

// Suspects returns the versions that a recall has marked, oldest first.
func (v *View) Suspects(recall string) []Seq { return v.suspicions.of(recall) }

// Holdings returns the things that a recall holds, oldest first.
func (v *View) Holdings(recall string) []ThingSeq { return v.holds.of(recall) }

// Held reports whether s or an ancestor is about a thing that a recall holds.
func (v *View) Held(s Seq) bool { return v.flags.at(s).all()&held != 0 }

// heldThings returns the held things that this very version is about.
func (v *View) heldThings(s Seq) []ThingSeq {
	if len(v.holds) == 0 {
		return nil
	}
	var things []ThingSeq
	for _, about := range v.Relevance(s).About {
		if len(v.holds[about]) > 0 {
			things = append(things, about)
		}
	}
	return things
}

// holdMoves returns the marks that held or lifted what this very version is about, each with that version.
func (v *View) holdMoves(s Seq) []Move {
	if len(v.holdMarks) == 0 {
		return nil
	}
	var moves []Move
	for _, thing := range v.Relevance(s).About {
		for _, at := range upTo(v.holdMarks[thing], v.totals.Marks) {
			move := v.Mark(at)
			move.Version = s
			moves = append(moves, move)
		}
	}
	return moves
}

// lastHoldMove returns the last revision that held or lifted anything that a version in the walk is about.
func (v *View) lastHoldMove(w *walk) int64 {
	if len(v.holdMarks) == 0 {
		return 0
	}
	var last MarkSeq
	for _, r := range w.reached {
		for _, thing := range v.Relevance(r.Seq).About {
			if marks := upTo(v.holdMarks[thing], v.totals.Marks); len(marks) > 0 {
				last = max(last, marks[len(marks)-1])
			}
		}
	}
	return v.marks[last].Revision
}

func (v *View) markThing(m Mark) {
	if m.Kind == Held || m.Kind == Lifted {
		v.holds.set(m.Thing, m.Item, m.Kind == Held)
		v.dirty.add(v.VersionsAbout(m.Thing)...)
	}
}
