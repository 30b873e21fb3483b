package web

import (
	"cmp"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"stale/handlers/page"
	"stale/handlers/request"
	"stale/memory"
	"stale/memory/firewall"
	"stale/memory/reports"
	"stale/memory/runs/history"
	"stale/views/actions"
	"stale/views/parts"
	"stale/views/ui"
)

const (
	actionHistoryRows = 10
	dossierNodes      = 40
)

func (h *Handlers) actionRoutes(g *echo.Group) {
	g.GET("/actions", h.listActions)
	g.GET("/actions/:id", func(c echo.Context) error { return h.showAction(c, actions.Form{}, nil) })
	g.GET("/actions/:id/dossier", h.showDossier)
	g.POST("/actions/:id/approve", h.approveAction)
	g.POST("/actions/:id/revoke", h.onAction("The approval is revoked.", h.revokeApproval))
	g.POST("/actions/:id/reject", h.onAction("Rejected. The agent can read your note.", h.rejectAction))
	g.POST("/actions/:id/done", h.onAction("Marked done.", h.markActionDone))
	g.POST("/actions/:id/handled", h.onAction("The follow-up is handled.", h.markActionHandled))
}

func (h *Handlers) listActions(c echo.Context) (err error) {
	view := actions.ListPage{Here: c.Request().URL}
	view.Shell, err = h.Shell(c, "Actions", ui.SectionActions)
	if err != nil {
		return err
	}
	view.Participants, err = call(c, h.memory.Reports.Participants, struct{}{})
	if err != nil {
		return err
	}
	err = request.Form(c, &view.Query)
	if err == nil {
		view.Query.Zone, err = request.Zone(c)
	}
	if err == nil {
		view.List, err = call(c, h.memory.Reports.Actions, view.Query)
	}
	view.Refusal = page.Refusal(err)
	if err != nil && view.Refusal == nil {
		return err
	}
	return page.Render(c, page.Status(view.Refusal), actions.List(view))
}

func (h *Handlers) showAction(c echo.Context, form actions.Form, refusal *memory.Error) (err error) {
	view := actions.Page{Form: form, Refusal: refusal}
	view.Shell, err = h.Shell(c, "", ui.SectionActions)
	if err != nil {
		return err
	}
	view.Case, err = call(c, h.memory.Reports.ActionCase, memory.IDQuery{ID: request.ID(c)})
	if err != nil {
		return err
	}
	view.Report, err = call(c, h.memory.Oddity.Examine, memory.IDQuery{ID: view.Case.Ref})
	if err != nil {
		return err
	}
	view.MayReadRuns = history.MayRead(request.Caller(c).Actor)
	view.History, err = call(
		c, h.memory.Reports.Activity,
		reports.EventsQuery{Node: view.Case.ID, Page: memory.Page{Limit: actionHistoryRows}},
	)
	if err != nil {
		return err
	}
	view.MayStillApprove, err = h.mayStillApprove(c, view.Case)
	if err != nil {
		return err
	}
	view.Shell.Title = ui.Truncate(view.Case.Content, titleLength)
	view.Shell.RefreshURL = parts.ActionPath(workspace(c), request.ID(c))
	return page.Render(c, page.Status(refusal), actions.Action(view))
}

func (h *Handlers) showDossier(c echo.Context) (err error) {
	view := actions.DossierPage{Here: c.Request().URL}
	view.Shell, err = h.Shell(c, "", ui.SectionActions)
	if err != nil {
		return err
	}
	var in reports.DossierQuery
	if err := request.Form(c, &in); err != nil {
		return err
	}
	in.ID = request.ID(c)
	in.Limit = cmp.Or(in.Limit, dossierNodes)
	view.Dossier, err = call(c, h.memory.Reports.Dossier, in)
	if err != nil {
		return err
	}
	view.Shell.Title = "Dossier of " + view.Dossier.ID
	return page.Render(c, http.StatusOK, actions.Dossier(view))
}

// onAction answers a form of an action's page. decide gets the ref of the version that was shown.
func (h *Handlers) onAction(
	done string, decide func(c echo.Context, ref string, form actions.Form) error,
) echo.HandlerFunc {
	return func(c echo.Context) error {
		var form actions.Form
		err := request.Form(c, &form)
		if err == nil {
			err = decide(c, request.ID(c)+"@"+form.Version, form)
		}
		return h.afterDecision(c, form, done, err)
	}
}

func (h *Handlers) afterDecision(c echo.Context, form actions.Form, done string, err error) error {
	if refusal := page.Refusal(err); refusal != nil {
		return h.showAction(c, form, refusal)
	}
	if err != nil {
		return err
	}
	return h.Redirect(c, parts.ActionPath(workspace(c), request.ID(c)), ui.Flash{Message: done})
}

func (h *Handlers) approveAction(c echo.Context) error {
	var form actions.Form
	if err := request.Form(c, &form); err != nil {
		return h.afterDecision(c, form, "", err)
	}
	in := firewall.NewApproval{ID: request.ID(c) + "@" + form.Version, AncestryHash: form.AncestryHash, Note: form.Note}
	if form.Hours > 0 {
		in.ExpiresAt = time.Now().Add(time.Duration(form.Hours) * time.Hour)
	}
	verdict, err := call(c, h.memory.Firewall.Approve, in)
	if err == nil && !verdict.Allowed {
		return h.afterDecision(c, form, "Your approval is recorded. The action needs more before it can run.", nil)
	}
	return h.afterDecision(c, form, "Approved. The action may run now.", err)
}

func (h *Handlers) revokeApproval(c echo.Context, ref string, form actions.Form) error {
	_, err := call(c, h.memory.Firewall.Revoke, firewall.StopRequest{ID: ref, Note: form.Note, Basis: form.Basis})
	return err
}

func (h *Handlers) rejectAction(c echo.Context, ref string, form actions.Form) error {
	_, err := call(c, h.memory.Firewall.Reject, firewall.StopRequest{ID: ref, Note: form.Note, Basis: form.Basis})
	return err
}

func (h *Handlers) markActionDone(c echo.Context, ref string, _ actions.Form) error {
	_, err := call(c, h.memory.Firewall.Execute, firewall.Execution{ID: ref})
	return err
}

func (h *Handlers) markActionHandled(c echo.Context, ref string, form actions.Form) error {
	in := firewall.Handling{IDs: []string{ref}, Note: form.Note, Revision: form.Revision}
	_, err := requireHandled(call(c, h.memory.Firewall.MarkHandled, in))
	return err
}
