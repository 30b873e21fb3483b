package web

import (
	"strings"

	"github.com/labstack/echo/v4"

	"stale/handlers/page"
	"stale/handlers/request"
	"stale/memory"
	"stale/memory/firewall"
	"stale/views/controls"
	"stale/views/ui"
)

func (h *Handlers) pauseRoutes(g *echo.Group) {
	g.GET("/pause", withForm(func(c echo.Context, form controls.PauseForm) error { return h.showPause(c, form, nil) }))
	g.POST("/pause", withForm(h.pause))
	g.POST("/resume", withForm(h.resume))
}

func (h *Handlers) showPause(c echo.Context, form controls.PauseForm, refusal *memory.Error) (err error) {
	if err := memory.Pausers.Check(request.Caller(c).Actor); err != nil {
		return err
	}
	form.Back = pageToReturnTo(c, form.Back)
	view := controls.PausePage{Form: form, Sent: page.Form(c, refusal)}
	view.Shell, err = h.Shell(c, form.Title(), ui.SectionActions)
	if err != nil {
		return err
	}
	return page.Render(c, page.Status(refusal), controls.Pause(view))
}

func (h *Handlers) pause(c echo.Context, form controls.PauseForm) error {
	_, err := call(c, h.memory.Firewall.Pause, form.PauseRequest)
	if refusal := page.Refusal(err); refusal != nil {
		return h.showPause(c, form, refusal)
	}
	if err != nil {
		return err
	}
	return h.Redirect(c, pageToReturnTo(c, form.Back), ui.Flash{Message: "Paused."})
}

func (h *Handlers) resume(c echo.Context, form controls.PauseForm) error {
	if _, err := call(c, h.memory.Firewall.Resume, firewall.PauseRequest{Agent: form.Agent}); err != nil {
		return err
	}
	return h.Redirect(c, pageToReturnTo(c, form.Back), ui.Flash{Message: "Resumed."})
}

// pageToReturnTo returns the address that a form gave if it is in the workspace, and otherwise the overview's.
func pageToReturnTo(c echo.Context, address string) string {
	overview := workspace(c).Path("/")
	if strings.HasPrefix(address, overview+"/") && !strings.Contains(address, "..") && !strings.Contains(address, `\`) {
		return address
	}
	return overview
}
