package web

import (
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"stale/handlers/page"
	"stale/handlers/request"
	"stale/memory"
	"stale/memory/recall"
	"stale/views/parts"
	"stale/views/recalls"
	"stale/views/ui"
)

const (
	// recallPatience is how long a request waits for a recall, so that one that is nearly ready needs no progress
	// page.
	recallPatience  = 750 * time.Millisecond
	questionsAtOnce = 20
)

func (h *Handlers) recallRoutes(g *echo.Group) {
	g.GET("/recalls", h.listRecalls)
	g.GET(recalls.ChoicesPage, withForm(h.suspects))
	g.GET(parts.NewRecallPage, h.newRecall)
	g.POST(parts.NewRecallPage, h.startRecall)

	const one = "/recalls/:id"
	g.GET(one+"/amend", h.showAmendment)
	g.POST(one+"/amend", h.amendRecall)
	g.GET(one+"/dossier", h.recallDossier)
	g.GET(one+"/units.csv", h.recallCSV)

	g.GET(one, h.showing(h.recallSummary))
	g.GET(one+"/things", h.showing(h.recallThings))
	g.GET(one+"/things/:thing", h.showing(h.recallThing))
	g.POST(one+"/things/:thing", h.liftHandler(h.recallThing))
	g.POST(one+"/things/:thing/hold", h.decisionHandler(h.holdUnit, h.recallThing, ".."))
	g.GET(one+"/holds", h.showing(h.recallHolds))
	g.POST(one+"/holds", h.liftHandler(h.recallHolds))
	g.GET(one+"/questions", h.showing(h.recallQuestions))
	g.POST(one+"/questions", h.decisionHandler(h.answerRecall, h.recallQuestions, ""))
	g.GET(one+"/notices", h.showing(h.recallNotices))
	g.GET(one+"/notices/:thing", h.showing(h.recallNotice))
	g.POST(one+"/notices/:thing/approve", h.decisionHandler(h.approveNotice, h.recallNotice, ".."))
	g.POST(one+"/notices/:thing/dismiss", h.decisionHandler(h.dismissNotice, h.recallNotice, ".."))
	g.POST(one+"/notices/:thing/add", h.decisionHandler(h.addToNotice, h.recallNotice, ".."))
	g.POST(one+"/notices/:thing/download", h.downloadNotice)
	for _, ending := range []recalls.Ending{recalls.Closing, recalls.Cancelling} {
		g.GET(one+string(ending), forRecallers(h.showing(endingView(ending))))
		g.POST(one+string(ending), h.endRecall(ending))
	}
}

func forRecallers(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		if err := recall.MayStart(request.Caller(c)); err != nil {
			return err
		}
		return next(c)
	}
}

func (h *Handlers) listRecalls(c echo.Context) error {
	shell, err := h.pollingShell(c, h.recallToken(), "Recalls", ui.SectionRecalls)
	if err != nil {
		return err
	}
	list, err := call(c, h.memory.Recalls.List, memory.Page{Cursor: c.QueryParam("cursor")})
	if err != nil {
		return err
	}
	return page.Render(c, http.StatusOK, recalls.List(shell, c.Request().URL, list, request.Caller(c).Reviews()))
}

// recallView reads what one page of a recall shows.
type recallView func(echo.Context, recalls.Frame) (templ.Component, error)

func (h *Handlers) showing(view recallView) echo.HandlerFunc {
	return func(c echo.Context) error { return h.showRecall(c, view, recalls.Frame{Here: c.Request().URL}) }
}

func (h *Handlers) recallBoard(c echo.Context) (*recall.Board, error) {
	return call(c, h.memory.Recalls.Board, memory.IDQuery{ID: request.ID(c)})
}

func (h *Handlers) awaitRecall(c echo.Context) error {
	return h.memory.Recalls.AwaitFor(c.Request().Context(), request.Caller(c), request.ID(c), recallPatience)
}

// showRecall reads the recall again after the view's own data. If it was judged anew in between,
// the two may disagree, and a form would carry a basis that is not that of what it shows.
func (h *Handlers) showRecall(c echo.Context, view recallView, f recalls.Frame) (err error) {
	if err := h.awaitRecall(c); err != nil {
		return err
	}
	f.Shell, err = h.pollingShell(c, h.recallToken(), "", ui.SectionRecalls)
	if err != nil {
		return err
	}
	f.Erases = request.Caller(c).Erases()
	f.Board, err = h.recallBoard(c)
	if err != nil {
		return err
	}
	f.Reviews = request.Caller(c).Reviews()
	f.Shell.Title = ui.Truncate(recalls.Title(f.Board.Recall), titleLength)
	f.Shell.RefreshURL = f.Here.RequestURI()
	f.Lift, err = h.liftResult(c, f)
	if err != nil {
		return err
	}
	shown, err := view(c, f)
	if f.Judged() {
		after, err := h.recallBoard(c)
		if err != nil {
			return err
		}
		if after.Basis != f.Board.Basis {
			return page.Render(c, page.Status(f.Refusal), recalls.Moving(f))
		}
	}
	if err != nil {
		return err
	}
	return page.Render(c, page.Status(f.Refusal), shown)
}

