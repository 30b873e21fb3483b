package firewall

import (
	"cmp"
	"context"
	"slices"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/internal/paging"
	"stale/memory/lists"
)

// FollowUpGroup is a failure, and the actions that had run on what failed.
type FollowUpGroup struct {
	// ID names the cause.
	ID    int64
	Cause *memory.Move
	// Actions holds some of the versions that ran, oldest first, and Total counts them all.
	Actions []*memory.Node
	Total   int
}

type FollowUpGroups struct {
	// Listing counts the groups, or the actions when one cause was asked for.
	memory.Listing

	Groups   []FollowUpGroup
	Revision int64
	// MayHandle says whether the caller can close them.
	MayHandle bool
}

type FollowUpGroupsQuery struct {
	memory.Page

	// Cause is a group's ID, to page through its actions alone.
	Cause int64 `json:"cause,omitzero"`
}

// FollowUpGroups lists open follow-ups by cause, oldest cause first.
func (s *Service) FollowUpGroups(
	ctx context.Context, caller memory.Caller, in FollowUpGroupsQuery,
) (*FollowUpGroups, error) {
	return engine.Query(ctx, s.engine, caller, in, func(v *engine.View) (*FollowUpGroups, error) {
		window, err := paging.WindowOf(in.Page)
		if err != nil {
			return nil, err
		}
		if in.Cause == 0 {
			return PageOfFollowUpGroups(v, window), nil
		}
		list := followUpList(v, memory.Listing{})
		if open := followUpsOf(v, in.Cause); len(open) > 0 {
			var page []graph.FollowUp
			page, list.Listing = paging.Cut(window, open, func(f graph.FollowUp) int64 { return int64(f.Action) })
			list.Groups = []FollowUpGroup{followUpGroup(v, open, page)}
		}
		return list, nil
	})
}

// causeID packs a follow-up's cause into a number that sorts by age. One ledger entry can hold several causes,
// so the low half is even for a version and odd for a source.
func causeID(f graph.FollowUp) int64 {
	subject := cmp.Or(2*int32(f.Cause.Version), 2*int32(f.Cause.Source)+1)
	return paging.PairKey(int32(f.Cause.Revision), subject)
}

// followUpsByCause returns each cause's follow-ups, with causes and actions oldest first.
func followUpsByCause(v *engine.View) [][]graph.FollowUp {
	open := v.FollowUps()
	slices.SortFunc(open, func(a, b graph.FollowUp) int {
		return cmp.Or(cmp.Compare(causeID(a), causeID(b)), cmp.Compare(a.Action, b.Action))
	})
	var groups [][]graph.FollowUp
	for start, end := 0, 1; start < len(open); end++ {
		if end == len(open) || causeID(open[end]) != causeID(open[start]) {
			groups = append(groups, open[start:end])
			start = end
		}
	}
	return groups
}

func followUpsOf(v *engine.View, cause int64) []graph.FollowUp {
	for _, group := range followUpsByCause(v) {
		if causeID(group[0]) == cause {
			return group
		}
	}
	return nil
}

func PageOfFollowUpGroups(v *engine.View, w paging.Window) *FollowUpGroups {
	page, listing := paging.Cut(w, followUpsByCause(v), func(group []graph.FollowUp) int64 { return causeID(group[0]) })
	list := followUpList(v, listing)
	for _, group := range page {
		list.Groups = append(list.Groups, followUpGroup(v, group, lists.First(group, memory.OverviewRows)))
	}
	return list
}

func followUpList(v *engine.View, listing memory.Listing) *FollowUpGroups {
	return &FollowUpGroups{
		Listing:   listing,
		Revision:  v.Revision(),
		MayHandle: closesFollowUps.Check(v.Caller.Actor) == nil,
	}
}

func followUpGroup(v *engine.View, all, shown []graph.FollowUp) FollowUpGroup {
	return FollowUpGroup{
		ID: causeID(all[0]), Cause: FollowUpCause(v, all[0]), Total: len(all),
		Actions: lists.Map(shown, func(f graph.FollowUp) *memory.Node { return v.ShowNode(f.Action) }),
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
func (s *Service) MarkCauseHandled(ctx context.Context, caller memory.Caller, in CauseHandling) (*Handled, error) {
	op := engine.Op{Who: closesFollowUps, Input: in}
	return engine.Write(ctx, s.engine, caller, op, func(tx *engine.Tx) (engine.Answer[*Handled], error) {
		then := tx.Graph
		if in.Revision > 0 {
			then = tx.At(in.Revision)
		}
		shown := map[graph.Seq]bool{}
		for _, f := range then.FollowUps() {
			shown[f.Action] = causeID(f) == in.Cause
		}
		var handled []graph.Seq
		for _, f := range followUpsOf(tx.View, in.Cause) {
			if shown[f.Action] {
				handled = append(handled, f.Action)
			}
		}
		return markHandled(tx, handled, in.Note), nil
	})
}
