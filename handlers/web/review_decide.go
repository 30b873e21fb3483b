package web

import (
	"fmt"
	"net/url"

	"github.com/labstack/echo/v4"

	"stale/handlers/page"
	"stale/handlers/request"
	"stale/memory"
	"stale/views/review"
	"stale/views/ui"
)

func (f reviewForm) rulings() memory.Rulings {
	return memory.Rulings{Decision: f.Decision, Note: f.Note}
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
	return ui.Flash{Message: message, UndoAction: f.links(c).To("/undo"), UndoFields: url.Values{"revision": {fmt.Sprint(revision)}, "item": {item}}}
}

func (h *Handlers) refuseOnQueue(c echo.Context, form reviewForm, err error) error {
	if refusal := page.Refusal(err); refusal != nil {
		return h.showQueue(c, form, refusal)
	}
	return err
}

// moveOn opens the item after the one that was dealt with.
func (h *Handlers) moveOn(c echo.Context, form reviewForm, flash ui.Flash) error {
	var next string
	if form.Item != "" {
		// The change is made, so a failure here must not read as its failure. The list opens its first item instead.
		next, _ = call(c, h.memory.NextItem, memory.NextQuery{TriageFilter: form.TriageFilter, After: form.Item})
	}
	return h.Redirect(c, form.links(c).Item(next), flash)
}

func (h *Handlers) decideItem(c echo.Context, form reviewForm) error {
	in := memory.Decision{
		ID: form.Item, Decision: form.Decision, Basis: form.Basis, Content: form.Content, Endorse: form.Endorse, KeepBoth: form.KeepBoth, Note: form.Note,
	}
	change, err := call(c, h.memory.Decide, in)
	if err != nil {
		return h.refuseOnQueue(c, form, err)
	}
	return h.moveOn(c, form, form.undoable(c, review.Decided(in, change), change.Revision, form.Item))
}

func (h *Handlers) decidePicks(c echo.Context, form reviewForm) error {
	ruled, err := call(c, h.memory.DecideMany, memory.BulkDecision{Rulings: form.rulings(), Picks: form.Picks})
	if err != nil {
		return h.refuseOnQueue(c, form, err)
	}
	return h.ruled(c, form, ruled)
}

func (h *Handlers) decideMatching(c echo.Context, form reviewForm) error {
	ruled, err := call(c, h.memory.DecideMatching, memory.MatchingDecision{TriageFilter: form.TriageFilter, Rulings: form.rulings(), Basis: form.Basis})
	if refusal := page.Refusal(err); refusal != nil {
		return h.showMatching(c, form, refusal)
	} else if err != nil {
		return err
	}
	// Nothing that matched is left to show.
	form.TriageFilter = memory.TriageFilter{Tray: form.Tray, BySource: form.BySource}
	return h.ruled(c, form, ruled)
}

func (h *Handlers) ruled(c echo.Context, form reviewForm, ruled *memory.Ruled) error {
	return h.moveOn(c, form, form.undoable(c, review.DecidedMany(form.Decision, ruled.Count), ruled.Revision, ruled.First))
}

func (h *Handlers) undo(c echo.Context, form reviewForm) error {
	undone, err := call(c, h.memory.Undo, memory.Undo{Revision: form.Revision, ID: form.Only})
	if err != nil {
		return h.refuseOnQueue(c, form, err)
	}
	if form.Tray == memory.TrayDecided {
		form.Tray = ""
	}
	return h.Redirect(c, form.links(c).Item(undone.First), ui.Flash{Message: review.Undone(undone)})
}

func (h *Handlers) snooze(c echo.Context, form reviewForm) error {
	ids := form.pickedIDs()
	count, err := call(c, h.memory.Snooze, memory.Snooze{IDs: ids, Hours: form.Hours})
	if err != nil {
		return h.refuseOnQueue(c, form, err)
	}
	flash := ui.Flash{Message: review.Snoozed(count, form.Hours)}
	if form.Hours > 0 {
		flash.UndoAction, flash.UndoFields = form.links(c).To("/snooze"), url.Values{"picks": ids}
	}
	return h.moveOn(c, form, flash)
}

func (h *Handlers) assign(c echo.Context, form reviewForm) error {
	to, err := call(c, h.memory.Assign, memory.Assignment{IDs: form.pickedIDs(), To: form.To})
	if err != nil {
		return h.refuseOnQueue(c, form, err)
	}
	flash := ui.Flash{Message: review.Assigned(len(form.Picks), *to)}
	if to.ID == "" || to.ID == request.Caller(c).Source {
		return h.Redirect(c, form.links(c).Item(form.Item), flash)
	}
	return h.moveOn(c, form, flash)
}
