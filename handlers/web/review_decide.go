package web

import (
	"fmt"
	"net/url"

	"github.com/labstack/echo/v4"

	"stale/handlers/page"
	"stale/memory"
	"stale/memory/review"
	"stale/views/reviews"
	"stale/views/ui"
)

func (f reviewForm) rulings() review.SharedAnswer {
	return review.SharedAnswer{Decision: f.Decision, Note: f.Note}
}

func (f reviewForm) pickedIDs() []string {
	ids := make([]string, len(f.Picks))
	for i, pick := range f.Picks {
		ids[i] = pick.ID()
	}
	return ids
}

// undoable offers to take back the decision of a revision. The item is where a refusal is shown.
func (f reviewForm) undoable(c echo.Context, message string, revision int64, item string) ui.Flash {
	return ui.Flash{
		Message:    message,
		UndoAction: f.links(c).To("/undo"),
		UndoFields: url.Values{"revision": {fmt.Sprint(revision)}, "item": {item}},
	}
}

func (h *Handlers) refuseOnQueue(c echo.Context, form reviewForm, err error) error {
	if refusal := page.Refusal(err); refusal != nil {
		return h.showQueue(c, form, refusal)
	}
	return err
}

// thenNext runs a change to the open item, or to the selection, and opens the item that follows.
func (h *Handlers) thenNext(act func(echo.Context, reviewForm) (ui.Flash, error)) echo.HandlerFunc {
	return withReviewForm(func(c echo.Context, form reviewForm) (err error) {
		var next string
		if form.Item != "" {
			next, err = call(c, h.memory.Review.NextItem, review.NextQuery{TriageFilter: form.TriageFilter, After: form.Item})
			if err != nil {
				return err
			}
		}
		flash, err := act(c, form)
		if err != nil {
			return h.refuseOnQueue(c, form, err)
		}
		if form.Stay {
			return h.stayOnItem(c, form, flash)
		}
		return h.Redirect(c, form.links(c).Item(next), flash)
	})
}

// stayOnItem shows the open item again. If the item has changed meanwhile, its form must not pick up the new basis
// without the reviewer noticing.
func (h *Handlers) stayOnItem(c echo.Context, form reviewForm, flash ui.Flash) error {
	if form.Item != "" && form.Basis != "" {
		item, err := call(c, h.memory.Review.Case, memory.IDQuery{ID: form.Item})
		if err != nil {
			return err
		}
		if item.Basis != form.Basis {
			changed := memory.Errorf(memory.Conflict, "%s The item has changed since you opened it.", flash.Message)
			return h.showQueue(c, form, changed)
		}
	}
	return h.Redirect(c, form.links(c).Item(form.Item), flash)
}

func (h *Handlers) decideItem(c echo.Context, form reviewForm) (ui.Flash, error) {
	in := review.Decision{
		ID:       form.Item,
		Decision: form.Decision,
		Basis:    form.Basis,
		Content:  form.Content,
		Endorse:  form.Endorse,
		KeepBoth: form.KeepBoth,
		Replace:  form.Replace,
		Note:     form.Note,
	}
	change, err := call(c, h.memory.Review.Decide, in)
	if err != nil {
		return ui.Flash{}, err
	}
	if change.Outcome == memory.Queued {
		return ui.Flash{}, memory.Errorf(memory.Conflict, "%s", change.Message)
	}
	return form.undoable(c, reviews.Decided(in, change), change.Revision, form.Item), nil
}

func (h *Handlers) decidePicks(c echo.Context, form reviewForm) (ui.Flash, error) {
	ruled, err := call(c, h.memory.Review.DecideMany, review.BulkDecision{SharedAnswer: form.rulings(), Picks: form.Picks})
	if err != nil {
		return ui.Flash{}, err
	}
	return form.ruled(c, ruled), nil
}

func (f reviewForm) ruled(c echo.Context, ruled *review.Decided) ui.Flash {
	message := reviews.DecidedMany(f.Decision, ruled.Count) + reviews.LeftWaiting(ruled.Left)
	return f.undoable(c, message, ruled.Revision, ruled.First)
}

func (h *Handlers) decideMatching(c echo.Context, form reviewForm) error {
	ruled, err := call(
		c, h.memory.Review.DecideMatching,
		review.MatchingDecision{TriageFilter: form.TriageFilter, SharedAnswer: form.rulings(), Basis: form.Basis},
	)
	if refusal := page.Refusal(err); refusal != nil {
		return h.showMatching(c, form, refusal)
	} else if err != nil {
		return err
	}
	// Nothing that matched is left to show.
	form.TriageFilter = review.TriageFilter{Tray: form.Tray, BySource: form.BySource}
	return h.Redirect(c, form.links(c).To(""), form.ruled(c, ruled))
}

func (h *Handlers) undo(c echo.Context, form reviewForm) error {
	undone, err := call(c, h.memory.Review.Undo, review.Undo{Revision: form.Revision, ID: form.Only})
	if err != nil {
		return h.refuseOnQueue(c, form, err)
	}
	if form.Tray == review.TrayDecided {
		form.Tray = ""
	}
	return h.Redirect(c, form.links(c).Item(undone.First), ui.Flash{Message: reviews.Undone(undone)})
}

func (h *Handlers) snooze(c echo.Context, form reviewForm) (ui.Flash, error) {
	ids := form.pickedIDs()
	count, err := call(c, h.memory.Review.Snooze, review.Snooze{IDs: ids, Hours: form.Hours})
	flash := ui.Flash{Message: reviews.Snoozed(count, form.Hours)}
	if form.Hours > 0 {
		flash.UndoAction = form.links(c).To("/snooze", "item", form.Item, "stay", "true")
		flash.UndoFields = url.Values{"picks": ids}
	}
	return flash, err
}

func (h *Handlers) assign(c echo.Context, form reviewForm) (ui.Flash, error) {
	to, err := call(c, h.memory.Review.Assign, review.AssignRequest{IDs: form.pickedIDs(), To: form.To})
	if err != nil {
		return ui.Flash{}, err
	}
	return ui.Flash{Message: reviews.Assigned(len(form.Picks), *to)}, nil
}
