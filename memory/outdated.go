package memory

import (
	"time"

	"stale/memory/graph"
)

// predates reports whether a change was said before the fact that it would replace or retract.
// As in ingest, a tainted fact never outranks a trusted change.
func (r *reading) predates(change ItemRecord, said time.Time, fact graph.Seq, stored NodeText) bool {
	if r.Tainted(fact) && change.disputes() {
		return false
	}
	// Another source that takes over the same words brings back nothing old.
	if change.Kind == ItemReplace && change.Text.Content == stored.Content {
		return false
	}
	factSaid := timeOf(stored.saidAt(r.WrittenAt(fact)))
	if said.Nanosecond() == 0 {
		// A time in whole seconds may mean any moment of its second.
		factSaid = factSaid.Truncate(time.Second)
	}
	return said.Before(factSaid)
}

func (r *reading) tooOld(fact graph.Seq, stored NodeText, advice string) *Error {
	said := timeOf(stored.saidAt(r.WrittenAt(fact))).Format(time.RFC3339)
	refusal := Errorf(Conflict, "This is dated before the fact that it would change, which was said at %s. "+
		"Nothing was applied. %s", said, advice)
	return refusal.with(Details{Field: "observed_at", Current: r.node(fact)})
}

// outdatedItems returns, by id, a refusal for each waiting change that is older than its fact's newest version.
func (d *draft) outdatedItems(items ...ItemRecord) (map[string]*Error, error) {
	texts := map[graph.Seq]NodeText{}
	for _, fact := range d.factsOf(items) {
		d.withNodeText(fact, func(text NodeText) { texts[fact] = text })
	}
	if err := d.fill(d.ctx); err != nil {
		return nil, err
	}
	refusals := map[string]*Error{}
	for _, item := range items {
		fact := d.Newest(item.Fact)
		if item.Fact == 0 || item.Kind == ItemRetract && !d.Current(fact) {
			continue
		}
		said := timeOf(item.Text.saidAt(d.Mark(item.Opened).At))
		if d.predates(item, said, fact, texts[fact]) {
			refusals[item.ID] = d.tooOld(fact, texts[fact], "Reject it, or change the fact on its own page.")
		}
	}
	return refusals, nil
}
