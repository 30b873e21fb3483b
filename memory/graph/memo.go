package graph

import "sync"

// memo keeps the answers that take a pass over the whole graph, each until the view moves in a way that bears on it.
type memo struct {
	mu           sync.Mutex
	plan         *[]Step
	repairGroups *[]RepairGroup
	alarms       *[]FollowUp
	outcomes     *map[MarkKind][]Seq
	actionStates *actionStates
	// touched holds the versions of actions that have been settled since the standings were made.
	touched []Seq
}

// settled is told of each version whose flags have just been recomputed.
func (v *View) settled(s Seq, before flagPair) {
	m := &v.memo
	after := v.flags[s]
	moved := (before.own ^ after.own) | (before.below ^ after.below)
	if moved&(gone|executed) != 0 && (before.all()|after.all())&gone != 0 {
		m.plan = nil
		m.repairGroups = nil
	}
	if after.own&executed != 0 {
		m.outcomes = nil
	}
	if m.actionStates != nil && v.Kind(s) == Action {
		m.touched = append(m.touched, s)
		if v.tooManyToPatch(len(m.touched)) {
			m.actionStates = nil
			m.touched = nil
		}
	}
}

func remember[T any](m *memo, slot **T, compute func() T) T {
	m.mu.Lock()
	defer m.mu.Unlock()
	if *slot == nil {
		*slot = new(compute())
	}
	return **slot
}

// table returns a zero for each version. It is good until release is called.
func (v *View) table() (cells []int32, release func()) {
	size := int(v.totals.Versions) + 1
	kept := v.spareTable.Swap(nil)
	if kept == nil || cap(*kept) < size {
		kept = new(make([]int32, size+size/8))
	}
	cells = (*kept)[:size]
	clear(cells)
	return cells, func() { v.spareTable.Store(kept) }
}
