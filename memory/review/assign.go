package review

import (
	"context"
	"slices"
	"time"

	"stale/memory"
	"stale/memory/internal/engine"
	"stale/memory/lists"
)

// Presence says which item a person has open.
type Presence struct {
	memory.Reviewer

	Item string
}

// PresenceLifetime is how long an item counts as open after its page last reported in.
const PresenceLifetime = 45 * time.Second

// MarkViewing tells colleagues that the caller has an item open, and no longer any other.
func (s *Service) MarkViewing(ctx context.Context, caller memory.Caller, in memory.IDQuery) (*struct{}, error) {
	if err := memory.Authorize(caller, memory.Reviewers, in); err != nil {
		return nil, err
	}
	presence := Presence{Reviewer: memory.Reviewer{ID: caller.Source, Name: caller.Name}, Item: in.ID}
	return &struct{}{}, s.store.SavePresence(ctx, caller.WorkspaceID, presence, s.engine.Now())
}

func (s *Service) openByColleagues(ctx context.Context, caller memory.Caller) (map[string][]string, error) {
	present, err := s.store.Presences(ctx, caller.WorkspaceID, s.engine.Now().Add(-PresenceLifetime))
	openBy := map[string][]string{}
	for _, p := range present {
		if p.ID != caller.Source {
			openBy[p.Item] = append(openBy[p.Item], p.Name)
		}
	}
	return openBy, err
}

type AssignRequest struct {
	IDs []string `json:"ids" max:"1000"`
	// To is a Reviewer's ID, and empty for nobody.
	To string `json:"to,omitzero"`
}

// Assign hands waiting items to a reviewer. Anyone may still decide them.
func (s *Service) Assign(ctx context.Context, caller memory.Caller, in AssignRequest) (*memory.Reviewer, error) {
	op := engine.Op{Who: memory.Reviewers, Input: in}
	return engine.Write(ctx, s.engine, caller, op, func(tx *engine.Tx) (engine.Answer[*memory.Reviewer], error) {
		ids, err := stillWaiting(tx, in.IDs)
		if err != nil {
			return nil, err
		}
		to, err := s.findReviewer(tx, in.To)
		if err != nil {
			return nil, err
		}
		tx.OnCommit(func(ctx context.Context) error { return s.store.AssignItems(ctx, caller.WorkspaceID, ids, to) })
		note := "To nobody."
		if to.ID != "" {
			note = "To " + to.Name + "."
		}
		tx.Record(memory.VerbReviewAssigned, ids[0], len(ids), note)
		return func(*engine.View) *memory.Reviewer { return &to }, nil
	})
}

func (s *Service) findReviewer(tx *engine.Tx, id string) (memory.Reviewer, error) {
	switch id {
	case "":
		return memory.Reviewer{}, nil
	case tx.Caller.Source:
		return memory.Reviewer{ID: id, Name: tx.Caller.Name}, nil
	}
	all, err := s.store.Reviewers(tx.Ctx, tx.Caller.WorkspaceID)
	if err != nil {
		return memory.Reviewer{}, err
	}
	if at := slices.IndexFunc(all, func(r memory.Reviewer) bool { return r.ID == id }); at >= 0 {
		return all[at], nil
	}
	return memory.Reviewer{}, memory.FieldErrorf(
		memory.Invalid, "to", "That person cannot review in this workspace. Choose a member or an admin.",
	)
}

// Reviewers lists those to whom an item can be assigned.
func (s *Service) Reviewers(ctx context.Context, caller memory.Caller, _ struct{}) ([]memory.Reviewer, error) {
	if err := memory.Authorize(caller, memory.Reviewers, nil); err != nil {
		return nil, err
	}
	return s.store.Reviewers(ctx, caller.WorkspaceID)
}

type Snooze struct {
	IDs []string `json:"ids" max:"1000"`
	// Hours is zero to wake the items now.
	Hours int `json:"hours,omitzero"`
}

const maxSnoozeHours = 30 * 24

// Snooze takes waiting items out of everyone's way for a while, and returns how many. A snoozed dispute still blocks.
func (s *Service) Snooze(ctx context.Context, caller memory.Caller, in Snooze) (int, error) {
	op := engine.Op{Who: memory.Reviewers, Input: in}
	return engine.Write(ctx, s.engine, caller, op, func(tx *engine.Tx) (engine.Answer[int], error) {
		if in.Hours < 0 || in.Hours > maxSnoozeHours {
			return nil, memory.FieldErrorf(
				memory.Invalid, "hours", "hours cannot be %d. Snooze for 1 to %d hours, or give 0 to wake.", in.Hours,
				maxSnoozeHours,
			)
		}
		ids, err := stillWaiting(tx, in.IDs)
		if err != nil {
			return nil, err
		}
		var until *time.Time
		tx.Record(memory.VerbReviewWoken, ids[0], len(ids), "")
		if in.Hours > 0 {
			until = new(tx.Now.Add(time.Duration(in.Hours) * time.Hour))
			tx.Record(memory.VerbReviewSnoozed, ids[0], len(ids), until.Format("Until 2 Jan 2006, 15:04 MST."))
		}
		tx.OnCommit(func(ctx context.Context) error { return s.store.SnoozeItems(ctx, caller.WorkspaceID, ids, until) })
		return func(*engine.View) int { return len(ids) }, nil
	})
}

// stillWaiting returns the ids without repeats, and refuses if any item has been decided.
func stillWaiting(tx *engine.Tx, ids []string) ([]string, error) {
	items, err := pendingItems(tx, ids, nil)
	return lists.Map(items, func(item memory.ItemRecord) string { return item.ID }), err
}
