package graph

import (
	"slices"
	"sort"
)

// callIndex files marks under the calls that they are about, oldest first. It lets an action find
// what people have decided about its call without a visit to each of its twins.
type callIndex map[twinKey][]filedMark

type filedMark struct {
	mark MarkSeq
	// version is the one whose call it is filed under.
	version Seq
}

func (c callIndex) add(call CallDigests, filed filedMark) {
	if call.lost() {
		return
	}
	for _, key := range call.filedUnder() {
		c[key] = append(c[key], filed)
	}
}

func (c callIndex) forget(key twinKey, version Seq) {
	c[key] = slices.DeleteFunc(c[key], func(filed filedMark) bool { return filed.version == version })
	if len(c[key]) == 0 {
		delete(c, key)
	}
}

// addDecision indexes a person's decision on an action.
func (t *topology) addDecision(m Mark) {
	if m.Kind != Rejected {
		t.decisions.add(t.callDigests[m.Version], filedMark{m.Seq, m.Version})
		return
	}
	// A rejection stops every call that the action ever made.
	for s := m.Version; s != 0; s = t.versions[s].supersedes {
		t.decisions.add(t.callDigests[s], filedMark{m.Seq, s})
		t.rejections.add(t.callDigests[s], filedMark{m.Seq, s})
	}
}

// addExecution indexes the execution of a call that has been rejected, since it ends that rejection.
func (t *topology) addExecution(m Mark) {
	call := t.callDigests[m.Version]
	for _, key := range call.twinsUnder() {
		if len(t.rejections[key]) > 0 {
			t.executions.add(call, filedMark{m.Seq, m.Version})
			return
		}
	}
}

// through returns what is filed under a key, up to and including a mark.
func (c callIndex) through(key twinKey, last MarkSeq) []filedMark {
	return filedThrough(c[key], last)
}

func filedThrough(filed []filedMark, last MarkSeq) []filedMark {
	return filed[:sort.Search(len(filed), func(i int) bool { return filed[i].mark > last })]
}

// lastOnCall returns the latest mark about an action's call, up to a given one. Its Seq is zero if there is none.
func (v *View) lastOnCall(index callIndex, action Seq, through MarkSeq) Mark {
	if len(index) == 0 || v.Kind(action) != Action {
		return Mark{}
	}
	var last MarkSeq
	for _, key := range v.callDigests[action].twinsUnder() {
		if filed := index.through(key, through); len(filed) > 0 {
			last = max(last, filed[len(filed)-1].mark)
		}
	}
	return v.Mark(last)
}

// lastDecision returns the latest approval, revocation or rejection of an action or a twin.
func (v *View) lastDecision(action Seq) Mark {
	return v.lastOnCall(v.decisions, action, v.totals.Marks)
}

// lastRejection returns the latest rejection of an action or a twin.
func (v *View) lastRejection(action Seq) Mark {
	return v.lastOnCall(v.rejections, action, v.totals.Marks)
}

// pinnedDecision returns the decision that an action's ancestry hash covers. While an approval counts, the hash stays
// as it was when the first person approved, so that all who follow are pinned to the same one.
func (v *View) pinnedDecision(action Seq, approval *Approval) Mark {
	if approval != nil && len(approval.Counted) > 0 {
		return v.lastOnCall(v.decisions, action, approval.Counted[0].Seq-1)
	}
	return v.lastDecision(action)
}

// DecisionsSince returns what people have decided about the actions' calls after a revision, oldest first.
func (v *View) DecisionsSince(revision int64, actions ...Seq) []Move {
	var found []MarkSeq
	for _, action := range actions {
		if v.lastDecision(action).Revision <= revision {
			continue
		}
		for _, key := range v.callDigests[action].twinsUnder() {
			for _, filed := range v.decisions.through(key, v.totals.Marks) {
				if v.marks[filed.mark].Revision > revision {
					found = append(found, filed.mark)
				}
			}
		}
	}
	slices.Sort(found)
	var decisions []Move
	for _, at := range slices.Compact(found) {
		decisions = append(decisions, v.Mark(at))
	}
	return decisions
}

// withDecisions adds to the moves any of DecisionsSince that they lack, and sorts them oldest first.
func (v *View) withDecisions(moves []Move, revision int64, actions ...Seq) []Move {
	listed := map[MarkSeq]bool{}
	for _, move := range moves {
		listed[move.Seq] = true
	}
	for _, decision := range v.DecisionsSince(revision, actions...) {
		if !listed[decision.Seq] {
			moves = append(moves, decision)
		}
	}
	slices.SortStableFunc(moves, oldestFirst)
	return moves
}
