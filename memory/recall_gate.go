package memory

import (
	"context"
	"errors"
	"slices"
	"time"

	"stale/memory/graph"
	"stale/memory/lists"
)

// judgingPatience is how long a request waits for a recall to be judged before it fails closed.
const judgingPatience = 10 * time.Second

// exposure is the actions that a reading has judged, and how much of the workspace it saw.
type exposure struct {
	actions []graph.Seq
	seen    graph.Counts
}

// expose notes actions whose verdict a recall under way could still overturn.
func (r *reading) expose(actions ...graph.Seq) {
	if r.HasRecalls() && !r.past {
		r.exposed = exposure{append(r.exposed.actions, actions...), r.Totals().Counts}
	}
}

// awaitRecalls closes the gap between a change that a recall must take in and its dispatch. If one could
// reach any of the actions or their twins, it waits until every open recall has been judged, and reports whether the reading was too early.
func (s *Service) awaitRecalls(ctx context.Context, caller Caller, exposed exposure) (early bool, err error) {
	if len(exposed.actions) == 0 {
		return false, nil
	}
	open, err := s.ledger.OpenRecalls(ctx, caller.WorkspaceID)
	if err != nil || len(open) == 0 {
		return false, err
	}
	sources := lists.Map(open, func(record RecallRecord) graph.SourceSeq { return record.Scope.Source })
	reachable, err := read(ctx, s, caller, func(r *reading) (bool, error) {
		return r.Recallable(r.WithTwins(exposed.actions), sources), nil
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
			return false, Errorf(Unavailable, "Recall %s is still being judged, and may hold this action. Try again shortly; until then, treat it as blocked.", record.ID)
		}
		early = early || !within(record.Seen, exposed.seen)
	}
	return early, nil
}

// errNotAwaited sends a claim back to wait for recalls.
var errNotAwaited = errors.New("the action or a recall is newer than the wait for recalls")

// requireAwaited refuses a drafted claim if its action was written, or a recall was started or changed, after the wait began.
func (d *draft) requireAwaited(awaited exposure) error {
	claims := d.entry.records.Marks
	if !d.HasRecalls() || len(claims) == 0 {
		return nil
	}
	if !slices.Contains(awaited.actions, claims[0].Version) {
		return errNotAwaited
	}
	for m := awaited.seen.Marks + 1; m <= d.Totals().Marks; m++ {
		if d.Mark(m).Kind == graph.Noted {
			return errNotAwaited
		}
	}
	return nil
}

// actionNamed leaves an unknown ref for the operation to refuse.
func actionNamed(ref string) func(*reading) []graph.Seq {
	return func(r *reading) []graph.Seq {
		return slices.DeleteFunc([]graph.Seq{r.Find(splitRef(ref))}, func(s graph.Seq) bool { return s == 0 })
	}
}
