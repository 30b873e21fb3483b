package graph

import (
	"iter"
	"slices"
)

// addToControls indexes a mark if it is about a tool's controls, or claims a deed.
func (t *topology) addToControls(m Mark) {
	switch m.Kind {
	case Controlled:
		t.controls[m.Key] = append(t.controls[m.Key], m.Seq)
	case Permitted:
		t.permitted[m.Under] = append(t.permitted[m.Under], m.Item)
	case Identified:
		t.doers[m.Key] = append(t.doers[m.Key], m.Version)
		ran := func(at MarkSeq) bool { return t.markKind(at) == Executed && t.marks[at].Version == m.Version }
		if slices.ContainsFunc(t.marksOfNode(t.FirstVersion(m.Version)), ran) {
			t.claims[m.Key] = append(t.claims[m.Key], filedMark{m.Seq, m.Version})
		}
	case Executed:
		for _, at := range t.marksOfNode(t.FirstVersion(m.Version)) {
			if deed := t.Mark(at); deed.Kind == Identified && deed.Version == m.Version {
				t.claims[deed.Key] = append(t.claims[deed.Key], filedMark{m.Seq, m.Version})
			}
		}
	default:
	}
}

// sharingDeeds returns the versions that do any deed of an action that has run.
func (v *View) sharingDeeds(ran Seq) (doers []Seq) {
	for _, at := range v.MarksOn(ran) {
		if m := v.Mark(at); m.Kind == Identified {
			doers = append(doers, v.doers[m.Key]...)
		}
	}
	return slices.DeleteFunc(doers, func(s Seq) bool { return s > v.totals.Versions })
}

// HasControls reports whether any tool has ever had controls.
func (v *View) HasControls() bool { return len(v.controls) > 0 }

// ControlsOfTool returns the mark that last set the controls of the tool with this digest. Its Seq is zero if none has.
func (v *View) ControlsOfTool(tool int64) Mark {
	marks := upTo(v.controls[tool], v.totals.Marks)
	if len(marks) == 0 {
		return Mark{}
	}
	return v.Mark(marks[len(marks)-1])
}

// ApprovalsByTool returns how many approvals each tool with controls needs, by the digest of its name.
func (v *View) ApprovalsByTool() map[int64]int {
	needed := make(map[int64]int, len(v.controls))
	for tool := range v.controls {
		needed[tool] = int(v.ControlsOfTool(tool).Count)
	}
	return needed
}

// governance returns the Controlled mark that a version of an action was last judged by, or zero, and the marks that
// its node has had since.
func (v *View) governance(action Seq) (controls MarkSeq, since []MarkSeq) {
	if len(v.controls) == 0 {
		return 0, nil
	}
	marks := v.MarksOn(action)
	for i, at := range slices.Backward(marks) {
		if m := v.Mark(at); m.Kind == Governed && m.Version == action {
			return m.Under, marks[i+1:]
		}
	}
	return 0, nil
}

// ControlsOf returns the Controlled mark that holds for a version of an action. Its Seq is zero if none does.
func (v *View) ControlsOf(action Seq) Mark {
	controls, _ := v.governance(action)
	return v.Mark(controls)
}

// findings yields the marks of one kind that an action's controls have put on it.
func (v *View) findings(action Seq, kind MarkKind) iter.Seq[Mark] {
	return func(yield func(Mark) bool) {
		controls, since := v.governance(action)
		for _, at := range since {
			if m := v.Mark(at); m.Kind == kind && m.Version == action && m.Under == controls && !yield(m) {
				return
			}
		}
	}
}

func (v *View) hasFinding(action Seq, kind MarkKind) bool {
	for range v.findings(action, kind) {
		return true
	}
	return false
}

// Deeds returns the digests of what an action does, as its tool's controls tell one deed from another.
func (v *View) Deeds(action Seq) []int64 {
	var deeds []int64
	for m := range v.findings(action, Identified) {
		deeds = append(deeds, m.Key)
	}
	return deeds
}

