package graph

import (
	"cmp"
	"slices"
)

// Move is one change to a node or to a source. A replacement has no Seq; its Version is the
// one replaced.
type Move = Mark

// replacement returns the move in which a version superseded the one before it.
func (v *View) replacement(by Seq) Move {
	version := &v.versions[by]
	writers := v.By(by)
	move := Move{Stamp: version.Stamp, Kind: Replaced, Version: version.supersedes, By: writers[len(writers)-1]}
	if version.correction {
		move.Kind = Corrected
	}
	return move
}

// MovesSince returns what has happened after a revision to the given versions, their
// ancestors, and the sources, endorsers and things of them all, oldest first.
func (v *View) MovesSince(revision int64, from ...Seq) []Move {
	w := v.ancestry(0, from...)
	defer w.done()
	var moves []Move
	nodes := map[Seq]bool{}
	sources := map[SourceSeq]bool{}
	holds := map[MarkSeq]bool{}
	addSource := func(s SourceSeq) {
		if v.sourceState(s).moved > revision && !sources[s] {
			sources[s] = true
			moves = append(moves, v.SourceMovesSince(revision, s)...)
		}
	}
	for _, r := range w.reached {
		for _, hold := range v.holdMoves(r.Seq) {
			if hold.Revision > revision && !holds[hold.Seq] {
				holds[hold.Seq] = true
				moves = append(moves, hold)
			}
		}
		addSource(v.From(r.Seq))
		addSource(v.Endorser(r.Seq))
		for _, by := range v.By(r.Seq) {
			addSource(by)
		}
		if v.nodeState(r.Seq).moved <= revision || nodes[v.FirstVersion(r.Seq)] {
			continue
		}
		nodes[v.FirstVersion(r.Seq)] = true
		s := v.Newest(r.Seq)
		for v.versions[s].supersedes != 0 && v.versions[s].Revision > revision {
			moves = append(moves, v.replacement(s))
			s = v.versions[s].supersedes
		}
		for _, m := range v.MarksOn(r.Seq) {
			if mark := v.Mark(m); mark.Revision > revision && mark.Kind.traits().withdrawsApprovals {
				moves = append(moves, mark)
			}
		}
	}
	slices.SortStableFunc(moves, oldestFirst)
	return moves
}

// SourceMovesSince returns the changes to a source's trust after a revision, oldest first.
func (v *View) SourceMovesSince(revision int64, s SourceSeq) []Move {
	var moves []Move
	for _, m := range v.MarksOnSource(s) {
		if v.marks[m].Revision > revision && v.markKind(m) != LifetimeSet {
			moves = append(moves, v.Mark(m))
		}
	}
	return moves
}

func oldestFirst(a, b Move) int { return cmp.Compare(a.Revision, b.Revision) }
