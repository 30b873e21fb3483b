package reports

import (
	"cmp"
	"context"
	"slices"
	"sort"
	"time"

	"stale/memory"
	"stale/memory/firewall"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/internal/paging"
	"stale/memory/lists"
	"stale/memory/nodes"
	"stale/memory/oddity"
)

// ActionGroup is a list of actions: those in one state, or all of them.
type ActionGroup string

const (
	// BlockedActions includes those that are held or whose approval was withdrawn, as the overview's count does.
	BlockedActions               = ActionGroup(graph.StateBlocked)
	AllActions       ActionGroup = "all"
	CoveredActions               = ActionGroup(graph.StateCovered)
	RetractedActions             = ActionGroup(graph.StateRetracted)
	// FailedActions and UnreportedActions are among those that were executed.
	FailedActions     = ActionGroup(graph.Failed)
	UnreportedActions = ActionGroup(graph.Unreported)
)

// ActionGroups lists every group, those that need a person first.
var ActionGroups = []ActionGroup{
	BlockedActions,
	ActionGroup(graph.StateWithdrawn),
	ActionGroup(graph.StateApproved),
	CoveredActions,
	ActionGroup(graph.StateAllowed),
	ActionGroup(graph.StateExecuted),
	FailedActions,
	UnreportedActions,
	ActionGroup(graph.StateRejected),
	RetractedActions,
	AllActions,
}

func (ActionGroup) Values() []string { return lists.Strings(ActionGroups...) }

func (g ActionGroup) holds(state graph.State) bool {
	return g == AllActions || g == ActionGroup(state) || g == BlockedActions && state.Stopped()
}

func inGroup(v *engine.View, g ActionGroup, action graph.Seq) bool {
	switch g {
	case AllActions:
		return true
	case FailedActions, UnreportedActions:
		return ActionGroup(firewall.OutcomeOf(v, action)) == g
	default:
		return g.holds(v.Rules().State(action))
	}
}

type ActionsQuery struct {
	memory.Page

	// Group defaults to the blocked actions, or to all when there is a filter.
	Group ActionGroup `json:"state,omitzero"`
	// Query is words of the text, a value in the payload, or an id.
	Query string `json:"query,omitzero"`
	// By is the source id of whoever proposed it or ran it.
	By string `json:"by,omitzero"`
	// From and To are the first and last dates on which it was proposed or ran, as 2027-01-31.
	From string `json:"from,omitzero"`
	To   string `json:"to,omitzero"`
	// Zone is that of the dates, and UTC if nil.
	Zone *time.Location `json:"-"`
}

// Filtered reports whether anything but the group narrows the list.
func (in ActionsQuery) Filtered() bool {
	return !memory.IsBlank(in.Query) || in.By != "" || in.From != "" || in.To != ""
}

// Shown returns the group that the query lists.
func (in ActionsQuery) Shown() ActionGroup {
	if in.Filtered() {
		return cmp.Or(in.Group, AllActions)
	}
	return cmp.Or(in.Group, BlockedActions)
}

// ActionSummary is the newest version of an action, and where it stands.
type ActionSummary struct {
	*memory.Node

	State graph.State
	// Reasons holds the kinds of cause that block it, or would without its approval.
	Reasons  []graph.Reason
	Proposed *memory.Act
	// Unreported says that an agent executed it, and has not said how it ended.
	Unreported bool
	// Odd is set in lists, for an action that waits.
	Odd oddity.Summary
}

type ActionList struct {
	memory.Listing

	Actions []ActionSummary
	// Counts holds the size of each group, whatever the filters.
	Counts map[ActionGroup]int
}

// Actions lists actions, newest first. In a list of waiting actions, the odd ones go before the rest.
func (s *Service) Actions(ctx context.Context, caller memory.Caller, in ActionsQuery) (*ActionList, error) {
	if err := memory.Authorize(caller, memory.Viewers, in); err != nil {
		return nil, err
	}
	window, err := paging.WindowOf(in.Page)
	if err != nil {
		return nil, err
	}
	matches, err := in.filter()
	if err != nil {
		return nil, err
	}
	queue, err := s.oddity.Waiting(ctx, caller)
	if err != nil {
		return nil, err
	}
	if memory.IsBlank(in.Query) {
		return engine.Read(ctx, s.engine, caller, func(v *engine.View) (*ActionList, error) {
			page, listing := pageOfActions(v, in.Shown(), window, matches, queue)
			return actionList(v, page, listing, queue), nil
		})
	}
	finder := nodes.Finder{
		Text: in.Query,
		Page: in.Page,
		Classes: graph.Select(
			func(c graph.Class) bool { return c.Kind == graph.Action && c.Status != graph.StatusSuperseded },
		),
		Also: func(v *engine.View, action graph.Seq) bool {
			return (matches == nil || matches(v, action)) && inGroup(v, in.Shown(), action)
		},
		Among: func(v *engine.View) [][]graph.Seq { return actionsIn(v, in.Shown()) },
	}
	return nodes.Find(ctx, s.nodes, caller, finder, func(v *engine.View, found nodes.Found) *ActionList {
		return actionList(v, found.Page, found.Listing, queue)
	})
}

