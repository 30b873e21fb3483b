package reports

import (
	"context"
	"slices"
	"time"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/internal/paging"
	"stale/memory/lists"
)

type OpenWorkQuery struct {
	memory.Page

	IncludeTainted bool `json:"include_tainted,omitzero" jsonschema:"In a run, also give the wording of what is tainted, which exposes the run."`
}

// OpenWork is what the caller has left unfinished. The page applies to each list, newest first.
type OpenWork struct {
	// Approved holds its actions that a person or a standing approval has let through, and Allowed those that need
	// neither. None of them has run.
	Approved WorkList `json:"approved"`
	Allowed  WorkList `json:"allowed"`
	Blocked  WorkList `json:"blocked"`
	// Unreported holds the actions that it claimed, and has not said how they ended.
	Unreported WorkList `json:"unreported"`
	// Stale holds its stale beliefs and decisions, in the order in which they can be rechecked.
	Stale      WorkList `json:"stale"`
	NextCursor string   `json:"next_cursor"`
}

type WorkList struct {
	Total int         `json:"total"`
	Items []*WorkItem `json:"items"`
	// Next says what to do about the items.
	Next string `json:"next,omitzero"`
}

type WorkItem struct {
	ID         string         `json:"id"`
	Kind       graph.Kind     `json:"kind"`
	Content    string         `json:"content,omitzero"`
	Tainted    bool           `json:"tainted,omitzero"`
	Reasons    []graph.Reason `json:"reasons,omitempty"`
	PageURL    string         `json:"page_url,omitzero"`
	ExecutedAt time.Time      `json:"executed_at,omitzero"`
}

// OpenWork gives a new conversation what is its agent's own and needs it.
func (s *Service) OpenWork(ctx context.Context, caller memory.Caller, in OpenWorkQuery) (*OpenWork, error) {
	return engine.Query(ctx, s.engine, caller, in, func(v *engine.View) (*OpenWork, error) {
		window, err := paging.WindowOf(in.Page)
		if err != nil {
			return nil, err
		}
		work := &OpenWork{}
		list := func(versions []graph.Seq, next string) WorkList {
			page := lists.First(versions[min(int(window.After), len(versions)):], window.Limit)
			if end := window.After + int64(len(page)); end < int64(len(versions)) {
				work.NextCursor = paging.Cursor(end)
			}
			if len(page) == 0 {
				next = ""
			}
			show := func(s graph.Seq) *WorkItem { return workItem(v, s, caller.Run == "" || in.IncludeTainted) }
			return WorkList{Total: len(versions), Items: lists.Map(page, show), Next: next}
		}
		self := v.FindSource(caller.Source)
		work.Approved = list(ownActions(v, self, graph.StateApproved, graph.StateCovered),
			"execute_action returns the payload. Make that call.")
		work.Allowed = list(ownActions(v, self, graph.StateAllowed),
			"execute_action if it is still wanted, or retract it with update_fact.")
		work.Blocked = list(ownActions(v, self, graph.StoppedStates...),
			"If stale, see repair_plan. Otherwise give a person the page_url. Do not propose it again.")
		work.Unreported = list(ownUnreported(v, self),
			"It may have happened. Look in the other system, then report_outcome. Do not repeat it.")
		work.Stale = list(ownStale(v, self), "repair_plan says what changed. Recheck, then resolve.")
		return work, nil
	})
}

func ownActions(v *engine.View, self graph.SourceSeq, states ...graph.State) []graph.Seq {
	var own []graph.Seq
	for _, state := range states {
		for _, action := range v.ActionsByState(v.Now.UnixMicro())[state] {
			if v.Owner(action) == self {
				own = append(own, action)
			}
		}
	}
	slices.SortFunc(own, func(a, b graph.Seq) int { return int(v.FirstVersion(b) - v.FirstVersion(a)) })
	return own
}

func ownUnreported(v *engine.View, self graph.SourceSeq) []graph.Seq {
	var own []graph.Seq
	for _, action := range slices.Backward(notSucceeded(v)[graph.Unreported]) {
		if v.Execution(action).By == self {
			own = append(own, action)
		}
	}
	return own
}

func ownStale(v *engine.View, self graph.SourceSeq) []graph.Seq {
	var own []graph.Seq
	for _, step := range v.Plan() {
		if v.Kind(step.Seq) != graph.Action && v.Owner(step.Seq) == self {
			own = append(own, step.Seq)
		}
	}
	return own
}

func workItem(v *engine.View, s graph.Seq, withTainted bool) *WorkItem {
	item := &WorkItem{
		ID:         v.ID(s),
		Kind:       v.Kind(s),
		Tainted:    v.Tainted(s),
		ExecutedAt: memory.TimeOrZero(v.Execution(s).At),
	}
	if item.Kind == graph.Action && v.Rules().State(s).Stopped() {
		item.Reasons = v.Rules().Reasons(s)
		item.PageURL = v.ActionURL(s)
	}
	if withTainted || !item.Tainted {
		v.Caller.Shown.AddVersion(s)
		v.WithNodeText(s, func(text memory.NodeText) { item.Content = text.Content })
	}
	return item
}
