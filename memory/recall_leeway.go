package memory

import (
	"context"

	"stale/memory/graph"
	"stale/memory/recall"
)

// MaxChoices is how many ids Leeway spells out.
const MaxChoices = 200

// Leeway is what the graph leaves an agent to do in a recall. The operations enforce the same.
type Leeway struct {
	// Traced says that there is an incident to investigate, and Notices that somebody has one.
	Traced, Notices bool
	// Holdable holds the units that may be held, and Addressable the recipients whose notices may be added to.
	Holdable, Addressable IDList
}

// RecallLeeway is empty while the recall is running.
func (s *Service) RecallLeeway(ctx context.Context, caller Caller, id string) (*Leeway, error) {
	return readNotices(ctx, s, caller, ItemQuery{ID: id}, id, func(r recallReading, notices []*notice) (*Leeway, error) {
		leeway := &Leeway{Traced: len(r.file.Outcomes)+len(r.file.Judgments) > 0, Notices: len(notices) > 0}
		if !r.record.State.Open() {
			return leeway, nil
		}
		var units []graph.ThingSeq
		for _, outcome := range r.file.Outcomes {
			if r.holdable(r.record, r.file, outcome.Thing) {
				units = append(units, outcome.Thing)
			}
		}
		leeway.Holdable = idList(units, MaxChoices, r.thingID)
		leeway.Addressable = idList(r.file.Deliveries, MaxChoices, func(d recall.Delivery) string { return r.thingID(d.Recipient) })
		return leeway, nil
	})
}

func (r *reading) holdable(record *RecallRecord, file *recall.File, s graph.ThingSeq) bool {
	return file.Outcome(s) != nil && r.Thing(s).Type == record.Pack.Unit
}
