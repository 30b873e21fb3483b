package web

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"

	"stale/handlers/page"
	"stale/handlers/request"
	"stale/memory"
	"stale/memory/access"
	"stale/memory/connect"
	"stale/views/settings"
	"stale/views/ui"
)

const integrationsPage = string(ui.SectionSettings) + string(settings.IntegrationsTab)

func (h *Handlers) integrationRoutes(g *echo.Group) {
	g.GET(integrationsPage, h.listIntegrations)
	g.GET(integrationsPage+"/new", func(c echo.Context) error { return h.showNewIntegration(c, nil) })
	g.POST(integrationsPage, h.addIntegration)
	one := integrationsPage + "/:id"
	g.GET(one, func(c echo.Context) error { return h.showIntegration(c, "", nil) })
	g.POST(one, withForm(h.changeIntegration))
	g.POST(one+"/test", h.testIntegration)
	g.POST(one+"/sync", h.syncIntegration)
	g.POST(one+"/secret", h.renewSecret)
	g.POST(one+"/remove", h.removeIntegration)
	g.GET(one+"/places", func(c echo.Context) error { return h.showPlaces(c, nil) })
	g.POST(one+"/places", h.followPlaces)
	g.POST(one+"/unfollow", h.unfollowPlaces)
	g.POST(request.ArchivePage, h.importArchive)
}

func integrationOf(c echo.Context) connect.Ref { return connect.Ref{ID: request.ID(c)} }

func (h *Handlers) integrationFrame(
	c echo.Context, title string, refusal *memory.Error,
) (frame settings.Frame, err error) {
	frame.Admin = access.RequireAdmin(request.Caller(c)) == nil
	if refusal != nil {
		frame.Form = page.Form(c, refusal)
	}
	frame.Shell, err = h.pollingShell(c, h.integrationToken(), title, ui.SectionSettings)
	return frame, err
}

func (h *Handlers) listIntegrations(c echo.Context) (err error) {
	view := settings.IntegrationsPage{Offers: h.integrations.Connectors()}
	view.Frame, err = h.integrationFrame(c, "Integrations", nil)
	if err != nil {
		return err
	}
	view.Statuses, err = call(c, h.integrations.List, struct{}{})
	if err != nil {
		return err
	}
	return page.Render(c, http.StatusOK, settings.Integrations(view))
}

func (h *Handlers) showNewIntegration(c echo.Context, refusal *memory.Error) error {
	offer, err := h.integrations.DescribeConnector(request.Caller(c), c.FormValue("type"))
	if err != nil {
		return err
	}
	frame, err := h.integrationFrame(c, "Add "+offer.Title, refusal)
	if err != nil {
		return err
	}
	frame.Shell.RefreshURL = settings.NewIntegrationPath(frame.Shell.Workspace, offer.Type)
	return page.Render(c, page.Status(refusal), settings.NewIntegration(frame, offer))
}

func (h *Handlers) addIntegration(c echo.Context) error {
	created, err := call(
		c, h.integrations.Create,
		connect.NewIntegration{
			Type:  c.FormValue("type"),
			Name:  c.FormValue("name"),
			Trust: memory.Trust(c.FormValue("trust")),
		},
	)
	if refusal := page.Refusal(err); refusal != nil {
		return h.showNewIntegration(c, refusal)
	} else if err != nil {
		return err
	}
	if created.Secret != "" {
		return h.drawIntegration(c, connect.Ref{ID: created.ID}, created.Secret, nil)
	}
	return h.Redirect(
		c, settings.IntegrationPath(workspace(c), created.ID), ui.Flash{Message: "Added. Follow the steps to finish."},
	)
}

func (h *Handlers) showIntegration(c echo.Context, secret string, refusal *memory.Error) error {
	return h.drawIntegration(c, integrationOf(c), secret, refusal)
}

