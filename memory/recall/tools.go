package recall

import (
	"context"

	"stale/memory"
	"stale/memory/graph"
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
	return ReadWithNotices(
		ctx, s, caller, memory.IDQuery{ID: id}, id,
		func(r View) (*AllowedTools, error) {
			notices := r.listedNotices()
			leeway := &AllowedTools{Traced: len(r.File.Outcomes)+len(r.File.Judgments) > 0, Notices: len(notices) > 0}
			if !r.Record.State.Open() {
				return leeway, nil
			}
			var units []graph.ThingSeq
			for _, outcome := range r.File.Outcomes {
				if r.Holdable(outcome.Thing) {
					units = append(units, outcome.Thing)
				}
			}
			leeway.Holdable = paging.FirstIDs(units, MaxChoices, r.ThingID)
			leeway.Addressable = paging.FirstIDs(
				r.File.Deliveries, MaxChoices, func(d policy.Delivery) string { return r.ThingID(d.Recipient) },
			)
			return leeway, nil
		},
	)
}

// Holdable reports whether a thing is a unit that the recall traced, and so may be held by hand.
func (r View) Holdable(s graph.ThingSeq) bool {
	return r.File.Outcome(s) != nil && r.Thing(s).Type == r.Record.Pack.Unit
}
