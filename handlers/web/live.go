package web

import (
	"context"
	"net/http"
	"strconv"

	"github.com/labstack/echo/v4"

	"stale/handlers/request"
	"stale/memory"
	"stale/views/ui"
)

// pulse stands in for the revision on pages that can change without a new one: a message can
// arrive or fail, a pull can advance, and a recall goes through its steps.
type pulse struct {
	page string
	read func(context.Context, memory.Caller, struct{}) (int64, error)
}

func (h *Handlers) inboxPulse() pulse { return pulse{"/inbox/live", h.inbox.Pulse} }

func (h *Handlers) recallPulse() pulse { return pulse{"/recalls/live", h.memory.Recalls.ChangeToken} }

func (h *Handlers) integrationPulse() pulse {
	return pulse{integrationsPage + "/live", h.integrations.Pulse}
}

func (h *Handlers) liveRoutes(g *echo.Group) {
	g.GET("/live", h.live)
	for _, p := range []pulse{h.inboxPulse(), h.recallPulse(), h.integrationPulse()} {
		g.GET(p.page, p.poll)
	}
}

func (p pulse) poll(c echo.Context) error {
	beat, err := call(c, p.read, struct{}{})
	if err != nil {
		return err
	}
	return movedOn(c, beat)
}

// pulsingShell is Shell for a page that follows a pulse.
func (h *Handlers) pulsingShell(c echo.Context, p pulse, title string, section ui.Section) (ui.Shell, error) {
	beat, err := call(c, p.read, struct{}{})
	if err != nil {
		return ui.Shell{}, err
	}
	shell, err := h.Shell(c, title, section)
	shell.Revision = beat
	shell.PollPage = p.page
	return shell, err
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
