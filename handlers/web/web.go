// Package web serves the reviewer's pages under /w/SLUG.
package web

import (
	"context"

	"github.com/labstack/echo/v4"

	"stale/handlers/page"
	"stale/handlers/request"
	"stale/memory"
	"stale/memory/access"
	"stale/memory/connect"
	"stale/memory/ingest"
	"stale/memory/notify"
	"stale/memory/services"
	"stale/views/ui"
)

// titleLength is how much of a user's text names a browser's tab.
const titleLength = 60

type Handlers struct {
	*page.Pages

	memory       *services.Services
	access       *access.Service
	inbox        *ingest.Service
	integrations *connect.Service
	notify       *notify.Service
}

func New(
	service *services.Services,
	people *access.Service,
	inbox *ingest.Service,
	integrations *connect.Service,
	notifications *notify.Service,
	pages *page.Pages,
) *Handlers {
	return &Handlers{
		Pages:        pages,
		memory:       service,
		access:       people,
		inbox:        inbox,
		integrations: integrations,
		notify:       notifications,
	}
}

// Routes takes the group of a workspace's pages, which only its members reach.
func (h *Handlers) Routes(g *echo.Group) {
	g.GET("/settings/reference", h.showReference)
	h.liveRoutes(g)
	h.overviewRoutes(g)
	h.actionRoutes(g)
	h.causeRoutes(g)
	h.agentRoutes(g)
	h.standingRoutes(g)
	h.pauseRoutes(g)
	h.controlRoutes(g)
	h.toolRoutes(g)
	h.runRoutes(g)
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
	h.thingRoutes(g)
	h.integrationRoutes(g)
}

// call runs an operation as whoever sent the request.
func call[In, Out any](
	c echo.Context, operation func(context.Context, memory.Caller, In) (Out, error), in In,
) (Out, error) {
	return memory.CallPaged(c.Request().Context(), request.Caller(c), operation, in)
}

// act is call for an operation with no answer.
func act[In any](c echo.Context, operation func(context.Context, memory.Caller, In) error, in In) error {
	return operation(c.Request().Context(), request.Caller(c), in)
}

// withForm decodes the query string and the posted form before it calls handle.
func withForm[In any](handle func(echo.Context, In) error) echo.HandlerFunc {
	return func(c echo.Context) error {
		var in In
		if err := request.Form(c, &in); err != nil {
			return err
		}
		return handle(c, in)
	}
}

// workspace names the workspace of the request, for making addresses.
func workspace(c echo.Context) ui.Workspace {
	visitor, _ := request.VisitorOf(c)
	return visitor.Workspace
}
