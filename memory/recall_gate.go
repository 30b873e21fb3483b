package memory

import (
	"context"
	"slices"
	"time"

	"stale/memory/graph"
)

// judgingPatience is how long a request waits for a recall to be judged before it fails closed.
const judgingPatience = 10 * time.Second

// afterRecalls closes the gap between a change that a recall must take in and its dispatch. If
// any of the actions bears on a thing, it waits until every open recall has been judged, and
// returns a caller that will see the result.
func (s *Service) afterRecalls(ctx context.Context, caller Caller, actions func(*reading) []graph.Seq) (Caller, error) {
	head, err := s.head(ctx, caller)
	if caller.Head = &head; err != nil || head.Totals.Things == 0 {
		return caller, err
	}
	open, err := s.ledger.OpenRecalls(ctx, caller.WorkspaceID)
	if err != nil || len(open) == 0 {
		return caller, err
	}
	exposed, err := read(ctx, s, caller, func(r *reading) (bool, error) { return r.BearOnThings(actions(r)), nil })
	if err != nil || !exposed {
		return caller, err
	}
	deadline := time.Now().Add(judgingPatience)
	for _, record := range open {
		judged, err := s.awaitJudged(ctx, caller, &record, time.Until(deadline))
		if err != nil {
			return caller, err
		}
		if !judged {
			return caller, Errorf(Unavailable, "Recall %s is still being judged, and may hold what this action is about. Try again shortly; until then, treat it as blocked.", record.ID)
		}
	}
	return caller.afterQuery(), nil
}

// actionNamed is for afterRecalls. An unknown ref is left for the operation to refuse.
func actionNamed(ref string) func(*reading) []graph.Seq {
	return func(r *reading) []graph.Seq {
		return slices.DeleteFunc([]graph.Seq{r.Find(splitRef(ref))}, func(s graph.Seq) bool { return s == 0 })
	}
}
