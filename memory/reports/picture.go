package reports

import (
	"cmp"
	"slices"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/lists"
)

// Direction says which side of a node a picture shows. Empty means both.
type Direction string

const (
	Upstream   Direction = "upstream"
	Downstream Direction = "downstream"
)

func (Direction) Values() []string { return lists.Strings(Upstream, Downstream) }

const DefaultPictureDepth = 3

// Picture is a node among its neighbours.
type Picture struct {
	// Nodes is oldest first, so each comes after all that it rests on. Focus, links and folds index it.
	Nodes []Pictured
	Focus int
	Links []Link
	Folds []Fold
	// Beneath counts all ancestors, Above all current dependents, and Hidden those of both that are in folds.
	Beneath, Above, Hidden int
	// Shortcuts counts the links that a crowded picture leaves out because a longer way is drawn.
	Shortcuts int
}

type Pictured struct {
	*memory.Node

	// Fault is set on a blocking path, to the reason that the path explains.
	Fault graph.Reason
	// Newest is the last version of a node that has been replaced.
	Newest *memory.Node
	// State is set for an action.
	State graph.State
}

// Link says that Child rests on Parent.
type Link struct {
	Parent, Child int
	Fault         graph.Reason
}

// Fold stands for nodes that are not drawn.
type Fold struct {
	At    int
	Side  Direction
	Count int
	// Resumes holds the nodes at which a blocking path comes out of the fold again.
	Resumes []int
}

// maxPicturedPaths is how many blocking paths are drawn whatever the depth.
const maxPicturedPaths = 4

func picture(v *engine.View, focus graph.Seq, direction Direction, depth int, blockers []graph.Blocker) *Picture {
	beneath := depth
	above := depth
	// The path of a repeat or a duplicate leads to another action, which is no ancestor.
	blockers = slices.DeleteFunc(
		slices.Clone(blockers),
		func(b graph.Blocker) bool {
			return b.Reason == graph.ReasonRepeat || b.Reason == graph.ReasonDuplicate || len(b.Path) == 1
		},
	)
	switch direction {
	case Upstream:
		above = 0
	case Downstream:
		beneath = 0
		blockers = nil
	}
	paths := lists.Map(lists.First(blockers, maxPicturedPaths), func(b graph.Blocker) []graph.Seq { return b.Path })
	around := v.Neighbourhood(focus, beneath, above, paths)
	shown := slices.Concat(around.Beneath.Shown, around.Above.Shown, []graph.Seq{focus})
	slices.Sort(shown)
	index := func(s graph.Seq) int { return slices.Index(shown, s) }

	p := &Picture{
		Nodes:   lists.MapWith(v, shown, pictured),
		Focus:   index(focus),
		Beneath: around.Beneath.Total,
		Above:   around.Above.Total,
	}
	faults := map[[2]int]graph.Reason{}
	for _, b := range blockers {
		if index(b.Path[len(b.Path)-1]) < 0 {
			continue
		}
		child := -1
		for _, step := range b.Path {
			at := index(step)
			if at >= 0 {
				p.Nodes[at].Fault = cmp.Or(p.Nodes[at].Fault, b.Reason)
				faults[[2]int{at, child}] = cmp.Or(faults[[2]int{at, child}], b.Reason)
			}
			child = at
		}
	}
	for child, s := range shown {
		for _, parent := range v.Parents(s) {
			if at := index(parent); at >= 0 {
				p.Links = append(p.Links, Link{at, child, faults[[2]int{at, child}]})
			}
		}
	}
	addFolds := func(side Direction, folds []graph.Fold) {
		for _, fold := range folds {
			p.Folds = append(p.Folds, Fold{index(fold.At), side, fold.Count, lists.Map(fold.Resumes, index)})
			p.Hidden += fold.Count
		}
	}
	addFolds(Upstream, around.Beneath.Folds)
	addFolds(Downstream, around.Above.Folds)
	if len(p.Links) > 2*len(p.Nodes) {
		p.dropShortcuts()
	}
	return p
}

func pictured(v *engine.View, s graph.Seq) Pictured {
	node := Pictured{Node: v.ShowNode(s)}
	if newest := v.Newest(s); newest != s {
		node.Newest = v.ShowNode(newest)
	}
	if node.Kind == graph.Action {
		node.State = v.Rules().State(s)
	}
	return node
}

// dropShortcuts removes the links for which a longer way is drawn. The links must be in the order of their
// children.
func (p *Picture) dropShortcuts() {
	// These are bit sets: the parents of each node, and the ancestors that it reaches through a parent.
	var direct, indirect [graph.MaxDrawn]uint64
	for _, link := range p.Links {
		direct[link.Child] |= 1 << link.Parent
		indirect[link.Child] |= direct[link.Parent] | indirect[link.Parent]
	}
	before := len(p.Links)
	p.Links = slices.DeleteFunc(
		p.Links, func(link Link) bool { return link.Fault == "" && indirect[link.Child]>>link.Parent&1 != 0 },
	)
	p.Shortcuts = before - len(p.Links)
}
