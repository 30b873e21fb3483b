package web

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"stale/handlers/page"
	"stale/handlers/request"
	"stale/memory"
	"stale/memory/runs/presets"
	"stale/memory/tools"
	"stale/views/parts"
	toolviews "stale/views/tools"
	"stale/views/ui"
)

func (h *Handlers) toolRoutes(g *echo.Group) {
	g.GET("/tools", h.listTools)
	g.POST("/tools", withForm(h.applyPreset))
	g.GET("/tools/:name", func(c echo.Context) error { return h.showTool(c, toolviews.Page{}) })
	g.POST("/tools/:name", withForm(h.describeTool))
}

func (h *Handlers) listTools(c echo.Context) (err error) {
	view := toolviews.ListPage{MayDescribe: tools.MayDescribe(request.Caller(c).Actor)}
	view.Shell, err = h.Shell(c, "Tools", ui.SectionTools)
	if err != nil {
		return err
	}
	view.List, err = call(c, h.memory.Tools.List, struct{}{})
	if err != nil {
		return err
	}
	return page.Render(c, http.StatusOK, toolviews.List(view))
}

func (h *Handlers) applyPreset(c echo.Context, in presets.Choice) error {
	applied, err := call(c, h.memory.Presets.Apply, in)
	if err != nil {
		return err
	}
	flash := ui.Flash{Message: "Described " + ui.Plural(len(applied.Described), "tool") + "."}
	return h.Redirect(c, workspace(c).Path("/tools"), flash)
}

func toolQuery(c echo.Context) tools.Query { return tools.Query{Name: request.Param(c, "name")} }

func (h *Handlers) showTool(c echo.Context, view toolviews.Page) (err error) {
	query := toolQuery(c)
	view.Shell, err = h.Shell(c, ui.Truncate(query.Name, titleLength), ui.SectionTools)
	if err != nil {
		return err
	}
	view.Tool, err = call(c, h.memory.Tools.Get, query)
	if err != nil {
		return err
	}
	view.Fields, err = call(c, h.memory.History.Fields, query)
	if err != nil {
		return err
	}
	if err := h.fillControls(c, &view.Controls, view.Tool, view.Fields); err != nil {
		return err
	}
	view.Fields.Keep(view.Description())
	view.MayDescribe = tools.MayDescribe(request.Caller(c).Actor)
	view.Shell.RefreshURL = parts.ToolPath(view.Shell.Workspace, query.Name)
	return page.Render(c, page.Status(view.Refusal), toolviews.Show(view))
}

func (h *Handlers) describeTool(c echo.Context, form toolviews.Form) error {
	in := tools.NewDescription{Name: toolQuery(c).Name, Description: form.Description(), Basis: form.Basis}
	_, err := call(c, h.memory.Tools.Describe, in)
	if refusal := page.Refusal(err); refusal != nil && tools.MayDescribe(request.Caller(c).Actor) {
		return h.showTool(c, toolviews.Page{Sent: describedAs(in, refusal), Refusal: refusal})
	}
	if err != nil {
		return err
	}
	return h.Redirect(c, workspace(c).Path("/tools"), ui.Flash{Message: in.Name + " is described."})
}

// describedAs returns what a refused form comes back with. After a conflict it shows what is stored now.
func describedAs(in tools.NewDescription, refusal *memory.Error) *tools.Description {
	if refusal.Code == memory.Conflict {
		return nil
	}
	return &in.Description
}
