package memory

import (
	"cmp"
	"context"
	"slices"

	"stale/memory/graph"
	"stale/memory/lists"
)

// FollowUpGroup is a failure, and the actions that had run on what failed.
type FollowUpGroup struct {
	// ID names the cause.
	ID    int64
	Cause *Move
	// Actions holds some of the versions that ran, oldest first, and Total counts them all.
	Actions []*Node
	Total   int
}

type FollowUpGroups struct {
	// Listing counts the groups, or the actions when one cause was asked for.
	Listing

	Groups   []FollowUpGroup
	Revision int64
	// MayHandle says whether the caller can close them.
	MayHandle bool
}

type FollowUpGroupsQuery struct {
	Page

	// Cause is a group's ID, to page through its actions alone.
	Cause int64 `json:"cause,omitzero"`
}

// FollowUpGroups lists open follow-ups by cause, oldest cause first.
func (s *Service) FollowUpGroups(ctx context.Context, caller Caller, in FollowUpGroupsQuery) (*FollowUpGroups, error) {
	return query(ctx, s, caller, in, func(r *reading) (*FollowUpGroups, error) {
		window, err := in.window()
		if err != nil {
			return nil, err
		}
		if in.Cause == 0 {
			return r.followUpGroups(window), nil
		}
		list := r.followUpList(Listing{})
		if open := r.followUpsOf(in.Cause); len(open) > 0 {
			var page []graph.FollowUp
			page, list.Listing = pageOf(window, open, func(f graph.FollowUp) int64 { return int64(f.Action) })
			list.Groups = []FollowUpGroup{r.followUpGroup(open, page)}
		}
		return list, nil
	})
}

// causeID sorts causes by age, and tells apart those of one ledger entry.
func causeID(f graph.FollowUp) int64 {
	return pairKey(int32(f.Cause.Revision), cmp.Or(2*int32(f.Cause.Version), 2*int32(f.Cause.Source)+1))
}

// followUpsByCause returns each cause's follow-ups, with causes and actions oldest first.
func (r *reading) followUpsByCause() [][]graph.FollowUp {
	open := r.FollowUps()
	slices.SortFunc(open, func(a, b graph.FollowUp) int {
		return cmp.Or(cmp.Compare(causeID(a), causeID(b)), cmp.Compare(a.Action, b.Action))
	})
	var groups [][]graph.FollowUp
	for start, end := 0, 1; start < len(open); end++ {
		if end == len(open) || causeID(open[end]) != causeID(open[start]) {
			groups, start = append(groups, open[start:end]), end
		}
	}
	return groups
}

func (r *reading) followUpsOf(cause int64) []graph.FollowUp {
	for _, group := range r.followUpsByCause() {
		if causeID(group[0]) == cause {
			return group
		}
	}
	return nil
}

func (r *reading) followUpGroups(w window) *FollowUpGroups {
	page, listing := pageOf(w, r.followUpsByCause(), func(group []graph.FollowUp) int64 { return causeID(group[0]) })
	list := r.followUpList(listing)
	for _, group := range page {
		list.Groups = append(list.Groups, r.followUpGroup(group, group[:min(len(group), AgendaRows)]))
	}
	return list
}

func (r *reading) followUpList(listing Listing) *FollowUpGroups {
	return &FollowUpGroups{Listing: listing, Revision: r.Revision(), MayHandle: closesFollowUps.check(r.caller.Actor) == nil}
}

func (r *reading) followUpGroup(all, shown []graph.FollowUp) FollowUpGroup {
	return FollowUpGroup{
		ID: causeID(all[0]), Cause: r.followUpCause(all[0]), Total: len(all),
		Actions: lists.Map(shown, func(f graph.FollowUp) *Node { return r.node(f.Action) }),
	}
}

type CauseHandling struct {
	Cause int64  `json:"cause"`
	Note  string `json:"note,omitzero" max:"32768"`
	// Revision is that of the list that was shown, or zero for the newest.
	Revision int64 `json:"revision,omitzero"`
}

// MarkCauseHandled closes the follow-ups that one cause had when the list was shown, and still has.
// An action leaves a group when it gets a newer cause, and returns if that is undone.
func (s *Service) MarkCauseHandled(ctx context.Context, caller Caller, in CauseHandling) (*Handled, error) {
	return change(ctx, s, caller, operation{who: closesFollowUps, input: in}, func(d *draft) (answer[*Handled], error) {
		then := d.View
		if in.Revision > 0 {
			then = d.At(in.Revision)
		}
		shown := map[graph.Seq]bool{}
		for _, f := range then.FollowUps() {
			shown[f.Action] = causeID(f) == in.Cause
		}
		var handled []graph.Seq
		for _, f := range d.followUpsOf(in.Cause) {
			if shown[f.Action] {
				handled = append(handled, f.Action)
			}
		}
		return d.markHandled(handled, in.Note), nil
	})
}
