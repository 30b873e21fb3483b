package reconcile

import (
	"math"
	"slices"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/filing"
	"stale/memory/lists"
)

// closeItems takes out of the queue what no message says any more. A dispute is an alarm, so only
// a person, or a connector on a trusted source's word, can end one this way.
func (w *withdrawal) closeItems(ids []string) error {
	if len(ids) == 0 {
		return nil
	}
	said, err := w.service.store.ClaimsAbout(w.Ctx, w.Caller.WorkspaceID, nil, ids, math.MaxInt32)
	if err != nil {
		return err
	}
	said = slices.DeleteFunc(said, func(c ClaimRecord) bool { return !w.isStillSaid(c) })
	stillSaid := lists.Contains(lists.Map(said, itemOf))
	items, err := w.LoadItems(slices.DeleteFunc(ids, stillSaid))
	var closed []memory.ItemRecord
	for _, item := range items {
		trusted := filing.SpeaksTrusted(w.View, w.source)
		mayWithdraw := trusted || item.Source == w.source
		mayEndDispute := trusted && !memory.IsAgentID(w.Caller.Source) && !w.needsApprover(item)
		if item.Message != "" && mayWithdraw && (!item.Disputes() || mayEndDispute) {
			closed = append(closed, filing.Close(w.Tx, item, memory.ItemWithdrawn, 0))
		}
	}
	w.SaveItems(closed...)
	return err
}

// closeRetractions takes out of the queue what earlier edits asked of a fact that has now ended.
func (w *withdrawal) closeRetractions(fact graph.Seq) error {
	waiting := filing.WaitingOn(w.View, fact)
	if len(waiting) == 0 {
		return nil
	}
	items, err := w.LoadItems(waiting)
	if err != nil {
		return err
	}
	var closed []memory.ItemRecord
	for _, item := range items {
		if item.Kind == memory.ItemRetract && item.Message != "" && !w.needsApprover(item) {
			closed = append(closed, filing.Close(w.Tx, item, memory.ItemWithdrawn, 0))
		}
	}
	w.SaveItems(closed...)
	return nil
}

// needsApprover reports whether closing the item would clear a block that the sender may not clear.
// A withdrawal runs after its request has been answered, so it cannot refuse as engine.Write does.
// It leaves the item waiting instead.
func (w *withdrawal) needsApprover(item memory.ItemRecord) bool {
	if !item.Disputes() || w.MayRelease() {
		return false
	}
	// A connector passes on what the team did, which is enough unless the workspace names its approvers.
	if !w.Caller.IsPerson() && len(w.Settings.Approvers) == 0 {
		return false
	}
	// A retracted fact blocks what rests on it, with or without the dispute.
	disputed := slices.DeleteFunc(lists.Map(item.About(), w.Newest), w.Draft.Retracted)
	return w.Rules().WaitingAbove(disputed) != 0
}
