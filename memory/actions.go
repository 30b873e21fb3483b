package memory

import (
	"cmp"
	"context"
	"slices"
	"sort"
	"time"

	"stale/memory/graph"
	"stale/memory/lists"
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
	BlockedActions, ActionGroup(graph.StateWithdrawn), ActionGroup(graph.StateApproved), CoveredActions, ActionGroup(graph.StateAllowed),
	ActionGroup(graph.StateExecuted), FailedActions, UnreportedActions, ActionGroup(graph.StateRejected), RetractedActions, AllActions,
}

func (ActionGroup) Values() []string { return stringsOf(ActionGroups...) }

func (g ActionGroup) holds(state graph.State) bool {
	return g == AllActions || g == ActionGroup(state) || g == BlockedActions && state.Stopped()
}

func (r *reading) inGroup(g ActionGroup, action graph.Seq) bool {
	switch g {
	case AllActions:
		return true
	case FailedActions, UnreportedActions:
		return ActionGroup(r.outcomeOf(action)) == g
	default:
		return g.holds(r.firewall().State(action))
	}
}

type ActionsQuery struct {
	Page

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
	return !blank(in.Query) || in.By != "" || in.From != "" || in.To != ""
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
	*Node

	State graph.State
	// Reasons holds the kinds of cause that block it, or would without its approval.
	Reasons  []graph.Reason
	Proposed *Act
	// Unreported says that an agent claimed it, and has not said how it ended.
	Unreported bool
}

type ActionList struct {
	Listing

	Actions []ActionSummary
	// Counts holds the size of each group, whatever the filters.
	Counts map[ActionGroup]int
}

// Actions lists actions, newest first.
func (s *Service) Actions(ctx context.Context, caller Caller, in ActionsQuery) (*ActionList, error) {
	if err := admit(caller, anyone, in); err != nil {
		return nil, err
	}
	window, err := in.window()
	if err != nil {
		return nil, err
	}
	matches, err := in.filter()
	if err != nil {
		return nil, err
	}
	if blank(in.Query) {
		return read(ctx, s, caller, func(r *reading) (*ActionList, error) {
			page, listing := r.pageOfActions(in.Shown(), window, matches)
			return r.actionList(page, listing), nil
		})
	}
	finder := nodeFinder{
		text: in.Query, page: in.Page,
		classes: graph.Select(func(c graph.Class) bool { return c.Kind == graph.Action && c.Status != graph.StatusSuperseded }),
		also: func(r *reading, action graph.Seq) bool {
			return (matches == nil || matches(r, action)) && r.inGroup(in.Shown(), action)
		},
	}
	return findNodes(ctx, s, caller, finder, (*reading).actionList)
}

// filter tests an action against the agent and the dates. It is nil if neither is given.
func (in ActionsQuery) filter() (func(*reading, graph.Seq) bool, error) {
	if in.By == "" && in.From == "" && in.To == "" {
		return nil, nil
	}
	first, after, err := parseDays(in.From, in.To, in.Zone)
	if err != nil {
		return nil, err
	}
	start, end := first.UnixMicro(), after.UnixMicro()
	return func(r *reading, action graph.Seq) bool {
		ran, proposedAt := r.Execution(action), r.WrittenAt(r.Line(action))
		return (start <= proposedAt && proposedAt < end || ran.Seq != 0 && start <= ran.At && ran.At < end) &&
			(in.By == "" || in.By == r.sourceID(r.Owner(action)) || in.By == r.sourceID(ran.By))
	}, nil
}

// actionsIn returns the lists that make up a group, each with its oldest action first.
func (r *reading) actionsIn(group ActionGroup) [][]graph.Seq {
	if group == FailedActions || group == UnreportedActions {
		return [][]graph.Seq{r.ActionsByOutcome(r.outcomeOf)[graph.MarkKind(group)]}
	}
	var lists [][]graph.Seq
	for state, actions := range r.ActionsByState(r.moment.UnixMicro()) {
		if group.holds(state) {
			lists = append(lists, actions)
		}
	}
	return lists
}

// pageOfActions looks at no more than a page of each state's list, unless it must count what matches.
func (r *reading) pageOfActions(group ActionGroup, w window, matches func(*reading, graph.Seq) bool) ([]graph.Seq, Listing) {
	key := func(action graph.Seq) int64 { return newestFirst(r.Line(action)) }
	var candidates []graph.Seq
	total := 0
	for _, list := range r.actionsIn(group) {
		if matches != nil {
			list = slices.DeleteFunc(slices.Clone(list), func(action graph.Seq) bool { return !matches(r, action) })
		}
		end := sort.Search(len(list), func(i int) bool { return key(list[i]) <= w.after })
		candidates, total = append(candidates, list[max(0, end-w.limit-1):end]...), total+len(list)
	}
	slices.SortFunc(candidates, func(a, b graph.Seq) int { return cmp.Compare(key(a), key(b)) })
	page, listing := pageOf(w, candidates, key)
	listing.Total = total
	return page, listing
}

// blockedAfter returns the first few blocked actions proposed after a version, oldest first.
func (r *reading) blockedAfter(after graph.Seq, limit int) []graph.Seq {
	var oldest []graph.Seq
	for _, list := range r.actionsIn(BlockedActions) {
		list = list[sort.Search(len(list), func(i int) bool { return r.Line(list[i]) > after }):]
		oldest = append(oldest, list[:min(len(list), limit)]...)
	}
	slices.SortFunc(oldest, func(a, b graph.Seq) int { return cmp.Compare(r.Line(a), r.Line(b)) })
	return oldest[:min(len(oldest), limit)]
}

func (r *reading) actionList(page []graph.Seq, listing Listing) *ActionList {
	list := &ActionList{Listing: listing, Actions: lists.Map(page, r.actionSummary), Counts: map[ActionGroup]int{}}
	for _, group := range ActionGroups {
		for _, actions := range r.actionsIn(group) {
			list.Counts[group] += len(actions)
		}
	}
	return list
}

func (r *reading) actionSummary(action graph.Seq) ActionSummary {
	first := r.Version(r.Line(action))
	summary := ActionSummary{
		Node: r.node(action), State: r.firewall().State(action), Unreported: r.outcomeOf(action) == graph.Unreported,
		Proposed: r.act(graph.Mark{Stamp: first.Stamp, By: r.Owner(action)}),
	}
	if summary.State.Stopped() || summary.State == graph.StateApproved || summary.State == graph.StateCovered {
		summary.Reasons = r.firewall().Reasons(action)
	}
	return summary
}
