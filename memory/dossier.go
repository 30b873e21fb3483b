package memory

import (
	"context"
	"slices"
	"time"

	"stale/memory/graph"
	"stale/memory/lists"
)

// Dossier is an action as it stood just before it ran, or as it stands if it has not.
type Dossier struct {
	ActionSummary

	// Listing pages through Ancestors.
	Listing Listing
	Verdict *Verdict
	// Causes is what blocked it, or would have without its approval.
	Causes Chains
	// Ancestors holds the decisions, beliefs and facts beneath it, nearest first, with their sources' trust at the time.
	Ancestors []*Node
	Ran       *Act
	// Aftermath is the action as it stands now, with its outcome. It is set if it has run.
	Aftermath ActionSummary
	// Since holds the earliest changes beneath it after it ran, and SinceTotal counts them.
	Since      []*Move
	SinceTotal int
	// Handled holds each time that a person marked its follow-up handled, oldest first.
	Handled []*Act
	// FollowUp is what failed after it ran, until that is handled.
	FollowUp *Move
	// Entries holds the ledger's entries for its proposal, its version, its approval, its execution
	// and what came of it, oldest first. The last is the ledger's newest if it has not run.
	Entries []Deed
	MadeAt  time.Time

	// later holds the revisions of what came of its execution.
	later []int64
}

type DossierQuery struct {
	Page

	ID string `json:"id"`
}

func (s *Service) Dossier(ctx context.Context, caller Caller, in DossierQuery) (*Dossier, error) {
	var revisions []int64
	dossier, err := query(ctx, s, caller, in, func(r *reading) (*Dossier, error) {
		window, err := in.window()
		if err != nil {
			return nil, err
		}
		action, err := r.findAction(in.ID)
		if err != nil {
			return nil, err
		}
		dossier := r.dossier(action, window)
		revisions = dossier.revisions()
		return dossier, nil
	})
	if err != nil {
		return nil, err
	}
	events, _, err := s.ledger.Events(ctx, caller.WorkspaceID, EventFilter{Revisions: revisions, Limit: len(revisions)})
	if err != nil {
		return nil, err
	}
	slices.Reverse(events)
	if dossier.Entries, err = s.deeds(ctx, caller, events, EventsQuery{Node: in.ID}); err != nil {
		return nil, err
	}
	return dossier, nil
}

func (r *reading) dossier(action graph.Seq, w window) *Dossier {
	dossier := &Dossier{MadeAt: r.moment}
	if ran := r.Execution(action); ran.Seq != 0 {
		action = ran.Version
		since := r.MovesSince(ran.Revision, action)
		dossier.Ran, dossier.Since, dossier.SinceTotal = r.act(ran), r.moves(since), len(since)
		dossier.Aftermath = r.actionSummary(action)
		for _, mark := range []graph.Mark{r.Passage(action), r.Outcome(action), r.LastMark(action, graph.Revoked)} {
			if mark.Revision > ran.Revision {
				dossier.later = append(dossier.later, mark.Revision)
			}
		}
		r.addFollowUps(dossier, action)
		r.rewind(ran.Revision-1, timeOf(ran.At))
	}
	dossier.ActionSummary, dossier.Verdict = r.actionSummary(action), r.verdict(action)
	if len(dossier.Reasons) > 0 {
		dossier.Causes = r.chains(r.firewall().Verdict(action).Blockers, caseCauses)
	}
	ancestors, listing := pageOfWalk(w, r.Ancestors(action))
	dossier.Ancestors = lists.Map(ancestors, r.reached)
	dossier.Listing = listing
	return dossier
}

func (r *reading) addFollowUps(dossier *Dossier, ran graph.Seq) {
	dossier.FollowUp = r.openFollowUp(ran)
	for _, m := range r.MarksOn(ran) {
		mark := r.Mark(m)
		if mark.Kind == graph.Handled {
			dossier.Handled = append(dossier.Handled, r.act(mark))
			dossier.later = append(dossier.later, mark.Revision)
		}
	}
}

func (d *Dossier) revisions() []int64 {
	revisions := append([]int64{d.Proposed.Revision, d.Revision}, d.later...)
	if approval := d.Verdict.Approval; approval != nil {
		revisions = append(revisions, approval.Revision)
	}
	if standing := d.Verdict.Standing; standing != nil && standing.Applies {
		revisions = append(revisions, standing.Signed.Revision)
	}
	if rejection := d.Verdict.Rejection; rejection != nil {
		revisions = append(revisions, rejection.Revision)
	}
	if d.Ran != nil {
		revisions = append(revisions, d.Ran.Revision)
	} else {
		revisions = append(revisions, d.Verdict.Revision)
	}
	slices.Sort(revisions)
	return slices.Compact(revisions)
}
