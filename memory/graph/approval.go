package graph

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
)

// Withdrawal says why an approval no longer counts.
type Withdrawal string

const (
	WithdrawnRevoked Withdrawal = "revoked"
	WithdrawnExpired Withdrawal = "expired"
	WithdrawnMoved   Withdrawal = "ancestry-changed"
	// WithdrawnRejected means that a person has since rejected another action with the same call.
	WithdrawnRejected Withdrawal = "call-rejected"
	// WithdrawnQuarantined means that whoever gave it has been quarantined.
	WithdrawnQuarantined Withdrawal = "approver-quarantined"
	// WithdrawnDuplicated means that another action has since been found to do the same deed, and has run.
	WithdrawnDuplicated Withdrawal = "duplicate-claimed"
	// Incomplete is no withdrawal: the action needs more people's approvals than it has.
	Incomplete Withdrawal = "incomplete"
)

// Approval is the latest approval given to any version of an action or, where several are needed, the latest that
// counts.
type Approval struct {
	Mark Mark
	// Withdrawal is empty while the approval lets the action run.
	Withdrawal Withdrawal
	// Revocation is the mark that revoked it, if one did.
	Revocation Mark
	// Alarm is the rejection, the quarantine or the other claim that withdrew it, if one did.
	Alarm Mark
	// Counted holds the approvals that count, oldest first.
	Counted []Mark
}

// IsWithdrawn reports whether an approval was given, and no longer counts.
func (a *Approval) IsWithdrawn() bool {
	return a != nil && a.Withdrawal != "" && a.Withdrawal != Incomplete
}

// Until returns when the first of the approvals that count expires, or zero if none does.
func (a *Approval) Until() (until int64) {
	for _, mark := range a.Counted {
		if until == 0 || mark.Until != 0 && mark.Until < until {
			until = mark.Until
		}
	}
	return until
}

// Approval returns nil if no version of the action was ever approved.
func (f *Firewall) Approval(action Seq) *Approval {
	v := f.view
	latest := v.Mark(v.nodeState(action).approval)
	if latest.Seq == 0 {
		return nil
	}
	approval := f.judgeApproval(action, latest)
	needed := v.ApprovalsNeeded(action)
	if needed == 1 {
		return approval
	}
	counted := f.countedApprovals(action)
	switch {
	case len(counted) >= needed:
		return &Approval{Mark: counted[len(counted)-1], Counted: counted}
	case len(counted) > 0:
		return &Approval{Mark: counted[len(counted)-1], Counted: counted, Withdrawal: Incomplete}
	case approval.Withdrawal == "":
		return &Approval{Mark: latest, Withdrawal: Incomplete}
	default:
		return approval
	}
}

// judgeApproval says whether one person's approval still stands.
func (f *Firewall) judgeApproval(action Seq, mark Mark) *Approval {
	v := f.view
	approval := &Approval{Mark: mark}
	now := f.now
	if ran := v.Execution(action); ran.Seq != 0 {
		// An approval that was used in time does not expire afterwards.
		now = ran.At
	}
	revocation := v.LastMark(mark.Version, Revoked)
	rejection := v.lastRejection(action)
	quarantine := v.quarantineOfSigner(mark)
	duplication := v.duplication(action)
	switch {
	case revocation.Seq > mark.Seq:
		approval.Withdrawal = WithdrawnRevoked
		approval.Revocation = revocation
	case mark.Version != action || v.lastMoveUnder(action) > mark.Revision:
		approval.Withdrawal = WithdrawnMoved
	case quarantine.Seq != 0:
		approval.Withdrawal = WithdrawnQuarantined
		approval.Alarm = quarantine
	case rejection.Seq > mark.Seq:
		approval.Withdrawal = WithdrawnRejected
		approval.Alarm = rejection
	case duplication.since > mark.Seq:
		approval.Withdrawal = WithdrawnDuplicated
		approval.Alarm = v.Mark(duplication.claim)
	case mark.Until != 0 && now >= mark.Until:
		approval.Withdrawal = WithdrawnExpired
	default:
		approval.Counted = []Mark{mark}
	}
	return approval
}

