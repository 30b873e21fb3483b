package web

import (
	"cmp"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"stale/handlers/page"
	"stale/handlers/request"
	"stale/memory"
	"stale/memory/recall"
	"stale/memory/things"
	"stale/views/parts"
	"stale/views/recalls"
	"stale/views/ui"
)

func (h *Handlers) findSuspects(c echo.Context, form recalls.Form) (*things.Suspects, error) {
	return call(
		c, h.memory.Things.Suspects,
		things.SuspectQuery{By: form.Suspicion(), Find: form.Find, Chosen: form.Chosen()},
	)
}

func (h *Handlers) suspects(c echo.Context, form recalls.Form) error {
	found, err := h.findSuspects(c, form)
	if err != nil {
		return err
	}
	return page.Render(c, http.StatusOK, recalls.Choices(form, found))
}

func (h *Handlers) showRecallForm(c echo.Context, view recalls.FormPage) (err error) {
	title := "Start a recall"
	if view.Board != nil {
		title = "Amend the recall"
	}
	view.Shell, err = h.Shell(c, title, ui.SectionRecalls)
	if err != nil {
		return err
	}
	view.Suspects, err = h.findSuspects(c, view.Form)
	if err != nil {
		return err
	}
	view.Packs = h.memory.Recalls.Packs()
	return page.Render(c, page.Status(view.Refusal), recalls.Start(view))
}

func (h *Handlers) newRecall(c echo.Context) error {
	var view recalls.FormPage
	if err := request.Form(c, &view.Form); err != nil {
		return err
	}
	if like := c.QueryParam("like"); like != "" {
		board, err := call(c, h.memory.Recalls.Board, memory.IDQuery{ID: like})
		if err != nil {
			return err
		}
		view.Form = recalls.FormOf(board, ui.Zone(c.Request().Context()))
	}
	return h.showRecallForm(c, view)
}

func (h *Handlers) boardToAmend(c echo.Context) (*recall.Board, error) {
	if err := recall.MayStart(request.Caller(c)); err != nil {
		return nil, err
	}
	return h.recallBoard(c)
}

func (h *Handlers) showAmendment(c echo.Context) error {
	board, err := h.boardToAmend(c)
	if err != nil {
		return err
	}
	if !board.State.Open() {
		return h.Redirect(
			c, parts.RecallPath(workspace(c), board.ID),
			ui.Flash{Message: "Only an open recall can be amended.", Tone: ui.Info},
		)
	}
	form := recalls.FormOf(board, ui.Zone(c.Request().Context()))
	form.By = cmp.Or(things.Suspicion(c.QueryParam("by")), form.By)
	return h.showRecallForm(c, recalls.FormPage{Board: board, Form: form})
}

func (h *Handlers) startRecall(c echo.Context) error {
	operation := h.memory.Recalls.Start
	done := "Started the recall."
	if c.FormValue("mocked") != "" {
		operation = h.memory.Recalls.Mock
		done = "Ran the mock recall."
	}
	start := func(_ recalls.Form, in recall.Request) (*recall.Recall, error) { return call(c, operation, in) }
	return h.previewOrApply(c, recalls.FormPage{}, done, start)
}

func (h *Handlers) amendRecall(c echo.Context) error {
	board, err := h.boardToAmend(c)
	if err != nil {
		return err
	}
	return h.previewOrApply(
		c, recalls.FormPage{Board: board}, "Amended the recall.",
		func(form recalls.Form, in recall.Request) (*recall.Recall, error) {
			return call(
				c, h.memory.Recalls.Amend,
				recall.Amendment{ID: board.ID, Reason: in.Reason, Sideways: &in.Sideways, Basis: form.Basis, Scope: in.Scope},
			)
		},
	)
}

// previewOrApply applies only what was previewed. A form that has been changed since gets a new preview.
func (h *Handlers) previewOrApply(
	c echo.Context, view recalls.FormPage, done string,
	apply func(recalls.Form, recall.Request) (*recall.Recall, error),
) error {
	if err := request.Form(c, &view.Form); err != nil {
		return err
	}
	if view.Form.Step == parts.StepFind {
		return h.showRecallForm(c, view)
	}
	in, err := wantedRecall(view.Form, view.Board, ui.Zone(c.Request().Context()))
	err = memory.Join(err, memory.CheckFields(in))
	if err == nil && cmp.Or(view.Form.Previewed, view.Form.Mocked) == recalls.Fingerprint(in) {
		var changed *recall.Recall
		changed, err = apply(view.Form, in)
		if err == nil {
			return h.Redirect(c, parts.RecallPath(workspace(c), changed.ID), ui.Flash{Message: done})
		}
		if view.Board != nil {
			view.Form.Basis = view.Board.Basis
		}
	} else if err == nil {
		view.Previewed = in
		view.Preview, err = call(c, h.memory.Recalls.Preview, in)
	}
	view.Refusal = page.Refusal(err)
	if err != nil && view.Refusal == nil {
		return err
	}
	return h.showRecallForm(c, view)
}

// wantedRecall returns the recall that a form asks for. It is given the recall that the form amends, if any.
func wantedRecall(form recalls.Form, amended *recall.Board, zone *time.Location) (in recall.Request, err error) {
	in = recall.Request{Pack: form.Pack, Reason: form.Reason, Sideways: form.Sideways}
	if amended != nil {
		in.Pack = amended.Pack
	}
	switch form.Suspicion() {
	case things.SuspectFacts:
		in.FactIDs = form.Chosen()
	case things.SuspectThing:
		in.ThingID = form.ThingID
	default:
		in.SourceID = form.SourceID
		in.From, in.To, err = wantedWindow(form, amended, zone)
	}
	if len(form.Chosen()) == 0 {
		err = memory.Join(form.Unchosen(), err)
	}
	return in, err
}

// wantedWindow keeps a bound that was not touched as it is stored, which may be finer than the form can show.
func wantedWindow(form recalls.Form, amended *recall.Board, zone *time.Location) (first, last string, err error) {
	var from, to time.Time
	var badFrom, badTo error
	if form.From != "" {
		from, badFrom = request.Moment("from", form.From, zone)
	}
	if form.To != "" {
		to, badTo = request.Moment("to", form.To, zone)
	}
	first, last = recalls.Bounds(from, to)
	if amended != nil {
		before := recalls.FormOf(amended, zone)
		if form.From == before.From {
			first = amended.From
		}
		if form.To == before.To {
			last = amended.To
		}
	}
	return first, last, memory.Join(badFrom, badTo)
}
