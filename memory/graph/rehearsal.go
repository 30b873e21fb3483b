package graph

import (
	"slices"
	"sort"
)

// Candidate is a version of a tainted action, judged under a waiver that is not signed yet.
// Its Gap leaves out the condition and the caps, and takes no action for a repeat.
type Candidate struct {
	Action, Line Seq
	At           int64
	Gap          Gap
}

func (f *Firewall) candidate(action Seq, terms Grant) Candidate {
	v := f.view
	c := Candidate{action, v.Line(action), v.versions[action].At, f.gapApartFromCaps(action, terms, f.taintType(action))}
	if c.Gap == "" && !reasonsIn(v.flags[action].all()).overriddenBy(byAnyApproval) {
		c.Gap = GapBlocked
	}
	return c
}

// Rehearse judges each tainted version of the agent's actions since a time, oldest first, on the
// graph as it was when the version was written. So a source that was quarantined later does not
// hide what the waiver would have let through.
func (v *View) Rehearse(terms Grant, since int64) []Candidate {
	first := Seq(1 + sort.Search(int(v.totals.Versions), func(i int) bool { return v.versions[i+1].At >= since }))
	then := newView(v.topology)
	var judge *Firewall
	var candidates []Candidate
	for s := first; s <= v.totals.Versions; s++ {
		if v.Kind(s) != Action || v.Owner(s) != terms.Agent {
			continue
		}
		if written := v.versions[s].Stamp; written.Revision > then.revision {
			then.advance(written.Revision, v.countsAt(written.Revision))
			judge = then.Firewall(written.At)
		}
		if then.Tainted(s) && !then.HasRun(s) {
			candidates = append(candidates, judge.candidate(s, terms))
		}
	}
	return candidates
}

// TaintedActionsOf returns an agent's actions that are tainted, current and yet to run, oldest first.
func (v *View) TaintedActionsOf(agent SourceSeq) []Seq {
	var open []Seq
	for _, line := range v.Actions() {
		if s := v.Newest(line); v.Tainted(s) && v.Current(s) && !v.HasRun(s) && v.Owner(s) == agent {
			open = append(open, s)
		}
	}
	return open
}

// Releasable returns the blocked actions that a new waiver could let run at once.
func (f *Firewall) Releasable(terms Grant) []Seq {
	return slices.DeleteFunc(f.view.TaintedActionsOf(terms.Agent), func(s Seq) bool {
		return f.State(s) != StateBlocked || f.candidate(s, terms).Gap != ""
	})
}

// Regretted reports whether, since a version of an action was written, a person has rejected
// the action, or something beneath it has been retracted, corrected or quarantined.
func (v *View) Regretted(action Seq) bool {
	return slices.ContainsFunc(v.MovesSince(v.versions[action].Revision, action), func(m Move) bool {
		return m.Kind.traits().opensFollowUps && (m.Kind == Rejected || v.Line(m.Version) != v.Line(action))
	})
}
