package graph

import "slices"

// Step is one stale node in the repair plan.
type Step struct {
	Seq   Seq
	Layer int32
	// NeedsPerson is set when a parent is retracted: only a person may drop a dependency.
	NeedsPerson bool
}

// Plan returns the stale nodes by layer, then by age. The caller must not change the slice.
func (v *View) Plan() []Step { return remember(&v.memo, &v.memo.plan, v.plan) }

// plan goes depth first from each stale node that has not run, so an executed action is
// listed only while something rests on it. It keeps its own stack because chains have no
// limit of depth.
func (v *View) plan() []Step {
	open := Select(func(c Class) bool { return c.Status == StatusStale && !c.HasRun })
	if v.Count(open) == 0 {
		return nil
	}
	type frame struct {
		Step

		next int
	}
	var steps []Step
	var stack []frame
	// above holds one more than a finished node's layer, which is the least its children can have.
	above := make([]int32, v.totals.Versions+1)
	for root := Seq(1); root <= v.totals.Versions; root++ {
		if above[root] == 0 && v.Selected(open, root) {
			stack = append(stack, frame{Step: Step{Seq: root}})
		}
		for len(stack) > 0 {
			top := &stack[len(stack)-1]
			parents := v.Parents(top.Seq)
			if top.next == len(parents) {
				above[top.Seq] = top.Layer + 1
				steps = append(steps, top.Step)
				stack = stack[:len(stack)-1]
				continue
			}
			parent := v.Newest(parents[top.next])
			if v.Status(parent) == StatusStale && above[parent] == 0 {
				stack = append(stack, frame{Step: Step{Seq: parent}})
				continue
			}
			top.Layer = max(top.Layer, above[parent])
			top.NeedsPerson = top.NeedsPerson || v.Status(parent) == StatusRetracted
			top.next++
		}
	}
	slices.SortFunc(steps, Step.Compare)
	return steps
}

// Compare orders steps as the plan does.
func (s Step) Compare(other Step) int {
	if s.Layer != other.Layer {
		return int(s.Layer - other.Layer)
	}
	return int(s.Seq - other.Seq)
}
