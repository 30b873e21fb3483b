package graph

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
	if v.Count(staleAndOpen) == 0 {
		return nil
	}
	type frame struct {
		Step

		unvisited []Seq
	}
	var stack []frame
	var layers groups
	needsPerson := bitSet(nil).through(v.totals.Versions)
	// above holds one more than a finished node's layer, which is the least its children can have.
	above, release := v.table()
	defer release()
	for root := range v.invalid.upTo(v.totals.Versions) {
		if flags := v.flags[root]; !flags.stale() || flags.own&executed != 0 || above[root] != 0 {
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
			} else if parent := v.followed(top.unvisited[0]); above[parent] == 0 && v.flags[parent].stale() {
				top, stack = frame{Step{Seq: parent}, v.Parents(parent)}, append(stack, top)
			} else {
				top.Layer = max(top.Layer, above[parent])
				top.unvisited = top.unvisited[1:]
				top.NeedsPerson = top.NeedsPerson || v.flags[parent].own&retracted != 0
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

// groups sorts steps by a small number, keeping their order otherwise: expect each, allot, and then place each.
// It holds the size of each group, and then the position of its next step.
type groups []int

func (g *groups) expect(group int32) {
	for int(group) >= len(*g) {
		*g = append(*g, 0)
	}
	(*g)[group]++
}

func (g *groups) allot() []Step {
	start := 0
	for at, size := range *g {
		(*g)[at] = start
		start = start + size
	}
	return make([]Step, start)
}

func (g *groups) place(group int32) int {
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
