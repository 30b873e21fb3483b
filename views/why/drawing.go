package why

import (
	"cmp"
	"fmt"
	"slices"

	"stale/memory/graph"
	"stale/memory/reports"
	"stale/views/diagram"
	"stale/views/ui"
)

const (
	cardWidth       = 168
	narrowCardWidth = 148
	// roomyColumns is how many columns fit the page before the cards narrow.
	roomyColumns = 5
	// A card's height is its frame and its lines: a heading, its text and, for a fact, its source.
	cardFrame  = 22
	lineHeight = 16
	// successorHeight is the strip under a replaced node that says what it reads now.
	successorHeight = 44
	foldWidth       = 92
	foldHeight      = 28
	// A picture stands beside the text up to besideWidth, and a wider one gets the whole page. It shrinks to
	// fit up to pageWidth, which is the longest blocking path in a window of 1280 px. Past that it scrolls.
	besideWidth   = 700
	pageWidth     = 1340
	smallestScale = 0.72
)

// drawing is a picture with its geometry. The boxes of the folds follow those of the nodes.
type drawing struct {
	*reports.Picture
	diagram.Layout

	// faults holds the reason that each path explains, if any.
	faults []graph.Reason
}

func draw(p *reports.Picture) drawing {
	d := drawing{Picture: p}
	columns := columnsOf(p)
	width := cardWidth
	if slices.Max(columns)-slices.Min(columns)+1+min(len(p.Folds), 1) > roomyColumns {
		width = narrowCardWidth
	}
	var boxes []diagram.Box
	for i, n := range p.Nodes {
		height := cardFrame + lineHeight*(1+textLines(n, width))
		if n.Kind == graph.Fact {
			height += lineHeight
		}
		box := diagram.Box{Column: columns[i], Width: width, Height: height, Port: height / 2}
		if showsSuccessor(n) {
			box.Height += successorHeight
		}
		boxes = append(boxes, box)
	}
	var edges []diagram.Edge
	connect := func(from, to int, fault graph.Reason) {
		edges = append(edges, diagram.Edge{From: from, To: to, Strong: fault != ""})
		d.faults = append(d.faults, fault)
	}
	for _, link := range p.Links {
		connect(link.Parent, link.Child, link.Fault)
	}
	for _, fold := range p.Folds {
		box := diagram.Box{Column: columns[fold.At] + 1, Width: foldWidth, Height: foldHeight, Port: foldHeight / 2}
		if fold.Side == reports.Downstream {
			connect(fold.At, len(boxes), "")
		} else {
			box.Column = columns[fold.At] - 1
			var fault graph.Reason
			for _, resumed := range fold.Resumes {
				fault = p.Nodes[resumed].Fault
				connect(resumed, len(boxes), fault)
			}
			connect(len(boxes), fold.At, fault)
		}
		boxes = append(boxes, box)
	}
	d.Layout = diagram.Arrange(boxes, edges)
	return d
}

// columnsOf puts the focus at zero, and every other node as near to it as its links allow.
func columnsOf(p *reports.Picture) []int {
	columns := make([]int, len(p.Nodes))
	for child := p.Focus; child >= 0; child-- {
		for _, link := range p.Links {
			if link.Child == child {
				columns[link.Parent] = min(columns[link.Parent], columns[child]-1)
			}
		}
		for _, fold := range p.Folds {
			if fold.At == child {
				for _, resumed := range fold.Resumes {
					columns[resumed] = min(columns[resumed], columns[child]-2)
				}
			}
		}
	}
	for _, link := range p.Links {
		if link.Child > p.Focus {
			columns[link.Child] = max(columns[link.Child], columns[link.Parent]+1, 1)
		}
	}
	return columns
}

// textLines estimates a card's lines of text from its length in bytes, since wide scripts take more bytes. The
// stylesheet cuts off a text that turns out longer.
func textLines(n reports.Pictured, width int) int {
	const byteWidth = 7.2
	if float64(len(n.Content))*byteWidth > float64(2*(width-cardFrame)) {
		return 3
	}
	return 2
}

func showsSuccessor(n reports.Pictured) bool { return n.Newest != nil && n.Kind == graph.Fact }

func (d drawing) viewBox() string { return fmt.Sprintf("0 0 %d %d", d.Width, d.Height) }

func (d drawing) wide() bool { return d.Width > besideWidth }

// size returns the width to draw at, and how the picture shrinks to fit its frame.
func (d drawing) size() (width int, class string) {
	if d.Width <= pageWidth {
		return d.Width, "max-w-none lg:max-w-full"
	}
	return int(smallestScale * float64(d.Width)), "max-w-none min-w-full"
}

func (d drawing) hasBlockingPath() bool {
	return slices.ContainsFunc(d.faults, func(fault graph.Reason) bool { return fault != "" })
}

// mainStatus returns the one status that matters most about a node.
func mainStatus(n reports.Pictured) string {
	switch {
	case n.State != "":
		return string(n.State)
	case n.Status != graph.StatusValid:
		return string(n.Status)
	case n.Tainted:
		return "tainted"
	case len(n.SuspectIn) > 0:
		return "suspect"
	case n.Held && n.Kind != graph.Fact:
		return "held"
	case n.Disputed:
		return "disputed"
	default:
		return string(n.Status)
	}
}

// cardTone colours an old version on a blocking path as the cause that it is.
func cardTone(n reports.Pictured) string {
	if n.Status == graph.StatusSuperseded || n.Status == graph.StatusRetracted {
		return ui.StatusClass(cmp.Or(string(n.Fault), mainStatus(n)))
	}
	return ui.StatusClass(mainStatus(n))
}
