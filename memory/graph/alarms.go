package graph

import (
	"cmp"
	"slices"
)

// An alarm is a retraction, a rejection, a correction or a quarantine.

// alarmed finds the executed actions with a later alarm beneath them, by cause and then oldest first. It visits only
// what rests on an alarm. Only another alarm or an undo can change the answer, so it stays cached until then.
func (v *View) alarmed() []FollowUp {
	alarms := v.standingAlarms()
	if len(alarms) == 0 {
		return nil
	}
	search := alarmSearch{View: v, seen: bitSet{}.through(v.totals.Versions), found: bitSet{}.through(v.totals.Versions)}
	// The latest alarm goes first, so an action is found by the one that is its cause.
	byAlarm := make([][]Seq, len(alarms))
	for i := range slices.Backward(alarms) {
		byAlarm[i] = search.runsUnder(&alarms[i])
	}
	followUps := make([]FollowUp, 0, search.found.count())
	for i, actions := range byAlarm {
		for _, action := range actions {
			followUps = append(followUps, FollowUp{action, &alarms[i]})
		}
	}
	return followUps
}

// standingAlarms returns those that have not been undone, oldest first.
func (v *View) standingAlarms() (alarms []Move) {
	for _, at := range upTo(v.alarms, v.totals.Marks) {
		if m := v.Mark(at); !v.outlived(m) {
			alarms = append(alarms, m)
		}
	}
	for _, s := range upTo(v.corrections, v.totals.Versions) {
		alarms = append(alarms, v.replacement(s))
	}
	alarms = slices.DeleteFunc(alarms, v.undone)
	slices.SortStableFunc(alarms, oldestFirst)
	return alarms
}

// undone reports whether the review decision that retracted or corrected a version was taken back.
func (v *View) undone(alarm Move) bool {
	return alarm.Version != 0 && v.broughtBackAs(alarm.Version) != 0
}

// alarmSearch goes through the alarms, latest first.
type alarmSearch struct {
	*View

	// seen holds the versions that rest on one of those so far, and found the runs that one of them is the cause of.
	seen, found bitSet
}

// runsUnder returns the versions that ran before an alarm and relied on what it is about, oldest first.
func (a *alarmSearch) runsUnder(alarm *Move) (runs []Seq) {
	consider := func(s Seq) {
		ran := &a.marks[a.nodeState(s).ran]
		if ran.Version == s && ran.Revision < alarm.Revision && !a.found.has(s) {
			a.found.set(s, true)
			runs = append(runs, s)
		}
	}
	// What was written after the alarm cannot have run before it.
	last := a.countsAt(alarm.Revision).Versions
	for left := a.failedBy(alarm); len(left) > 0; {
		s := left[len(left)-1]
		left = left[:len(left)-1]
		if s > last || a.seen.has(s) {
			continue
		}
		a.seen.set(s, true)
		consider(s)
		left = slices.AppendSeq(left, a.Children(s))
	}
	for _, s := range a.ranOnSignatureOf(alarm.Source) {
		consider(s)
	}
	slices.Sort(runs)
	return runs
}

// failedBy returns the versions that an alarm is about.
func (v *View) failedBy(alarm *Move) (failed []Seq) {
	if alarm.Source == 0 {
		// What an undo brought back stands for its original, so the two fail together.
		for s := alarm.Version; s != 0; s = v.originalOf(s) {
			failed = append(failed, s)
		}
		return failed
	}
	for _, endorsement := range upTo(v.endorsements[alarm.Source], alarm.Seq) {
		failed = append(failed, v.marks[endorsement].Version)
	}
	return append(failed, v.VersionsOf(alarm.Source)...)
}

// ranOnSignatureOf returns the versions that ran on a person's approval, or on a standing approval that they had signed.
func (v *View) ranOnSignatureOf(signer SourceSeq) (ran []Seq) {
	bySigner := func(m Mark) bool { return m.By == signer }
	for _, at := range upTo(v.signatures[signer], v.totals.Marks) {
		switch signature := v.Mark(at); signature.Kind {
		case Approved:
			if action := v.Execution(signature.Version).Version; slices.ContainsFunc(v.approvalsOf(action), bySigner) {
				ran = append(ran, action)
			}
		default:
			for _, run := range v.RunsUnder(cmp.Or(signature.Under, at)) {
				if run > at {
					ran = append(ran, v.marks[run].Version)
				}
			}
		}
	}
	return ran
}
