package reports

import (
	"context"
	"slices"
	"time"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/internal/paging"
	"stale/memory/ledger"
	"stale/memory/lists"
)

// Dossier is an action as it stood just before it ran, or as it stands if it has not.
type Dossier struct {
	ActionSummary

	// Listing pages through Ancestors.
	Listing memory.Listing
	Verdict *memory.Verdict
	// Causes is what blocked it, or would have without its approval.
	Causes Chains
	// Ancestors holds the decisions, beliefs and facts beneath it, nearest first, with their sources'
	// trust at the time.
	Ancestors []*memory.Node
	Ran       *memory.Act
	// Aftermath is the action as it stands now, with its outcome. It is set if it has run.
	Aftermath ActionSummary
	// Since holds the earliest changes beneath it after it ran, and SinceTotal counts them.
	Since      []*memory.Move
	SinceTotal int
	// Handled holds each time that a person marked its follow-up handled, oldest first.
	Handled []*memory.Act
	// FollowUp is what failed after it ran, until that is handled.
	FollowUp *memory.Move
	// Entries holds the ledger's entries for its proposal, its version, its approval, its execution
	// and what came of it, oldest first. The last is the ledger's newest if it has not run.
	Entries []ActivityRow
	MadeAt  time.Time

	// later holds the revisions of what came of its execution.
	later []int64
}

type DossierQuery struct {
	memory.Page

	ID string `json:"id"`
}

func (s *Service) Dossier(ctx context.Context, caller memory.Caller, in DossierQuery) (*Dossier, error) {
	var revisions []int64
	dossier, err := engine.Query(ctx, s.engine, caller, in, func(v *engine.View) (*Dossier, error) {
		window, err := paging.WindowOf(in.Page)
		if err != nil {
			return nil, err
		}
		action, err := v.ActionNamed(in.ID)
		if err != nil {
			return nil, err
		}
		dossier := dossierOf(v, action, window)
		revisions = dossier.revisions()
		return dossier, nil
	})
	if err != nil {
		return nil, err
	}
	events, _, err := s.store.Events(
		ctx, caller.WorkspaceID, ledger.EventFilter{Revisions: revisions, Limit: len(revisions)},
	)
	if err != nil {
		return nil, err
	}
	slices.Reverse(events)
	dossier.Entries, err = s.activityRows(ctx, caller, events, EventsQuery{Node: in.ID})
	if err != nil {
		return nil, err
	}
	return dossier, nil
}

func dossierOf(v *engine.View, action graph.Seq, w paging.Window) *Dossier {
	dossier := &Dossier{MadeAt: v.Now}
	if ran := v.Execution(action); ran.Seq != 0 {
		action = ran.Version
		since := v.MovesSince(ran.Revision, action)
		dossier.Ran = v.ShowAct(ran)
		dossier.Since = v.ShowMoves(since)
		dossier.SinceTotal = len(since)
		dossier.Aftermath = actionSummary(v, action)
		for _, mark := range []graph.Mark{v.GuardMark(action), v.Outcome(action), v.LastMark(action, graph.Revoked)} {
			if mark.Revision > ran.Revision {
				dossier.later = append(dossier.later, mark.Revision)
			}
		}
		addFollowUps(v, dossier, action)
		v.Rewind(ran.Revision-1, memory.TimeOf(ran.At))
	}
	dossier.ActionSummary = actionSummary(v, action)
	dossier.Verdict = v.ShowVerdict(action)
	if len(dossier.Reasons) > 0 {
		dossier.Causes = chains(v, v.Rules().Verdict(action).Blockers, caseCauses)
	}
	ancestors, listing := paging.CutWalk(w, v.Ancestors(action))
	dossier.Ancestors = lists.Map(ancestors, v.ShowReached)
	dossier.Listing = listing
	return dossier
}

func addFollowUps(v *engine.View, dossier *Dossier, ran graph.Seq) {
	dossier.FollowUp = openFollowUp(v, ran)
	for _, m := range v.MarksOn(ran) {
		mark := v.Mark(m)
		if mark.Kind == graph.Handled {
			dossier.Handled = append(dossier.Handled, v.ShowAct(mark))
			dossier.later = append(dossier.later, mark.Revision)
		}
	}
}

func (d *Dossier) revisions() []int64 {
	revisionOf := func(act *memory.Act) int64 { return act.Revision }
	revisions := append([]int64{d.Proposed.Revision, d.Revision}, d.later...)
	if approval := d.Verdict.Approval; approval != nil {
		revisions = append(revisions, approval.Revision)
		revisions = append(revisions, lists.Map(approval.Approvers, revisionOf)...)
	}
	if standing := d.Verdict.Standing; standing != nil && standing.Applies {
		revisions = append(revisions, lists.Map(standing.Signatures, revisionOf)...)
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
