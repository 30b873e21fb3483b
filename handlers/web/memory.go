package web

import (
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/a-h/templ"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/labstack/echo/v4"

	"stale/handlers/page"
	"stale/handlers/request"
	"stale/memory"
	"stale/memory/graph"
	"stale/memory/nodes"
	"stale/memory/things"
	"stale/memory/trust"
	"stale/views/browse"
	"stale/views/parts"
	"stale/views/ui"
)

func (h *Handlers) memoryRoutes(g *echo.Group) {
	g.GET("/memory", withForm(h.browse))
	g.GET("/memory/new", withForm(h.newNode))
	g.POST("/memory/new", h.addNode)
	g.GET("/memory/grounds", withForm(h.findGrounds))
	g.GET("/memory/speakers", h.findSpeakers(parts.SpeakerChoices))
}

func (h *Handlers) browse(c echo.Context, in nodes.BrowseQuery) error {
	if c.QueryParam("tainted") == "" {
		// The decoder reads the filter's empty choice as false.
		in.Tainted = nil
	}
	shell, err := h.Shell(c, "Memory", ui.SectionMemory)
	if err != nil {
		return err
	}
	found, err := call(c, h.memory.Nodes.Browse, in)
	if err != nil {
		return err
	}
	matching := &things.List{}
	if !memory.IsBlank(in.Query) && in.Cursor == "" && in.Kind == "" {
		matching, err = call(c, h.memory.Things.List, things.Query{Query: in.Query, Page: memory.Page{Limit: thingsInSearch}})
	}
	if err != nil {
		return err
	}
	pages := parts.Paging(c.Request().URL, len(found.Nodes), found.Listing, "node")
	return page.Render(c, http.StatusOK, browse.List(shell, in, found, pages, matching))
}

func (h *Handlers) newNode(c echo.Context, form browse.Form) error {
	return h.showNewNode(c, form, nil)
}

func (h *Handlers) showNewNode(c echo.Context, form browse.Form, refusal *memory.Error) error {
	if !slices.Contains(graph.Kinds[:], form.Kind) {
		form.Kind = graph.Fact
	}
	shell, err := h.Shell(c, "Add to memory", ui.SectionMemory)
	if err != nil {
		return err
	}
	var speakers *trust.Choices
	var grounds *nodes.Grounds
	if form.Kind == graph.Fact {
		speakers, err = call(c, h.memory.Trust.Choices, trust.ChoicesQuery{Find: form.Find, Chosen: form.SourceID})
	} else {
		grounds, err = call(c, h.memory.Nodes.Grounds, nodes.GroundsQuery{Find: form.Find, Chosen: form.DependsOn})
	}
	if err != nil {
		return err
	}
	status := page.Status(refusal)
	if form.Warning != nil {
		status = http.StatusConflict
	}
	return page.Render(c, status, browse.New(shell, form, speakers, grounds, refusal))
}

func (h *Handlers) addNode(c echo.Context) error {
	var form browse.Form
	err := request.Form(c, &form)
	if err != nil {
		return err
	}
	var node *memory.Node
	if form.Step != "" {
		err = h.takeStep(c, &form.NodeFields)
	} else if node, err = h.saveNode(c, &form); node != nil && err == nil {
		return h.Redirect(c, parts.PathOf(workspace(c), node), ui.Flash{Message: browse.Saved(node)})
	}
	refusal := page.Refusal(err)
	if err != nil && refusal == nil {
		return err
	}
	return h.showNewNode(c, form, refusal)
}

// saveNode saves nothing, and gives the form a warning, if the fact bears on others and the person has not seen that.
func (h *Handlers) saveNode(c echo.Context, form *browse.Form) (*memory.Node, error) {
	attribution, badTime := attributionOf(c, form.NodeFields)
	until, badUntil := optionalMoment(c, "valid_until", form.ValidUntil)
	statement := nodes.Statement{
		Kind:        form.Kind,
		Content:     form.Content,
		SourceID:    form.SourceID,
		DependsOn:   form.DependsOn,
		ValidUntil:  until,
		Attribution: attribution,
	}
	node := nodes.NewNode{Statement: statement, Payload: payloadOf(form.NodeFields)}
	if badTime != nil || badUntil != nil {
		return nil, memory.Join(badTime, badUntil, memory.CheckFields(node))
	}
	foreseen, err := call(c, h.memory.Reconcile.Foresee, node)
	if err != nil {
		return nil, err
	}
	if foreseen != nil && form.Warned != foreseen.Basis() {
		form.Warning = foreseen
		return nil, nil
	}
	node.KeepBoth = form.KeepBoth && foreseen != nil
	return call(c, h.memory.Reconcile.Add, node)
}

// optionalMoment reads a date and time that may be left empty.
func optionalMoment(c echo.Context, field, value string) (time.Time, error) {
	zone, err := request.Zone(c)
	if err != nil || value == "" {
		return time.Time{}, err
	}
	return request.Moment(field, value, zone)
}

// takeStep does what a picker's button asks before its form is shown again.
func (h *Handlers) takeStep(c echo.Context, fields *parts.NodeFields) error {
	if fields.Step != parts.StepRegister {
		return nil
	}
	source, err := call(c, h.memory.Trust.RegisterSource, trust.NewSource{Name: memory.Trim(fields.Find)})
	if err == nil {
		fields.SourceID = source.ID
		fields.Find = ""
	}
	return err
}

func attributionOf(c echo.Context, fields parts.NodeFields) (nodes.Attribution, error) {
	attribution := nodes.Attribution{Quote: fields.Quote, Author: memory.Trim(fields.Author), URL: memory.Trim(fields.URL)}
	var err error
	attribution.ObservedAt, err = optionalMoment(c, "said_at", fields.SaidAt)
	return attribution, err
}

func payloadOf(fields parts.NodeFields) jsontext.Value {
	return jsontext.Value(strings.TrimSpace(fields.Payload))
}

func (h *Handlers) findGrounds(c echo.Context, in nodes.GroundsQuery) error {
	grounds, err := call(c, h.memory.Nodes.Grounds, in)
	if err != nil {
		return err
	}
	return page.Render(c, http.StatusOK, parts.GroundsChoices(in.Find, grounds))
}

func (h *Handlers) findSpeakers(
	choices func(find, chosen string, speakers *trust.Choices) templ.Component,
) echo.HandlerFunc {
	return withForm(func(c echo.Context, in trust.ChoicesQuery) error {
		speakers, err := call(c, h.memory.Trust.Choices, in)
		if err != nil {
			return err
		}
		return page.Render(c, http.StatusOK, choices(in.Find, in.Chosen, speakers))
	})
}
