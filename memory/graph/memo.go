package graph

import "sync"

// memo keeps the answers that take a pass over the whole graph until the view moves.
type memo struct {
	mu        sync.Mutex
	plan      *[]Step
	fallouts  *[]Fallout
	alarms    *[]FollowUp
	standings *standings
	outcomes  *map[MarkKind][]Seq
}

func (m *memo) forget() { m.plan, m.fallouts, m.standings, m.outcomes = nil, nil, nil, nil }

func remember[T any](m *memo, slot **T, compute func() T) T {
	m.mu.Lock()
	defer m.mu.Unlock()
	if *slot == nil {
		*slot = new(compute())
	}
	return **slot
}

type standings struct {
	byState map[State][]Seq
	// until is when an approval next expires or a cap has more room, which changes a state with no new revision.
	until int64
}

// ActionsByState returns the newest version of every action, oldest action first.
// The caller must not change the result.
func (v *View) ActionsByState(now int64) map[State][]Seq { return v.standings(now).byState }

func (v *View) standings(now int64) *standings {
	v.memo.mu.Lock()
	defer v.memo.mu.Unlock()
	if known := v.memo.standings; known != nil && now < known.until {
		return known
	}
	firewall := v.Firewall(now)
	fresh := &standings{byState: map[State][]Seq{}, until: v.nextWaiverChange(now)}
	for _, line := range v.Actions() {
		action := v.Newest(line)
		state := firewall.State(action)
		fresh.byState[state] = append(fresh.byState[state], action)
		if until := v.marks[v.lines[line].approval].Until; state == StateApproved && until != 0 {
			fresh.until = min(fresh.until, until)
		}
	}
	v.memo.standings = fresh
	return fresh
}
