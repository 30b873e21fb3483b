package graph

import "sync"

// memo caches the answers that take a pass over the whole graph. Each is dropped when a change could affect it.
type memo struct {
	mu           sync.Mutex
	plan         *[]Step
	repairGroups *[]RepairGroup
	alarms       *[]FollowUp
	// followUps holds the alarms that nobody has handled, by cause.
	followUps *[][]FollowUp
	outcomes  map[MarkKind][]Seq
	// touchedRuns holds the first versions of the actions that have run and have changed since outcomes was made.
	touchedRuns  []Seq
	actionStates *actionStates
	// touched holds the versions of actions whose flags have been recomputed since actionStates was made.
	touched []Seq
}

// dropOutdatedAnswers drops the cached answers that a version's newly recomputed flags could change.
func (v *View) dropOutdatedAnswers(s Seq, before versionFlags) {
	m := &v.memo
	after := v.flags.at(s)
	moved := (before.own ^ after.own) | (before.below ^ after.below)
	if moved&(lapsed|executed) != 0 && (before.all()|after.all())&lapsed != 0 {
		m.plan = nil
		m.repairGroups = nil
	}
	if m.outcomes != nil && after.own&executed != 0 {
		m.touchedRuns = append(m.touchedRuns, v.FirstVersion(s))
		if v.tooManyToPatch(len(m.touchedRuns)) {
			m.outcomes = nil
			m.touchedRuns = nil
		}
	}
	if m.actionStates != nil && v.Kind(s) == Action {
		m.touched = append(m.touched, s)
		if v.tooManyToPatch(len(m.touched)) {
			m.actionStates = nil
			m.touched = nil
		}
	}
}

func (m *memo) dropAlarms() {
	m.alarms = nil
	m.followUps = nil
}

// remember returns the value in a slot of the memo, and computes it first if the slot is empty.
func remember[T any](m *memo, slot **T, compute func() T) T {
	m.mu.Lock()
	defer m.mu.Unlock()
	if *slot == nil {
		*slot = new(compute())
	}
	return **slot
}

// scratchTable lends a zeroed slice with a cell for each version. It may be used until release is called.
func (v *View) scratchTable() (cells []int32, release func()) {
	size := int(v.totals.Versions) + 1
	kept := v.spareTable.Swap(nil)
	if kept == nil || cap(*kept) < size {
		kept = new(make([]int32, size+size/8))
	}
	cells = (*kept)[:size]
	clear(cells)
	return cells, func() { v.spareTable.Store(kept) }
}
