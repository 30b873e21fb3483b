package graph

import (
	"cmp"
	"slices"
)

const (
	// MaxDrawn is how many versions a neighbourhood holds at most.
	MaxDrawn = 48
	// maxPerLevel is how many are taken at each distance when not all of them fit.
	maxPerLevel = 6
	// PathEnds is how many steps are kept at each end of a long path.
	PathEnds = 2
)

// FoldPath divides the steps between the two ends of a path into those to show and those to leave out.
func FoldPath(path []Seq) (start, folded, end []Seq) {
	last := len(path) - 1
	between := path[min(1, last):last]
	if len(between) <= 2*PathEnds+1 {
		return between, nil, nil
	}
	return between[:PathEnds], between[PathEnds : len(between)-PathEnds], between[len(between)-PathEnds:]
}

// Neighbourhood is as much of what lies around a version as a picture can hold.
type Neighbourhood struct {
	Beneath, Above Side
}

// Side is what a version rests on, or what rests on it. Above it, only current versions are
// counted, though an old one is shown if it leads to one.
type Side struct {
	Shown []Seq
	// Folds divides up all that is not shown: each hidden version is counted in exactly one.
	Folds []Fold
	Total int
}

// Fold stands for the hidden versions that are reached through a shown one.
type Fold struct {
	At    Seq
	Count int
	// Resumes holds the shown versions at which a path through the fold comes out again.
	Resumes []Seq
}

// Neighbourhood goes so many steps beneath and above s, nearest first. The given paths, which
// lead from s to its ancestors, are kept whatever their depth.
func (v *View) Neighbourhood(s Seq, beneath, above int, paths [][]Seq) Neighbourhood {
	lower := newGrowth(s, beneath, func(s Seq) []Seq { return v.FaultsFirst(v.Parents(s)) })
	for _, path := range paths {
		// A picture has less room than a list, so it keeps one step before the cause.
		start, _, end := FoldPath(path)
		for _, step := range slices.Concat(start, end[max(len(end)-1, 0):], path[len(path)-1:]) {
			lower.show(step)
		}
	}
	deadEnds, dependents := v.deadEndsAbove(s)
	upper := newGrowth(s, above, func(s Seq) []Seq { return v.liveChildren(s, deadEnds) })
	ancestors := v.ancestry(0, s)
	total := len(ancestors.reached) - 1
	ancestors.done()

	perLevel := MaxDrawn
	if total*min(beneath, 1)+dependents*min(above, 1) >= MaxDrawn {
		perLevel = maxPerLevel
	}
	for range max(beneath, above) {
		for _, side := range []*growth{lower, upper} {
			side.step(min(perLevel, MaxDrawn+1-len(lower.shown)-len(upper.shown)))
		}
	}
	foldsAbove := countFolds(v.descendants(upper.shown...), len(upper.shown), nil, v.Current)
	return Neighbourhood{
		Beneath: Side{Shown: lower.shown[1:], Folds: v.foldsBeneath(lower, paths), Total: total},
		Above:   Side{Shown: upper.shown[1:], Folds: foldsAbove, Total: dependents},
	}
}

// growth is one side of a neighbourhood, widened a step at a time.
type growth struct {
	neighbours func(Seq) []Seq
	stepsLeft  int
	shown      []Seq
	frontier   []Seq
	// walked differs from shown, because a path's versions are shown before the walk comes to them.
	walked map[Seq]bool
}

func newGrowth(from Seq, steps int, neighbours func(Seq) []Seq) *growth {
	return &growth{
		neighbours: neighbours,
		stepsLeft:  steps,
		shown:      []Seq{from},
		frontier:   []Seq{from},
		walked:     map[Seq]bool{},
	}
}

func (g *growth) show(s Seq) {
	if !slices.Contains(g.shown, s) {
		g.shown = append(g.shown, s)
	}
}

