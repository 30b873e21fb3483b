package web

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"stale/handlers/page"
	"stale/handlers/request"
	"stale/memory"
	"stale/memory/firewall"
	"stale/views/approvals"
	"stale/views/parts"
	"stale/views/ui"
)

func (h *Handlers) standingRoutes(g *echo.Group) {
	g.GET("/standing-approvals", h.listStanding)
	g.GET("/standing-approvals/new", h.newStanding)
	g.POST("/standing-approvals/new", h.replayOrSign)
	g.GET("/standing-approvals/:id", func(c echo.Context) error { return h.showStanding(c, approvals.RecordPage{}) })
	g.POST("/standing-approvals/:id/sign", withForm(h.countersign))
	g.POST("/standing-approvals/:id/revoke", h.revokeStanding)
}

func (h *Handlers) listStanding(c echo.Context) (err error) {
	view := approvals.ListPage{Here: c.Request().URL}
	view.Shell, err = h.Shell(c, "Standing approvals", ui.SectionActions)
	if err != nil {
		return err
	}
	settings, err := call(c, h.memory.Settings.Get, struct{}{})
	if err != nil {
		return err
	}
	view.MaySign = settings.MaySign(request.Caller(c).Actor)
	view.List, err = call(c, h.memory.Firewall.StandingApprovals, memory.Page{Cursor: c.QueryParam("cursor")})
	if err != nil {
		return err
	}
	return page.Render(c, http.StatusOK, approvals.List(view))
}

// newStanding shows an empty form or, given an action, one that is drafted from it and replayed.
func (h *Handlers) newStanding(c echo.Context) (err error) {
	view := approvals.FormPage{Form: approvals.Form{Days: approvals.DefaultDays}}
	like := c.QueryParam("like")
	if like == "" {
		return h.showStandingForm(c, view)
	}
	view.Draft, err = call(c, h.memory.Routine.Draft, memory.IDQuery{ID: like})
	if err == nil {
		view.Form = approvals.FormOf(view.Draft)
		view.Replay, err = call(
			c,
			h.memory.Firewall.ReplayStanding,
			firewall.ProposedTerms{StandingTerms: view.Draft.StandingTerms},
		)
	}
	view.Sent.Refusal = page.Refusal(err)
	if err != nil && view.Sent.Refusal == nil {
		return err
	}
	return h.showStandingForm(c, view)
}

func (h *Handlers) showStandingForm(c echo.Context, view approvals.FormPage) (err error) {
	view.Shell, err = h.Shell(c, "New standing approval", ui.SectionActions)
	if err != nil {
		return err
	}
	view.Choices, err = call(c, h.memory.Firewall.StandingChoices, struct{}{})
	if err != nil {
		return err
	}
	return page.Render(c, page.Status(view.Sent.Refusal), approvals.New(view))
}

// replayOrSign replays a standing approval's terms, or signs them. It shows a replay whenever the terms allow one, so
// a refused signature comes back with a replay of the new terms.
func (h *Handlers) replayOrSign(c echo.Context) error {
	var view approvals.FormPage
	malformed := request.TrimmedForm(c, &view.Form)
	approval := view.Form.Approval()
	err := memory.Join(malformed, view.Form.Check(), memory.CheckFields(approval))
	if err == nil && view.Form.Sign != "" {
		var signed *memory.StandingApproval
		signed, err = call(c, h.memory.Firewall.SignStanding, approval)
		if err == nil {
			return h.afterSigning(c, signed)
		}
	}
	replay, unplayable := call(
		c, h.memory.Firewall.ReplayStanding, firewall.ProposedTerms{StandingTerms: approval.StandingTerms},
	)
	err = memory.Join(err, unplayable)
	refusal := page.Refusal(err)
	if err != nil && refusal == nil {
		return err
	}
	view.Replay = replay
	view.Sent = page.Form(c, refusal)
	return h.showStandingForm(c, view)
}

func (h *Handlers) showStanding(c echo.Context, view approvals.RecordPage) (err error) {
	view.Shell, err = h.Shell(c, "", ui.SectionActions)
	if err != nil {
		return err
	}
	view.Record, err = call(
		c, h.memory.Firewall.StandingApproval,
		firewall.StandingQuery{ID: request.ID(c), Page: memory.Page{Cursor: c.QueryParam("cursor")}},
	)
	if err != nil {
		return err
	}
	view.Shell.Title = view.Record.Name
	settings, err := call(c, h.memory.Settings.Get, struct{}{})
	if err != nil {
		return err
	}
	person := request.Caller(c).Actor
	view.MayCountersign = settings.MaySign(person) && view.Record.TakesSignatureOf(person)
	view.MayRevoke = request.Caller(c).Reviews()
	view.Here = c.Request().URL
	if view.Refusal != nil {
		view.Shell.RefreshURL = parts.StandingPath(workspace(c), view.Record.ID)
		view.Here = view.Here.JoinPath("..")
	}
	return page.Render(c, page.Status(view.Refusal), approvals.Record(view))
}

func (h *Handlers) countersign(c echo.Context, in firewall.Countersignature) error {
	in.ID = request.ID(c)
	signed, err := call(c, h.memory.Firewall.Countersign, in)
	if refusal := page.Refusal(err); refusal != nil && refusal.Code != memory.Forbidden {
		return h.showStanding(c, approvals.RecordPage{SignatureNote: in.Note, Refusal: refusal})
	}
	if err != nil {
		return err
	}
	return h.afterSigning(c, signed)
}

func (h *Handlers) afterSigning(c echo.Context, signed *memory.StandingApproval) error {
	message := "Signed. It is in force now."
	if signed.State == memory.StandingPending {
		message = "Signed. Its tool needs more signatures, so ask another admin to sign here."
	}
	return h.Redirect(c, parts.StandingPath(workspace(c), signed.ID), ui.Flash{Message: message})
}

func (h *Handlers) revokeStanding(c echo.Context) error {
	var in firewall.StandingRevocation
	err := request.Form(c, &in)
	in.ID = request.ID(c)
	if err == nil {
		_, err = call(c, h.memory.Firewall.RevokeStanding, in)
	}
	if refusal := page.Refusal(err); refusal != nil && refusal.Code != memory.Forbidden {
		return h.showStanding(c, approvals.RecordPage{Note: in.Note, Refusal: refusal})
	}
	if err != nil {
		return err
	}
	return h.Redirect(
		c, parts.StandingPath(workspace(c), in.ID), ui.Flash{Message: "Revoked. What it covered is blocked again."},
	)
}
