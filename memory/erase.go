package memory

import (
	"context"
	"slices"

	"stale/memory/graph"
	"stale/memory/lists"
)

// ErasedText stands in for a text that is gone.
const ErasedText = "[erased]"

// The subject of the first is a node's ref, and of the others the id of what they name.
const (
	VerbErased       Verb = "node.erased"
	VerbSourceErased Verb = "source.erased"
	VerbThingErased  Verb = "thing.erased"
	VerbRecallErased Verb = "recall.erased"
)

func (v Verb) isErasure() bool {
	return v == VerbErased || v == VerbSourceErased || v == VerbThingErased || v == VerbRecallErased
}

var erasers = permission{role: Admin, personOnly: "erase"}

// Erases reports whether the actor may erase.
func (a Actor) Erases() bool { return erasers.check(a) == nil }

type Erase struct {
	ID     string `json:"id"`
	Reason string `json:"reason"         jsonschema:"Why. It is kept for good, so it must not repeat the text." max:"2048"`
	Basis  string `json:"basis,omitzero" jsonschema:"The basis of the node or source as you saw it. If it has moved since, nothing is erased."`
}

// Extent counts what an erasure takes the text of.
type Extent struct {
	Versions    int `json:"versions"`
	ReviewItems int `json:"review_items"`
	Messages    int `json:"messages"`
	Names       int `json:"source_names"`
	Things      int `json:"things"`
	// Notes counts those that go without the text that they are on, such as the reason for a replacement.
	Notes int `json:"notes"`
}

type Erased struct {
	Change

	Erased Extent `json:"erased"`
	// MayRepeat holds the first of the nodes that were made from the text, or beside it, and keep their own.
	MayRepeat      []*Node `json:"may_repeat"`
	MayRepeatTotal int     `json:"may_repeat_total"`
}

// EraseNode removes the text of every version of an id for good, with each copy that Stale made or read it from.
func (s *Service) EraseNode(ctx context.Context, caller Caller, in Erase) (*Erased, error) {
	return s.erase(ctx, caller, in, (*reading).doomNode)
}

// EraseSource removes all that a source said or wrote, and its name.
func (s *Service) EraseSource(ctx context.Context, caller Caller, in Erase) (*Erased, error) {
	return s.erase(ctx, caller, in, (*reading).doomSource)
}

// EraseThing removes a thing's name and address, and what recalls noted about it.
func (s *Service) EraseThing(ctx context.Context, caller Caller, in Erase) (*Erased, error) {
	return s.erase(ctx, caller, in, (*reading).doomThing)
}

// EraseRecall removes all that people wrote in a recall. Its findings and holds stay.
func (s *Service) EraseRecall(ctx context.Context, caller Caller, in Erase) (*Erased, error) {
	return s.erase(ctx, caller, in, (*reading).doomRecall)
}

func (s *Service) erase(ctx context.Context, caller Caller, in Erase, doom dooming) (*Erased, error) {
	erased, err := change(ctx, s, caller, operation{who: erasers, input: in}, func(d *draft) (answer[*Erased], error) {
		plan, err := s.planErasure(d.ctx, caller.WorkspaceID, in.ID, doom, d.inspect)
		if err != nil {
			return nil, err
		}
		if err := d.requireBasis(d.subjectOfDoomed(plan.Doomed), in.Basis); err != nil {
			return nil, err
		}
		extent := d.extent(plan)
		result := decided{node: plan.node, source: plan.source}
		result.Change = Change{Outcome: Unchanged, Message: "It is already erased."}
		if extent != (Extent{}) {
			result.Change = Change{Outcome: Applied, Reach: d.reach(d.EffectOfChanging(d.unerased(plan.Versions)...))}
			d.erase(plan, in.Reason)
		}
		return func(r *reading) *Erased {
			repeats := r.mayRepeat(plan)
			first := repeats[:min(len(repeats), DefaultLimit)]
			return &Erased{*result.answer(r), extent, lists.Map(first, r.node), len(repeats)}
		}, nil
	})
	if err != nil {
		return nil, err
	}
	if err := s.finishErasures(ctx, caller.WorkspaceID); err != nil {
		return nil, Recorded("The text is erased from Postgres, but FalkorDB's saved file may still hold it. Stale tries again each minute; send this again to learn when it is done.", err)
	}
	return erased, nil
}

// erase drafts the entry. No alarm is lowered by it: what was blocked through the text stays blocked without it.
func (d *draft) erase(plan *erasurePlan, reason string) {
	versions := d.unerased(plan.Versions)
	takenOver := d.takeOver(plan.takeovers)
	for _, s := range versions {
		if d.Current(s) && !takenOver(s) {
			d.addMark(graph.Mark{Kind: graph.Retracted, Version: s})
		}
		d.addMark(graph.Mark{Kind: graph.Erased, Version: s})
	}
	d.keepTwinsStopped(versions)
	gone := among(plan.Versions)
	d.withdrawErasedItems(plan.Items, func(s graph.Seq) bool {
		newest := d.Newest(s)
		return d.Current(newest) && (!gone(newest) || takenOver(newest))
	})
	d.self()
	d.record(plan.verb, plan.subject, 1, reason)
	d.also(func(ctx context.Context) (err error) {
		d.entry.erases, err = d.eraseFromLedger(ctx, plan)
		return err
	})
	d.also(func(ctx context.Context) error { return d.reopenNotices(ctx, plan) })
	d.also(func(ctx context.Context) error {
		named := distinct(slices.Concat(lists.Map(versions, d.ID), d.recallsTouchedBy(plan)))
		return d.service.ledger.EraseCopies(ctx, d.caller.WorkspaceID, d.entry.Revision, plan.Copies, named)
	})
}

// withdrawErasedItems leaves a dispute of a surviving fact waiting, since only a person may end that.
func (d *draft) withdrawErasedItems(items []ItemRecord, survives func(graph.Seq) bool) {
	var closed []ItemRecord
	for _, item := range items {
		if item.Status == ItemPending && (!item.disputes() || !slices.ContainsFunc(item.about(), survives)) {
			closed = append(closed, d.closeItem(item, ItemWithdrawn, 0))
		}
	}
	d.saveItems(closed...)
}

// erasedName tells one erased source from another by its id, unless that is only a digest.
func erasedName(sourceID string) string {
	if reserved(sourceID) {
		return ErasedText
	}
	return sourceID + " " + ErasedText
}

// shown returns the wording of an item of this kind as people read it.
func (k ItemKind) shown(content string) string {
	if content == "" && k.WritesFact() {
		return ErasedText
	}
	return content
}

func textIsErased() error {
	return Errorf(Conflict, "This would store a text that has been erased, so nothing was changed. Write it anew, or leave it out.")
}

// requireTexts stops any operation that copies a text from copying one that is gone.
func (d *draft) requireTexts() error {
	if slices.ContainsFunc(d.entry.versions, func(text NodeText) bool { return text.Content == "" }) {
		return textIsErased()
	}
	return nil
}
