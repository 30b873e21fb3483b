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

// Copies lists the places outside the ledger where Postgres holds a text in scope.
type Copies struct {
	// Items holds the review items that lose all their text.
	Items []memory.ItemRecord
	// Annotated holds the other review items about the facts in scope. They lose only their reason.
	Annotated []memory.ItemRecord
	// Families names each message to erase. A family is a message with its revisions and attachments.
	Families []string
	// Messages counts those of the messages that are not yet erased.
	Messages int
	// Heard holds every fact that those messages wrote or confirmed.
	Heard []graph.Seq
	// Confirmations holds the claims, in messages that stay, that firmly confirmed a fact in scope, latest first.
	Confirmations []reconcile.ClaimRecord
	// Expired says that they go for their age. An import that is under way is new, and is left alone.
	Expired bool
}

// erasurePlan is all that one erasure does. The preview and the erasure itself make it in the same way.
type erasurePlan struct {
	*Scope
	Copies

	inRuns RunCopies
	// things lose their names and addresses.
	things []graph.ThingSeq
	// namesakes holds the things that only share a name with the source. They stay as they are.
	namesakes []graph.ThingSeq
	// erasedNames holds the speakers' names, and the names and addresses of the things.
	erasedNames []string
	// reasons holds the versions that stay, and lose the reason that was given for them.
	reasons     []graph.Seq
	recallNotes []graph.MarkSeq
	takeovers   []*takeover
}

// allThings returns the things in scope, including one that was asked for but has been erased before.
func (p *erasurePlan) allThings() []graph.ThingSeq {
	if p.thing != 0 {
		return []graph.ThingSeq{p.thing}
	}
	return p.things
}

// inspector runs a step on the workspace, and then fetches the texts that it asked for. It may run the step again.
type inspector func(step func(*engine.View) error) error

// inspectorOf returns an inspector that runs its steps inside the transaction.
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
	if err := s.planRuns(ctx, workspace, plan, inspect); err != nil {
		return nil, err
	}
	plan.Copies, err = s.store.Copies(ctx, workspace, *scope)
	if err != nil {
		return nil, err
	}
	err = inspect(func(v *engine.View) error {
		// Texts arrive in the order asked for, so the things' names are known before the notes are searched for them.
		planThings(v, plan)
		planReasons(v, plan)
		planTakeovers(v, plan)
		planRecallNotes(v, plan)
		return nil
	})
	return plan, err
}

// findScope returns the scope for an id. The scope of a source also takes in the sources that hold what it quoted or
// forwarded, because their names contain its name.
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
		Names: len(plan.namedSources), Things: len(plan.things), Notes: notes, Observations: len(plan.inRuns.Observations),
	}
}

// mayRepeat returns the nodes that keep their text but may repeat what is erased. They were made from a version in
// scope, replaced one, came from the same messages, or are about a thing in scope. Each id appears once, oldest first.
func mayRepeat(v *engine.View, plan *erasurePlan) []graph.Seq {
	near := slices.Concat(v.Descendants(plan.Versions), plan.Heard, nearObservations(v, plan))
	for _, first := range lists.Distinct(lists.Map(plan.Versions, v.FirstVersion)) {
		near = append(near, v.History(first)...)
	}
	for _, thing := range plan.allThings() {
		near = append(near, v.VersionsAbout(thing)...)
	}
	inScope := lists.Contains(plan.Versions)
	latest := map[string]graph.Seq{}
	for _, s := range near {
		if !inScope(s) && !v.Erased(s) {
			latest[v.ID(s)] = max(latest[v.ID(s)], s)
		}
	}
	return slices.Sorted(maps.Values(latest))
}