// step takes one neighbour of each version in turn, so that a hub does not crowd out the rest.
func (g *growth) step(room int) {
	g.stepsLeft--
	if g.stepsLeft < 0 {
		return
	}
	var lists [][]Seq
	for _, s := range g.frontier {
		lists = append(lists, g.neighbours(s))
	}
	g.frontier = nil
	full := len(g.shown) + room
	for turn := range 2 * MaxDrawn {
		for _, list := range lists {
			if turn >= len(list) || g.walked[list[turn]] {
				continue
			}
			if next := list[turn]; len(g.shown) < full || slices.Contains(g.shown, next) {
				g.show(next)
				g.walked[next] = true
				g.frontier = append(g.frontier, next)
			}
		}
	}
}

// FaultsFirst returns a copy of the versions, led by those that have something wrong at or beneath them.
func (v *View) FaultsFirst(versions []Seq) []Seq {
	sound := func(s Seq) int64 { return bit(v.flags.at(s).all()&blocking == 0) }
	return slices.SortedStableFunc(slices.Values(versions), func(a, b Seq) int { return cmp.Compare(sound(a), sound(b)) })
}

// deadEndsAbove returns the old versions above s that are dead ends, since nothing current rests on them. It also
// counts the current versions above s.
func (v *View) deadEndsAbove(s Seq) (deadEnds map[Seq]bool, current int) {
	w := v.descendants(s)
	defer w.done()
	var old []Seq
	for _, r := range w.reached[1:] {
		if !v.Current(r.Seq) {
			old = append(old, r.Seq)
		}
	}
	slices.Sort(old)
	deadEnds = make(map[Seq]bool, len(old))
	for _, version := range slices.Backward(old) {
		deadEnds[version] = len(v.liveChildren(version, deadEnds)) == 0
	}
	return deadEnds, len(w.reached) - 1 - len(old)
}

// liveChildren returns the first few children that are not dead ends, newest first.
func (v *View) liveChildren(s Seq, deadEnds map[Seq]bool) []Seq {
	var children []Seq
	for child := range v.Children(s) {
		if deadEnds[child] {
			continue
		}
		children = append(children, child)
		if len(children) == 2*MaxDrawn {
			break
		}
	}
	return children
}

// foldsBeneath gives the hidden steps of a path to the fold at which the path disappears.
func (v *View) foldsBeneath(g *growth, paths [][]Seq) []Fold {
	seeds := slices.Clone(g.shown)
	foldOf := map[Seq]Seq{}
	resumes := map[Seq][]Seq{}
	for _, path := range paths {
		var at Seq
		for i, step := range path {
			if !slices.Contains(g.shown, step) {
				seeds = append(seeds, step)
				foldOf[step] = cmp.Or(foldOf[step], at)
				continue
			}
			if fold := foldOf[path[max(i-1, 0)]]; fold != 0 && !slices.Contains(resumes[fold], step) {
				resumes[fold] = append(resumes[fold], step)
			}
			at = step
		}
	}
	folds := countFolds(v.ancestry(0, seeds...), len(g.shown), foldOf, func(Seq) bool { return true })
	for i := range folds {
		folds[i].Resumes = resumes[folds[i].At]
	}
	return folds
}

// countFolds takes a walk that began with the shown versions, and releases it. It counts each hidden version in the
// fold of the shown one through which it was reached, or in the fold that foldOf gives it.
func countFolds(w *walk, shown int, foldOf map[Seq]Seq, counts func(Seq) bool) []Fold {
	defer w.done()
	folds := make([]Fold, shown)
	through := make([]int32, len(w.reached))
	for at, r := range w.reached {
		switch {
		case at < shown:
			through[at] = int32(at)
			folds[at].At = r.Seq
			continue
		case r.via >= 0:
			through[at] = through[r.via]
		default:
			through[at] = int32(slices.IndexFunc(folds, func(f Fold) bool { return f.At == foldOf[r.Seq] }))
		}
		if counts(r.Seq) {
			folds[through[at]].Count++
		}
	}
	return slices.DeleteFunc(folds, func(f Fold) bool { return f.Count == 0 })
}
