package graph

import (
	"slices"
	"sort"
)

// ReplayedAction is a version of a tainted action, judged under a standing approval that is not signed yet. Its
// Obstacle ignores the condition, the caps and repeats.
type ReplayedAction struct {
	Action Seq
	// Line is the action's first version.
	Line     Seq
	At       int64
	Obstacle StandingObstacle
}

func (f *Firewall) replay(action Seq, terms StandingFields) ReplayedAction {
	v := f.view
	replayed := ReplayedAction{
		Action:   action,
		Line:     v.FirstVersion(action),
		At:       v.versions[action].At,
		Obstacle: f.obstacleApartFromCaps(action, terms, f.taintType(action)),
	}
	isControlled := f.restricted(action) || f.duplicates(action) || f.flagged(action)
	if replayed.Obstacle == "" && (isControlled || !reasonsIn(v.flags.at(action).all()).overriddenBy(byAnyApproval)) {
		replayed.Obstacle = ObstacleBlocked
	}
	return replayed
}

// ReplayStanding judges each tainted version of the agent's actions since a time, oldest first, on the
// graph as it was when the version was written. So a source that was quarantined later does not
// hide what the standing approval would have let through.
func (v *View) ReplayStanding(terms StandingFields, since int64) []ReplayedAction {
	first := Seq(1 + sort.Search(int(v.totals.Versions), func(i int) bool { return v.versions[i+1].At >= since }))
	then := newView(v.topology)
	var firewall *Firewall
	var candidates []ReplayedAction
	for s := first; s <= v.totals.Versions; s++ {
		if v.Kind(s) != Action || v.Owner(s) != terms.Agent {
			continue
		}
		if written := v.versions[s].Stamp; written.Revision > then.revision {
			then.advance(written.Revision, v.countsAt(written.Revision))
			firewall = then.Firewall(written.At)
		}
		if then.Tainted(s) && !then.HasRun(s) {
			candidates = append(candidates, firewall.replay(s, terms))
		}
	}
	return candidates
}

// TaintedActionsOf returns an agent's actions that are tainted, current and yet to run, oldest first.
func (v *View) TaintedActionsOf(agent SourceSeq) []Seq {
	var open []Seq
	for _, node := range v.Actions() {
		if s := v.Newest(node); v.Tainted(s) && v.Current(s) && !v.HasRun(s) && v.Owner(s) == agent {
			open = append(open, s)
		}
	}
	return open
}

// Releasable returns the blocked actions that a new standing approval could let run at once.
func (f *Firewall) Releasable(terms StandingFields) []Seq {
	return slices.DeleteFunc(f.view.TaintedActionsOf(terms.Agent), func(s Seq) bool {
		return f.Unpaused().State(s) != StateBlocked || f.replay(s, terms).Obstacle != ""
	})
}

// Regretted reports whether, since a version of an action was written, a person has rejected
// the action, or something beneath it has been retracted, corrected or quarantined.
func (v *View) Regretted(action Seq) bool {
	return slices.ContainsFunc(v.MovesSince(v.versions[action].Revision, action), func(m Move) bool {
		return m.Kind.traits().opensFollowUps && (m.Kind == Rejected || v.FirstVersion(m.Version) != v.FirstVersion(action))
	})
}
