package repair

import (
	"context"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/internal/paging"
)

// Plan is a page of the stale nodes, in the order in which they can be rechecked.
type Plan struct {
	memory.Listing

	Layers []Layer `json:"layers"`
}

type Layer struct {
	Layer int32  `json:"layer"`
	Nodes []Step `json:"nodes"`
}

// Step is a stale node with what has changed directly beneath it.
type Step struct {
	*memory.Node

	// NeedsPerson says that a parent is retracted, and only a person may drop it.
	NeedsPerson bool `json:"needs_person"`
	// Changes holds the first few of its parents that are no longer valid, and ChangesTotal counts them.
	Changes      []ParentChange `json:"changes"`
	ChangesTotal int            `json:"changes_total"`
}

// ParentChange compares the version that a node rests on with its parent's newest.
type ParentChange struct {
	// Old has the status stale when the parent is itself waiting to be rechecked.
	Old *memory.Node `json:"old"`
	// New is null unless Old has been superseded.
	New *memory.Node `json:"new"`
}

const maxParentChanges = 10

// Plan lists the stale nodes in layers. Each layer can be rechecked once those before it are done.
func (s *Service) Plan(ctx context.Context, caller memory.Caller, in memory.Page) (*Plan, error) {
	return engine.Query(ctx, s.engine, caller, in, func(v *engine.View) (*Plan, error) {
		window, err := paging.WindowOf(in)
		if err != nil {
			return nil, err
		}
		page, listing := paging.Cut(window, v.Plan(), stepKey)
		return &Plan{listing, layersOf(v, page)}, nil
	})
}

func stepKey(step graph.Step) int64 { return paging.PairKey(step.Layer, step.Seq) }

func layersOf(v *engine.View, steps []graph.Step) []Layer {
	var layers []Layer
	for i, step := range steps {
		if i == 0 || step.Layer != steps[i-1].Layer {
			layers = append(layers, Layer{Layer: step.Layer})
		}
		layer := &layers[len(layers)-1]
		layer.Nodes = append(layer.Nodes, stepWith(v, step, maxParentChanges))
	}
	return layers
}

func stepWith(v *engine.View, planned graph.Step, changes int) Step {
	step := Step{Node: v.ShowNode(planned.Seq), NeedsPerson: planned.NeedsPerson}
	for _, parent := range v.Parents(planned.Seq) {
		if v.Status(parent) == graph.StatusValid {
			continue
		}
		step.ChangesTotal++
		if step.ChangesTotal <= changes {
			step.Changes = append(step.Changes, parentChange(v, parent))
		}
	}
	return step
}

func parentChange(v *engine.View, parent graph.Seq) ParentChange {
	change := ParentChange{Old: v.ShowNode(parent)}
	if newest := v.Newest(parent); newest != parent {
		change.New = v.ShowNode(newest)
	}
	return change
}
