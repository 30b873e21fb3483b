package graph

import "slices"

// StandingObstacle says why a standing approval does not let an action run, although the action meets its condition.
type StandingObstacle string

const (
	// ObstacleBlocked means that the taint is waived, and the action is blocked for another reason.
	ObstacleBlocked StandingObstacle = "other-blockers"
	ObstacleCap     StandingObstacle = "cap-reached"
	// ObstacleUnsigned means that the action's tool needs more people than have signed.
	ObstacleUnsigned StandingObstacle = "needs-signatures"
	// ObstacleTaint is a quarantine, a source whose trust was taken away, or an untrusted one of another type.
	ObstacleTaint StandingObstacle = "other-taint"
	// ObstaclePerson means that a person's approval of the action was withdrawn, so it stays with people.
	ObstaclePerson  StandingObstacle = "approval-withdrawn"
	ObstacleExpired StandingObstacle = "expired"
	ObstacleRevoked StandingObstacle = "revoked"
)

// obstacles is in order of how near each leaves an action to running, nearest first.
var obstacles = []StandingObstacle{
	"",
	ObstacleBlocked,
	ObstacleCap,
	ObstacleUnsigned,
	ObstacleTaint,
	ObstaclePerson,
	ObstacleExpired,
	ObstacleRevoked,
}

// StandingMatch says how a standing approval applies to an action. Under is zero if the action matches none.
type StandingMatch struct {
	Under    MarkSeq
	Amount   int64
	Key      int64
	Obstacle StandingObstacle
}

// applies reports whether the standing approval waives the action's taint.
func (m StandingMatch) applies() bool { return m.Under != 0 && m.Obstacle == "" }

// StandingMatch returns the oldest standing approval that waives an action's taint, or else the one that comes nearest.
func (f *Firewall) StandingMatch(action Seq) StandingMatch {
	if len(f.view.signed) == 0 || !f.view.Tainted(action) {
		return StandingMatch{}
	}
	return f.matchOf(action, func() int64 { return f.taintType(action) })
}

func (f *Firewall) matchOf(action Seq, taintType func() int64) StandingMatch {
	var best StandingMatch
	for _, at := range f.view.MarksOn(action) {
		mark := f.view.Mark(at)
		if mark.Kind != Matched || mark.Version != action {
			continue
		}
		match := StandingMatch{mark.Under, mark.Amount, mark.Key, f.standingObstacle(&mark, taintType)}
		if best.Under == 0 || slices.Index(obstacles, match.Obstacle) < slices.Index(obstacles, best.Obstacle) {
			best = match
		}
	}
	return best
}

func (f *Firewall) standingObstacle(mark *Mark, taintType func() int64) StandingObstacle {
	v := f.view
	terms := v.Mark(mark.Under).StandingFields
	if lapse := v.Lapse(mark.Under, f.now); lapse != "" {
		return lapse
	}
	if obstacle := f.obstacleApartFromCaps(mark.Version, terms, taintType()); obstacle != "" {
		return obstacle
	}
	if v.lacksSignatures(*mark) {
		return ObstacleUnsigned
	}
	if !v.hasRoom(mark, f.now) {
		return ObstacleCap
	}
	return ""
}

func (f *Firewall) obstacleApartFromCaps(action Seq, terms StandingFields, taintType int64) StandingObstacle {
	if f.staysWithPeople(action) {
		return ObstaclePerson
	}
	waived := taintType == terms.TypeKey || terms.TypeKey == AnyType && taintType != unwaivable
	if !waived || f.view.Quarantined(terms.Agent) {
		return ObstacleTaint
	}
	return ""
}

// staysWithPeople reports whether a person's approval of an action has been withdrawn. The exception is a traced
// action that has a new version because its records changed, since that version is judged afresh.
func (f *Firewall) staysWithPeople(action Seq) bool {
	approval := f.Approval(action)
	if !approval.IsWithdrawn() {
		return false
	}
	judgedAfresh := f.view.Traced(action) && approval.Withdrawal == WithdrawnMoved && approval.Mark.Version != action
	return !judgedAfresh
}

// The TypeKey of a source is odd and positive, so none of these can be one.
const (
	// AnyType is the TypeKey of a standing approval that waives sources of every type. As the type of a taint, it
	// means that only such an approval can waive it.
	AnyType = 2
	// unwaivable is the type of a taint that no standing approval can waive.
	unwaivable = -1
)

func mergeTaintTypes(a, b int64) int64 {
	switch {
	case a == 0:
		return b
	case b == 0 || a == b:
		return a
	case a == unwaivable || b == unwaivable:
		return unwaivable
	default:
		return AnyType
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

// ownTaintType returns the TypeKey of the untrusted source that taints this very version, or zero. It returns
// unwaivable if a quarantine is involved, or if a declared fact has lost the trust that it had.
func (v *View) ownTaintType(s Seq) int64 {
	from := v.From(s)
	trust := v.sourceState(from)
	switch {
	case v.flags.at(s).own&tainted == 0:
		return 0
	case trust.quarantined, slices.ContainsFunc(v.By(s), v.Quarantined):
		return unwaivable
	case trust.lowered && !v.Traced(s), v.flags.at(s).marked&endorsed != 0:
		// A tainted fact that was endorsed has had its endorser quarantined.
		return unwaivable
	case trust.lowered, v.sources[from].TypeKey == 0:
		return AnyType
	default:
		return v.sources[from].TypeKey
	}
}

// explainStanding returns the standing approval that a verdict names.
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
	match := f.StandingMatch(action)
	if match.applies() {
		match.Obstacle = ObstacleBlocked
	}
	return match
}
