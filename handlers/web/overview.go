package web

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"stale/handlers/page"
	"stale/handlers/request"
	"stale/memory"
	"stale/memory/firewall"
	"stale/memory/review"
	"stale/views/overview"
	"stale/views/ui"
)

const followUpsAtOnce = 20

func (h *Handlers) overviewRoutes(g *echo.Group) {
	g.GET("", h.showOverview)
	g.GET("/", h.showOverview)
	g.POST("", h.handleFollowUps("/"))
	g.GET("/follow-ups", func(c echo.Context) error { return h.showFollowUps(c, overview.Handling{}, nil) })
	g.POST("/follow-ups", h.handleFollowUps("/follow-ups"))
}

func (h *Handlers) showOverview(c echo.Context) (err error) {
	var view overview.Page
	view.Shell, err = h.pollingShell(c, h.integrationToken(), "Overview", ui.SectionOverview)
	if err != nil {
		return err
	}
	view.Dashboard, err = call(c, h.memory.Reports.Dashboard, struct{}{})
	if err != nil {
		return err
	}
	view.Review, err = call(c, h.memory.Review.Triage, review.TriageQuery{Page: memory.Page{Limit: memory.OverviewRows}})
	if err != nil {
		return err
	}
	view.Routine, err = call(c, h.memory.Routine.Suggestions, struct{}{})
	if err != nil {
		return err
	}
	view.Recalls, err = call(c, h.memory.Recalls.OpenBoards, struct{}{})
	if err != nil {
		return err
	}
	view.Failing, err = call(c, h.integrations.Failing, struct{}{})
	if err != nil {
		return err
	}
	view.Unnotified, err = call(c, h.notify.Failing, struct{}{})
	if err != nil {
		return err
	}
	view.Tools, err = call(c, h.memory.Tools.List, struct{}{})
	if err != nil {
		return err
	}
	return page.Render(c, http.StatusOK, overview.Overview(view))
}

func (h *Handlers) showFollowUps(c echo.Context, form overview.Handling, refusal *memory.Error) (err error) {
	// A form that was refused on the overview comes back here too.
	here := *c.Request().URL
	here.Path = workspace(c).Path("/follow-ups")
	here.RawPath = ""
	view := overview.FollowUpsPage{Here: &here, Form: form, Refusal: refusal}
	view.Shell, err = h.Shell(c, "Follow-ups", ui.SectionOverview)
	if err != nil {
		return err
	}
	if err := request.Form(c, &view.Query); err != nil {
		return err
	}
	query := view.Query
	query.Limit = followUpsAtOnce
	view.Shell.RefreshURL = here.RequestURI()
	view.Groups, err = call(c, h.memory.Firewall.FollowUpGroups, query)
	if err != nil {
		return err
	}
	return page.Render(c, page.Status(refusal), overview.FollowUps(view))
}

// handleFollowUps answers a form, and returns to the page that it was on.
func (h *Handlers) handleFollowUps(back string) echo.HandlerFunc {
	return func(c echo.Context) error {
		var form overview.Handling
		handled, err := requireHandled(h.markFollowUps(c, &form))
		if refusal := page.Refusal(err); refusal != nil {
			return h.showFollowUps(c, form, refusal)
		}
		if err != nil {
			return err
		}
		flash := ui.Flash{Message: "Marked " + ui.Plural(handled.Handled, "follow-up") + " as handled."}
		to := workspace(c).Path(back)
		if query := c.QueryParams().Encode(); query != "" {
			to += "?" + query
		}
		return h.Redirect(c, to, flash)
	}
}

// requireHandled refuses a form that marked nothing, since its note was not stored.
func requireHandled(handled *firewall.Handled, err error) (*firewall.Handled, error) {
	if err == nil && handled.Handled == 0 {
		return nil, memory.Errorf(memory.Conflict, "Nothing was marked: that was handled already, or has a newer cause.")
	}
	return handled, err
}

func (h *Handlers) markFollowUps(c echo.Context, form *overview.Handling) (*firewall.Handled, error) {
	if err := request.Form(c, form); err != nil {
		return nil, err
	}
	if form.Action == "" {
		return call(
			c, h.memory.Firewall.MarkCauseHandled,
			firewall.CauseHandling{Cause: form.Cause, Revision: form.Revision, Note: form.Note},
		)
	}
	return call(
		c, h.memory.Firewall.MarkHandled,
		firewall.Handling{IDs: []string{form.Action}, Note: form.Note, Revision: form.Revision},
	)
}
