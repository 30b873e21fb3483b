package memory

import (
	"cmp"
	"context"
	"slices"
	"time"

	"stale/memory/graph"
	"stale/memory/lists"
)

// TraceQuery asks for all that explains one version.
type TraceQuery struct {
	NodeQuery

	Direction Direction `json:"direction,omitzero"`
	Depth     int       `json:"depth,omitzero"`
	// Do asks for the effect of an edit, before it is done.
	Do Edit `json:"do,omitzero"`
}

// Trace is a version with its causes, its grounds, its neighbours and its past.
type Trace struct {
	Node *Node
	// Newest is set if Node has been replaced.
	Newest *Node
	// State is set for an action.
	State graph.State
	// Causes holds what is wrong with it or beneath it.
	Causes  Chains
	Outline Outline
	Picture *Picture
	History History
	// Waiting holds the ids of the first few review items that would change it.
	Waiting []string
	// BeforeRun names the action as it was in the last moment before it ran.
	BeforeRun *NodeQuery
	// Past is set when the answer is about an earlier moment.
	Past *Moment
	// Edits holds what the caller can do to it now, and Forecast what the one asked about would do.
	Edits    []Edit
	Forecast *Forecast
	// MaySweep says that there are stale nodes above it which the caller could recheck at once.
	MaySweep bool
	MayErase bool
	// Erasure says who erased its text, and why.
	Erasure *Act
}

type Moment struct {
	Revision int64
	At       time.Time
}

// Outline is the chain from a node to its sources, as graph.Outline describes it.
type Outline struct {
	Branches, Further      []Branch
	Total, Facts, Unlisted int
}

// Branch is an ancestor. Elsewhere counts its parents that are not listed directly under it.
type Branch struct {
	*Node

	Under     []Branch
	Elsewhere int
}

const (
	maxTracedCauses = 4
	maxWaitingItems = 5
)

// Trace explains a version to a person, now or as of an earlier moment.
func (s *Service) Trace(ctx context.Context, caller Caller, in TraceQuery) (*Trace, error) {
	if in.Depth < 0 || in.Depth > graph.MaxDrawn {
		return nil, FieldErrorf(Invalid, "depth", "depth cannot be %d. Use 1 to %d.", in.Depth, graph.MaxDrawn)
	}
	return queryAsOf(ctx, s, caller, in, in.AsOf, func(r *reading) (*Trace, error) {
		node, err := r.find("id", in.ID)
		if err != nil {
			return nil, err
		}
		blockers, focus := r.causesBeneath(node), r.pictured(node)
		trace := &Trace{
			Node: focus.Node, Newest: focus.Newest, State: focus.State,
			Causes: r.chains(blockers, maxTracedCauses), Outline: r.outline(node), History: r.history(node),
			Picture: r.picture(node, in.Direction, cmp.Or(in.Depth, DefaultPictureDepth), blockers.Nearest),
			Waiting: r.itemsWaitingOn(node), Edits: r.edits(node),
		}
		sound := r.Status(r.Newest(node)) == graph.StatusValid || slices.Contains(trace.Edits, EditConfirm)
		trace.MaySweep = r.mayEdit() && sound && r.StaleAbove(node)
		trace.MayErase = !r.past && caller.Erases()
		if erasure := r.LastMark(node, graph.Erased); erasure.Seq != 0 {
			trace.Erasure = r.act(erasure)
		}
		if ran := r.Execution(node); ran.Seq != 0 {
			trace.BeforeRun = &NodeQuery{ID: r.Ref(ran.Version), AsOf: AsOf(cursor(ran.Revision - 1))}
		}
		if r.past {
			trace.Past = &Moment{r.Revision(), r.moment}
		} else if in.Do != "" {
			trace.Forecast = r.forecastEdit(node, in.Do)
		}
		return trace, nil
	})
}

// causesBeneath returns the blockers of a node of any kind, apart from those that its own status already tells.
func (r *reading) causesBeneath(s graph.Seq) graph.Blockers {
	blockers := r.firewall().Verdict(s).Blockers
	before := len(blockers.Nearest)
	blockers.Nearest = slices.DeleteFunc(blockers.Nearest, func(b graph.Blocker) bool { return len(b.Path) == 1 && b.Reason != graph.ReasonTainted })
	blockers.Total -= before - len(blockers.Nearest)
	return blockers
}

func (r *reading) outline(s graph.Seq) Outline {
	outline := r.Outline(s)
	further := lists.Map(outline.Further, func(fact graph.Reached) Branch { return Branch{Node: r.reached(fact)} })
	return Outline{lists.Map(outline.Branches, r.branch), further, outline.Total, outline.Facts, outline.Unlisted}
}

func (r *reading) branch(b graph.Branch) Branch {
	return Branch{r.node(b.Seq), lists.Map(b.Under, r.branch), len(r.Parents(b.Seq)) - len(b.Under)}
}

func (r *reading) itemsWaitingOn(s graph.Seq) []string {
	var items []string
	ended := map[string]bool{}
	for _, at := range slices.Backward(r.MarksOn(s)) {
		mark := r.Mark(at)
		if mark.Kind.OpensItem() && !ended[mark.Item] && len(items) < maxWaitingItems {
			items = append(items, mark.Item)
		}
		ended[mark.Item] = true
	}
	return items
}