// liftResult returns nil unless the page's address names a lift that has just been made.
func (h *Handlers) liftResult(c echo.Context, f recalls.Frame) (*recall.LiftResult, error) {
	revision, _ := strconv.ParseInt(c.QueryParam("lifted"), 10, 64)
	if revision <= 0 || f.Refusal != nil || !f.Judged() {
		return nil, nil //nolint:nilerr // The page shows the refusal instead.
	}
	return call(c, h.memory.Recalls.AfterLift, recall.LiftEntry{ID: f.Board.ID, Revision: revision})
}

func (h *Handlers) recallSummary(c echo.Context, f recalls.Frame) (templ.Component, error) {
	flow, err := call(c, h.memory.Recalls.Flow, memory.IDQuery{ID: f.Board.ID})
	if err != nil {
		return nil, err
	}
	units, err := call(c, h.memory.Recalls.Things, recall.ThingsQuery{ID: f.Board.ID, Type: f.Board.Policy.Unit})
	if err != nil {
		return nil, err
	}
	changes, err := call(c, h.memory.Dossiers.Changes, memory.IDQuery{ID: f.Board.ID})
	return recalls.Summary(f, flow, units, changes), err
}

func (h *Handlers) listThings(
	c echo.Context, holding bool,
) (query recall.ThingsQuery, list *recall.ThingList, err error) {
	if err := request.Form(c, &query); err != nil {
		return query, nil, err
	}
	query.ID = request.ID(c)
	query.Holding = holding
	list, err = call(c, h.memory.Recalls.Things, query)
	return query, list, err
}

func (h *Handlers) recallThings(c echo.Context, f recalls.Frame) (templ.Component, error) {
	query, list, err := h.listThings(c, false)
	return recalls.Things(f, query, list), err
}

func (h *Handlers) recallHolds(c echo.Context, f recalls.Frame) (templ.Component, error) {
	query, list, err := h.listThings(c, true)
	return recalls.Holds(f, query, list), err
}

func (h *Handlers) recallThing(c echo.Context, f recalls.Frame) (templ.Component, error) {
	found, err := call(c, h.memory.Recalls.Thing, recall.ThingQuery{ID: f.Board.ID, ThingID: thingID(c)})
	return recalls.Thing(f, found), err
}

func (h *Handlers) recallQuestions(c echo.Context, f recalls.Frame) (templ.Component, error) {
	list, err := call(
		c, h.memory.Recalls.Questions,
		recall.QuestionQuery{ID: f.Board.ID, Page: memory.Page{Limit: questionsAtOnce, Cursor: c.QueryParam("cursor")}},
	)
	if err != nil {
		return nil, err
	}
	waiting := recall.JudgmentsQuery{ID: f.Board.ID}
	for _, question := range list.Questions {
		if len(question.Decisions) > 0 {
			waiting.Refs = append(waiting.Refs, question.Decisions[0].Ref)
		}
	}
	judgments, err := call(c, h.memory.Recalls.Judgments, waiting)
	if err != nil {
		return nil, err
	}
	return recalls.Questions(f, list, *judgments), nil
}

func (h *Handlers) recallNotices(c echo.Context, f recalls.Frame) (templ.Component, error) {
	var query recall.NoticeQuery
	if err := request.Form(c, &query); err != nil {
		return nil, err
	}
	query.ID = f.Board.ID
	list, err := call(c, h.memory.Recalls.Notices, query)
	return recalls.Notices(f, query, list), err
}

func (h *Handlers) recallNotice(c echo.Context, f recalls.Frame) (templ.Component, error) {
	if f.Board.State == recall.Running {
		return recalls.Notice(f, nil, ""), nil
	}
	notice, err := call(c, h.memory.Recalls.Notice, noticeRef(c))
	if err != nil {
		return nil, err
	}
	next, err := call(c, h.memory.Recalls.NextDraft, noticeRef(c))
	if err != nil {
		return nil, err
	}
	return recalls.Notice(f, notice, *next), nil
}

func endingView(ending recalls.Ending) recallView {
	return func(_ echo.Context, f recalls.Frame) (templ.Component, error) { return recalls.End(f, ending), nil }
}

func thingID(c echo.Context) string { return request.Param(c, "thing") }

func noticeRef(c echo.Context) recall.NoticeRef {
	return recall.NoticeRef{ID: request.ID(c), RecipientID: thingID(c)}
}

// pageOfForm returns the address of the page that a form is on, given its path relative to the form's address.
func pageOfForm(c echo.Context, relative string) *url.URL { return c.Request().URL.JoinPath(relative) }
