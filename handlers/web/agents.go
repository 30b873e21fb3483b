package web

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"stale/handlers/page"
	"stale/handlers/request"
	"stale/memory"
	"stale/memory/graph"
	"stale/memory/reports"
	"stale/views/agents"
	"stale/views/ui"
)

const agentRows = 10

func (h *Handlers) agentRoutes(g *echo.Group) {
	g.GET("/agents", h.listAgents)
	g.GET("/agents/:name", h.showAgent)
}

func (h *Handlers) listAgents(c echo.Context) (err error) {
	var view agents.ListPage
	view.Shell, err = h.Shell(c, "Agents", ui.SectionActions)
	if err != nil {
		return err
	}
	view.Agents, err = call(c, h.memory.Reports.Agents, struct{}{})
	if err != nil {
		return err
	}
	return page.Render(c, http.StatusOK, agents.List(view))
}

func (h *Handlers) showAgent(c echo.Context) (err error) {
	var view agents.Page
	view.Shell, err = h.Shell(c, "", ui.SectionActions)
	if err != nil {
		return err
	}
	view.Work, err = call(c, h.memory.Reports.Agent, reports.AgentQuery{Name: request.Param(c, "name")})
	if err != nil {
		return err
	}
	query := reports.ActionsQuery{Page: memory.Page{Limit: agentRows}, By: view.Work.ID, Group: reports.BlockedActions}
	view.Blocked, err = call(c, h.memory.Reports.Actions, query)
	if err != nil {
		return err
	}
	query.Group = reports.ActionGroup(graph.StateExecuted)
	view.Ran, err = call(c, h.memory.Reports.Actions, query)
	if err != nil {
		return err
	}
	view.Shell.Title = ui.Truncate(view.Work.Name, titleLength)
	return page.Render(c, http.StatusOK, agents.Agent(view))
}
