package graph

import "slices"

// State is where a version of an action stands with the firewall.
type State string

const (
	StateBlocked State = "blocked"
	// StateWithdrawn is blocked again after an approval.
	StateWithdrawn State = "withdrawn"
	// StateHeld is blocked by a recall's hold, which no approval overrides.
	StateHeld State = "held"
	// StatePaused is blocked until an admin resumes its agent, or the workspace.
	StatePaused State = "paused"
	// StateRestricted is blocked because its tool is only for other agents.
	StateRestricted State = "restricted"
	// StateApproved is allowed only because a person said so.
	StateApproved State = "approved"
	// StateCovered is allowed only because a standing approval waives its taint.
	StateCovered    State = "covered"
	StateAllowed    State = "allowed"
	StateExecuted   State = "executed"
	StateRejected   State = "rejected"
	StateRetracted  State = "retracted"
	StateSuperseded State = "superseded"
)

func (s State) Allowed() bool { return s == StateAllowed || s == StateApproved || s == StateCovered }

// Approvable reports whether a person's approval would let the action run.
func (s State) Approvable() bool { return s == StateBlocked || s == StateWithdrawn }

// Stopped reports whether the action waits for a person, to approve it or to end what no approval overrides.
func (s State) Stopped() bool { return slices.Contains(StoppedStates, s) }

// StoppedStates lists the states in which an action waits for a person.
var StoppedStates = []State{StateBlocked, StateWithdrawn, StateHeld, StatePaused, StateRestricted}

// Firewall judges actions at one moment. It remembers what it learns about equal actions,
// so judging many takes time in proportion to their number. It is for one goroutine.
type Firewall struct {
	view       *View
	now        int64
	seen       map[twinKey]twinGroup
	taintTypes map[Seq]int64
	// ignoresPauses is set on the firewall that Unpaused returns, and keeps in unpaused.
	ignoresPauses bool
	unpaused      *Firewall
}

// Firewall takes the time, in the unit of Stamp.At, because approvals expire.
func (v *View) Firewall(now int64) *Firewall { return &Firewall{view: v, now: now} }

// State is the one place that decides whether an action may run.
func (f *Firewall) State(action Seq) State {
	v := f.view
	flags := v.flags.at(action)
	switch {
	case flags.own&executed != 0:
		return StateExecuted
	case flags.own&superseded != 0:
		return StateSuperseded
	case v.rejection(action).Seq != 0:
		return StateRejected
	case flags.own&retracted != 0:
		return StateRetracted
	}
	reasons := f.reasonsAgainst(action, flags.all())
	if reasons == 0 {
		return StateAllowed
	}
	if state := reasons.barring(); state != "" {
		return state
	}
	switch approval := f.Approval(action); {
	case approval != nil && approval.Withdrawal == "":
		return StateApproved
	case reasons.overriddenBy(byAnyApproval) && f.StandingMatch(action).applies():
		return StateCovered
	case approval == nil || approval.Withdrawal == Incomplete:
		return StateBlocked
	default:
		return StateWithdrawn
	}
}

// Verdict is a state with its explanation.
type Verdict struct {
	State    State
	Blockers Blockers
	// AncestryHash is set whenever there are blockers.
	AncestryHash string
	Approval     *Approval
	Standing     StandingMatch
	// Waiting counts the changes to ancestors that wait for review, trusted or not.
	Waiting int
}

// Verdict returns an action's state, and explains it.
func (f *Firewall) Verdict(action Seq) Verdict {
	v := f.view
	verdict := Verdict{State: f.State(action), Approval: f.Approval(action)}
	verdict.Standing = f.explainStanding(action, verdict.State)
	if verdict.State == StateAllowed && v.flags.at(action).below&waiting == 0 {
		return verdict
	}
	w := v.ancestry(0, action)
	defer w.done()

	verdict.Blockers = f.blockers(w)
	if v.flags.at(action).all()&waiting != 0 {
		verdict.Waiting = v.waitingIn(w)
	}
	if verdict.Blockers.Total > 0 {
		decision := v.pinnedDecision(action, verdict.Approval)
		duplicated := v.Mark(v.duplication(action).since)
		verdict.AncestryHash = v.ancestryHash(action, max(v.lastMove(w), decision.Revision, duplicated.Revision))
	}
	return verdict
}

// waitingIn counts the open review items about any node in the walk. An item with several candidates has one mark for
// each, side by side. Only the first of them that is on a node of the walk is counted.
func (v *View) waitingIn(w *walk) (count int) {
	var nodes []Seq
	for _, r := range w.reached {
		if v.flags.at(r.Seq).own&waiting != 0 {
			nodes = append(nodes, v.FirstVersion(r.Seq))
		}
	}
	if len(nodes) == 1 {
		return v.WaitingOn(nodes[0])
	}
	nodes = slices.Compact(slices.Sorted(slices.Values(nodes)))
	counted := func(m MarkSeq) bool {
		for ; v.continues(m); m-- {
			if _, among := slices.BinarySearch(nodes, v.FirstVersion(v.marks[m-1].Version)); among {
				return true
			}
		}
		return false
	}
	for _, node := range nodes {
		for _, m := range v.MarksOn(node) {
			if opens := v.markKind(m).traits().opensItem; opens != 0 && !counted(m) {
				count += int(opens)
			}
		}
	}
	return count
}

// rejection returns the mark by which a person retracted this version, with a zero Seq if none did.
func (v *View) rejection(action Seq) Mark {
	if v.flags.at(action).own&retracted == 0 {
		return Mark{}
	}
	return v.LastMark(action, Rejected)
}
