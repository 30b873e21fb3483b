package web

import (
	"context"
	"net/http"
	"net/url"

	"github.com/labstack/echo/v4"

	"stale/handlers/page"
	"stale/handlers/request"
	"stale/memory"
	"stale/memory/runs/history"
	"stale/views/runs"
	"stale/views/ui"
)

func (h *Handlers) runRoutes(g *echo.Group) {
	g.GET("/runs", withForm(h.listRuns))
	g.GET("/runs/:id", withForm(h.showRun))
	g.GET("/runs/:id/live", func(c echo.Context) error { return h.runToken(c).poll(c) })
	g.GET("/observations/:id", withForm(h.showObservation))
}

func (h *Handlers) listRuns(c echo.Context, in history.ListQuery) (err error) {
	view := runs.ListPage{Here: c.Request().URL, Query: in, MayRead: history.MayRead(request.Caller(c).Actor)}
	view.Shell, err = h.Shell(c, "Runs", ui.SectionRuns)
	if err != nil {
		return err
	}
	view.RunList, err = call(c, h.memory.History.List, in)
	if err != nil {
		return err
	}
	return page.Render(c, http.StatusOK, runs.List(view))
}

func runQuery(c echo.Context, list memory.Page) history.RunQuery {
	return history.RunQuery{Page: list, Run: request.ID(c), Agent: c.QueryParam("agent")}
}

func (h *Handlers) runToken(c echo.Context) changeToken {
	read := func(ctx context.Context, caller memory.Caller, _ struct{}) (int64, error) {
		return h.memory.History.ChangeToken(ctx, caller, runQuery(c, memory.Page{}))
	}
	return changeToken{read: read}
}

func (h *Handlers) showRun(c echo.Context, list memory.Page) (err error) {
	view := runs.RunPage{Here: c.Request().URL}
	view.Shell, err = h.pollingShell(c, h.runToken(c), "", ui.SectionRuns)
	if err != nil {
		return err
	}
	view.Run, err = call(c, h.memory.History.Get, runQuery(c, list))
	if err != nil {
		return err
	}
	view.Shell.Title = ui.Truncate(view.Name, titleLength)
	// The address may have named the run, and only its id is sure to stand for it alone.
	view.Shell.PollPage = "/runs/" + url.PathEscape(view.ID) + "/live"
	return page.Render(c, http.StatusOK, runs.Run(view))
}

func (h *Handlers) showObservation(c echo.Context, list memory.Page) (err error) {
	view := runs.ObservationPage{Here: c.Request().URL, MayErase: request.Caller(c).Erases()}
	view.Shell, err = h.Shell(c, "Observation", ui.SectionRuns)
	if err != nil {
		return err
	}
	view.Observation, err = call(c, h.memory.History.Observation, history.ObservationQuery{Page: list, ID: request.ID(c)})
	if err != nil {
		return err
	}
	return page.Render(c, http.StatusOK, runs.Observation(view))
}
