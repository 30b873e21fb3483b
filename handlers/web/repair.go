package web

import (
	"net/url"
	"strconv"

	"github.com/labstack/echo/v4"

	"stale/handlers/page"
	"stale/handlers/request"
	"stale/memory"
	"stale/memory/nodes"
	"stale/memory/repair"
	"stale/views/parts"
	"stale/views/repairs"
	"stale/views/ui"
)

func (h *Handlers) repairRoutes(g *echo.Group) {
	g.GET("/repair", withForm(h.repairPlan))
	g.POST("/repair/confirm", h.confirmStep)
	g.POST("/repair/undo", withForm(h.undoRecheck))
	g.GET("/repair/recheck", withForm(h.previewBulkRecheck))
	g.POST("/repair/recheck", withForm(h.bulkRecheck))
}

func (h *Handlers) repairPlan(c echo.Context, in repair.WorkQuery) error {
	return h.showRepair(c, in, nil)
}

func (h *Handlers) showRepair(c echo.Context, in repair.WorkQuery, refusal *memory.Error) error {
	shell, err := h.Shell(c, "Repair", ui.SectionRepair)
	if err != nil {
		return err
	}
	plan, err := call(c, h.memory.Repair.Work, in)
	if err != nil {
		return err
	}
	var pages ui.Pages
	shell.Wide = true
	shell.RefreshURL = parts.RepairPath(shell.Workspace, "")
	if open := plan.Open; open != nil {
		address := parts.Address(parts.RepairPath(shell.Workspace, open.Node.Ref), "cursor", in.Cursor)
		shell.RefreshURL = parts.Address(address, "from", in.From)
		here, err := url.Parse(address)
		if err != nil {
			return err
		}
		pages = parts.Paging(here, open.Shown, open.Listing, "node")
	}
	return page.Render(c, page.Status(refusal), repairs.Plan(shell, plan, pages, in.From != "", refusal))
}

func (h *Handlers) confirmStep(c echo.Context) error {
	var form struct {
		Node  string `json:"node"`
		Basis string `json:"basis"`
		Cause string `json:"cause"`
		// These come with a suggestion that is accepted.
		Content   string   `json:"content"`
		Payload   string   `json:"payload"`
		DependsOn []string `json:"depends_on"`
	}
	if err := request.Form(c, &form); err != nil {
		return err
	}
	change, err := h.recheckNode(c, nodes.Resolution{
		ID: form.Node, Basis: form.Basis, NewContent: form.Content, Payload: []byte(form.Payload), DependsOn: form.DependsOn,
	})
	if refusal := page.Refusal(err); refusal != nil {
		return h.showRepair(c, repair.WorkQuery{Cause: form.Cause, From: form.Node}, refusal)
	}
	if err != nil {
		return err
	}
	edit := nodes.EditConfirm
	if form.DependsOn != nil {
		edit = nodes.EditRewire
	}
	return h.afterEdit(c, edit, repairPlace{Cause: form.Cause, From: form.Node}, change)
}

// repairPlace is where a person is in the repair plan: the change, and the step that they last worked on.
type repairPlace struct {
	Cause string
	From  string
}

func (p repairPlace) address(w ui.Workspace) string {
	return parts.Address(parts.RepairPath(w, p.Cause), "from", p.From)
}

// withUndo offers to take back the recheck of a revision.
func (p repairPlace) withUndo(w ui.Workspace, flash ui.Flash, revision int64) ui.Flash {
	flash.UndoAction = w.Path("/repair/undo")
	flash.UndoFields = url.Values{"revision": {strconv.FormatInt(revision, 10)}, "cause": {p.Cause}, "from": {p.From}}
	return flash
}

type recheckUndoForm struct {
	repair.RecheckUndo

	Cause string `json:"cause"`
	From  string `json:"from"`
}

func (h *Handlers) undoRecheck(c echo.Context, form recheckUndoForm) error {
	undone, err := call(c, h.memory.Repair.UndoRecheck, form.RecheckUndo)
	if refusal := page.Refusal(err); refusal != nil {
		return h.showRepair(c, repair.WorkQuery{Cause: form.Cause, From: form.From}, refusal)
	}
	if err != nil {
		return err
	}
	flash := ui.Flash{Message: "Undone: " + ui.Plural(undone.Count+undone.Above, "node") + " stale again."}
	if form.Cause == "" {
		return h.Redirect(c, parts.NodePath(workspace(c), undone.First.ID), flash)
	}
	place := repairPlace{Cause: form.Cause, From: undone.First.Ref}
	return h.Redirect(c, place.address(workspace(c)), flash)
}

func (h *Handlers) previewBulkRecheck(c echo.Context, form repairs.BulkRecheckForm) error {
	return h.showBulkRecheck(c, form, nil)
}

func (h *Handlers) showBulkRecheck(c echo.Context, form repairs.BulkRecheckForm, refusal *memory.Error) error {
	shell, err := h.Shell(c, "Recheck many", ui.SectionRepair)
	if err != nil {
		return err
	}
	preview, err := call(c, h.memory.Repair.PreviewMany, form.BulkScope)
	if err != nil {
		return err
	}
	shell.RefreshURL = form.Address(shell.Workspace)
	return page.Render(c, page.Status(refusal), repairs.BulkRecheck(shell, form, preview, refusal))
}

func (h *Handlers) bulkRecheck(c echo.Context, form repairs.BulkRecheckForm) error {
	rechecked, err := call(c, h.memory.Repair.RecheckMany, form.BulkRecheck)
	if refusal := page.Refusal(err); refusal != nil {
		return h.showBulkRecheck(c, form, refusal)
	}
	if err != nil {
		return err
	}
	w := workspace(c)
	place := repairPlace{Cause: form.Cause, From: form.Above}
	flash := ui.Flash{Message: "Rechecked " + ui.Plural(rechecked.Count, "node") + "."}
	return h.Redirect(c, place.address(w), place.withUndo(w, flash, rechecked.Revision))
}
