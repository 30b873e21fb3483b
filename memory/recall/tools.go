package recall

import (
	"context"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/internal/paging"
	"stale/memory/recall/policy"
)

// MaxChoices is how many ids Leeway spells out.
const MaxChoices = 200

// AllowedTools is what the graph leaves an agent to do in a recall. The operations enforce the same.
type AllowedTools struct {
	// Traced says that there is an incident to investigate, and Notices that somebody has one.
	Traced, Notices bool
	// Holdable holds the units that may be held, and Addressable the recipients whose notices may be added to.
	Holdable, Addressable memory.IDList
}

// AllowedTools is empty while the recall is running.
func (s *Service) AllowedTools(ctx context.Context, caller memory.Caller, id string) (*AllowedTools, error) {
	return readNotices(
		ctx, s, caller, memory.IDQuery{ID: id}, id,
		func(r recallView, notices []*notice) (*AllowedTools, error) {
			leeway := &AllowedTools{Traced: len(r.file.Outcomes)+len(r.file.Judgments) > 0, Notices: len(notices) > 0}
			if !r.record.State.Open() {
				return leeway, nil
			}
			var units []graph.ThingSeq
			for _, outcome := range r.file.Outcomes {
				if holdable(r.View, r.record, r.file, outcome.Thing) {
					units = append(units, outcome.Thing)
				}
			}
			leeway.Holdable = paging.FirstIDs(units, MaxChoices, r.ThingID)
			leeway.Addressable = paging.FirstIDs(
				r.file.Deliveries, MaxChoices, func(d policy.Delivery) string { return r.ThingID(d.Recipient) },
			)
			return leeway, nil
		},
	)
}

func holdable(v *engine.View, record *Record, file *policy.File, s graph.ThingSeq) bool {
	return file.Outcome(s) != nil && v.Thing(s).Type == record.Pack.Unit
}
