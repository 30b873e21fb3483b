package reports

import (
	"slices"
	"time"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/lists"
)

// ExpiryNotice is how far ahead the overview looks.
const ExpiryNotice = 7 * 24 * time.Hour

// Expiring is a fact that will soon expire or be replaced, with actions on it that have yet to run.
type Expiring struct {
	Fact *memory.Node
	At   time.Time
	// Replaced says that an announced change will end it, and not its expiry.
	Replaced bool
	Actions  int
}

func dueSoon(v *engine.View) []graph.Deadline {
	return v.DueUnderWaitingActions(v.Now.Add(ExpiryNotice).UnixMicro())
}

func expiringOf(v *engine.View, due graph.Deadline) Expiring {
	fact := v.Ending(due)
	actions := slices.DeleteFunc(
		v.EffectOfChanging(fact).Affected,
		func(s graph.Seq) bool { return v.Kind(s) != graph.Action },
	)
	return Expiring{Fact: v.ShowNode(fact), At: memory.TimeOf(due.At), Replaced: due.Announces, Actions: len(actions)}
}

// expiringIDs returns the ids of the first few facts that the deadlines end, or nil if there are none.
func expiringIDs(v *engine.View, due []graph.Deadline) *memory.IDList {
	if len(due) == 0 {
		return nil
	}
	ids := lists.Distinct(lists.Map(due, func(d graph.Deadline) string { return v.ID(v.Ending(d)) }))
	return &memory.IDList{IDs: lists.First(ids, memory.OverviewRows), Total: len(ids)}
}
