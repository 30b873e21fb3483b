package memory

import (
	"context"
	"maps"
	"slices"

	"stale/memory/graph"
	"stale/memory/lists"
)

// Copies is where Postgres holds a doomed text outside the ledger.
type Copies struct {
	// Items lose all their words. Annotated are other items about the doomed facts, which lose only their reason.
	Items, Annotated []ItemRecord
	// Families names each message that goes, with its revisions and attachments. Messages counts those not yet erased.
	Families []string
	Messages int
	// Heard holds every fact that those messages wrote or confirmed.
	Heard []graph.Seq
	// Confirmations holds what the messages that stay firmly confirmed of the doomed facts, latest first.
	Confirmations []ClaimRecord
}

// Eraser is the part of the record that forgets.
type Eraser interface {
	// PassedOnSources returns the ids of the sources under which connectors keep what the speakers quoted or forwarded.
	PassedOnSources(ctx context.Context, workspace string, speakers []string) ([]string, error)
	Copies(ctx context.Context, workspace string, of Doomed) (Copies, error)
	// OthersCopies returns the first of the families' messages that are not the owners', then the waiting uploads.
	// It also counts them all.
	OthersCopies(ctx context.Context, workspace string, families, owners []string, limit int) ([]*Loss, int, error)
	// EraseCopies also drops every waiting upload and each unsent notification that holds one of the ids,
	// and notes the erasure as unfinished.
	EraseCopies(ctx context.Context, workspace string, revision int64, copies Copies, ids []string) error
	// RewriteTexts stores each entry's Note and Texts, which the chain does not cover.
	RewriteTexts(ctx context.Context, workspace string, entries []Entry) error
	// UnfinishedErasures returns the workspaces whose graphs may still hold erased text.
	UnfinishedErasures(ctx context.Context) ([]string, error)
	FinishErasures(ctx context.Context, workspace string, through int64) error
}

// erasurePlan is all that one erasure does. The preview and the erasure itself make it in the same way.
type erasurePlan struct {
	*Doomed
	Copies

	// things lose their names and addresses. namesakes only share a name with the source, and stay.
	things, namesakes []graph.ThingSeq
	// reasons holds the versions that stay, and lose the reason that was given for them.
	reasons     []graph.Seq
	recallNotes []graph.MarkSeq
	takeovers   []*takeover
}

// inspector runs a step on the workspace, and then fetches the texts that it asked for. It may run the step again.
type inspector func(step func(*reading) error) error

func (d *draft) inspect(step func(*reading) error) error {
	if err := step(d.reading); err != nil {
		return err
	}
	return d.fill(d.ctx)
}

func (s *Service) planErasure(
	ctx context.Context, workspace, id string, doom dooming, inspect inspector,
) (*erasurePlan, error) {
	doomed, err := s.findDoomed(ctx, workspace, id, doom, inspect)
	if err != nil {
		return nil, err
	}
	plan := &erasurePlan{Doomed: doomed}
	plan.Copies, err = s.ledger.Copies(ctx, workspace, *doomed)
	if err != nil {
		return nil, err
	}
	return plan, inspect(func(r *reading) error {
		// Texts arrive in this order, so the things' names are known before the notes are searched for them.
		names := r.planThings(plan)
		r.planReasons(plan)
		r.planTakeovers(plan)
		r.planRecallNotes(plan, names)
		return nil
	})
}

// findDoomed adds to a source those that stand for what it passed on, since each is called after it.
func (s *Service) findDoomed(ctx context.Context, workspace, id string, doom dooming, inspect inspector) (*Doomed, error) {
	var doomed *Doomed
	err := inspect(func(r *reading) (err error) {
		doomed, err = doom(r, id)
		return err
	})
	if err != nil || doomed.source == 0 {
		return doomed, err
	}
	passedOn, err := s.ledger.PassedOnSources(ctx, workspace, doomed.SpeakerIDs)
	if err != nil || len(passedOn) == 0 {
		return doomed, err
	}
	speakers := slices.Concat(doomed.SpeakerIDs, passedOn)
	err = inspect(func(r *reading) error {
		doomed = r.doomSpeakers(doomed.source, distinct(lists.Map(speakers, r.FindSource)))
		return nil
	})
	return doomed, err
}

func (r *reading) unerased(versions []graph.Seq) []graph.Seq {
	return slices.DeleteFunc(slices.Clone(versions), r.Erased)
}

func (r *reading) extent(plan *erasurePlan) Extent {
	notes := plan.laterNotes + len(plan.reasons) + len(plan.recallNotes)
	for _, item := range plan.Annotated {
		// The reason of an item that wrote a fact is counted with that fact.
		if item.Result == 0 {
			notes++
		}
	}
	return Extent{
		Versions: len(r.unerased(plan.Versions)), ReviewItems: len(plan.Items), Messages: plan.Messages,
		Names: len(plan.named), Things: len(plan.things), Notes: notes,
	}
}

// mayRepeat returns what keeps its text and was made from the doomed versions, in their place, from the
// same messages, or about a doomed thing. It has one version of each id, oldest first.
func (r *reading) mayRepeat(plan *erasurePlan) []graph.Seq {
	near := slices.Concat(r.Progeny(plan.Versions), plan.Heard)
	for _, line := range distinct(lists.Map(plan.Versions, r.Line)) {
		near = append(near, r.History(line)...)
	}
	for _, thing := range plan.allThings() {
		near = append(near, r.VersionsAbout(thing)...)
	}
	gone := among(plan.Versions)
	latest := map[string]graph.Seq{}
	for _, s := range near {
		if !gone(s) && !r.Erased(s) {
			latest[r.ID(s)] = max(latest[r.ID(s)], s)
		}
	}
	return slices.Sorted(maps.Values(latest))
}
