// Package diagram lays out boxes in columns, with few crossings among the lines between them.
package diagram

import (
	"fmt"
	"math"
	"strings"
)

// Box is something to place. All boxes of a column take the width of its widest.
type Box struct {
	// Column may be negative. No column between the first and the last may be without a box or an edge.
	Column        int
	Width, Height int
	// Port is how far below the top its lines meet it.
	Port int
	// X and Y are set by Arrange.
	X, Y int
}

// Edge leads to a box in a later column. A strong one is kept as straight as can be.
type Edge struct {
	From, To int
	Strong   bool
}

type Layout struct {
	Boxes []Box
	// Paths holds the SVG path of each edge, arrowhead included.
	Paths         []string
	Width, Height int
	Crossings     int
}

const (
	margin    = 16
	columnGap = 44
	boxGap    = 14
	// laneGap is the room beside a line that passes through a column.
	laneGap = 10
)

// slot is a place in a column: a box, or a lane by which a line passes through.
type slot struct {
	box           *Box
	rank          int
	strong        bool
	before, after []neighbour
	// y is the height of its port.
	y float64
}

type neighbour struct {
	*slot

	weight float64
}

// Arrange takes at least one box. The same input always gives the same layout.
func Arrange(boxes []Box, edges []Edge) Layout {
	layout := Layout{Boxes: append([]Box(nil), boxes...)}
	first := boxes[0].Column
	last := boxes[0].Column
	for _, box := range boxes {
		first = min(first, box.Column)
		last = max(last, box.Column)
	}
	columns := make([][]*slot, last-first+1)
	widths := make([]int, last-first+1)
	slots := make([]*slot, len(boxes))
	for i := range layout.Boxes {
		box := &layout.Boxes[i]
		box.Column -= first
		slots[i] = &slot{box: box}
		columns[box.Column] = append(columns[box.Column], slots[i])
		widths[box.Column] = max(widths[box.Column], box.Width)
	}
	routes := route(columns, slots, edges)
	layout.Crossings = untangle(columns)
	layout.Height = place(columns)

	lefts := make([]int, len(columns))
	x := margin
	for i, width := range widths {
		lefts[i] = x
		x += width + columnGap
	}
	layout.Width = x - columnGap + margin
	for _, s := range slots {
		s.box.X = lefts[s.box.Column]
		s.box.Y = int(s.y) - s.box.Port
		s.box.Width = widths[s.box.Column]
	}
	for _, through := range routes {
		layout.Paths = append(layout.Paths, path(through, lefts, widths))
	}
	return layout
}

// route gives each edge a slot in every column that it crosses. Edges from one box share their lanes.
func route(columns [][]*slot, slots []*slot, edges []Edge) [][]*slot {
	type laneKey struct {
		from, column int
		strong       bool
	}
	lanes := map[laneKey]*slot{}
	joined := map[[2]*slot]bool{}
	routes := make([][]*slot, len(edges))
	for i, edge := range edges {
		through := []*slot{slots[edge.From]}
		for column := slots[edge.From].box.Column + 1; column < slots[edge.To].box.Column; column++ {
			key := laneKey{edge.From, column, edge.Strong}
			if lanes[key] == nil {
				lanes[key] = &slot{}
				columns[column] = append(columns[column], lanes[key])
			}
			through = append(through, lanes[key])
		}
		routes[i] = append(through, slots[edge.To])
		for at, right := range routes[i][1:] {
			if left := routes[i][at]; !joined[[2]*slot{left, right}] {
				joined[[2]*slot{left, right}] = true
				join(left, right, edge.Strong)
			}
		}
	}
	return routes
}

func join(left, right *slot, strong bool) {
	weight := 1.0
	if left.box == nil && right.box == nil {
		weight = 8
	}
	if strong {
		weight *= 500
	}
	left.strong = left.strong || strong
	right.strong = right.strong || strong
	left.after = append(left.after, neighbour{right, weight})
	right.before = append(right.before, neighbour{left, weight})
}

func path(through []*slot, lefts, widths []int) string {
	const arrowRoom = 8
	var d strings.Builder
	column := through[0].box.Column
	y := int(through[0].y)
	fmt.Fprintf(&d, "M%d %d", lefts[column]+widths[column], y)
	for _, next := range through[1:] {
		column++
		left := lefts[column]
		middle := lefts[column] - (columnGap+arrowRoom)/2
		fmt.Fprintf(&d, "C%d %d %d %d %d %d", middle, y, middle-2, int(next.y), left-arrowRoom, int(next.y))
		y = int(next.y)
		if next.box == nil {
			fmt.Fprintf(&d, "H%d", left+widths[column])
		} else {
			fmt.Fprintf(&d, "H%dm-4-3.5l4 3.5l-4 3.5", left-3)
		}
	}
	return d.String()
}

func (s *slot) top() float64 {
	if s.box == nil {
		return s.y
	}
	return s.y - float64(s.box.Port)
}

func (s *slot) bottom() float64 {
	if s.box == nil {
		return s.y
	}
	return s.top() + float64(s.box.Height)
}

// place settles each slot near its neighbours, and returns the height of the whole.
func place(columns [][]*slot) int {
	const rounds = 40
	for round := range rounds {
		for i := range columns {
			if round%2 == 1 {
				i = len(columns) - 1 - i
			}
			settle(columns[i])
		}
	}
	top := math.Inf(1)
	bottom := math.Inf(-1)
	for _, column := range columns {
		top = min(top, column[0].top())
		bottom = max(bottom, column[len(column)-1].bottom())
	}
	for _, column := range columns {
		for _, s := range column {
			s.y = math.Round(s.y - top + margin)
		}
	}
	return int(math.Ceil(bottom-top)) + 2*margin
}

// settle moves a column's slots as near to their neighbours as their order allows. Slots that
// would overlap are pooled into a block, which goes to the mean of where its members are pulled.
func settle(column []*slot) {
	type block struct {
		start        int
		pull, weight float64
	}
	var blocks []block
	offsets := make([]float64, len(column))
	for i, s := range column {
		if i > 0 {
			above := column[i-1]
			gap := float64(boxGap)
			if above.box == nil || s.box == nil {
				gap = laneGap
			}
			offsets[i] = offsets[i-1] + above.bottom() - above.y + gap + s.y - s.top()
		}
		const inertia = 0.01
		b := block{i, inertia * (s.y - offsets[i]), inertia}
		for _, side := range [][]neighbour{s.before, s.after} {
			for _, n := range side {
				b.pull += n.weight * (n.y - offsets[i])
				b.weight += n.weight
			}
		}
		for ; len(blocks) > 0; blocks = blocks[:len(blocks)-1] {
			above := blocks[len(blocks)-1]
			if above.pull/above.weight < b.pull/b.weight {
				break
			}
			b = block{above.start, above.pull + b.pull, above.weight + b.weight}
		}
		blocks = append(blocks, b)
	}
	for _, b := range blocks {
		for i := b.start; i < len(column); i++ {
			column[i].y = b.pull/b.weight + offsets[i]
		}
	}
}
