// Package filing says which changes must wait for a person, and opens and closes their review items.
package filing

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/lists"
)

// Fingerprint returns a digest that is the same for equal changes.
func Fingerprint(v *engine.View, item memory.ItemRecord) string {
	return memory.Digest(
		string(item.Kind), fmt.Sprint(v.FirstVersion(item.Fact), item.Source, item.Disputes(), item.Correction),
		item.Text.Content,
	)
}

// MarkWaiting adds the marks that open a review item.
func MarkWaiting(tx *engine.Tx, item memory.ItemRecord) {
	MarkItem(tx, item, graph.Filed, graph.Disputed)
}

// MarkItem puts a mark on each fact that an item is about. The kind of mark depends on whether the item disputes
// them.
func MarkItem(tx *engine.Tx, item memory.ItemRecord, kind, ifItDisputes graph.MarkKind) {
	if item.Disputes() {
		kind = ifItDisputes
	}
	for _, fact := range item.About() {
		tx.AddMark(graph.Mark{Kind: kind, Version: fact, Item: item.ID})
	}
}

// Queue files a change for review, unless an equal one is waiting already.
func Queue(tx *engine.Tx, item memory.ItemRecord) (engine.Decided, error) {
	id, isNew, err := FileOnce(tx, item)
	if err != nil {
		return engine.Decided{}, err
	}
	result := engine.Decided{
		Change: memory.Change{
			Outcome:  memory.Queued,
			ReviewID: id,
			Reasons:  item.Reasons,
			Reach:    tx.ShowReach(tx.EffectOfItem(item)),
		},
	}
	if item.Kind.AboutSource() {
		result.Source = item.Source
	}
	if isNew {
		tx.Record(memory.VerbReviewFiled, id, 1, item.Text.Note)
	}
	result.Message = fmt.Sprintf("Nothing has changed yet: this waits for a person (%s) at %s",
		strings.Join(lists.Strings(item.Reasons...), ", "), tx.PageURL("/review/"+id))
	return result, nil
}

// File adds an item to the queue, and returns its id.
func File(tx *engine.Tx, item memory.ItemRecord) string {
	item.ID = memory.NewID("review")
	item.Status = memory.ItemPending
	item.Quiet = IsQuiet(tx.View, item)
	item.Fingerprint = Fingerprint(tx.View, item)
	// A waiting fact keeps the time at which it arrived, however long the wait.
	if item.Kind.WritesFact() && item.Text.ObservedAt == "" {
		item.Text.ObservedAt = tx.Now.Format(time.RFC3339Nano)
	}
	MarkWaiting(tx, item)
	item.Opened = tx.Next.Marks
	tx.AddItem(item)
	return item.ID
}

// FileOnce returns the id of an equal item that waits, or else of a new one.
func FileOnce(tx *engine.Tx, item memory.ItemRecord) (id string, isNew bool, err error) {
	id, err = tx.WaitingItemID(Fingerprint(tx.View, item))
	if err != nil || id != "" {
		return id, false, err
	}
	return File(tx, item), true, nil
}

// Close ends an item's wait, and returns what is to be saved.
func Close(tx *engine.Tx, item memory.ItemRecord, status memory.ItemStatus, result graph.Seq) memory.ItemRecord {
	MarkItem(tx, item, graph.Closed, graph.Settled)
	item.Status = status
	item.Quiet = false
	item.Closed = tx.Next.Marks
	item.Result = result
	return item
}

const maxWaitingItems = 5

// WaitingOn returns the ids of the newest few review items that wait on a node.
func WaitingOn(v *engine.View, s graph.Seq) []string {
	return lists.First(openItems(v, s), maxWaitingItems)
}

// openItems returns the ids of the review items that wait on a node, newest first.
func openItems(v *engine.View, s graph.Seq) []string {
	var items []string
	ended := map[string]bool{}
	for _, at := range slices.Backward(v.MarksOn(s)) {
		mark := v.Mark(at)
		if mark.Kind.OpensItem() && !ended[mark.Item] {
			items = append(items, mark.Item)
		}
		ended[mark.Item] = true
	}
	return items
}
