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

var staleAndOpen = Select(func(c Class) bool { return c.Status == StatusStale && !c.HasRun })

func (f flagPair) stale() bool { return f.own&gone == 0 && f.below&gone != 0 }

// followed is Newest, for a version of the view. Most are their own, which the flags tell sooner.
func (v *View) followed(s Seq) Seq {
	if v.flags[s].own&superseded == 0 {
		return s
	}
	return v.Newest(s)
}

// plan goes depth first from each stale node that has not run, so an executed action is
// listed only while something rests on it. It keeps its own stack because chains have no
// limit of depth.
func (v *View) plan() []Step {
	open := v.Count(staleAndOpen)
	if open == 0 {
		return nil
	}
	type frame struct {
		Step

		unvisited []Seq
	}
	var stack []frame
	steps := make([]Step, 0, open)
	// above holds one more than a finished node's layer, which is the least its children can have.
	above, release := v.table()
	defer release()
	for root, flags := range v.flags {
		if !flags.stale() || flags.own&executed != 0 || above[root] != 0 {
			continue
		}
		for stack = append(stack, frame{Step{Seq: Seq(root)}, v.Parents(Seq(root))}); len(stack) > 0; {
			top := &stack[len(stack)-1]
			if len(top.unvisited) == 0 {
				above[top.Seq] = top.Layer + 1
				steps, stack = append(steps, top.Step), stack[:len(stack)-1]
			} else if parent := v.followed(top.unvisited[0]); v.flags[parent].stale() && above[parent] == 0 {
				stack = append(stack, frame{Step{Seq: parent}, v.Parents(parent)})
			} else {
				top.Layer, top.unvisited = max(top.Layer, above[parent]), top.unvisited[1:]
				top.NeedsPerson = top.NeedsPerson || v.flags[parent].own&retracted != 0
			}
		}
	}
	layers := grouped(steps, func(i int) int32 { return steps[i].Layer })
	for _, layer := range layers {
		// A layer is in order already, but for the nodes that the search came to early.
		slices.SortFunc(layer, Step.Compare)
	}
	return layers[0][:len(steps)]
}

// grouped sorts steps by a small number, keeping their order otherwise. The groups lie in order in one array.
func grouped(steps []Step, group func(i int) int32) [][]Step {
	var sizes []int
	for i := range steps {
		at := int(group(i))
		sizes = append(sizes, make([]int, max(0, at+1-len(sizes)))...)
		sizes[at]++
	}
	groups, rest := make([][]Step, len(sizes)), make([]Step, len(steps))
	for at, size := range sizes {
		groups[at], rest = rest[:0], rest[size:]
	}
	for i, step := range steps {
		at := group(i)
		groups[at] = append(groups[at], step)
	}
	return groups
}

// Compare orders steps as the plan does.
func (s Step) Compare(other Step) int {
	if s.Layer != other.Layer {
		return int(s.Layer - other.Layer)
	}
	return int(s.Seq - other.Seq)
}
