package page

import (
	"net/http"
	"net/url"
	"strconv"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"stale/handlers/request"
	"stale/memory/reports"
	"stale/views/activity"
	"stale/views/ui"
)

// shownHeader holds, as a query string, the revision of the page that asks and the ids of what it shows.
const shownHeader = "X-Stale-Shown"

// meanwhile says who has done what to the things on the page that sent a form or refreshes itself.
func (p *Pages) meanwhile(c echo.Context, w ui.Workspace) (templ.Component, error) {
	shown, known := shownBy(c)
	// The browser repeats the header when it follows the redirect after a form that was applied.
	if !known || c.Request().Method != http.MethodPost && !IsLiveUpdate(c) {
		return templ.NopComponent, nil
	}
	entries, err := p.memory.Reports.Meanwhile(c.Request().Context(), request.Caller(c), shown)
	return activity.Meanwhile(w, entries), err
}

func shownBy(c echo.Context) (reports.Shown, bool) {
	query, err := url.ParseQuery(c.Request().Header.Get(shownHeader))
	if err != nil {
		return reports.Shown{}, false
	}
	revision, err := strconv.ParseInt(query.Get("revision"), 10, 64)
	return reports.Shown{Revision: revision, About: query["about"]}, err == nil && revision > 0
}
