package firewall

import (
	"context"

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

func followUpsOf(v *engine.View, cause int64) []graph.FollowUp {
	for _, group := range v.FollowUpsByCause() {
		if group[0].CauseID() == cause {
			return group
		}
	}
	return nil
}

func PageOfFollowUpGroups(v *engine.View, w paging.Window) *FollowUpGroups {
	page, listing := paging.Cut(w, v.FollowUpsByCause(), func(group []graph.FollowUp) int64 { return group[0].CauseID() })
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
		ID: all[0].CauseID(), Cause: FollowUpCause(v, all[0]), Total: len(all),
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
			shown[f.Action] = f.CauseID() == in.Cause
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
