package memory

import (
	"context"
	"slices"
	"time"

	"stale/memory/lists"
)

// Reviewer is a person who may decide items. ID is that of their source.
type Reviewer struct{ ID, Name string }

// Presence says which item a person has open.
type Presence struct {
	Reviewer

	Item string
}

// PresenceLifetime is how long an item counts as open after the last word from its page.
const PresenceLifetime = 45 * time.Second

var reviewers = people("work on the review queue")

// Reviews reports whether the actor may decide items and change the trust of sources.
func (a Actor) Reviews() bool { return reviewers.check(a) == nil }

// Attend tells colleagues that the caller has an item open, and no longer any other.
func (s *Service) Attend(ctx context.Context, caller Caller, in ItemQuery) (*struct{}, error) {
	if err := admit(caller, reviewers, in); err != nil {
		return nil, err
	}
	return &struct{}{}, s.ledger.SavePresence(ctx, caller.WorkspaceID, Presence{Reviewer{caller.Source, caller.Name}, in.ID}, s.now())
}

func (s *Service) openByColleagues(ctx context.Context, caller Caller) (map[string][]string, error) {
	present, err := s.ledger.Presences(ctx, caller.WorkspaceID, s.now().Add(-PresenceLifetime))
	openBy := map[string][]string{}
	for _, p := range present {
		if p.ID != caller.Source {
			openBy[p.Item] = append(openBy[p.Item], p.Name)
		}
	}
	return openBy, err
}

type Assignment struct {
	IDs []string `json:"ids" max:"1000"`
	// To is a Reviewer's ID, and empty for nobody.
	To string `json:"to,omitzero"`
}

// Assign hands waiting items to a reviewer. Anyone may still decide them.
func (s *Service) Assign(ctx context.Context, caller Caller, in Assignment) (*Reviewer, error) {
	return change(ctx, s, caller, operation{who: reviewers, input: in}, func(d *draft) (answer[*Reviewer], error) {
		ids, err := d.stillWaiting(in.IDs)
		if err != nil {
			return nil, err
		}
		to, err := d.findReviewer(in.To)
		if err != nil {
			return nil, err
		}
		d.also(func(ctx context.Context) error { return s.ledger.AssignItems(ctx, caller.WorkspaceID, ids, to) })
		note := "To nobody."
		if to.ID != "" {
			note = "To " + to.Name + "."
		}
		d.record(VerbReviewAssigned, ids[0], len(ids), note)
		return func(*reading) *Reviewer { return &to }, nil
	})
}

func (d *draft) findReviewer(id string) (Reviewer, error) {
	switch id {
	case "":
		return Reviewer{}, nil
	case d.caller.Source:
		return Reviewer{id, d.caller.Name}, nil
	}
	all, err := d.service.ledger.Reviewers(d.ctx, d.caller.WorkspaceID)
	if err != nil {
		return Reviewer{}, err
	}
	if at := slices.IndexFunc(all, func(r Reviewer) bool { return r.ID == id }); at >= 0 {
		return all[at], nil
	}
	return Reviewer{}, FieldErrorf(Invalid, "to", "That person cannot review in this workspace. Choose a member or an admin.")
}

// Reviewers lists those to whom an item can be assigned.
func (s *Service) Reviewers(ctx context.Context, caller Caller, _ struct{}) ([]Reviewer, error) {
	if err := admit(caller, reviewers, nil); err != nil {
		return nil, err
	}
	return s.ledger.Reviewers(ctx, caller.WorkspaceID)
}

type Snooze struct {
	IDs []string `json:"ids" max:"1000"`
	// Hours is zero to wake the items now.
	Hours int `json:"hours,omitzero"`
}

const maxSnoozeHours = 30 * 24

// Snooze takes waiting items out of everyone's way for a while, and returns how many. A snoozed dispute still blocks.
func (s *Service) Snooze(ctx context.Context, caller Caller, in Snooze) (int, error) {
	return change(ctx, s, caller, operation{who: reviewers, input: in}, func(d *draft) (answer[int], error) {
		if in.Hours < 0 || in.Hours > maxSnoozeHours {
			return nil, FieldErrorf(Invalid, "hours", "hours cannot be %d. Snooze for 1 to %d hours, or give 0 to wake.", in.Hours, maxSnoozeHours)
		}
		ids, err := d.stillWaiting(in.IDs)
		if err != nil {
			return nil, err
		}
		var until *time.Time
		d.record(VerbReviewWoken, ids[0], len(ids), "")
		if in.Hours > 0 {
			until = new(d.moment.Add(time.Duration(in.Hours) * time.Hour))
			d.record(VerbReviewSnoozed, ids[0], len(ids), until.Format("Until 2 Jan 2006, 15:04 MST."))
		}
		d.also(func(ctx context.Context) error { return s.ledger.SnoozeItems(ctx, caller.WorkspaceID, ids, until) })
		return func(*reading) int { return len(ids) }, nil
	})
}

// stillWaiting returns the ids without repeats, and refuses if any item has been decided.
func (d *draft) stillWaiting(ids []string) ([]string, error) {
	items, err := d.pendingItems(ids, nil)
	return lists.Map(items, func(item ItemRecord) string { return item.ID }), err
}
