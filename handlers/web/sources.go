package web

import (
	"net/http"
	"path"

	"github.com/labstack/echo/v4"

	"stale/handlers/page"
	"stale/handlers/request"
	"stale/memory"
	"stale/memory/reports"
	"stale/memory/trust"
	"stale/views/parts"
	"stale/views/sources"
	"stale/views/ui"
)

func (h *Handlers) sourceRoutes(g *echo.Group) {
	g.GET("/sources", h.sources)
	g.GET("/sources/:id", withForm(h.source))
	g.POST("/sources/:id/lifetime", withForm(h.setLifetime))
	g.GET(parts.TrustChangePage, withForm(h.previewTrustChange))
	g.POST(parts.TrustChangePage, withForm(h.changeTrust))
}

func (h *Handlers) sources(c echo.Context) error {
	list := sources.List{Here: c.Request().URL, Reviews: request.Caller(c).Reviews()}
	if err := request.Form(c, &list.Query); err != nil {
		return err
	}
	shell, err := h.Shell(c, "Sources", ui.SectionSources)
	if err != nil {
		return err
	}
	list.SourceTable, err = call(c, h.memory.Trust.SourceTable, list.Query)
	if err != nil {
		return err
	}
	return page.Render(c, http.StatusOK, sources.ListPage(shell, list))
}

func (h *Handlers) source(c echo.Context, in reports.ProfileQuery) error {
	return h.showSource(c, in, parts.Form{})
}

func (h *Handlers) setLifetime(c echo.Context, in trust.LifetimeChange) error {
	in.ID = request.ID(c)
	_, err := call(c, h.memory.Trust.SetLifetime, in)
	if refusal := page.Refusal(err); refusal != nil && refusal.Details.Field == "lifetime" {
		return h.showSource(c, reports.ProfileQuery{}, parts.Form{Values: c.Request().PostForm, Refusal: refusal})
	}
	if err != nil {
		return err
	}
	return h.Redirect(c, parts.SourcePath(workspace(c), in.ID), ui.Flash{Message: "The lifetime is saved."})
}

func (h *Handlers) showSource(c echo.Context, in reports.ProfileQuery, form parts.Form) error {
	in.ID = request.ID(c)
	shell, err := h.Shell(c, "", ui.SectionSources)
	if err != nil {
		return err
	}
	profile, err := call(c, h.memory.Reports.SourceProfile, in)
	if err != nil {
		return err
	}
	shell.Title = ui.Truncate(profile.Name, titleLength)
	here := *c.Request().URL
	if form.Refusal != nil {
		here.Path = path.Dir(here.Path)
		here.RawPath = ""
		shell.RefreshURL = here.RequestURI()
	}
	return page.Render(
		c, page.Status(form.Refusal),
		sources.ProfilePage(
			shell,
			sources.Profile{
				SourceProfile: profile,
				Here:          &here,
				Form:          form,
				Reviews:       request.Caller(c).Reviews(),
				Erases:        request.Caller(c).Erases(),
			},
		),
	)
}

func (h *Handlers) previewTrustChange(c echo.Context, form sources.TrustChangeForm) error {
	return h.showTrustChange(c, form, nil)
}

func (h *Handlers) showTrustChange(c echo.Context, form sources.TrustChangeForm, refusal *memory.Error) error {
	shell, err := h.Shell(c, "Change sources", ui.SectionSources)
	if err != nil {
		return err
	}
	preview, err := call(c, h.memory.Trust.PreviewMany, form.Selection)
	if err != nil {
		return err
	}
	view := sources.TrustChange{BulkPreview: preview, Form: form, Reviews: request.Caller(c).Reviews(), Refusal: refusal}
	shell.RefreshURL = form.Address(shell.Workspace)
	return page.Render(c, page.Status(refusal), sources.TrustChangePage(shell, view))
}

func (h *Handlers) changeTrust(c echo.Context, form sources.TrustChangeForm) error {
	changed, err := call(c, h.memory.Trust.ChangeMany, form.BulkChange)
	if refusal := page.Refusal(err); refusal != nil {
		return h.showTrustChange(c, form, refusal)
	} else if err != nil {
		return err
	}
	return h.Redirect(c, form.Back(workspace(c)), ui.Flash{Message: sources.Done(form.Step, changed)})
}
