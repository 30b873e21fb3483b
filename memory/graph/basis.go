package graph

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"slices"
	"strconv"
	"strings"
)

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
		since = max(since, v.sourceState(s).moved)
		state = binary.AppendVarint(state, v.sources[s].At)
	}
	sum := sha256.Sum256(state)
	token := strconv.AppendInt(state[:0], since, 10)
	token = append(token, '-')
	return string(hex.AppendEncode(token, sum[:6]))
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
	skip := func(m Move) bool { return m.Item != "" || listed[m.Source] }
	beneath := slices.DeleteFunc(v.MovesSince(since, subject.Versions...), skip)
	moves = append(moves, beneath...)
	return v.withDecisions(moves, since, subject.Versions...)
}
