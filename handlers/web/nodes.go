package web

import (
	"cmp"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"stale/handlers/page"
	"stale/handlers/request"
	"stale/memory"
	"stale/memory/graph"
	"stale/memory/nodes"
	"stale/memory/reports"
	"stale/memory/trust"
	"stale/views/parts"
	"stale/views/ui"
	"stale/views/why"
)

func (h *Handlers) nodeRoutes(g *echo.Group) {
	g.GET("/nodes/:id", h.node)
	g.GET("/nodes/:id/at", h.nodeAt)
	g.GET("/nodes/:id/upstream", h.upstream)
	g.GET("/nodes/:id/downstream", h.downstream)
	for edit, apply := range h.nodeEdits() {
		g.POST("/nodes/:id/"+string(edit), h.editNode(edit, apply))
		// A form that was refused leaves this address in the browser's history.
		g.GET("/nodes/:id/"+string(edit), func(c echo.Context) error {
			return h.Redirect(c, parts.Address(parts.NodePath(workspace(c), request.ID(c)), "do", string(edit)), ui.Flash{})
		})
	}
}

func (h *Handlers) node(c echo.Context) error {
	var in struct {
		reports.TraceQuery

		Cause string `json:"cause"`
	}
	if err := request.Form(c, &in); err != nil {
		return err
	}
	in.ID = request.ID(c)
	in.AsOf = request.PageAsOf(in.AsOf)
	err := h.showNode(c, why.Page{Query: in.TraceQuery, Form: why.Form{Cause: in.Cause}})
	if refusal := page.Refusal(err); refusal != nil && in.AsOf != "" {
		// The node may not have existed at that moment, which is best said on its own page.
		in.AsOf = ""
		in.Do = ""
		return h.showNode(c, why.Page{Query: in.TraceQuery, Refusal: refusal})
	}
	return err
}

// showNode fills the open form from the node, unless the form was just posted.
func (h *Handlers) showNode(c echo.Context, p why.Page) (err error) {
	p.Shell, err = h.Shell(c, "", ui.SectionMemory)
	if err != nil {
		return err
	}
	p.Trace, err = call(c, h.memory.Reports.Trace, p.Query)
	if err != nil {
		return err
	}
	p.Shell.Title = ui.Truncate(p.Node.Content, titleLength)
	p.Shell.Wide = true
	if p.Node.Kind == graph.Fact && p.Past == nil {
		p.Mentions, err = call(c, h.memory.Reconcile.Mentions, memory.IDQuery{ID: p.Node.Ref})
		if err != nil {
			return err
		}
	}
	posted := c.Request().Method == http.MethodPost
	if posted {
		p.Shell.RefreshURL = parts.Address(parts.NodePath(p.Shell.Workspace, p.Node.ID), "do", string(p.Query.Do))
	} else {
		p.Form.Content = p.Node.Content
		p.Form.Payload = parts.Indented(p.Node.Payload)
	}
	switch {
	case !p.FormOpen():
	case p.Query.Do == nodes.EditRewire:
		p.Grounds, err = call(
			c, h.memory.Nodes.Grounds,
			nodes.GroundsQuery{Find: p.Form.Find, Chosen: p.Form.DependsOn, For: p.Node.Ref, Started: posted},
		)
	case p.Query.Do == nodes.EditReplace && p.Node.Kind == graph.Fact:
		p.Speakers, err = call(
			c, h.memory.Trust.Choices, trust.ChoicesQuery{Find: p.Form.Find, Chosen: p.Form.SourceID, For: p.Node.Ref},
		)
	}
	if err != nil {
		return err
	}
	if err := h.forecastForm(c, &p); err != nil {
		return err
	}
	p.Reviews = request.Caller(c).Reviews()
	return page.Render(c, page.Status(p.Refusal), why.Show(p))
}

// nodeAt turns a time on the workspace's clock into an address that means the same to everyone.
func (h *Handlers) nodeAt(c echo.Context) error {
	zone, err := request.Zone(c)
	if err != nil {
		return err
	}
	moment, err := request.MomentEnd("at", c.QueryParam("at"), zone)
	if err != nil {
		return err
	}
	return h.Redirect(c, parts.NodePath(workspace(c).At(moment.UTC().Format(time.RFC3339Nano)), request.ID(c)), ui.Flash{})
}

func (h *Handlers) upstream(c echo.Context) error {
	return h.side(c, reports.Upstream, "All that it rests on", func(in nodes.LineageQuery) (*memory.NodeList, error) {
		answer, err := call(c, h.memory.Nodes.Why, in)
		if err != nil {
			return nil, err
		}
		return &memory.NodeList{Listing: answer.Listing, Nodes: answer.Ancestors}, nil
	})
}

func (h *Handlers) downstream(c echo.Context) error {
	return h.side(c, reports.Downstream, "All that rests on it", func(in nodes.LineageQuery) (*memory.NodeList, error) {
		return call(c, h.memory.Nodes.Impact, in)
	})
}

func (h *Handlers) side(
	c echo.Context, side reports.Direction, title string, find func(nodes.LineageQuery) (*memory.NodeList, error),
) error {
	var in nodes.LineageQuery
	if err := request.Form(c, &in); err != nil {
		return err
	}
	in.ID = request.ID(c)
	in.AsOf = request.PageAsOf(in.AsOf)
	shell, err := h.Shell(c, title, ui.SectionMemory)
	if err != nil {
		return err
	}
	node, nodeErr := call(c, h.memory.Nodes.Get, in.NodeQuery)
	list, listErr := find(in)
	if err := cmp.Or(nodeErr, listErr); err != nil {
		return err
	}
	pages := parts.Paging(c.Request().URL, len(list.Nodes), list.Listing, "node")
	return page.Render(c, http.StatusOK, why.Side(shell, node, side, in.AsOf, list.Nodes, pages))
}
