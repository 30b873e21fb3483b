package web

import (
	"github.com/labstack/echo/v4"

	"stale/handlers/page"
	"stale/memory"
	"stale/memory/graph"
	"stale/memory/nodes"
	"stale/views/why"
)

// actionEditOf returns what saving an action's form would ask for.
func actionEditOf(ref string, edit nodes.Edit, form why.Form) nodes.ActionEdit {
	in := nodes.ActionEdit{Do: edit, Resolution: nodes.Resolution{ID: ref}}
	if edit == nodes.EditReplace || edit == nodes.EditRewire {
		in.NewContent = form.Content
		in.Payload = payloadOf(form.NodeFields)
	}
	if edit == nodes.EditRewire {
		in.DependsOn = append([]string{}, form.DependsOn...)
	}
	return in
}

// forecastForm gives an action's open form the forecast for its fields as they are about to be shown.
func (h *Handlers) forecastForm(c echo.Context, p *why.Page) error {
	if !p.FormOpen() || p.Node.Kind != graph.Action {
		return nil
	}
	in := actionEditOf(p.Node.Ref, p.Query.Do, p.Form)
	if p.Grounds != nil {
		in.DependsOn = append([]string{}, p.Grounds.AlsoChosen...)
		for _, ground := range p.Grounds.Chosen {
			in.DependsOn = append(in.DependsOn, ground.Ref)
		}
	}
	forecast, err := call(c, h.memory.Nodes.ForecastActionEdit, in)
	if page.Refusal(err) != nil {
		p.Forecast = &memory.Forecast{}
		return nil //nolint:nilerr // Saving the form as it stands would be refused too, and would change nothing.
	}
	p.Forecast = forecast
	return err
}

// requireForecastSeen refuses a form whose fields now have another effect on actions than the one that it showed.
func (h *Handlers) requireForecastSeen(c echo.Context, ref string, edit nodes.Edit, form why.Form) error {
	if form.Verdicts == "" {
		return nil
	}
	in := actionEditOf(ref, edit, form)
	in.Basis = form.Basis
	in.Verdicts = form.Verdicts
	_, err := call(c, h.memory.Nodes.ForecastActionEdit, in)
	return err
}
