package graph

import (
	"cmp"
	"maps"
	"slices"
)

// Fallout is the part of the repair plan that one change made necessary.
type Fallout struct {
	// Cause is the version that was replaced or retracted, and Move how that came about.
	Cause Seq
	Move  Move
	// Steps is in the plan's order.
	Steps []Step
	// Done counts the nodes that have been rechecked or retracted since.
	Done int
	// Actions counts the steps that are actions yet to run.
	Actions int
}

// Fallouts divides the plan by cause, oldest first. A node with several causes goes with the
// latest, so none waits for a step of a later fallout. The caller must not change the result.
func (v *View) Fallouts() []Fallout {
	plan := v.Plan()
	return remember(&v.memo, &v.memo.fallouts, func() []Fallout { return v.fallouts(plan) })
}

func (v *View) fallouts(plan []Step) []Fallout {
	if len(plan) == 0 {
		return nil
	}
	// A version that was replaced while stale only passes on the cause beneath it.
	causes := make([]Seq, v.totals.Versions+1)
	ended := map[Seq]Move{}
	earlier := func(a, b Seq) int { return cmp.Or(oldestFirst(ended[a], ended[b]), cmp.Compare(a, b)) }
	inherit := func(s, parent Seq) {
		if cause := causes[parent]; cause != 0 && cause != causes[s] && (causes[s] == 0 || earlier(causes[s], cause) < 0) {
			causes[s] = cause
		}
	}
	for s := Seq(1); s <= v.totals.Versions; s++ {
		if v.flags[s].below&gone != 0 {
			for _, parent := range v.Parents(s) {
				inherit(s, parent)
			}
		} else if !v.Current(s) {
			causes[s], ended[s] = s, v.ending(s)
		}
	}
	byCause := map[Seq]*Fallout{}
	for _, step := range plan {
		for _, parent := range v.Parents(step.Seq) {
			inherit(step.Seq, v.Newest(parent))
		}
		cause := causes[step.Seq]
		if byCause[cause] == nil {
			byCause[cause] = &Fallout{Cause: cause, Move: ended[cause]}
		}
		fallout := byCause[cause]
		if fallout.Steps = append(fallout.Steps, step); v.openAction(step.Seq) {
			fallout.Actions++
		}
	}
	for s := Seq(1); s <= v.totals.Versions; s++ {
		if causes[s] == 0 || causes[s] == s || v.Current(s) || v.Status(v.Newest(s)) == StatusStale {
			continue
		}
		if fallout := byCause[causes[s]]; fallout != nil && v.ending(s).Revision > fallout.Move.Revision {
			fallout.Done++
		}
	}
	var fallouts []Fallout
	for _, cause := range slices.SortedFunc(maps.Keys(byCause), earlier) {
		fallouts = append(fallouts, *byCause[cause])
	}
	return fallouts
}

func (v *View) openAction(s Seq) bool { return v.Kind(s) == Action && !v.HasRun(s) }

// ending returns the move by which a version that is not current ceased to be.
func (v *View) ending(s Seq) Move {
	if v.flags[s].own&retracted != 0 {
		return v.LastMark(s, Retracted, Rejected)
	}
	return v.replacement(v.SupersededBy(s))
}

// StepsAbove returns the steps of the plan that are s or rest on any version of it.
func (v *View) StepsAbove(s Seq) []Step {
	w := v.progeny(v.History(s)...)
	defer w.done()
	var steps []Step
	for _, step := range v.Plan() {
		if w.seen[step.Seq/64]&(1<<(step.Seq%64)) != 0 {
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
			ready, taken[step.Seq] = append(ready, step), true
		}
	}
	return ready
}

// StaleAbove reports whether s, in any version, keeps something that rests on it stale.
func (v *View) StaleAbove(s Seq) bool {
	w := v.progeny(slices.DeleteFunc(v.History(s), func(version Seq) bool { return v.Status(version) == StatusValid })...)
	defer w.done()
	return slices.ContainsFunc(w.reached, func(r Reached) bool { return r.Depth > 0 && v.Current(r.Seq) && !v.HasRun(r.Seq) })
}
