package graph

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"slices"
	"strconv"
	"strings"
)

// Move is one change to a node or to a source. A replacement has no Seq; its Version is the
// one replaced.
type Move = Mark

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
	lines := map[Seq]bool{}
	sources := map[SourceSeq]bool{}
	holds := map[MarkSeq]bool{}
	addSource := func(s SourceSeq) {
		if v.trust[s].moved > revision && !sources[s] {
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
		if v.line(r.Seq).moved <= revision || lines[v.FirstVersion(r.Seq)] {
			continue
		}
		lines[v.FirstVersion(r.Seq)] = true
		for s := v.Newest(r.Seq); v.versions[s].supersedes != 0 && v.versions[s].Revision > revision; s = v.versions[s].supersedes {
			moves = append(moves, v.replacement(s))
		}
		for _, m := range v.MarksOn(r.Seq) {
			if mark := v.marks[m]; mark.Revision > revision && mark.Kind.traits().withdrawsApprovals {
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
		if v.marks[m].Revision > revision {
			moves = append(moves, v.marks[m])
		}
	}
	return moves
}

func oldestFirst(a, b Move) int { return cmp.Compare(a.Revision, b.Revision) }

// Subject is what a decision is about.
type Subject struct {
	Versions []Seq
	Sources  []SourceSeq
}

// SubjectOf returns what a decision on a node is about: its newest version, the newest
// versions of its parents, and its source.
func (v *View) SubjectOf(s Seq) Subject {
	subject := Subject{Versions: []Seq{v.Newest(s)}}
	for _, parent := range v.Parents(s) {
		subject.Versions = append(subject.Versions, v.Newest(parent))
	}
	if from := v.From(s); from != 0 {
		subject.Sources = []SourceSeq{from}
	}
	return subject
}

// Basis is a token for the versions and trust that a decision is about, and for what people have decided
// about an action's call. It changes when they do and not otherwise. It leads with a revision, so that
// a conflict can say what moved since.
func (v *View) Basis(subject Subject) string {
	var since int64
	state := make([]byte, 0, 64)
	for _, s := range subject.Versions {
		since = max(since, v.versions[s].Revision, v.LastMark(s, Retracted, Rejected, Endorsed).Revision)
		since = max(since, v.lastDecision(s).Revision)
		state = binary.AppendVarint(state, int64(s))
		state = binary.AppendVarint(state, v.versions[s].At)
		state = append(state, byte(v.statusIndex(s)), byte(bit(v.Tainted(s))))
	}
	for _, s := range subject.Sources {
		since = max(since, v.trust[s].moved)
		state = binary.AppendVarint(state, v.sources[s].At)
	}
	sum := sha256.Sum256(state)
	return string(hex.AppendEncode(append(strconv.AppendInt(state[:0], since, 10), '-'), sum[:6]))
}

// MovesSinceBasis returns what has happened to a subject since it had the given basis.
func (v *View) MovesSinceBasis(subject Subject, basis string) []Move {
	digits, _, _ := strings.Cut(basis, "-")
	since, err := strconv.ParseInt(digits, 10, 64)
	if err != nil {
		return nil
	}
	return v.MovesOf(subject, since)
}

// MovesOf returns what has happened to a subject after a revision, apart from the coming and going of review items.
func (v *View) MovesOf(subject Subject, since int64) []Move {
	var moves []Move
	listed := map[SourceSeq]bool{}
	for _, s := range subject.Sources {
		listed[s] = true
		moves = append(moves, v.SourceMovesSince(since, s)...)
	}
	moves = append(
		moves,
		slices.DeleteFunc(
			v.MovesSince(since, subject.Versions...), func(m Move) bool { return m.Item != "" || listed[m.Source] },
		)...)
	return v.withDecisions(moves, since, subject.Versions...)
}
