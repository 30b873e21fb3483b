package things

import (
	"maps"
	"slices"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
)

// Picture is a thing with the nearest of the things on either side. Its size is bounded.
type Picture struct {
	Boxes []Box
	// Links joins boxes, by their places. Each leads to the next column.
	Links [][2]int
}

// Box is a thing, or else stands for More things for which its column has no room.
type Box struct {
	Thing *memory.Thing
	More  int
	// Column is zero for the thing whose picture it is, and negative upstream.
	Column int
}

const (
	pictureDepth = 3
	columnRoom   = 6
)

func drawPicture(v *engine.View, thing graph.ThingSeq, upstream, downstream []reached) Picture {
	picture := Picture{Boxes: []Box{{Thing: v.ShowThing(thing)}}}
	picture.addSide(v, thing, upstream, v.FlowsInto, -1)
	picture.addSide(v, thing, downstream, v.FlowsFrom, 1)
	return picture
}

// addSide adds a column for each depth. direction is -1 upstream and 1 downstream.
func (p *Picture) addSide(v *engine.View, start graph.ThingSeq, all []reached, next neighbours, direction int) {
	nearer := map[graph.ThingSeq]int{start: 0}
	for depth := 1; depth <= pictureDepth; depth++ {
		column := map[graph.ThingSeq]int{}
		for ; len(all) > 0 && all[0].depth == depth; all = all[1:] {
			switch {
			case len(column) < columnRoom:
				p.Boxes = append(p.Boxes, Box{Thing: v.ShowThing(all[0].thing), Column: depth * direction})
			case len(column) == columnRoom:
				p.Boxes = append(p.Boxes, Box{More: 1, Column: depth * direction})
			default:
				p.Boxes[len(p.Boxes)-1].More++
			}
			column[all[0].thing] = len(p.Boxes) - 1
		}
		links := map[[2]int]bool{}
		for thing, near := range nearer {
			for _, neighbour := range next(thing) {
				if far, drawn := column[neighbour]; drawn && direction > 0 {
					links[[2]int{near, far}] = true
				} else if drawn {
					links[[2]int{far, near}] = true
				}
			}
		}
		inOrder := func(a, b [2]int) int { return slices.Compare(a[:], b[:]) }
		p.Links = append(p.Links, slices.SortedFunc(maps.Keys(links), inOrder)...)
		nearer = column
	}
}
