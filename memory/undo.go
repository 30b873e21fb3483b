package memory

import (
	"cmp"
	"context"
	"slices"
	"time"

	"stale/memory/graph"
	"stale/memory/lists"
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
func (s *Service) Undo(ctx context.Context, caller Caller, in Undo) (*Ruled, error) {
	return change(ctx, s, caller, operation{who: people("undo a decision"), input: in}, func(d *draft) (answer[*Ruled], error) {
		items, err := d.decidedAt(in)
		if err != nil {
			return nil, err
		}
		if err := d.requireUndoable(items, in.Revision); err != nil {
			return nil, err
		}
		stale := len(d.EffectOfChanging(d.changedAt(items, in.Revision)...).Affected)
		for i := range items {
			item := &items[i]
			if item.Status == ItemApproved {
				d.takeBack(item, in.Revision)
			}
			// It keeps the mark that first filed it, and with that its filer and its place.
			d.markWaiting(*item)
			item.Status, item.Closed, item.Result = ItemPending, 0, 0
		}
		d.saveItems(items...)
		d.record(VerbReviewUndone, items[0].ID, len(items), "")
		return d.ruled(stale), d.fill(d.ctx)
	})
}

// decidedAt returns the items that a revision decided, if that is still their last decision.
func (d *draft) decidedAt(in Undo) ([]ItemRecord, error) {
	var ids []string
	for _, mark := range d.MarksAddedAt(in.Revision) {
		if mark.Kind.EndsItem() && (in.ID == "" || in.ID == mark.Item) {
			ids = append(ids, mark.Item)
		}
	}
	if len(ids) == 0 {
		return nil, FieldErrorf(NotFound, "revision", "Revision %d holds no such decision. Open the item among the decided ones, and undo it there.", in.Revision)
	}
	items, err := d.service.findItems(d.ctx, d.caller, ids)
	if slices.ContainsFunc(items, func(item ItemRecord) bool { return d.Mark(item.Closed).Revision != in.Revision }) {
		return nil, Errorf(Conflict, "This decision has already been undone, in whole or in part. Nothing was applied.")
	}
	return items, err
}

func (d *draft) requireUndoable(items []ItemRecord, revision int64) error {
	if refusal := d.whyNotUndoable(items, revision); refusal != nil {
		return refusal
	}
	refiled, err := d.service.ledger.AnyPendingItem(d.ctx, d.caller.WorkspaceID, lists.Map(items, func(item ItemRecord) string { return item.Fingerprint }))
	if refiled {
		return Errorf(Conflict, "The same change has been filed again since, so this cannot be undone. Decide the new item instead.")
	}
	return err
}

func (r *reading) whyNotUndoable(items []ItemRecord, revision int64) *Error {
	subject := r.subjectOfItem(items...)
	for _, item := range items {
		if item.Status == ItemWithdrawn {
			return Errorf(Conflict, "Nobody decided this: its message was edited or deleted. Ingest the message again to bring it back.")
		}
		if refusal := r.whyNotBringBack(r.displacedBy(item, revision)); refusal != nil {
			return refusal
		}
		if item.Result == 0 {
			continue
		}
		subject.Versions = append(subject.Versions, item.Result)
		for child := range r.Children(item.Result) {
			return Errorf(Conflict, "%s has been built on the approved fact since, so this cannot be undone. Replace the fact instead.", r.ID(child))
		}
	}
	if moved := r.MovesOf(subject, revision); len(moved) > 0 {
		return Errorf(Conflict, "What this decision was about has changed since, so it cannot be undone. Nothing was applied.").with(Details{Moved: r.moves(moved)})
	}
	return nil
}

// changedAt returns the facts that approving the items replaced or retracted.
func (r *reading) changedAt(items []ItemRecord, revision int64) []graph.Seq {
	var changed []graph.Seq
	for _, item := range items {
		if old := r.displacedBy(item, revision); old != 0 {
			changed = append(changed, old)
		}
	}
	return changed
}

// displacedBy returns the fact that must come back for an item's approval to be undone, or zero.
// An endorsement cannot be lifted, so that too takes a new version.
func (r *reading) displacedBy(item ItemRecord, revision int64) graph.Seq {
	switch newest := r.Newest(item.Fact); {
	case item.Status != ItemApproved || item.Fact == 0:
		return 0
	case item.Result != 0:
		if old := r.Version(item.Result).Supersedes; old != 0 && r.LastMark(old, graph.Retracted).Seq == 0 {
			return old
		}
	case r.LastMark(newest, graph.Retracted, graph.Endorsed).Revision == revision:
		return newest
	}
	return 0
}

var opposites = map[ItemKind][2]graph.MarkKind{
	ItemTrust:   {graph.Trusted, graph.Distrusted},
	ItemRestore: {graph.Restored, graph.Quarantined},
}

// takeBack reverses whatever approving the item wrote, which may be nothing.
func (d *draft) takeBack(item *ItemRecord, revision int64) {
	switch old := d.displacedBy(*item, revision); {
	case old != 0:
		if back := d.bringBack(old, revision); item.Fact == old {
			item.Fact = back
		}
	case item.Result != 0:
		d.addMark(graph.Mark{Kind: graph.Retracted, Version: item.Result})
	case item.Kind.AboutSource():
		kinds := opposites[item.Kind]
		if slices.ContainsFunc(d.SourceMovesSince(revision-1, item.Source), func(m graph.Move) bool { return m.Kind == kinds[0] }) {
			d.markSource(item.Source, kinds[1])
		}
	}
}

// whyNotBringBack keeps a suspect fact from returning as a new version, which its recall would not cover.
func (r *reading) whyNotBringBack(fact graph.Seq) *Error {
	if recalls := r.SuspectedBy(fact); len(recalls) > 0 {
		return Errorf(Conflict, "%s is suspect in recall %s, so it cannot be brought back. Amend or cancel that recall first.", r.ID(fact), recalls[0])
	}
	return nil
}

// bringBack writes a fact again as it stood before a revision. It has the same source, writers and
// endorsement, so taint is neither gained nor washed out. Its text arrives when the draft is filled.
func (d *draft) bringBack(old graph.Seq, revision int64) graph.Seq {
	was := d.Version(old)
	back := d.addCopy(graph.Version{
		ID: NewID("fact"), Number: 1, Kind: graph.Fact, Supersedes: d.Newest(old), From: was.From, By: slices.Clone(was.By), Bearing: was.Bearing,
	}, old, func(text *NodeText) {
		text.ObservedAt = cmp.Or(text.ObservedAt, timeOf(was.At).Format(time.RFC3339Nano))
		text.Note = "Brought back by " + d.caller.Name + ", who undid a review decision."
	})
	if endorsement := d.LastMark(old, graph.Endorsed); endorsement.Seq != 0 && endorsement.Revision < revision {
		// It stays the endorser's word, so that their quarantine still reaches it.
		d.addMark(graph.Mark{Kind: graph.Endorsed, Version: back})
		d.entry.records.Marks[len(d.entry.records.Marks)-1].By = endorsement.By
	}
	return back
}
