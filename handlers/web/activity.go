package web

import (
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"stale/handlers/page"
	"stale/handlers/request"
	"stale/memory/reports"
	"stale/views/activity"
	"stale/views/parts"
	"stale/views/ui"
)

func (h *Handlers) activityRoutes(g *echo.Group) {
	g.GET("/activity", h.listActivity)
	for _, format := range []activity.Format{activity.CSV, activity.JSONLines} {
		g.GET("/activity."+format.Extension, func(c echo.Context) error { return h.exportActivity(c, format) })
	}
}

// activityQuery reads the filters, whose dates are in the workspace's time zone.
func activityQuery(c echo.Context) (in reports.EventsQuery, err error) {
	if err := request.Form(c, &in); err != nil {
		return in, err
	}
	in.Zone, err = request.Zone(c)
	return in, err
}

func (h *Handlers) listActivity(c echo.Context) (err error) {
	view := activity.Page{Here: c.Request().URL}
	view.Shell, err = h.Shell(c, "Activity", ui.SectionActivity)
	if err != nil {
		return err
	}
	view.Participants, err = call(c, h.memory.Reports.Participants, struct{}{})
	if err != nil {
		return err
	}
	view.Query, err = activityQuery(c)
	if err == nil {
		view.Activity, err = call(c, h.memory.Reports.Activity, view.Query)
	}
	view.Refusal = page.Refusal(err)
	if err != nil && view.Refusal == nil {
		return err
	}
	return page.Render(c, page.Status(view.Refusal), activity.List(view))
}

func (h *Handlers) exportActivity(c echo.Context, format activity.Format) error {
	in, err := activityQuery(c)
	if err != nil {
		return err
	}
	response := c.Response()
	// Nothing is sent before the first batch, so that a refusal or an early fault gets an error page.
	send := func(entries []reports.ActivityRow) error {
		if !response.Committed {
			name := fmt.Sprintf(
				"stale-activity-%s-%s.%s", workspace(c).Slug, time.Now().UTC().Format(time.DateOnly), format.Extension,
			)
			attach(c, name)
			if err := c.Blob(http.StatusOK, format.ContentType, []byte(format.Preamble)); err != nil {
				return err
			}
		}
		return format.Write(patientWriter{response}, entries)
	}
	err = h.memory.Reports.ExportActivity(c.Request().Context(), request.Caller(c), in, send)
	switch {
	case err == nil:
		return send(nil)
	case !response.Committed:
		return err
	}
	_, _ = io.WriteString(response, parts.Unfinished+"\n")
	cutShort(c, err)
	return nil
}
