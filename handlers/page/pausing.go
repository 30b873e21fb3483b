package page

import (
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"

	"stale/handlers/request"
	"stale/memory"
	"stale/views/ui"
)

func pausing(c echo.Context, pauses []*memory.Pause) ui.Pausing {
	actor := request.Caller(c).Actor
	shown := ui.Pausing{MayPause: memory.Pausers.Check(actor) == nil, MayResume: memory.Resumers.Check(actor) == nil}
	// The address of a form that came back may have no page to go back to.
	if c.Request().Method == http.MethodGet {
		shown.Back = c.Request().URL.EscapedPath()
	}
	for _, pause := range pauses {
		shown.InForce = append(shown.InForce, ui.Pause{
			Agent:  pause.Agent,
			Name:   strings.TrimPrefix(pause.Agent, memory.AgentPrefix),
			By:     pause.By,
			Reason: pause.Note,
			At:     pause.At,
		})
	}
	return shown
}
