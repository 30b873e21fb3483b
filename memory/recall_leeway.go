package memory

import (
	"context"
	"time"

	"stale/memory/graph"
	"stale/memory/recall"
)

// recallPatience is how long an agent is kept waiting for a recall that is being judged.
const recallPatience = 20 * time.Second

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

// AwaitRecall returns once a recall is not running, or it has waited long enough.
func (s *Service) AwaitRecall(ctx context.Context, caller Caller, id string) error {
	return s.AwaitRecallFor(ctx, caller, id, recallPatience)
}

func (s *Service) AwaitRecallFor(ctx context.Context, caller Caller, id string, longest time.Duration) error {
	if err := s.CheckRecall(ctx, caller, id); err != nil {
		return err
	}
	patience, cancel := context.WithTimeout(s.waits, longest)
	defer cancel()
	for pause := 5 * time.Millisecond; ; pause = min(2*pause, recallPoll/4) {
		record, _, err := s.currentRecall(ctx, caller, id)
		if err != nil || record.State != RecallRunning {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-patience.Done():
			return nil
		case <-time.After(pause):
		}
	}
}

// CheckRecall refuses an id that names no recall in the caller's workspace.
func (s *Service) CheckRecall(ctx context.Context, caller Caller, id string) error {
	if err := admit(caller, anyone, ItemQuery{ID: id}); err != nil {
		return err
	}
	_, err := s.findRecall(ctx, caller.WorkspaceID, id)
	return err
}

// HoldAndAwait is HoldUnit with the counts that follow from it. The hold stands even if those cannot be had.
func (s *Service) HoldAndAwait(ctx context.Context, caller Caller, in RecallHold) (*Recall, error) {
	held, err := s.HoldUnit(ctx, caller, in)
	if err == nil && s.AwaitRecall(ctx, caller, in.ID) == nil {
		if judged, err := s.Recall(ctx, caller, RecallQuery{ID: in.ID, Page: Page{Limit: 1}}); err == nil {
			held = judged.Recall
		}
	}
	return held, err
}
