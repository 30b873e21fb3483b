package graph

import (
	"cmp"
	"slices"
)

// Pause returns the mark that has paused one agent or, for zero, the whole workspace. Its Seq is zero if none has.
func (v *View) Pause(agent SourceSeq) Mark {
	marks := upTo(v.pauses[agent], v.totals.Marks)
	if len(marks) == 0 || v.markKind(marks[len(marks)-1]) != Paused {
		return Mark{}
	}
	return v.Mark(marks[len(marks)-1])
}

// Pauses returns the marks of the pauses in force, with the workspace's first.
func (v *View) Pauses() []Mark {
	var inForce []Mark
	for agent := range v.pauses {
		if pause := v.Pause(agent); pause.Seq != 0 {
			inForce = append(inForce, pause)
		}
	}
	slices.SortFunc(inForce, func(a, b Mark) int { return cmp.Compare(a.Agent, b.Agent) })
	return inForce
}

// IsPaused reports whether a pause stops an agent: its own, or the workspace's.
func (v *View) IsPaused(agent SourceSeq) bool {
	return len(v.pauses) > 0 && (v.Pause(0).Seq != 0 || v.Pause(agent).Seq != 0)
}

// Unpaused returns a firewall that judges as this one will once every pause has ended. It is for news and forecasts,
// and must never decide whether an action runs.
func (f *Firewall) Unpaused() *Firewall {
	if len(f.view.pauses) == 0 || f.ignoresPauses {
		return f
	}
	if f.unpaused == nil {
		f.unpaused = &Firewall{view: f.view, now: f.now, ignoresPauses: true}
	}
	return f.unpaused
}

// paused reports whether a pause stops whoever proposed an action or, if it is claimed, whoever claimed it.
func (f *Firewall) paused(action Seq) bool {
	v := f.view
	if len(v.pauses) == 0 || f.ignoresPauses {
		return false
	}
	return v.IsPaused(v.Owner(action)) || v.IsPaused(v.Execution(action).By)
}
