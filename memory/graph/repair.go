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

func (f versionFlags) stale() bool { return f.own&gone == 0 && f.below&lapsed != 0 }

// quickNewest returns the same as Newest. It is quicker, because the flags show that most versions are already the
// newest.
func (v *View) quickNewest(s Seq) Seq {
	if v.flags.at(s).own&superseded == 0 {
		return s
	}
	return v.Newest(s)
}

// plan goes depth first from each stale node that has not run, so an executed action is
// listed only while something rests on it. It keeps its own stack because chains have no
// limit of depth.
func (v *View) plan() []Step {
	if v.ToRepair() == 0 {
		return nil
	}
	type frame struct {
		Step

		unvisited []Seq
	}
	var stack []frame
	var layers stepSorter
	needsPerson := bitSet(nil).through(v.totals.Versions)
	// above holds one more than a finished node's layer, which is the least its children can have.
	above, release := v.scratchTable()
	defer release()
	for root := range v.invalid.upTo(v.totals.Versions) {
		// A traced action is not rechecked. It is judged afresh when its agent makes the call again.
		if flags := v.flags.at(root); !flags.stale() || flags.own&executed != 0 || above[root] != 0 || v.Traced(root) {
			continue
		}
		for top := (frame{Step{Seq: root}, v.Parents(root)}); ; {
			if len(top.unvisited) == 0 {
				above[top.Seq] = top.Layer + 1
				layers.expect(top.Layer)
				needsPerson.set(top.Seq, top.NeedsPerson)
				if len(stack) == 0 {
					break
				}
				top = stack[len(stack)-1]
				stack = stack[:len(stack)-1]
			} else if parent := v.quickNewest(top.unvisited[0]); above[parent] == 0 && v.flags.at(parent).stale() {
				stack = append(stack, top)
				top = frame{Step{Seq: parent}, v.Parents(parent)}
			} else {
				top.Layer = max(top.Layer, above[parent])
				top.unvisited = top.unvisited[1:]
				top.NeedsPerson = top.NeedsPerson || v.flags.at(parent).own&retracted != 0
			}
		}
	}
	steps := layers.allot()
	for s := range v.invalid.upTo(v.totals.Versions) {
		if layer := above[s] - 1; layer >= 0 {
			steps[layers.place(layer)] = Step{s, layer, needsPerson.has(s)}
		}
	}
	return steps
}

// stepSorter is a counting sort of steps by a small number. Call expect for each step, then allot, then place for each
// step. It holds the size of each group until allot, and the position of the group's next step after that.
type stepSorter []int

func (g *stepSorter) expect(group int32) {
	for int(group) >= len(*g) {
		*g = append(*g, 0)
	}
	(*g)[group]++
}

func (g *stepSorter) allot() []Step {
	start := 0
	for at, size := range *g {
		(*g)[at] = start
		start += size
	}
	return make([]Step, start)
}

func (g *stepSorter) place(group int32) int {
	(*g)[group]++
	return (*g)[group] - 1
}

// Compare orders steps as the plan does.
func (s Step) Compare(other Step) int {
	if s.Layer != other.Layer {
		return int(s.Layer - other.Layer)
	}
	return int(s.Seq - other.Seq)
}

// StepsAbove returns the steps of the plan that are s or rest on any version of it.
func (v *View) StepsAbove(s Seq) []Step {
	w := v.descendants(v.History(s)...)
	defer w.done()
	var steps []Step
	for _, step := range v.Plan() {
		if w.has(step.Seq) {
			steps = append(steps, step)
		}
	}
	return steps
}

// Recheckable returns those of the steps that can be rechecked as they stand, one after
// another: each rests only on what is valid or comes before it.
func (v *View) Recheckable(steps []Step, limit int) []Step {
	var ready []Step
	taken := map[Seq]bool{}
	waits := func(parent Seq) bool { return v.Status(v.Newest(parent)) != StatusValid && !taken[v.Newest(parent)] }
	for _, step := range steps {
		if len(ready) < limit && !slices.ContainsFunc(v.Parents(step.Seq), waits) {
			ready = append(ready, step)
			taken[step.Seq] = true
		}
	}
	return ready
}

// StaleAbove reports whether s, in any version, keeps something that rests on it stale.
func (v *View) StaleAbove(s Seq) bool {
	isValid := func(version Seq) bool { return v.Status(version) == StatusValid }
	w := v.descendants(slices.DeleteFunc(v.History(s), isValid)...)
	defer w.done()
	return slices.ContainsFunc(w.reached, func(r Reached) bool {
		return r.Depth > 0 && v.Current(r.Seq) && !v.HasRun(r.Seq)
	})
}
