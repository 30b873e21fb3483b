package memory

import (
	"slices"

	"stale/memory/graph"
)

func (d *draft) callerQuarantined() bool { return d.Quarantined(d.FindSource(d.caller.Source)) }

// mayRelease reports whether the caller's word can let a blocked action through.
func (d *draft) mayRelease() bool {
	return d.settings.MayApprove(d.caller.Actor) && !d.callerQuarantined()
}

// mayClearAlarm reports whether a change may replace a fact under an alarm without review. What comes from a
// message is applied later, when its sender could not be told of a refusal, so it waits instead.
func (d *draft) mayClearAlarm(item ItemRecord) bool {
	return d.mayRelease() || d.caller.person && item.Message == ""
}

// requireApprover refuses an entry in which a person lets through what they could not approve. It
// reads what was drafted and not how, so it holds for every operation.
func (d *draft) requireApprover() error {
	if !d.caller.person || d.entry.Verb == "" || d.mayRelease() {
		return nil
	}
	marks := d.entry.records.Marks
	if d.callerQuarantined() && slices.ContainsFunc(marks, d.givesOwnWord) {
		return Errorf(Forbidden, "You are quarantined, so you cannot approve, endorse or sign anything until you are restored.")
	}
	// Any agent can quarantine the only approver, who must then have a way back.
	if d.settings.MayApprove(d.caller.Actor) && slices.ContainsFunc(marks, d.restoresCaller) {
		return nil
	}
	return d.refuseRelease(d.firewall().Released(d.entry.records))
}

func (d *draft) givesOwnWord(m graph.Mark) bool {
	return m.Kind.Vouches() && m.By == d.FindSource(d.caller.Source)
}

func (d *draft) restoresCaller(m graph.Mark) bool {
	return m.Kind == graph.Restored && m.Source == d.FindSource(d.caller.Source)
}

// mayLoosenRecall is for a decision whose effect the entry does not show, since the recall's later steps carry it out.
func (d *draft) mayLoosenRecall(id string) error {
	if d.mayRelease() {
		return nil
	}
	stopped := d.Suspects(id)
	for _, thing := range d.Holdings(id) {
		stopped = append(stopped, d.VersionsAbout(thing)...)
	}
	return d.refuseRelease(d.firewall().WaitingAbove(stopped))
}

// refuseRelease returns nil for no action.
func (d *draft) refuseRelease(action graph.Seq) error {
	if action == 0 {
		return nil
	}
	why := "this workspace lets only certain people approve actions. Nothing was changed; ask one of them to do it."
	if d.callerQuarantined() {
		why = "you are quarantined. Nothing was changed; ask another reviewer to do it."
	}
	return Errorf(Forbidden, "This would clear what blocks the action %s, and %s", d.ID(action), why).
		with(Details{PageURL: d.pageURL(action)})
}