// HasClaimed reports whether a version is known to have done a deed.
func (v *View) HasClaimed(action Seq, deed int64) bool {
	return slices.ContainsFunc(v.MarksOn(action), func(at MarkSeq) bool {
		return v.markKind(at) == Identified && v.marks[at].Version == action && v.Mark(at).Key == deed
	})
}

// FirstClaim returns the mark that first executed a deed. Its Seq is zero if none has.
func (v *View) FirstClaim(deed int64) Mark {
	var first Mark
	for _, claim := range v.claimsOf(deed) {
		if ran := v.Execution(claim.version); first.Seq == 0 || ran.Seq < first.Seq {
			first = ran
		}
	}
	return first
}

func (v *View) claimsOf(deed int64) []filedMark { return filedThrough(v.claims[deed], v.totals.Marks) }

// ApprovalsNeeded returns how many different people must approve an action while it is blocked.
func (v *View) ApprovalsNeeded(action Seq) int { return max(1, int(v.ControlsOf(action).Count)) }

// Permits reports whether an action's controls let the source with this id run it.
func (v *View) Permits(action Seq, id string) bool {
	controls, _ := v.governance(action)
	agents := v.permitted[controls]
	return len(agents) == 0 || slices.Contains(agents, id)
}

// restricted reports whether an action's tool is not for whoever proposed it or, if it is claimed, claimed it.
func (f *Firewall) restricted(action Seq) bool {
	v := f.view
	if len(v.permitted) == 0 {
		return false
	}
	claimer := v.Execution(action).By
	return !v.Permits(action, v.Source(v.Owner(action)).ID) || claimer != 0 && !v.Permits(action, v.Source(claimer).ID)
}

func (f *Firewall) flagged(action Seq) bool { return f.view.hasFinding(action, Flagged) }

func (f *Firewall) duplicates(action Seq) bool {
	return f.view.hasFinding(action, Unidentified) || f.view.presentDuplication(action).since != 0
}

// duplication is the latest claim of a deed that an action would do again.
type duplication struct {
	// claim is the other action's Executed mark.
	claim MarkSeq
	// since is the mark from which on the two are known to be the same. No earlier approval has allowed for that.
	since MarkSeq
}

// presentDuplication judges by the controls that hold now.
func (v *View) presentDuplication(action Seq) duplication {
	return v.latestClaim(action, v.findings(action, Identified))
}

// duplication judges by all the controls that the version has ever been under, so that dropping one brings back no
// approval that it withdrew.
func (v *View) duplication(action Seq) duplication {
	return v.latestClaim(action, func(yield func(Mark) bool) {
		for _, at := range v.MarksOn(action) {
			if m := v.Mark(at); m.Kind == Identified && m.Version == action && !yield(m) {
				return
			}
		}
	})
}

func (v *View) latestClaim(action Seq, deeds iter.Seq[Mark]) (latest duplication) {
	if len(v.claims) == 0 {
		return latest
	}
	own := v.nodeState(action).ran
	for deed := range deeds {
		for _, filed := range slices.Backward(v.claimsOf(deed.Key)) {
			claim := v.nodeState(filed.version).ran
			if own != 0 && claim >= own {
				continue
			}
			if since := max(filed.mark, deed.Seq); since > latest.since {
				latest = duplication{claim, since}
			}
			break
		}
	}
	return latest
}

// addDuplicate names the action that did the deed last. One whose deed cannot be told is its own cause.
func (e *explainer) addDuplicate() {
	v := e.firewall.view
	action := e.action()
	if !e.isOpen() {
		return
	}
	if v.hasFinding(action, Unidentified) {
		e.add(Blocker{Reason: ReasonDuplicate}, e.path)
	}
	if claim := v.presentDuplication(action).claim; claim != 0 {
		e.add(Blocker{Reason: ReasonDuplicate}, func() []Seq { return []Seq{action, v.marks[claim].Version} })
	}
}
