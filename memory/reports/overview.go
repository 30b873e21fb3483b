package reports

import (
	"context"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
)

// Overview counts current versions, apart from actions that have run. Taint is independent
// of status, so a tainted node is also counted as valid or stale.
type Overview struct {
	Valid int `json:"valid"`
	Stale int `json:"stale"`
	// ToRepair is Stale without the calls from runs, which are not rechecked.
	ToRepair       int   `json:"to_repair"`
	Tainted        int   `json:"tainted"`
	BlockedActions int   `json:"blocked_actions"`
	PendingReviews int   `json:"pending_reviews"`
	QuietItems     int   `json:"quiet_items"`
	FollowUps      int   `json:"follow_ups"`
	Revision       int64 `json:"revision"`
	// Expiring names the facts under waiting actions that expire or are replaced within a week, soonest first.
	Expiring *memory.IDList `json:"expiring,omitzero"`

	Pauses []*memory.Pause `json:"pauses,omitempty"`
}

var (
	openValid   = graph.Select(func(c graph.Class) bool { return !c.HasRun && c.Status == graph.StatusValid })
	openStale   = graph.Select(func(c graph.Class) bool { return !c.HasRun && c.Status == graph.StatusStale })
	openTainted = graph.Select(func(c graph.Class) bool { return !c.HasRun && c.Current() && c.Tainted })
)

func (s *Service) Overview(ctx context.Context, caller memory.Caller, _ struct{}) (*Overview, error) {
	counts, err := engine.Query(
		ctx,
		s.engine,
		caller,
		nil,
		func(v *engine.View) (*Overview, error) { return overview(v), nil },
	)
	if err != nil {
		return nil, err
	}
	return counts, s.setQuietApart(ctx, caller, counts)
}

// setQuietApart takes the quiet items out of PendingReviews. The snapshot counts all that are open.
func (s *Service) setQuietApart(ctx context.Context, caller memory.Caller, counts *Overview) (err error) {
	open := counts.PendingReviews
	if open == 0 {
		return nil
	}
	counts.PendingReviews, err = s.store.CountQueuedItems(ctx, caller.WorkspaceID)
	counts.QuietItems = max(0, open-counts.PendingReviews)
	return err
}

func overview(v *engine.View) *Overview {
	actions := v.ActionsByState(v.Now.UnixMicro())
	counts := &Overview{
		Valid: v.Count(openValid), Stale: v.Count(openStale), ToRepair: v.ToRepair(), Tainted: v.Count(openTainted),
		PendingReviews: v.Waiting(), FollowUps: v.CountFollowUps(), Revision: v.Revision(),
		Expiring: expiringIDs(v, dueSoon(v)),
	}
	for _, state := range graph.StoppedStates {
		counts.BlockedActions += len(actions[state])
	}
	if len(v.Pauses()) > 0 {
		counts.Pauses = v.ShowPauses()
	}
	return counts
}
