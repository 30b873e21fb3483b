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

// changeToken is what a page polls in place of the revision, if it can change without a new revision: a message can
// arrive or fail, a pull can advance, and a recall goes through its steps.
type changeToken struct {
	page string
	read func(context.Context, memory.Caller, struct{}) (int64, error)
}

func (h *Handlers) inboxToken() changeToken { return changeToken{"/inbox/live", h.inbox.ChangeToken} }

func (h *Handlers) recallToken() changeToken {
	return changeToken{"/recalls/live", h.memory.Recalls.ChangeToken}
}

func (h *Handlers) integrationToken() changeToken {
	return changeToken{integrationsPage + "/live", h.integrations.Pulse}
}

func (h *Handlers) liveRoutes(g *echo.Group) {
	g.GET("/live", h.live)
	for _, token := range []changeToken{h.inboxToken(), h.recallToken(), h.integrationToken()} {
		g.GET(token.page, token.poll)
	}
}

func (token changeToken) poll(c echo.Context) error {
	current, err := call(c, token.read, struct{}{})
	if err != nil {
		return err
	}
	return answerPoll(c, current)
}

// pollingShell is Shell for a page that polls a change token.
func (h *Handlers) pollingShell(c echo.Context, token changeToken, title string, section ui.Section) (ui.Shell, error) {
	current, err := call(c, token.read, struct{}{})
	if err != nil {
		return ui.Shell{}, err
	}
	shell, err := h.Shell(c, title, section)
	shell.Revision = current
	shell.PollPage = token.page
	return shell, err
}

// live tells a page whether the workspace has moved on from the revision that it shows.
func (h *Handlers) live(c echo.Context) error {
	revision, err := h.memory.Revision(c.Request().Context(), request.Caller(c))
	if err != nil {
		return err
	}
	return answerPoll(c, revision)
}

func answerPoll(c echo.Context, revision int64) error {
	if newest := strconv.FormatInt(revision, 10); newest != c.QueryParam("revision") {
		return c.String(http.StatusOK, newest)
	}
	return c.NoContent(http.StatusNoContent)
}
