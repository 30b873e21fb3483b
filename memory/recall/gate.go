package recall

import (
	"context"
	"time"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/lists"
)

// judgingPatience is how long a request waits for a recall to be judged before it fails closed.
const judgingPatience = 10 * time.Second

// Gate closes the gap between a change that a recall must take in and its dispatch. If one could
// reach any of the actions or their twins, it waits until every open recall has been judged, and reports whether the reading was too early.
func (s *Service) Gate(ctx context.Context, caller memory.Caller, exposed engine.Exposure) (early bool, err error) {
	if len(exposed.Actions) == 0 {
		return false, nil
	}
	open, err := s.store.OpenRecalls(ctx, caller.WorkspaceID)
	if err != nil || len(open) == 0 {
		return false, err
	}
	sources := lists.Map(open, func(record Record) graph.SourceSeq { return record.Scope.Source })
	reachable, err := engine.Read(ctx, s.engine, caller, func(v *engine.View) (bool, error) {
		return v.Recallable(v.WithTwins(exposed.Actions), sources), nil
	})
	if err != nil || !reachable {
		return false, err
	}
	deadline := time.Now().Add(judgingPatience)
	for _, record := range open {
		judged, err := s.awaitJudged(ctx, caller, &record, time.Until(deadline))
		if err != nil {
			return false, err
		}
		if !judged {
			return false, memory.Errorf(
				memory.Unavailable,
				"Recall %s is still being judged, and may hold this action. Try again shortly; until then, treat it as blocked.",
				record.ID,
			)
		}
		early = early || exposed.Unfinished || !engine.CountsWithin(record.Seen, exposed.Seen)
	}
	return early, nil
}
