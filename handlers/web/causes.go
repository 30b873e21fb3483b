package web

import (
	"github.com/labstack/echo/v4"

	"stale/handlers/page"
	"stale/memory"
	"stale/views/actions"
	"stale/views/ui"
)

func (h *Handlers) causeRoutes(g *echo.Group) {
	g.GET("/causes", func(c echo.Context) error { return h.showCauses(c, actions.Rejection{}, nil) })
	g.POST("/causes", withForm(h.rejectCause))
}

func (h *Handlers) showCauses(c echo.Context, form actions.Rejection, refusal *memory.Error) (err error) {
	view := actions.CausesPage{Form: form, Refusal: refusal}
	view.Shell, err = h.Shell(c, "Blocked actions, by cause", ui.SectionActions)
	if err != nil {
		return err
	}
	view.Query.Cause = c.QueryParam("cause")
	view.Causes, err = call(c, h.memory.Reports.Causes, view.Query)
	if err != nil {
		return err
	}
	return page.Render(c, page.Status(refusal), actions.Causes(view))
}

func (h *Handlers) rejectCause(c echo.Context, form actions.Rejection) error {
	rejected, err := call(c, h.memory.Firewall.RejectMany, form.Rejections)
	if refusal := page.Refusal(err); refusal != nil {
		return h.showCauses(c, form, refusal)
	}
	if err != nil {
		return err
	}
	flash := ui.Flash{Message: "Rejected " + ui.Plural(rejected, "action") + ". Agents can read your note."}
	return h.Redirect(c, actions.CausesPath(workspace(c), ""), flash)
}
