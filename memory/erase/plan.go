package erase

import (
	"context"
	"maps"
	"slices"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/lists"
	"stale/memory/reconcile"
)

// Copies is where Postgres holds a doomed text outside the ledger.
type Copies struct {
	// Items lose all their words. Annotated are other items about the doomed facts, which lose only their reason.
	Items, Annotated []memory.ItemRecord
	// Families names each message that goes, with its revisions and attachments. Messages counts those not yet erased.
	Families []string
	Messages int
	// Heard holds every fact that those messages wrote or confirmed.
	Heard []graph.Seq
	// Confirmations holds what the messages that stay firmly confirmed of the doomed facts, latest first.
	Confirmations []reconcile.ClaimRecord
}

// erasurePlan is all that one erasure does. The preview and the erasure itself make it in the same way.
type erasurePlan struct {
	*Scope
	Copies

	// things lose their names and addresses. namesakes only share a name with the source, and stay.
	things, namesakes []graph.ThingSeq
	// reasons holds the versions that stay, and lose the reason that was given for them.
	reasons     []graph.Seq
	recallNotes []graph.MarkSeq
	takeovers   []*takeover
}

// inspector runs a step on the workspace, and then fetches the texts that it asked for. It may run the step again.
type inspector func(step func(*engine.View) error) error

func inspectorOf(tx *engine.Tx) inspector {
	return func(step func(*engine.View) error) error {
		if err := step(tx.View); err != nil {
			return err
		}
		return tx.FetchTexts(tx.Ctx)
	}
}

func (s *Service) planErasure(
	ctx context.Context, workspace, id string, scopeOf scopeFinder, inspect inspector,
) (*erasurePlan, error) {
	scope, err := s.findScope(ctx, workspace, id, scopeOf, inspect)
	if err != nil {
		return nil, err
	}
	plan := &erasurePlan{Scope: scope}
	plan.Copies, err = s.store.Copies(ctx, workspace, *scope)
	if err != nil {
		return nil, err
	}
	return plan, inspect(func(v *engine.View) error {
		// Texts arrive in this order, so the things' names are known before the notes are searched for them.
		names := planThings(v, plan)
		planReasons(v, plan)
		planTakeovers(v, plan)
		planRecallNotes(v, plan, names)
		return nil
	})
}

// findScope adds to a source those that stand for what it passed on, since each is called after it.
func (s *Service) findScope(
	ctx context.Context, workspace, id string, scopeOf scopeFinder, inspect inspector,
) (*Scope, error) {
	var scope *Scope
	err := inspect(func(v *engine.View) (err error) {
		scope, err = scopeOf(v, id)
		return err
	})
	if err != nil || scope.source == 0 {
		return scope, err
	}
	passedOn, err := s.store.PassedOnSources(ctx, workspace, scope.SpeakerIDs)
	if err != nil || len(passedOn) == 0 {
		return scope, err
	}
	speakers := slices.Concat(scope.SpeakerIDs, passedOn)
	err = inspect(func(v *engine.View) error {
		scope = scopeOfSpeakers(v, scope.source, lists.Distinct(lists.Map(speakers, v.FindSource)))
		return nil
	})
	return scope, err
}

func unerased(v *engine.View, versions []graph.Seq) []graph.Seq {
	return slices.DeleteFunc(slices.Clone(versions), v.Erased)
}

func extentOf(v *engine.View, plan *erasurePlan) Extent {
	notes := plan.laterNotes + len(plan.reasons) + len(plan.recallNotes)
	for _, item := range plan.Annotated {
		// The reason of an item that wrote a fact is counted with that fact.
		if item.Result == 0 {
			notes++
		}
	}
	return Extent{
		Versions: len(unerased(v, plan.Versions)), ReviewItems: len(plan.Items), Messages: plan.Messages,
		Names: len(plan.named), Things: len(plan.things), Notes: notes,
	}
}

// mayRepeat returns what keeps its text and was made from the doomed versions, in their place, from the
// same messages, or about a doomed thing. It has one version of each id, oldest first.
func mayRepeat(v *engine.View, plan *erasurePlan) []graph.Seq {
	near := slices.Concat(v.Descendants(plan.Versions), plan.Heard)
	for _, line := range lists.Distinct(lists.Map(plan.Versions, v.FirstVersion)) {
		near = append(near, v.History(line)...)
	}
	for _, thing := range plan.allThings() {
		near = append(near, v.VersionsAbout(thing)...)
	}
	gone := lists.Contains(plan.Versions)
	latest := map[string]graph.Seq{}
	for _, s := range near {
		if !gone(s) && !v.Erased(s) {
			latest[v.ID(s)] = max(latest[v.ID(s)], s)
		}
	}
	return slices.Sorted(maps.Values(latest))
}
