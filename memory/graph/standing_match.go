package graph

import "slices"

// StandingObstacle says why a waiver does not let an action run, although the action meets its condition.
type StandingObstacle string

const (
	// ObstacleBlocked means that the taint is waived, and the action is stale, disputed or a repeat.
	ObstacleBlocked StandingObstacle = "other-blockers"
	ObstacleCap     StandingObstacle = "cap-reached"
	// ObstacleTaint is a quarantine, a source whose trust was taken away, or an untrusted one of another type.
	ObstacleTaint StandingObstacle = "other-taint"
	// ObstaclePerson means that a person's approval of the action was withdrawn, so it stays with people.
	ObstaclePerson  StandingObstacle = "approval-withdrawn"
	ObstacleExpired StandingObstacle = "expired"
	ObstacleRevoked StandingObstacle = "revoked"
)

// obstacles is in order of nearness to running.
var obstacles = []StandingObstacle{
	"",
	ObstacleBlocked,
	ObstacleCap,
	ObstacleTaint,
	ObstaclePerson,
	ObstacleExpired,
	ObstacleRevoked,
}

// StandingMatch is how a waiver bears on an action. Under is zero if none does.
type StandingMatch struct {
	Under    MarkSeq
	Amount   int64
	Obstacle StandingObstacle
}

func (c StandingMatch) applies() bool { return c.Under != 0 && c.Obstacle == "" }

// StandingMatch returns the oldest waiver that waives an action's taint, or else the one that comes nearest.
func (f *Firewall) StandingMatch(action Seq) StandingMatch {
	if len(f.view.signed) == 0 || !f.view.Tainted(action) {
		return StandingMatch{}
	}
	return f.matchOf(action, func() int64 { return f.taintType(action) })
}

func (f *Firewall) matchOf(action Seq, taintType func() int64) StandingMatch {
	var best StandingMatch
	for _, at := range f.view.MarksOn(action) {
		match := &f.view.marks[at]
		if match.Kind != Matched || match.Version != action {
			continue
		}
		cover := StandingMatch{match.Under, match.Amount, f.standingObstacle(match, taintType)}
		if best.Under == 0 || slices.Index(obstacles, cover.Obstacle) < slices.Index(obstacles, best.Obstacle) {
			best = cover
		}
	}
	return best
}

func (f *Firewall) standingObstacle(match *Mark, taintType func() int64) StandingObstacle {
	v := f.view
	terms := f.view.marks[match.Under].StandingFields
	if lapse := v.Lapse(match.Under, f.now); lapse != "" {
		return lapse
	}
	if gap := f.obstacleApartFromCaps(match.Version, terms, taintType()); gap != "" {
		return gap
	}
	if !v.Spending(match.Under).Fits(terms, f.now, match.Amount) {
		return ObstacleCap
	}
	return ""
}

func (f *Firewall) obstacleApartFromCaps(action Seq, terms StandingFields, taintType int64) StandingObstacle {
	if approval := f.Approval(action); approval != nil && approval.Withdrawal != "" {
		return ObstaclePerson
	}
	if taintType != terms.TypeKey || f.view.Quarantined(terms.Agent) {
		return ObstacleTaint
	}
	return ""
}

// unwaivable is the type of a taint that no one waiver can waive. Type keys are positive.
const unwaivable = -1

func mergeTaintTypes(a, b int64) int64 {
	switch {
	case a == 0:
		return b
	case b == 0 || a == b:
		return a
	default:
		return unwaivable
	}
}

// taintType returns the TypeKey shared by all the sources that taint s, and zero if none does.
// It visits each tainted version once, however many actions rest on it.
func (f *Firewall) taintType(s Seq) int64 {
	v := f.view
	if known := f.taintTypes[s]; known != 0 || !v.Tainted(s) {
		return known
	}
	if f.taintTypes == nil {
		f.taintTypes = map[Seq]int64{}
	}
	w := v.startWalk([]Seq{s})
	defer w.done()
	for at := 0; at < len(w.reached); at++ {
		for _, parent := range v.Parents(w.reached[at].Seq) {
			if v.Tainted(parent) && f.taintTypes[parent] == 0 {
				w.visit(parent, 0, -1)
			}
		}
	}
	slices.SortFunc(w.reached, func(a, b Reached) int { return int(a.Seq - b.Seq) })
	for _, r := range w.reached {
		merged := v.ownTaintType(r.Seq)
		for _, parent := range v.Parents(r.Seq) {
			merged = mergeTaintTypes(merged, f.taintTypes[parent])
		}
		f.taintTypes[r.Seq] = merged
	}
	return f.taintTypes[s]
}

// ownTaintType is a TypeKey only for the ordinary taint of a source that nobody has raised an alarm on.
func (v *View) ownTaintType(s Seq) int64 {
	from := v.From(s)
	switch trust := v.trust[from]; {
	case v.flags[s].own&tainted == 0:
		return 0
	case trust.quarantined || trust.lowered || v.sources[from].TypeKey == 0 || slices.ContainsFunc(v.By(s), v.Quarantined):
		return unwaivable
	default:
		return v.sources[from].TypeKey
	}
}

// explainStanding returns the waiver that a verdict names.
func (f *Firewall) explainStanding(action Seq, state State) StandingMatch {
	switch {
	case state == StateExecuted:
		ran := f.view.Execution(action)
		return StandingMatch{Under: ran.Under, Amount: ran.Amount}
	case state == StateCovered:
		return f.StandingMatch(action)
	case !state.Approvable():
		return StandingMatch{}
	}
	cover := f.StandingMatch(action)
	if cover.applies() {
		cover.Obstacle = ObstacleBlocked
	}
	return cover
}
