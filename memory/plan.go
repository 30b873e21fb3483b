package memory

import (
	"context"

	"stale/memory/graph"
)

// Plan is a page of the stale nodes, in the order in which they can be rechecked.
type Plan struct {
	Listing

	Layers []Layer `json:"layers"`
}

type Layer struct {
	Layer int32  `json:"layer"`
	Nodes []Step `json:"nodes"`
}

// Step is a stale node with what has changed directly beneath it.
type Step struct {
	*Node

	// NeedsPerson says that a parent is retracted, and only a person may drop it.
	NeedsPerson bool `json:"needs_person"`
	// Changes holds the first few of its parents that are no longer valid, and ChangesTotal counts them.
	Changes      []ParentChange `json:"changes"`
	ChangesTotal int            `json:"changes_total"`
}

// ParentChange compares the version that a node rests on with its parent's newest.
type ParentChange struct {
	// Old has the status stale when the parent is itself waiting to be rechecked.
	Old *Node `json:"old"`
	// New is null unless Old has been superseded.
	New *Node `json:"new"`
}

const maxParentChanges = 10

func (s *Service) RepairPlan(ctx context.Context, caller Caller, in Page) (*Plan, error) {
	return query(ctx, s, caller, in, func(r *reading) (*Plan, error) {
		window, err := in.window()
		if err != nil {
			return nil, err
		}
		page, listing := pageOf(window, r.Plan(), stepKey)
		return &Plan{listing, r.layers(page)}, nil
	})
}

func stepKey(step graph.Step) int64 { return pairKey(step.Layer, step.Seq) }

func (r *reading) layers(steps []graph.Step) []Layer {
	var layers []Layer
	for i, step := range steps {
		if i == 0 || step.Layer != steps[i-1].Layer {
			layers = append(layers, Layer{Layer: step.Layer})
		}
		layer := &layers[len(layers)-1]
		layer.Nodes = append(layer.Nodes, r.stepWith(step, maxParentChanges))
	}
	return layers
}

func (r *reading) stepWith(planned graph.Step, changes int) Step {
	step := Step{Node: r.node(planned.Seq), NeedsPerson: planned.NeedsPerson}
	for _, parent := range r.Parents(planned.Seq) {
		if r.Status(parent) == graph.StatusValid {
			continue
		}
		if step.ChangesTotal++; step.ChangesTotal <= changes {
			step.Changes = append(step.Changes, r.parentChange(parent))
		}
	}
	return step
}

func (r *reading) parentChange(parent graph.Seq) ParentChange {
	change := ParentChange{Old: r.node(parent)}
	if newest := r.Newest(parent); newest != parent {
		change.New = r.node(newest)
	}
	return change
}
