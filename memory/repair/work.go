package repair

import (
	"context"
	"slices"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/internal/paging"
	"stale/memory/lists"
	"stale/memory/nodes"
)

// WorkQuery asks for the work that one change caused. Its page is of that work.
type WorkQuery struct {
	memory.Page

	// Cause is the ref of a version that changed, or of one that it made stale. If it is empty or fully
	// repaired, the oldest cause that holds up an action and can be worked on is opened, or else the oldest.
	Cause string `json:"cause,omitzero"`
	// From is the ref of the step that the person last worked on. The page that goes on from there is opened.
	From string `json:"from,omitzero"`
}

// Work is the plan, divided by cause, with one cause opened.
type Work struct {
	// Causes holds those around the open one, oldest first. Earlier and Later are the refs of the nearest left out.
	Causes         []Group
	CausesTotal    int
	Earlier, Later string
	// Stale counts the steps of all causes.
	Stale int
	// Open is nil when nothing is stale.
	Open *OpenGroup
}

// Group is a change, and how far its repair has come.
type Group struct {
	// Move's Node is the version that the stale nodes rest on. For a fact, its other fields describe the
	// fact's latest change.
	*memory.Move

	Left, Done, Actions int
}

// OpenGroup is a Group with a page of its steps.
type OpenGroup struct {
	Group
	memory.Listing

	// Newest is the last version of what changed, and nil if that is the one that was retracted.
	Newest *memory.Node
	Layers []CardLayer
	Shown  int
	// Current is the id of the step to work on next. It is empty when only steps that were passed over are left.
	Current   string
	Predicted PredictedVerdicts
	// Basis covers the steps on this page.
	Basis string
	// MayRecheckMany says that the caller could recheck some of its steps as they stand.
	MayRecheckMany bool
}

type CardLayer struct {
	Layer int32
	Cards []Card
	// Total counts the layer's steps on all pages.
	Total int
}

type Card struct {
	Step

	// Waits says that there is nothing to decide until a lower layer is done.
	Waits bool
	Edits []nodes.Edit
	// Suggestion is nil unless Stale can offer new words or a new ground.
	Suggestion *Suggestion

	basis *suggestionBasis
}

const (
	causesAtOnce   = 20
	cardsAtOnce    = 15
	changesPerCard = 3
	maxPredicted   = 6
)

// Work returns the stale nodes grouped by cause, with one group opened.
func (s *Service) Work(ctx context.Context, caller memory.Caller, in WorkQuery) (*Work, error) {
	in.Limit = cardsAtOnce
	work, err := engine.Query(ctx, s.engine, caller, in, func(v *engine.View) (*Work, error) {
		page, err := paging.WindowOf(in.Page)
		repairGroups := v.RepairGroups()
		if err != nil || len(repairGroups) == 0 {
			return &Work{}, err
		}
		open := groupPosition(v, in.Cause)
		from := v.Find(memory.SplitRef(in.From))
		if open < 0 {
			urgent := func(group graph.RepairGroup) bool { return group.Actions > 0 && group.Steps[0].Layer == 0 }
			open = max(0, slices.IndexFunc(repairGroups, urgent))
			page.After = 0
			from = 0
		}
		start := open - open%causesAtOnce
		end := min(start+causesAtOnce, len(repairGroups))
		work := &Work{
			Causes: lists.MapWith(v, repairGroups[start:end], ShowGroup), CausesTotal: len(repairGroups),
			Stale: len(v.Plan()), Open: resumeGroup(v, repairGroups[open], page, from),
		}
		if start > 0 {
			work.Earlier = v.Ref(repairGroups[start-1].Cause)
		}
		if end < len(repairGroups) {
			work.Later = v.Ref(repairGroups[end].Cause)
		}
		return work, nil
	})
	if err != nil || work.Open == nil {
		return work, err
	}
	return work, s.suggest(ctx, caller, work.Open)
}

// groupPosition returns the position of the repair group that has the version as its cause or as a step, or
// -1.
func groupPosition(v *engine.View, ref string) int {
	named := v.Find(memory.SplitRef(ref))
	return slices.IndexFunc(v.RepairGroups(), func(group graph.RepairGroup) bool {
		if group.Cause == named {
			return true
		}
		isNamed := func(step graph.Step) bool { return step.Seq == named }
		return v.Status(named) == graph.StatusStale && slices.ContainsFunc(group.Steps, isNamed)
	})
}

