package web

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"stale/handlers/page"
	"stale/handlers/request"
	"stale/memory"
	"stale/memory/importer"
	"stale/memory/lists"
	"stale/memory/things"
	"stale/views/parts"
	"stale/views/thing"
	"stale/views/ui"
)

// thingsInSearch is how many things the main search shows above its nodes.
const thingsInSearch = 5

func (h *Handlers) thingRoutes(g *echo.Group) {
	const one = parts.ThingsPage + "/:id"
	g.GET(parts.ThingsPage, withForm(h.findThings))
	g.GET(one, func(c echo.Context) error { return h.showThing(c, thing.Page{}) })
	g.POST(one+"/edit", h.thingForm(h.editThing, "Saved. Any notice that shows it is a draft again."))
	g.POST(one+"/add-flow", h.thingForm(h.addFlow, "Added the flow."))
	g.POST(one+"/remove-flow", h.thingForm(h.removeFlow, "Removed the flow. Open recalls judge again."))
	g.GET("/nodes/:id/correct", func(c echo.Context) error { return h.showCorrection(c, nil, nil) })
	g.POST("/nodes/:id/correct", h.correctReading)
}

func (h *Handlers) findThings(c echo.Context, in things.Query) error {
	if c.QueryParam("held") == "" {
		// The decoder reads the filter's empty choice as false.
		in.Held = nil
	}
	shell, err := h.Shell(c, "Things", ui.SectionRecalls)
	if err != nil {
		return err
	}
	found, err := call(c, h.memory.Things.List, in)
	if err != nil {
		return err
	}
	types := h.memory.Recalls.Packs().Types()
	return page.Render(c, http.StatusOK, thing.List(shell, c.Request().URL, in, found, types, request.Caller(c).Reviews()))
}

func (h *Handlers) showThing(c echo.Context, view thing.Page) (err error) {
	view.Shell, err = h.Shell(c, "", ui.SectionRecalls)
	if err != nil {
		return err
	}
	view.Profile, err = call(c, h.memory.Things.Profile, memory.IDQuery{ID: request.ID(c)})
	if err != nil {
		return err
	}
	view.Shell.Title = ui.Truncate(view.Profile.Name, titleLength)
	view.Shell.RefreshURL = parts.ThingPage(view.Shell.Workspace, view.Profile.ID)
	view.Types = h.memory.Recalls.Packs().Types()
	view.Reviews = request.Caller(c).Reviews()
	view.Erases = request.Caller(c).Erases()
	return page.Render(c, page.Status(view.Refusal), thing.Show(view))
}

// thingForm answers a form on a thing's page, and returns to that page.
func (h *Handlers) thingForm(apply func(echo.Context, thing.Form) error, done string) echo.HandlerFunc {
	return func(c echo.Context) error {
		var view thing.Page
		err := request.TrimmedForm(c, &view.Sent)
		if err == nil {
			err = apply(c, view.Sent)
		}
		if err == nil {
			return h.Redirect(c, parts.ThingPage(workspace(c), request.ID(c)), ui.Flash{Message: done})
		}
		view.Refusal = page.Refusal(err)
		if view.Refusal == nil || view.Refusal.Code == memory.Forbidden {
			return err
		}
		return h.showThing(c, view)
	}
}

func (h *Handlers) editThing(c echo.Context, form thing.Form) error {
	edit := things.Edit{
		ID:    request.ID(c),
		Type:  form.Type,
		Name:  &form.Name,
		Email: &form.Email,
		Note:  form.Note,
		Basis: form.Basis,
	}
	_, err := call(c, h.memory.Things.Edit, edit)
	return err
}

func (h *Handlers) addFlow(c echo.Context, form thing.Form) error {
	_, err := call(c, h.memory.Importer.Import, importer.Import{Flows: []importer.FlowRow{{From: form.From, To: form.To}}})
	if refusal := page.Refusal(err); refusal != nil && len(refusal.Details.Rows) > 0 {
		return memory.FieldErrorf(refusal.Code, "flow", "%s", refusal.Details.Rows[0].Message)
	}
	return err
}

func (h *Handlers) removeFlow(c echo.Context, form thing.Form) error {
	_, err := call(c, h.memory.Things.RemoveFlow, things.FlowRemoval{ID: form.From, To: form.To})
	return err
}

// showCorrection fills the form from the reading, unless one was sent and refused.
func (h *Handlers) showCorrection(c echo.Context, sent *thing.ReadingForm, refusal *memory.Error) error {
	shell, err := h.Shell(c, "Correct the reading", ui.SectionRecalls)
	if err != nil {
		return err
	}
	reading, err := call(c, h.memory.Things.Reading, memory.IDQuery{ID: request.ID(c)})
	if err != nil {
		return err
	}
	form := cmp.Or(sent, new(thing.FormOf(reading, ui.Zone(c.Request().Context()))))
	return page.Render(c, page.Status(refusal), thing.Correct(shell, reading, *form, refusal))
}

func (h *Handlers) correctReading(c echo.Context) error {
	reading, err := call(c, h.memory.Things.Reading, memory.IDQuery{ID: request.ID(c)})
	if err != nil {
		return err
	}
	var form thing.ReadingForm
	if err := request.TrimmedForm(c, &form); err != nil {
		return err
	}
	var corrected *importer.Imported
	correction, err := wantedCorrection(reading, form, ui.Zone(c.Request().Context()))
	if err == nil {
		corrected, err = call(c, h.memory.Importer.CorrectReading, correction)
	}
	if refusal := page.Refusal(err); refusal != nil {
		return h.showCorrection(c, &form, refusal)
	}
	if err != nil {
		return err
	}
	flash := ui.Flash{Message: "Corrected the reading. Open recalls judge again."}
	if corrected.Changes() == 0 {
		flash = ui.Flash{Message: "The reading says that already.", Tone: ui.Info}
	}
	return h.Redirect(c, thing.HomeOf(workspace(c), reading), flash)
}

// wantedCorrection leaves out what was not touched, since the stored value may be finer than the form can show.
func wantedCorrection(
	reading *things.Reading,
	form thing.ReadingForm,
	zone *time.Location,
) (importer.ReadingCorrection, error) {
	before := thing.FormOf(reading, zone)
	correction := importer.ReadingCorrection{
		ID:       reading.ID,
		Content:  form.Content,
		Source:   form.Source,
		Measures: &form.Measures,
		Verified: &form.Verified,
		Note:     form.Note,
	}
	if form.About != before.About {
		correction.About = slices.DeleteFunc(lists.Map(strings.Split(form.About, ";"), memory.Trim), memory.IsBlank)
	}
	if form.Day == before.Day && form.Clock == before.Clock {
		return correction, nil
	}
	correction.ObservedAt = &form.Day
	if form.Clock == "" {
		return correction, nil
	}
	at, err := request.Moment("observed_at", form.Day+"T"+form.Clock, zone)
	correction.ObservedAt = new(at.Format(time.RFC3339))
	return correction, err
}
