package web

import (
	"net/url"

	"github.com/labstack/echo/v4"

	"stale/handlers/page"
	"stale/handlers/request"
	"stale/memory"
	"stale/views/parts"
	"stale/views/repair"
	"stale/views/ui"
)

func (h *Handlers) repairRoutes(g *echo.Group) {
	g.GET("/repair", withForm(h.repairPlan))
	g.POST("/repair/confirm", h.confirmStep)
	g.GET("/repair/recheck", withForm(h.previewSweep))
	g.POST("/repair/recheck", withForm(h.sweep))
}

func (h *Handlers) repairPlan(c echo.Context, in memory.RepairQuery) error {
	return h.showRepair(c, in, nil)
}

func (h *Handlers) showRepair(c echo.Context, in memory.RepairQuery, refusal *memory.Error) error {
	shell, err := h.Shell(c, "Repair", ui.SectionRepair)
	if err != nil {
		return err
	}
	plan, err := call(c, h.memory.Repair, in)
	if err != nil {
		return err
	}
	var pages ui.Pages
	shell.Wide, shell.RefreshURL = true, parts.RepairPath(shell.Workspace, "")
	if open := plan.Open; open != nil {
		shell.RefreshURL = parts.Address(parts.RepairPath(shell.Workspace, open.Node.Ref), "cursor", in.Cursor)
		here, err := url.Parse(shell.RefreshURL)
		if err != nil {
			return err
		}
		pages = parts.Paging(here, open.Shown, open.Listing, "node")
	}
	return page.Render(c, page.Status(refusal), repair.Plan(shell, plan, pages, refusal))
}

func (h *Handlers) confirmStep(c echo.Context) error {
	var form struct {
		Node  string `json:"node"`
		Basis string `json:"basis"`
		Cause string `json:"cause"`
	}
	if err := request.Form(c, &form); err != nil {
		return err
	}
	change, err := h.recheckNode(c, memory.Resolution{ID: form.Node, Basis: form.Basis})
	if refusal := page.Refusal(err); refusal != nil {
		return h.showRepair(c, memory.RepairQuery{Cause: form.Cause}, refusal)
	}
	if err != nil {
		return err
	}
	return h.afterEdit(c, memory.EditConfirm, form.Cause, change)
}

func (h *Handlers) previewSweep(c echo.Context, form repair.SweepForm) error {
	return h.showSweep(c, form, nil)
}

func (h *Handlers) showSweep(c echo.Context, form repair.SweepForm, refusal *memory.Error) error {
	shell, err := h.Shell(c, "Recheck many", ui.SectionRepair)
	if err != nil {
		return err
	}
	preview, err := call(c, h.memory.PreviewSweep, form.SweepScope)
	if err != nil {
		return err
	}
	shell.RefreshURL = parts.Address(shell.Workspace.Path("/repair/recheck"), "above", form.Above, "layer_of", form.LayerOf)
	return page.Render(c, page.Status(refusal), repair.Sweep(shell, form, preview, refusal))
}

func (h *Handlers) sweep(c echo.Context, form repair.SweepForm) error {
	rechecked, err := call(c, h.memory.RecheckMany, form.BulkRecheck)
	if refusal := page.Refusal(err); refusal != nil {
		return h.showSweep(c, form, refusal)
	}
	if err != nil {
		return err
	}
	return h.Redirect(c, parts.RepairPath(workspace(c), form.Cause), ui.Flash{Message: "Rechecked " + ui.Plural(rechecked.Count, "node") + "."})
}