func ShowGroup(v *engine.View, group graph.RepairGroup) Group {
	change := group.Move
	if v.Kind(group.Cause) == graph.Fact {
		// The fact may have changed again, and a recheck rests on what it says now.
		change = v.LatestChange(group.Cause)
	}
	move := v.ShowMove(change)
	if change.Version != group.Cause {
		move.Node = v.ShowNode(group.Cause)
	}
	return Group{Move: move, Left: len(group.Steps), Done: group.Done, Actions: group.Actions}
}

// resumeGroup opens a repair group where the work on the version from left off. If from is zero, it opens it
// at the window.
func resumeGroup(v *engine.View, group graph.RepairGroup, w paging.Window, from graph.Seq) *OpenGroup {
	if from == 0 {
		open := openGroup(v, group, w)
		open.Current = open.Layers[0].Cards[0].ID
		return open
	}
	next := placeAfter(v, group.Steps, from)
	pageStart := min(next, len(group.Steps)-1) / w.Limit * w.Limit
	w.After = 0
	if pageStart > 0 {
		w.After = stepKey(group.Steps[pageStart-1])
	}
	open := openGroup(v, group, w)
	if next < len(group.Steps) {
		open.Current = v.ID(group.Steps[next].Seq)
	}
	return open
}

// placeAfter returns the position of a node that is still to do, or else of the step that followed it
// in the first layer. The steps before that one were passed over.
func placeAfter(v *engine.View, steps []graph.Step, from graph.Seq) int {
	newest := v.Newest(from)
	if at := slices.IndexFunc(steps, func(step graph.Step) bool { return step.Seq == newest }); at >= 0 {
		return at
	}
	at, _ := slices.BinarySearchFunc(steps, graph.Step{Seq: from}, graph.Step.Compare)
	return at
}

func openGroup(v *engine.View, group graph.RepairGroup, w paging.Window) *OpenGroup {
	steps, listing := paging.Cut(w, group.Steps, stepKey)
	if len(steps) == 0 {
		steps, listing = paging.Cut(paging.Window{Limit: w.Limit}, group.Steps, stepKey)
	}
	open := &OpenGroup{
		Group:          ShowGroup(v, group),
		Listing:        listing,
		Shown:          len(steps),
		Predicted:      showPredicted(v, v.Rules().AfterRecheck(group.Steps)),
		Basis:          v.Basis(subjectOfSteps(v, steps)),
		MayRecheckMany: nodes.MayEdit(v) && len(v.Recheckable(layerOf(group.Steps, 0), 1)) > 0,
	}
	if newest := v.Newest(group.Cause); newest != group.Cause {
		open.Newest = v.ShowNode(newest)
	}
	for i, planned := range steps {
		if i == 0 || planned.Layer != steps[i-1].Layer {
			open.Layers = append(open.Layers, CardLayer{Layer: planned.Layer, Total: len(layerOf(group.Steps, planned.Layer))})
		}
		layer := &open.Layers[len(open.Layers)-1]
		layer.Cards = append(layer.Cards, Card{
			Step:  stepWith(v, planned, changesPerCard),
			Waits: planned.Layer > 0 && !planned.NeedsPerson,
			Edits: nodes.OfferedEdits(v, planned.Seq),
			basis: suggestionBasisOf(v, planned.Seq),
		})
	}
	return open
}

func layerOf(steps []graph.Step, layer int32) []graph.Step {
	start, _ := slices.BinarySearchFunc(steps, graph.Step{Layer: layer}, graph.Step.Compare)
	end, _ := slices.BinarySearchFunc(steps, graph.Step{Layer: layer + 1}, graph.Step.Compare)
	return steps[start:end]
}

func subjectOfSteps(v *engine.View, steps []graph.Step) graph.Subject {
	var versions []graph.Seq
	for _, step := range steps {
		versions = append(versions, v.SubjectOf(step.Seq).Versions...)
	}
	return graph.Subject{Versions: lists.Distinct(versions)}
}