// countedApprovals returns the approvals that stand, one for each person who did not propose the action.
func (f *Firewall) countedApprovals(action Seq) []Mark {
	v := f.view
	leftOut := v.Proposers(action)
	var counted []Mark
	for _, mark := range v.approvalsOf(action) {
		if !slices.Contains(leftOut, mark.By) && f.judgeApproval(action, mark).Withdrawal == "" {
			counted = append(counted, mark)
			leftOut = append(leftOut, mark.By)
		}
	}
	return counted
}

// approvalsOf returns the approvals that an action may rely on, oldest first, whether or not they still stand.
func (v *View) approvalsOf(action Seq) []Mark {
	latest := v.nodeState(action).approval
	if latest == 0 {
		return nil
	}
	if v.ApprovalsNeeded(action) == 1 {
		return []Mark{v.Mark(latest)}
	}
	var approvals []Mark
	for _, at := range v.MarksOn(action) {
		if v.markKind(at) == Approved && v.marks[at].Version == action {
			approvals = append(approvals, v.Mark(at))
		}
	}
	return approvals
}

// Proposers returns whoever first wrote an action, and each who has changed its call since.
func (v *View) Proposers(action Seq) []SourceSeq {
	proposers := []SourceSeq{v.Owner(action)}
	for s := action; v.versions[s].supersedes != 0; s = v.versions[s].supersedes {
		if v.callDigests[s].PayloadKey != v.callDigests[v.versions[s].supersedes].PayloadKey {
			proposers = append(proposers, v.By(s)[len(v.By(s))-1])
		}
	}
	return proposers
}

// lastMoveUnder returns the lastMove of a version and its ancestors.
func (v *View) lastMoveUnder(s Seq) int64 {
	w := v.ancestry(0, s)
	defer w.done()
	return v.lastMove(w)
}

// lastMove returns the last revision that replaced, retracted, endorsed or disputed any node
// in the walk, held or lifted what one is about, or set the trust or quarantine of any of their sources or endorsers.
func (v *View) lastMove(w *walk) int64 {
	// The first version of the walk is newer than all the rest. So the loop can skip any node to which nothing has
	// happened since it was written.
	last := max(v.nodeState(w.reached[0].Seq).moved, v.lastHoldMove(w))
	// Most versions have the same writer as the one before.
	var writer SourceSeq
	for _, r := range w.reached {
		links := &v.links[r.Seq]
		if links.from != 0 {
			last = max(last, v.sourceState(links.from).moved)
		}
		if v.nodeStates.has(links.node) {
			last = max(last, v.nodeState(r.Seq).moved, v.sourceState(v.Endorser(r.Seq)).moved)
		}
		for _, by := range v.By(r.Seq) {
			if by != writer {
				writer = by
				last = max(last, v.sourceState(by).moved)
			}
		}
	}
	return last
}

// ancestryHash pins a version of an action to the state of everything beneath it, and to what people
// have decided about its call. lastMove is the revision of the latest change to either.
//
// A version's ancestry never changes, and every later move in it has a higher revision than
// all before. So the revision of the last move stands for the whole state, and the hash can
// never come back to an earlier value. The move's time is included because a restored
// database gives out the same revisions again.
func (v *View) ancestryHash(action Seq, lastMove int64) string {
	counts := v.countsAt(lastMove)
	digests := v.callDigests[action]
	at := max(v.versions[counts.Versions].At, v.marks[counts.Marks].At)
	state := fmt.Appendf(
		nil, "%s %d %d %d %d %d",
		v.Ref(action), v.versions[action].At, digests.TextKey, digests.PayloadKey, lastMove, at,
	)
	sum := sha256.Sum256(state)
	return hex.EncodeToString(sum[:])
}

// MovesSinceHash returns what has happened under an action, or to its call, since it had the given ancestry hash.
// For a hash that this version never had, that is all since the version before.
func (v *View) MovesSinceHash(action Seq, hash string) []Move {
	before := v.versions[action].Revision - 1
	moves := v.MovesSince(before, action)
	if claim := v.Mark(v.duplication(action).claim); claim.Revision > before {
		moves = append(moves, claim)
	}
	moves = v.withDecisions(moves, before, action)
	for i := len(moves) - 1; i >= 0; i-- {
		if v.ancestryHash(action, moves[i].Revision) == hash {
			return moves[i+1:]
		}
	}
	return moves
}
