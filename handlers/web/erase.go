package web

import (
	"context"

	"github.com/labstack/echo/v4"

	"stale/handlers/page"
	"stale/handlers/request"
	"stale/memory"
	"stale/memory/erase"
	"stale/views/erasure"
	"stale/views/ui"
)

// eraser serves the page that erases a node, a source, a thing, an observation or a recall's notes.
type eraser struct {
	*Handlers

	section ui.Section
	preview func(context.Context, memory.Caller, erase.PreviewQuery) (*erase.Preview, error)
	erase   func(context.Context, memory.Caller, erase.Request) (*erase.Result, error)
}

func (h *Handlers) eraseRoutes(g *echo.Group) {
	for path, e := range map[string]eraser{
		"/nodes/:id/erase":        {h, ui.SectionMemory, h.memory.Erase.PreviewNode, h.memory.Erase.Node},
		"/sources/:id/erase":      {h, ui.SectionSources, h.memory.Erase.PreviewSource, h.memory.Erase.Source},
		"/things/:id/erase":       {h, ui.SectionRecalls, h.memory.Erase.PreviewThing, h.memory.Erase.Thing},
		"/recalls/:id/erase":      {h, ui.SectionRecalls, h.memory.Erase.PreviewRecall, h.memory.Erase.Recall},
		"/observations/:id/erase": {h, ui.SectionRuns, h.memory.Erase.PreviewObservation, h.memory.Erase.Observation},
	} {
		g.GET(path, withForm(e.ask))
		g.POST(path, withForm(e.confirm))
	}
}

func (e eraser) ask(c echo.Context, list memory.Page) error {
	return e.show(c, list, erasure.Page{})
}

func (e eraser) show(c echo.Context, list memory.Page, p erasure.Page) error {
	shell, err := e.Shell(c, "Erase", e.section)
	if err != nil {
		return err
	}
	p.Preview, err = call(c, e.preview, erase.PreviewQuery{ID: request.ID(c), Page: list})
	if err != nil {
		return err
	}
	p.Here = c.Request().URL
	return page.Render(c, page.Status(p.Refusal), erasure.Show(shell, p))
}

func (e eraser) confirm(c echo.Context, form erasure.Form) error {
	in := erase.Request{ID: request.ID(c), Reason: form.Reason, Basis: form.Basis}
	var err error
	if form.Understood {
		_, err = call(c, e.erase, in)
	} else {
		unticked := memory.FieldErrorf(memory.Invalid, "understood", "Tick this to confirm. Nothing was erased.")
		err = memory.Join(unticked, memory.CheckFields(in))
	}
	if refusal := page.Refusal(err); refusal != nil {
		return e.show(c, memory.Page{}, erasure.Page{Form: form, Refusal: refusal})
	} else if err != nil {
		return err
	}
	return e.Redirect(c, c.Request().URL.EscapedPath(), ui.Flash{Message: "Erased."})
}
