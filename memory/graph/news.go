package graph

import (
	"math"
	"slices"
)

// News is what has come to concern a person since an earlier moment. Apart from approvals
// given, it leaves out what has been settled again in the meantime. Each list is oldest first.
type News struct {
	// Waiting holds the marks that opened review items.
	Waiting []Mark
	// Blocked leaves out the actions in Withdrawn. It has an action again when it gets an approval and needs another.
	Blocked   []Seq
	Approved  []Mark
	Withdrawn []Seq
	FollowUps []FollowUp
	// NextExpiry is when a state may next change with no new revision, or zero.
	NextExpiry int64
}

// NewsSince compares the present with a revision and a time, in the unit of Stamp.At. A pause is no news of any
// one action.
func (f *Firewall) NewsSince(revision, at int64) News {
	f = f.Unpaused()
	v := f.view
	known := v.countsAt(revision)
	var news News
	opened := map[string]MarkSeq{}
	for m := range v.marksBetween(known.Marks, v.totals.Marks) {
		switch {
		case m.Kind.OpensItem():
			news.Waiting = append(news.Waiting, m)
			opened[m.Item] = m.Seq
		case m.Kind.EndsItem():
			delete(opened, m.Item)
		case m.Kind == Approved && f.completesApproval(m):
			news.Approved = append(news.Approved, m)
		}
	}
	news.Waiting = slices.DeleteFunc(news.Waiting, func(m Mark) bool { return opened[m.Item] != m.Seq })
	news.FollowUps = slices.DeleteFunc(v.FollowUps(), func(u FollowUp) bool { return u.Cause.Revision <= revision })

	// The past takes a pass over the whole topology, so it is worked out only if it is needed.
	var past *Firewall
	stateThen := func(action Seq) State {
		if past == nil {
			past = v.At(revision).Firewall(at).Unpaused()
		}
		return past.State(action)
	}
	states := v.actionStates(f.now)
	lostApproval := func(action Seq) bool {
		approval := v.Mark(v.nodeState(action).approval)
		if v.Held(action) || !f.Approval(action).IsWithdrawn() {
			return false
		}
		return approval.Seq > known.Marks || stateThen(approval.Version) == StateApproved
	}
	var stopped []Seq
	for _, state := range StoppedStates {
		stopped = append(stopped, states.byState[state]...)
	}
	slices.Sort(stopped)
	for _, action := range stopped {
		switch {
		case f.ignoresPauses && !f.State(action).Stopped():
		case lostApproval(action):
			news.Withdrawn = append(news.Withdrawn, action)
		case action > known.Versions || v.nodeState(action).approval > known.Marks || !stateThen(action).Stopped():
			news.Blocked = append(news.Blocked, action)
		}
	}
	if states.until != math.MaxInt64 {
		news.NextExpiry = states.until
	}
	if next := v.NextDeadline(); next != 0 {
		news.NextExpiry = min(next, states.until)
	}
	return news
}

// completesApproval reports whether an approval was the last that its action needed.
func (f *Firewall) completesApproval(m Mark) bool {
	if f.view.ApprovalsNeeded(m.Version) == 1 {
		return true
	}
	approval := f.Approval(m.Version)
	return approval.Withdrawal == "" && approval.Mark.Seq == m.Seq
}
