package memory

import (
	"context"
	"slices"

	"stale/memory/graph"
	"stale/memory/lists"
)

// ErasedText stands in for a text that is gone.
const ErasedText = "[erased]"

// The subject of the first is a node's ref, and of the second a source's id.
const (
	VerbErased       Verb = "node.erased"
	VerbSourceErased Verb = "source.erased"
)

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
	// Notes counts those on what has no text of its own left to lose, as after an earlier erasure.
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

func (s *Service) erase(ctx context.Context, caller Caller, in Erase, doom dooming) (*Erased, error) {
	erased, err := change(ctx, s, caller, operation{who: erasers, input: in}, func(d *draft) (answer[*Erased], error) {
		doomed, err := doom(d.reading, in.ID)
		if err != nil {
			return nil, err
		}
		if err := d.requireBasis(d.subjectOfDoomed(doomed), in.Basis); err != nil {
			return nil, err
		}
		if err := d.fill(d.ctx); err != nil {
			return nil, err
		}
		copies, err := s.ledger.Copies(d.ctx, caller.WorkspaceID, *doomed)
		if err != nil {
			return nil, err
		}
		extent := d.extent(doomed, copies)
		result := decided{Change: Change{Outcome: Unchanged, Message: "It is already erased."}, node: doomed.node, source: doomed.source}
		if extent != (Extent{}) {
			result.Change = Change{Outcome: Applied, Reach: d.reach(d.EffectOfChanging(d.unerased(doomed.Versions)...))}
			d.erase(doomed, copies, in.Reason)
		}
		return func(r *reading) *Erased {
			repeats := r.mayRepeat(doomed, copies)
			return &Erased{*result.answer(r), extent, lists.Map(repeats[:min(len(repeats), DefaultLimit)], r.node), len(repeats)}
		}, nil
	})
	if err != nil {
		return nil, err
	}
	if err := s.finishErasures(ctx, caller.WorkspaceID); err != nil {
		return nil, &Error{
			Code: Unavailable, Details: Details{Recorded: true}, cause: err,
			Message: "The text is erased from Postgres, but FalkorDB's saved file may still hold it. Stale tries again each minute; send this again to learn when it is done.",
		}
	}
	return erased, nil
}

// erase drafts the entry. No alarm is lowered by it: what was blocked through the text stays blocked without it.
func (d *draft) erase(doomed *Doomed, copies Copies, reason string) {
	versions := d.unerased(doomed.Versions)
	for _, s := range versions {
		if d.Current(s) {
			d.addMark(graph.Mark{Kind: graph.Retracted, Version: s})
		}
		d.addMark(graph.Mark{Kind: graph.Erased, Version: s})
	}
	for _, twin := range d.firewall().Repeating(versions) {
		d.addMark(graph.Mark{Kind: graph.Rejected, Version: twin})
	}
	gone := among(doomed.Versions)
	survives := func(s graph.Seq) bool { return d.Current(d.Newest(s)) && !gone(d.Newest(s)) }
	var closed []ItemRecord
	for _, item := range copies.Items {
		if item.Status == ItemPending && (!item.disputes() || !slices.ContainsFunc(item.about(), survives)) {
			closed = append(closed, d.closeItem(item, ItemWithdrawn, 0))
		}
	}
	d.saveItems(closed...)
	d.self()
	if doomed.source != 0 {
		d.record(VerbSourceErased, d.sourceID(doomed.source), 1, reason)
	} else {
		d.record(VerbErased, d.Ref(doomed.node), 1, reason)
	}
	d.also(func(ctx context.Context) (err error) {
		if d.entry.erases, err = d.eraseFromLedger(ctx, doomed, copies); err != nil {
			return err
		}
		return d.service.ledger.EraseCopies(ctx, d.caller.WorkspaceID, d.entry.Revision, copies, distinct(lists.Map(versions, d.ID)))
	})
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
