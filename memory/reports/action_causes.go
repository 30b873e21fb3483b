package reports

import (
	"cmp"
	"context"
	"slices"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/lists"
	"stale/memory/oddity"
)

// maxCauses is how many groups are shown. The rest move up as those are dealt with.
const maxCauses = 50

type CausesQuery struct {
	// Cause is a group's ID, to list all its actions and no other group.
	Cause string `json:"cause,omitzero"`
}

// CauseGroup is the waiting actions whose most serious reason has one cause.
type CauseGroup struct {
	ID     string
	Reason graph.Reason
	// Source is set for taint, and Node for any other reason that lies beneath the actions.
	Source *memory.Source
	Node   *memory.Node
	// Actions holds the first few, the oddest first. Refs names them all.
	Actions []ActionSummary
	Refs    []string
}

type CauseGroups struct {
	Groups []CauseGroup
	// Total counts the groups. Ungrouped counts the waiting actions that are too old to be in one.
	Total, Ungrouped int
	MayReject        bool
}

// cause is why an action waits.
type cause struct {
	reason graph.Reason
	source graph.SourceSeq
	node   graph.Seq
}

func (c cause) id(v *engine.View) string {
	if c.node != 0 {
		return string(c.reason) + ":" + v.Ref(c.node)
	}
	return string(c.reason) + ":" + v.SourceID(c.source)
}

// Causes groups the waiting actions by cause. The group with the oddest action comes first, and then the largest.
func (s *Service) Causes(ctx context.Context, caller memory.Caller, in CausesQuery) (*CauseGroups, error) {
	queue, err := s.oddity.Waiting(ctx, caller)
	if err != nil {
		return nil, err
	}
	return engine.Query(ctx, s.engine, caller, in, func(v *engine.View) (*CauseGroups, error) {
		waiting := oddity.NewestWaiting(v)
		list := &CauseGroups{Ungrouped: overview(v).BlockedActions - len(waiting), MayReject: caller.Reviews()}
		slices.SortStableFunc(waiting, func(a, b graph.Seq) int { return cmp.Compare(queue.Rank(a), queue.Rank(b)) })
		var causes []cause
		members := map[cause][]graph.Seq{}
		for _, action := range waiting {
			c := causeOf(v, action, queue[action].Sender)
			if in.Cause == "" || in.Cause == c.id(v) {
				causes = append(causes, c)
				members[c] = append(members[c], action)
			}
		}
		causes = lists.Distinct(causes)
		slices.SortStableFunc(causes, func(a, b cause) int {
			return cmp.Or(cmp.Compare(queue.Rank(members[a][0]), queue.Rank(members[b][0])), len(members[b])-len(members[a]))
		})
		list.Total = len(causes)
		for _, c := range lists.First(causes, maxCauses) {
			shown := members[c]
			if in.Cause == "" {
				shown = lists.First(shown, memory.OverviewRows)
			}
			group := c.show(v)
			group.Actions = actionSummaries(v, shown, queue)
			group.Refs = lists.Map(members[c], v.Ref)
			list.Groups = append(list.Groups, group)
		}
		return list, nil
	})
}

func (c cause) show(v *engine.View) CauseGroup {
	group := CauseGroup{ID: c.id(v), Reason: c.reason}
	if c.source != 0 {
		group.Source = v.ShowSource(c.source)
	}
	if c.node != 0 {
		group.Node = v.ShowNode(c.node)
	}
	return group
}

// causeOf finds one cause of an action's most serious reason. A run is tainted by all that it has read, so the sender
// of the call's own values, if it has one, says more than any other.
func causeOf(v *engine.View, action graph.Seq, sender graph.SourceSeq) cause {
	// A pause stops every action, so it is the cause only of those that have no other.
	c := cause{reason: graph.ReasonPaused}
	if reasons := v.Rules().Unpaused().Reasons(action); len(reasons) > 0 {
		c.reason = reasons[0]
	}
	switch c.reason {
	case graph.ReasonTainted:
		c.source = cmp.Or(sender, taintOf(v, deepest(v, action, v.Tainted)))
	case graph.ReasonStale:
		c.node = deepest(v, action, func(s graph.Seq) bool { return v.Status(s) != graph.StatusValid })
	case graph.ReasonDisputed:
		c.node = deepest(v, action, v.InDispute)
	case graph.ReasonHeld:
		c.node = deepest(v, action, v.Held)
	default:
	}
	return c
}

// deepest follows one path down through the versions that have a fault, to where it begins. It takes the newest
// parent each time, and exposure only if there is no other.
func deepest(v *engine.View, from graph.Seq, hasFault func(graph.Seq) bool) graph.Seq {
	for {
		var said, exposure graph.Seq
		for _, parent := range v.Parents(from) {
			switch {
			case !hasFault(parent):
			case memory.IsExposureID(v.ID(parent)):
				exposure = max(exposure, parent)
			default:
				said = max(said, parent)
			}
		}
		if said == 0 && exposure == 0 {
			return from
		}
		from = cmp.Or(said, exposure)
	}
}

// taintOf returns the source that taints a version itself.
func taintOf(v *engine.View, s graph.Seq) graph.SourceSeq {
	writer, _ := lists.Find(v.By(s), v.Quarantined)
	return cmp.Or(writer, v.From(s))
}