func (h *Handlers) drawIntegration(c echo.Context, ref connect.Ref, secret string, refusal *memory.Error) (err error) {
	view := settings.IntegrationPage{Secret: secret}
	view.Frame, err = h.integrationFrame(c, "", refusal)
	if err != nil {
		return err
	}
	view.Detail, err = call(c, h.integrations.Detail, ref)
	if err != nil {
		return err
	}
	view.Shell.Title = ui.Truncate(view.Name, titleLength)
	view.Shell.RefreshURL = settings.IntegrationPath(workspace(c), ref.ID)
	return page.Render(c, page.Status(refusal), settings.Integration(view))
}

// backToIntegration answers a form on an integration's page.
func (h *Handlers) backToIntegration(c echo.Context, err error, message string) error {
	if refusal := page.Refusal(err); refusal != nil {
		return h.showIntegration(c, "", refusal)
	} else if err != nil {
		return err
	}
	return h.Redirect(c, settings.IntegrationPath(workspace(c), request.ID(c)), ui.Flash{Message: message})
}

func (h *Handlers) changeIntegration(c echo.Context, change connect.Change) error {
	change.ID = request.ID(c)
	change.Settings = connect.Values{}
	for key, values := range c.Request().PostForm {
		if name, setting := strings.CutPrefix(key, settings.SettingPrefix); setting {
			change.Settings[name] = values[0]
		}
	}
	return h.backToIntegration(c, act(c, h.integrations.Change, change), "Saved.")
}

func (h *Handlers) testIntegration(c echo.Context) error {
	account, err := call(c, h.integrations.Test, integrationOf(c))
	return h.backToIntegration(c, err, "The credentials work: "+account)
}

func (h *Handlers) syncIntegration(c echo.Context) error {
	return h.backToIntegration(c, act(c, h.integrations.Sync, integrationOf(c)), "Syncing now.")
}

func (h *Handlers) renewSecret(c echo.Context) error {
	secret, err := call(c, h.integrations.RenewSecret, integrationOf(c))
	if err == nil && secret != "" {
		return h.showIntegration(c, secret, nil)
	}
	return h.backToIntegration(c, err, "Waiting for the new secret.")
}

func (h *Handlers) removeIntegration(c echo.Context) error {
	if err := act(c, h.integrations.Remove, integrationOf(c)); err != nil {
		return err
	}
	return h.Redirect(c, settings.IntegrationsTab.Path(workspace(c)), ui.Flash{Message: "Removed, with its credentials."})
}

func (h *Handlers) showPlaces(c echo.Context, refusal *memory.Error) error {
	detail, err := call(c, h.integrations.Detail, integrationOf(c))
	if err != nil {
		return err
	}
	view := settings.PlacesPage{Status: detail.Status, Query: c.QueryParam("query")}
	view.Choices, err = call(c, h.integrations.Choices, connect.PlacesQuery{ID: detail.ID, Query: view.Query})
	if err != nil && page.Refusal(err) == nil {
		return err
	}
	refusal = cmp.Or(refusal, page.Refusal(err))
	view.Frame, err = h.integrationFrame(c, "Pick "+detail.Places, refusal)
	if err != nil {
		return err
	}
	return page.Render(c, page.Status(refusal), settings.Places(view))
}

func (h *Handlers) followPlaces(c echo.Context) error {
	var in connect.PlaceSelection
	err := request.Form(c, &in)
	in.ID = request.ID(c)
	if err == nil {
		err = act(c, h.integrations.Follow, in)
	}
	if refusal := page.Refusal(err); refusal != nil {
		return h.showPlaces(c, refusal)
	}
	return h.backToIntegration(c, err, "Reading their history now.")
}

func (h *Handlers) unfollowPlaces(c echo.Context) error {
	in := connect.PlaceSelection{ID: request.ID(c), Places: []string{c.FormValue("place")}}
	return h.backToIntegration(c, act(c, h.integrations.Unfollow, in), "No longer followed. What was said there stays.")
}

func (h *Handlers) importArchive(c echo.Context) error {
	if err := access.RequireAdmin(request.Caller(c)); err != nil {
		return err
	}
	uploads, err := request.Upload(c, &struct{}{})
	if err == nil {
		err = act(c, h.integrations.Import, connect.Upload{ID: request.ID(c), Files: uploads})
	}
	return h.backToIntegration(c, err, "Importing it now.")
}
