package review

import (
	"context"
	"slices"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/internal/filing"
	"stale/memory/lists"
	"stale/memory/nodes"
	"stale/memory/trust"
)

type Undo struct {
	// Revision is that of the decision.
	Revision int64 `json:"revision"`
	// ID names one item of a bulk decision. Without it, all are undone.
	ID string `json:"id,omitzero"`
}

// Undo takes back a decision with one more recorded change, and puts its items back in the queue.
// It refuses if anything that the decision was about has moved since. What a decision made stale
// stays stale, since a version never comes back to life.
func (s *Service) Undo(ctx context.Context, caller memory.Caller, in Undo) (*Decided, error) {
	op := engine.Op{Who: memory.People("undo a decision"), Input: in}
	return engine.Write(ctx, s.engine, caller, op, func(tx *engine.Tx) (engine.Answer[*Decided], error) {
		items, err := decidedAt(tx, in)
		if err != nil {
			return nil, err
		}
		if err := s.requireUndoable(tx, items, in.Revision); err != nil {
			return nil, err
		}
		stale := len(tx.EffectOfChanging(changedAt(tx.View, items, in.Revision)...).Affected)
		for i := range items {
			item := &items[i]
			if item.Status == memory.ItemApproved {
				takeBack(tx, item, in.Revision)
			}
			// It keeps the mark that first filed it, and with that its filer and its place.
			filing.MarkWaiting(tx, *item)
			item.Status = memory.ItemPending
			item.Quiet = item.Assignee.ID == "" && filing.IsQuiet(tx.View, *item)
			item.Closed = 0
			item.Result = 0
		}
		tx.SaveItems(items...)
		tx.Record(memory.VerbReviewUndone, items[0].ID, len(items), "")
		return answerWithCount(tx, stale), tx.FetchTexts(tx.Ctx)
	})
}

// decidedAt returns the items that a revision decided, if that is still their last decision.
func decidedAt(tx *engine.Tx, in Undo) ([]memory.ItemRecord, error) {
	var ids []string
	for _, mark := range tx.MarksAddedAt(in.Revision) {
		if mark.Kind.EndsItem() && (in.ID == "" || in.ID == mark.Item) {
			ids = append(ids, mark.Item)
		}
	}
	if len(ids) == 0 {
		return nil, memory.FieldErrorf(
			memory.NotFound, "revision",
			"Revision %d holds no such decision. Open the item among the decided ones, and undo it there.",
			in.Revision,
		)
	}
	items, err := tx.LoadItems(ids)
	undone := func(item memory.ItemRecord) bool { return tx.Mark(item.Closed).Revision != in.Revision }
	if slices.ContainsFunc(items, undone) {
		return nil, memory.Errorf(
			memory.Conflict, "This decision has already been undone, in whole or in part. Nothing was applied.",
		)
	}
	return items, err
}

func (s *Service) requireUndoable(tx *engine.Tx, items []memory.ItemRecord, revision int64) error {
	if refusal := whyNotUndoable(tx.View, items, revision); refusal != nil {
		return refusal
	}
	fingerprints := lists.Map(items, func(item memory.ItemRecord) string { return item.Fingerprint })
	refiled, err := s.store.AnyPendingItem(tx.Ctx, tx.Caller.WorkspaceID, fingerprints)
	if refiled {
		return memory.Errorf(
			memory.Conflict,
			"The same change has been filed again since, so this cannot be undone. Decide the new item instead.",
		)
	}
	return err
}

func whyNotUndoable(v *engine.View, items []memory.ItemRecord, revision int64) *memory.Error {
	subject := v.SubjectOfItems(items...)
	for _, item := range items {
		if item.Status == memory.ItemWithdrawn {
			return memory.Errorf(
				memory.Conflict,
				"Nobody decided this: its message was edited or deleted. Ingest the message again to bring it back.",
			)
		}
		if refusal := nodes.WhyNotBringBack(v, displacedBy(v, item, revision)); refusal != nil {
			return refusal
		}
		if item.Result == 0 {
			continue
		}
		subject.Versions = append(subject.Versions, item.Result)
		for child := range v.Children(item.Result) {
			return memory.Errorf(
				memory.Conflict,
				"%s has been built on the approved fact since, so this cannot be undone. Replace the fact instead.",
				v.ID(child),
			)
		}
	}
	if moved := v.MovesOf(subject, revision); len(moved) > 0 {
		return memory.Errorf(
			memory.Conflict,
			"What this decision was about has changed since, so it cannot be undone. Nothing was applied.",
		).With(memory.Details{Moved: v.ShowMoves(moved)})
	}
	return nil
}

// changedAt returns the facts that approving the items replaced or retracted.
func changedAt(v *engine.View, items []memory.ItemRecord, revision int64) []graph.Seq {
	var changed []graph.Seq
	for _, item := range items {
		if old := displacedBy(v, item, revision); old != 0 {
			changed = append(changed, old)
		}
	}
	return changed
}

// displacedBy returns the fact that must come back for an item's approval to be undone, or zero.
// An endorsement cannot be lifted, so that too takes a new version.
func displacedBy(v *engine.View, item memory.ItemRecord, revision int64) graph.Seq {
	switch newest := v.Newest(item.Fact); {
	case item.Status != memory.ItemApproved || item.Fact == 0:
		return 0
	case item.Result != 0:
		if old := v.Version(item.Result).Supersedes; old != 0 && v.LastMark(old, graph.Retracted).Seq == 0 {
			return old
		}
	case v.LastMark(newest, graph.Retracted, graph.Endorsed).Revision == revision:
		return newest
	}
	return 0
}

// sourceMarks holds, for each kind of request about a source, the mark that approves it and the mark that undoes that.
var sourceMarks = map[memory.ItemKind]struct{ approve, undo graph.MarkKind }{
	memory.ItemTrust:   {graph.Trusted, graph.Distrusted},
	memory.ItemRestore: {graph.Restored, graph.Quarantined},
}

// takeBack reverses whatever approving the item wrote, which may be nothing.
func takeBack(tx *engine.Tx, item *memory.ItemRecord, revision int64) {
	switch old := displacedBy(tx.View, *item, revision); {
	case old != 0:
		back := nodes.BringBack(tx, old, revision)
		if item.Fact == old {
			item.Fact = back
		}
	case item.Result != 0:
		tx.AddMark(graph.Mark{Kind: graph.Retracted, Version: item.Result})
	case item.Kind.AboutSource():
		marks := sourceMarks[item.Kind]
		isApproval := func(m graph.Move) bool { return m.Kind == marks.approve }
		if slices.ContainsFunc(tx.SourceMovesSince(revision-1, item.Source), isApproval) {
			trust.MarkSource(tx, item.Source, marks.undo)
		}
	}
}
