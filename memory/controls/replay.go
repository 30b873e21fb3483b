package controls

import (
	"cmp"
	"context"
	"slices"

	"stale/memory"
	"stale/memory/firewall"
	"stale/memory/graph"
	"stale/memory/internal/conditions"
	"stale/memory/internal/engine"
)

// Replay is what controls would have made of a tool's actions of the last 30 days.
type Replay struct {
	// Actions counts them all, and Stopped those that are in any of the five tallies that follow.
	Actions int `json:"actions"`
	Stopped int `json:"stopped"`

	// Reviewed holds those for which review_when holds, and Unreadable those on which it fails to evaluate.
	Reviewed   firewall.Tally `json:"reviewed"`
	Unreadable firewall.Tally `json:"unreadable"`
	// Duplicates holds those whose deed had been done, and Unidentified those whose deed cannot be told.
	Duplicates   firewall.Tally `json:"duplicates"`
	Unidentified firewall.Tally `json:"unidentified"`
	Restricted   firewall.Tally `json:"restricted"`

	// Unattended holds those of the stopped that ran with no person's approval.
	Unattended firewall.Tally `json:"unattended"`
	// Waiting counts the actions of any age that have yet to run, and that the controls would stop now.
	Waiting int    `json:"waiting"`
	Basis   string `json:"basis"`
}

// replayer computes a Replay.
type replayer struct {
	screening

	// since is the start of the 30 days.
	since int64
}

// Replay shows what controls would have done, and changes nothing.
func (s *Service) Replay(ctx context.Context, caller memory.Caller, in Proposal) (*Replay, error) {
	if err := memory.Authorize(caller, memory.Admins("replay a tool's controls"), in); err != nil {
		return nil, err
	}
	rule, err := compile(caller.WorkspaceID, in.Name, normalized(in.Controls))
	if err != nil {
		return nil, err
	}
	r := replayer{screening{rule: rule}, s.engine.Now().AddDate(0, 0, -firewall.ReplayDays).UnixMicro()}
	var replay *Replay
	err = s.engine.Preview(ctx, caller, func(tx *engine.Tx) error {
		// An older action may be open, or may have done the same deed.
		matters := func(action graph.Seq) bool { return r.isRecent(tx.View, action) || rule.affects(tx.View, action) }
		actions, err := r.actions(tx, matters)
		replay = r.replay(tx, actions)
		return err
	})
	if err != nil {
		return nil, err
	}
	return replay, nil
}

func (r *replayer) isRecent(v *engine.View, action graph.Seq) bool {
	return max(v.WrittenAt(action), v.Execution(action).At) >= r.since
}

func (r *replayer) replay(tx *engine.Tx, actions []graph.Seq) *Replay {
	v := tx.View
	replay := &Replay{Basis: r.rule.Digest()}
	firstClaims := r.firstClaims(tx, actions)
	for _, action := range slices.Backward(actions) {
		tx.Yield()
		tallies := r.talliesFor(replay, v, action, firstClaims)
		if len(tallies) > 0 && mayStillRun(v, action) {
			replay.Waiting++
		}
		if !r.isRecent(v, action) {
			continue
		}
		replay.Actions++
		for _, tally := range tallies {
			tally.Add(v, action)
		}
		if len(tallies) == 0 {
			continue
		}
		replay.Stopped++
		if v.HasRun(action) && v.LastMark(action, graph.Approved).Seq == 0 {
			replay.Unattended.Add(v, action)
		}
	}
	return replay
}

// firstClaims returns the mark that first executed each deed. The graph knows of those whose action has been erased.
func (r *replayer) firstClaims(tx *engine.Tx, actions []graph.Seq) map[int64]graph.MarkSeq {
	first := map[int64]graph.MarkSeq{}
	for _, action := range actions {
		tx.Yield()
		ran := tx.Execution(action).Seq
		for _, deed := range r.found[action].deeds {
			known, seen := first[deed]
			if !seen {
				known = tx.FirstClaim(deed).Seq
			}
			first[deed] = min(cmp.Or(known, ran), cmp.Or(ran, known))
		}
	}
	return first
}

// talliesFor returns the tallies of the replay in which an action is counted.
func (r *replayer) talliesFor(
	into *Replay, v *engine.View, action graph.Seq, firstClaims map[int64]graph.MarkSeq,
) (tallies []*firewall.Tally) {
	found := r.found[action]
	wasDone := func(deed int64) bool { return firstClaims[deed] != 0 && firstClaims[deed] != v.Execution(action).Seq }
	count := func(tally *firewall.Tally, applies bool) {
		if applies {
			tallies = append(tallies, tally)
		}
	}
	count(&into.Reviewed, found.review == conditions.Met)
	count(&into.Unreadable, found.review == conditions.Unreadable)
	count(&into.Duplicates, slices.ContainsFunc(found.deeds, wasDone))
	count(&into.Unidentified, found.unidentified)
	count(&into.Restricted, !r.rule.permits(v.SourceID(v.Owner(action))))
	return tallies
}
