package nodes

import (
	"time"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
)

// predates reports whether a change was said before the fact that it would replace or retract.
// As in ingest, a tainted fact never outranks a trusted change.
func predates(v *engine.View, change memory.ItemRecord, said time.Time, fact graph.Seq, stored memory.NodeText) bool {
	if v.Tainted(fact) && change.Disputes() {
		return false
	}
	// Another source that takes over the same words brings back nothing old.
	if change.Kind == memory.ItemReplace && change.Text.Content == stored.Content {
		return false
	}
	factSaid := memory.TimeOf(stored.SaidAt(v.WrittenAt(fact)))
	if said.Nanosecond() == 0 {
		// A time in whole seconds may mean any moment of its second.
		factSaid = factSaid.Truncate(time.Second)
	}
	return said.Before(factSaid)
}

func tooOld(v *engine.View, fact graph.Seq, stored memory.NodeText, advice string) *memory.Error {
	said := memory.TimeOf(stored.SaidAt(v.WrittenAt(fact))).Format(time.RFC3339)
	refusal := memory.Errorf(memory.Conflict, "This is dated before the fact that it would change, which was said at %s. "+
		"Nothing was applied. %s", said, advice)
	return refusal.With(memory.Details{Field: "observed_at", Current: v.ShowNode(fact)})
}

// OutdatedItems returns, by id, a refusal for each waiting change that is older than its fact's newest version.
func OutdatedItems(tx *engine.Tx, items ...memory.ItemRecord) (map[string]*memory.Error, error) {
	texts := map[graph.Seq]memory.NodeText{}
	for _, fact := range tx.FactsOfItems(items) {
		tx.WithNodeText(fact, func(text memory.NodeText) { texts[fact] = text })
	}
	if err := tx.FetchTexts(tx.Ctx); err != nil {
		return nil, err
	}
	refusals := map[string]*memory.Error{}
	for _, item := range items {
		fact := tx.Newest(item.Fact)
		if item.Fact == 0 || item.Kind == memory.ItemRetract && !tx.Current(fact) {
			continue
		}
		said := memory.TimeOf(item.Text.SaidAt(tx.Mark(item.Opened).At))
		if predates(tx.View, item, said, fact, texts[fact]) {
			refusals[item.ID] = tooOld(tx.View, fact, texts[fact], "Reject it, or change the fact on its own page.")
		}
	}
	return refusals, nil
}
