package memory

import (
	"context"

	"stale/memory/graph"
)

// Overview counts current versions, apart from actions that have run. Taint is independent
// of status, so a tainted node is also counted as valid or stale.
type Overview struct {
	Valid          int   `json:"valid"`
	Stale          int   `json:"stale"`
	Tainted        int   `json:"tainted"`
	BlockedActions int   `json:"blocked_actions"`
	PendingReviews int   `json:"pending_reviews"`
	FollowUps      int   `json:"follow_ups"`
	Revision       int64 `json:"revision"`
}

var (
	openValid   = graph.Select(func(c graph.Class) bool { return !c.HasRun && c.Status == graph.StatusValid })
	openStale   = graph.Select(func(c graph.Class) bool { return !c.HasRun && c.Status == graph.StatusStale })
	openTainted = graph.Select(func(c graph.Class) bool { return !c.HasRun && c.Current() && c.Tainted })
)

func (s *Service) Overview(ctx context.Context, caller Caller, _ struct{}) (*Overview, error) {
	return query(ctx, s, caller, nil, func(r *reading) (*Overview, error) { return r.overview(), nil })
}

func (r *reading) overview() *Overview {
	actions := r.ActionsByState(r.moment.UnixMicro())
	return &Overview{
		Valid: r.Count(openValid), Stale: r.Count(openStale), Tainted: r.Count(openTainted),
		BlockedActions: len(actions[graph.StateBlocked]) + len(actions[graph.StateWithdrawn]) + len(actions[graph.StateHeld]),
		PendingReviews: r.Waiting(), FollowUps: len(r.FollowUps()), Revision: r.Revision(),
	}
}
