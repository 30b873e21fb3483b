// Package web serves the reviewer's pages under /w/SLUG.
package web

import (
	"context"
	"net/http"
	"strconv"

	"github.com/labstack/echo/v4"

	"stale/handlers/page"
	"stale/handlers/request"
	"stale/memory"
	"stale/memory/connect"
	"stale/memory/ingest"
	"stale/views/ui"
)

type Handlers struct {
	*page.Pages

	memory       *memory.Service
	inbox        *ingest.Service
	integrations *connect.Service
}

func New(service *memory.Service, inbox *ingest.Service, integrations *connect.Service, pages *page.Pages) *Handlers {
	return &Handlers{Pages: pages, memory: service, inbox: inbox, integrations: integrations}
}

// Routes takes the group of a workspace's pages, which only its members reach.
func (h *Handlers) Routes(g *echo.Group) {
	g.GET("/live", h.live)
	g.GET("/tools", h.showTools)
	h.overviewRoutes(g)
	h.actionRoutes(g)
	h.standingRoutes(g)
	h.activityRoutes(g)
	h.reviewRoutes(g)
	h.sourceRoutes(g)
	h.nodeRoutes(g)
	h.eraseRoutes(g)
	h.memoryRoutes(g)
	h.repairRoutes(g)
	h.recallRoutes(g)
	h.inboxRoutes(g)
	h.importRoutes(g)
	h.integrationRoutes(g)
}

// live tells a page whether the workspace has moved on from the revision that it shows.
func (h *Handlers) live(c echo.Context) error {
	revision, err := h.memory.Revision(c.Request().Context(), request.Caller(c))
	if err != nil {
		return err
	}
	return movedOn(c, revision)
}

func movedOn(c echo.Context, revision int64) error {
	if newest := strconv.FormatInt(revision, 10); newest != c.QueryParam("revision") {
		return c.String(http.StatusOK, newest)
	}
	return c.NoContent(http.StatusNoContent)
}

// call runs an operation as whoever sent the request.
func call[In, Out any](c echo.Context, operation func(context.Context, memory.Caller, In) (Out, error), in In) (Out, error) {
	return operation(c.Request().Context(), request.Caller(c), in)
}

// workspace names the workspace of the request, for making addresses.
func workspace(c echo.Context) ui.Workspace {
	visitor, _ := request.VisitorOf(c)
	return visitor.Workspace
}
