package reports

import (
	"cmp"
	"context"
	"slices"
	"time"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/internal/filing"
	"stale/memory/internal/paging"
	"stale/memory/lists"
	"stale/memory/nodes"
)

// TraceQuery asks for all that explains one version.
type TraceQuery struct {
	memory.NodeQuery

	Direction Direction `json:"direction,omitzero"`
	Depth     int       `json:"depth,omitzero"`
	// Do asks for the effect of an edit, before it is done.
	Do nodes.Edit `json:"do,omitzero"`
}

// Trace is a version with its causes, its grounds, its neighbours and its past.
type Trace struct {
	Node *memory.Node
	// Newest is set if Node has been replaced.
	Newest *memory.Node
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
	BeforeRun *memory.NodeQuery
	// Past is set when the answer is about an earlier moment.
	Past *Moment
	// Edits holds what the caller can do to it now, and Forecast what the one asked about would do.
	Edits    []nodes.Edit
	Forecast *memory.Forecast
	// MayRecheckMany says that there are stale nodes above it which the caller could recheck at once.
	MayRecheckMany bool
	MayErase       bool
	// Erasure says who erased its text, and why.
	Erasure *memory.Act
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
	*memory.Node

	Under     []Branch
	Elsewhere int
}

const maxTracedCauses = 4

// Trace explains a version to a person, now or as of an earlier moment.
func (s *Service) Trace(ctx context.Context, caller memory.Caller, in TraceQuery) (*Trace, error) {
	if in.Depth < 0 || in.Depth > graph.MaxDrawn {
		return nil, memory.FieldErrorf(memory.Invalid, "depth", "depth cannot be %d. Use 1 to %d.", in.Depth, graph.MaxDrawn)
	}
	return engine.QueryAsOf(ctx, s.engine, caller, in, in.AsOf, func(v *engine.View) (*Trace, error) {
		node, err := v.NodeNamed("id", in.ID)
		if err != nil {
			return nil, err
		}
		blockers := causesBeneath(v, node)
		focus := pictured(v, node)
		trace := &Trace{
			Node:    focus.Node,
			Newest:  focus.Newest,
			State:   focus.State,
			Causes:  chains(v, blockers, maxTracedCauses),
			Outline: outlineOf(v, node),
			History: historyOf(v, node),
			Picture: picture(v, node, in.Direction, cmp.Or(in.Depth, DefaultPictureDepth), blockers.Nearest),
			Waiting: filing.WaitingOn(v, node),
			Edits:   nodes.OfferedEdits(v, node),
		}
		sound := v.Status(v.Newest(node)) == graph.StatusValid || slices.Contains(trace.Edits, nodes.EditConfirm)
		trace.MayRecheckMany = nodes.MayEdit(v) && sound && v.StaleAbove(node)
		trace.MayErase = !v.Past && caller.Erases() && !memory.IsExposureID(v.ID(node))
		if erasure := v.LastMark(node, graph.Erased); erasure.Seq != 0 {
			trace.Erasure = v.ShowAct(erasure)
		}
		if ran := v.Execution(node); ran.Seq != 0 {
			trace.BeforeRun = &memory.NodeQuery{ID: v.Ref(ran.Version), AsOf: memory.AsOf(paging.Cursor(ran.Revision - 1))}
		}
		if v.Past {
			trace.Past = &Moment{v.Revision(), v.Now}
		} else if in.Do != "" {
			trace.Forecast = nodes.ForecastEdit(v, node, in.Do)
		}
		return trace, nil
	})
}

// causesBeneath returns the blockers of a node of any kind, apart from those that its own status already tells.
func causesBeneath(v *engine.View, s graph.Seq) graph.Blockers {
	blockers := v.Rules().Verdict(s).Blockers
	before := len(blockers.Nearest)
	blockers.Nearest = slices.DeleteFunc(
		blockers.Nearest, func(b graph.Blocker) bool { return len(b.Path) == 1 && b.Reason != graph.ReasonTainted },
	)
	blockers.Total -= before - len(blockers.Nearest)
	return blockers
}

func outlineOf(v *engine.View, s graph.Seq) Outline {
	outline := v.Outline(s)
	further := lists.Map(outline.Further, func(fact graph.Reached) Branch { return Branch{Node: v.ShowReached(fact)} })
	return Outline{lists.MapWith(v, outline.Branches, branch), further, outline.Total, outline.Facts, outline.Unlisted}
}

func branch(v *engine.View, b graph.Branch) Branch {
	shown := Branch{Node: v.ShowNode(b.Seq), Elsewhere: len(v.Parents(b.Seq)) - len(b.Under)}
	for _, under := range lists.MapWith(v, b.Under, branch) {
		// What an agent read is gathered a little at a time, and reads better as one list.
		if memory.IsReadingID(shown.ID) && under.Kind == graph.Belief {
			shown.Under = append(shown.Under, under.Under...)
			shown.Elsewhere += under.Elsewhere
		} else {
			shown.Under = append(shown.Under, under)
		}
	}
	return shown
}