// filter tests an action against the agent and the dates. It is nil if neither is given.
func (in ActionsQuery) filter() (func(*engine.View, graph.Seq) bool, error) {
	if in.By == "" && in.From == "" && in.To == "" {
		return nil, nil
	}
	first, after, err := parseDays(in.From, in.To, in.Zone)
	if err != nil {
		return nil, err
	}
	start := first.UnixMicro()
	end := after.UnixMicro()
	return func(v *engine.View, action graph.Seq) bool {
		ran := v.Execution(action)
		proposedAt := v.WrittenAt(v.FirstVersion(action))
		proposedThen := start <= proposedAt && proposedAt < end
		ranThen := ran.Seq != 0 && start <= ran.At && ran.At < end
		if !proposedThen && !ranThen {
			return false
		}
		return in.By == "" || in.By == v.SourceID(v.Owner(action)) || in.By == v.SourceID(ran.By)
	}, nil
}

// actionsIn returns the lists that make up a group, each with its oldest action first.
func actionsIn(v *engine.View, group ActionGroup) [][]graph.Seq {
	if group == FailedActions || group == UnreportedActions {
		return [][]graph.Seq{notSucceeded(v)[graph.MarkKind(group)]}
	}
	var lists [][]graph.Seq
	for state, actions := range v.ActionsByState(v.Now.UnixMicro()) {
		if group.holds(state) {
			lists = append(lists, actions)
		}
	}
	return lists
}

// notSucceeded lists the actions that failed, and those that are unreported. No page lists the rest, which are most.
func notSucceeded(v *engine.View) map[graph.MarkKind][]graph.Seq {
	return v.ActionsByOutcome(func(action graph.Seq) graph.MarkKind {
		if outcome := firewall.OutcomeOf(v, action); outcome != graph.Succeeded {
			return outcome
		}
		return ""
	})
}

// pageOfActions looks at no more than a page of each state's list beside the odd actions, unless it must count what
// matches.
func pageOfActions(
	v *engine.View, group ActionGroup, w paging.Window, matches func(*engine.View, graph.Seq) bool, queue oddity.Queue,
) ([]graph.Seq, memory.Listing) {
	if group == AllActions {
		queue = nil
	}
	keyAt := func(rank int32, action graph.Seq) int64 {
		return paging.PairKey(rank, int32(paging.NewestFirst(v.FirstVersion(action))))
	}
	key := func(action graph.Seq) int64 { return keyAt(queue.Rank(action), action) }
	odd := slices.DeleteFunc(queue.Odd(v), func(action graph.Seq) bool {
		return !inGroup(v, group, action) || matches != nil && !matches(v, action)
	})
	candidates := slices.Clone(odd)
	total := 0
	for _, list := range actionsIn(v, group) {
		if matches != nil {
			list = slices.DeleteFunc(slices.Clone(list), func(action graph.Seq) bool { return !matches(v, action) })
		}
		end := sort.Search(len(list), func(i int) bool { return keyAt(oddity.OrdinaryRank, list[i]) <= w.After })
		candidates = append(candidates, list[max(0, end-w.Limit-1-len(odd)):end]...)
		total += len(list)
	}
	slices.SortFunc(candidates, func(a, b graph.Seq) int { return cmp.Compare(key(a), key(b)) })
	page, listing := paging.Cut(w, slices.Compact(candidates), key)
	listing.Total = total
	return page, listing
}

// blockedAfter returns the first few blocked actions proposed after a version, oldest first.
func blockedAfter(v *engine.View, after graph.Seq, limit int) []graph.Seq {
	var oldest []graph.Seq
	for _, list := range actionsIn(v, BlockedActions) {
		start := sort.Search(len(list), func(i int) bool { return v.FirstVersion(list[i]) > after })
		oldest = append(oldest, lists.First(list[start:], limit)...)
	}
	slices.SortFunc(oldest, func(a, b graph.Seq) int { return cmp.Compare(v.FirstVersion(a), v.FirstVersion(b)) })
	return lists.First(oldest, limit)
}

func actionList(v *engine.View, page []graph.Seq, listing memory.Listing, queue oddity.Queue) *ActionList {
	list := &ActionList{Listing: listing, Actions: actionSummaries(v, page, queue), Counts: map[ActionGroup]int{}}
	for _, group := range ActionGroups {
		for _, actions := range actionsIn(v, group) {
			list.Counts[group] += len(actions)
		}
	}
	return list
}

func actionSummaries(v *engine.View, actions []graph.Seq, queue oddity.Queue) []ActionSummary {
	return lists.Map(actions, func(action graph.Seq) ActionSummary {
		summary := actionSummary(v, action)
		summary.Odd = queue[action]
		return summary
	})
}

func actionSummary(v *engine.View, action graph.Seq) ActionSummary {
	first := v.Version(v.FirstVersion(action))
	summary := ActionSummary{
		Node:       v.ShowNode(action),
		State:      v.Rules().State(action),
		Unreported: firewall.OutcomeOf(v, action) == graph.Unreported,
		Proposed:   v.ShowAct(graph.Mark{Stamp: first.Stamp, By: v.Owner(action)}),
	}
	if summary.State.Stopped() || summary.State == graph.StateApproved || summary.State == graph.StateCovered {
		summary.Reasons = v.Rules().Reasons(action)
	}
	return summary
}
