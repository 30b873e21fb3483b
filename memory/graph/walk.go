package graph

import (
	"slices"
	"sync"
)

// Reached is a version that a walk came to, by a shortest path.
type Reached struct {
	Seq   Seq
	Depth int32
	// via is the position in the walk of the version it was reached from.
	via int32
}

// walk is a breadth-first search. Its buffers are reused, so a check allocates nothing
// in proportion to the graph.
type walk struct {
	seen    bitSet
	reached []Reached
}

var walks = sync.Pool{New: func() any { return new(walk) }}

func (v *View) startWalk(from []Seq) *walk {
	w, _ := walks.Get().(*walk)
	if words := int(v.totals.Versions)/64 + 1; len(w.seen) < words {
		w.seen = make([]uint64, words+words/4)
	}
	for _, s := range from {
		w.makeRoom()
		w.visit(s, 0, -1)
	}
	return w
}

// makeRoom gives a long walk room for every version, which costs less than copying its list again and again.
func (w *walk) makeRoom() {
	const longWalk = 1 << 18
	if len(w.reached) == longWalk && cap(w.reached) < 64*len(w.seen) {
		w.reached = withRoom(w.reached, 64*len(w.seen))
	}
}

// visit runs for each edge of a blocked check, so it must stay small enough for the compiler to inline.
func (w *walk) visit(s Seq, depth, via int32) {
	word := &w.seen[uint32(s)/64]
	mask := uint64(1) << (uint32(s) % 64)
	if *word&mask == 0 {
		*word |= mask
		w.reached = append(w.reached, Reached{s, depth, via})
	}
}

func (w *walk) has(s Seq) bool { return w.seen.has(s) }

func (w *walk) done() {
	for _, r := range w.reached {
		w.seen[uint32(r.Seq)/64] = 0
	}
	w.reached = w.reached[:0]
	walks.Put(w)
}

// path returns the versions from the start of the walk to the one at a position.
func (w *walk) path(position int) []Seq {
	path := make([]Seq, w.reached[position].Depth+1)
	for at := int32(position); at >= 0; at = w.reached[at].via {
		path[w.reached[at].Depth] = w.reached[at].Seq
	}
	return path
}

// ancestry walks to the given versions and all their ancestors no older than floor, nearest first.
func (v *View) ancestry(floor Seq, from ...Seq) *walk {
	w := v.startWalk(from)
	for at := 0; at < len(w.reached); at++ {
		here := w.reached[at]
		for _, parent := range v.Parents(here.Seq) {
			if parent >= floor {
				w.visit(parent, here.Depth+1, int32(at))
			}
		}
	}
	return w
}

// descendants walks to the given versions and all that rests on them, nearest first.
func (v *View) descendants(from ...Seq) *walk {
	w := v.startWalk(from)
	for at := 0; at < len(w.reached); at++ {
		here := w.reached[at]
		for child := range v.Children(here.Seq) {
			w.makeRoom()
			w.visit(child, here.Depth+1, int32(at))
		}
	}
	return w
}

// Ancestors returns everything that s rests on, nearest first.
func (v *View) Ancestors(s Seq) []Reached {
	w := v.ancestry(0, s)
	defer w.done()
	return slices.Clone(w.reached[1:])
}

// Descendants returns the given versions and every version that rests on them, current or not.
func (v *View) Descendants(versions []Seq) []Seq {
	w := v.descendants(versions...)
	defer w.done()
	descendants := make([]Seq, len(w.reached))
	for i, r := range w.reached {
		descendants[i] = r.Seq
	}
	return descendants
}

// Dependents returns the current versions that rest on s, nearest first.
func (v *View) Dependents(s Seq) []Reached {
	w := v.descendants(s)
	defer w.done()
	dependents := make([]Reached, 0, len(w.reached)-1)
	for _, r := range w.reached[1:] {
		if v.Current(r.Seq) {
			dependents = append(dependents, r)
		}
	}
	return dependents
}

// RestsOn reports whether any of from is, or rests on, the version base.
func (v *View) RestsOn(from []Seq, base Seq) bool {
	w := v.ancestry(base, from...)
	defer w.done()
	return slices.ContainsFunc(w.reached, func(r Reached) bool { return r.Seq == base })
}

// Effect is what a change reaches.
type Effect struct {
	// Affected holds the current versions reached, nearest first, apart from actions that have run.
	Affected []Seq
	// Ran holds the versions reached that were executed.
	Ran []Seq
}

// EffectOfChanging returns what replacing or retracting the versions reaches.
func (v *View) EffectOfChanging(versions ...Seq) Effect {
	w := v.descendants(versions...)
	defer w.done()
	above, _ := slices.BinarySearchFunc(w.reached, 1, func(r Reached, depth int32) int { return int(r.Depth - depth) })
	return v.effect(w.reached[above:])
}

// EffectOfSources returns what a change of trust in the sources reaches, their own nodes included.
func (v *View) EffectOfSources(sources ...SourceSeq) Effect {
	var own []Seq
	for _, source := range sources {
		own = append(own, v.versionsRelyingOn(source)...)
	}
	w := v.descendants(own...)
	defer w.done()
	return v.effect(w.reached)
}

// RestingOn is EffectOfSources for one source, but newest first. Once the walk has reached a good part of the graph,
// it scans the rest in order, which is quicker than following edges.
func (v *View) RestingOn(source SourceSeq) Effect {
	w := v.startWalk(v.versionsRelyingOn(source))
	last := v.totals.Versions
	defer w.done()
	at := 0
	for ; at < len(w.reached) && len(w.reached) < int(last)/32; at++ {
		for child := range v.Children(w.reached[at].Seq) {
			w.visit(child, 0, -1)
		}
	}
	// The scan keeps a set of its own, since the walk must be able to clear all that it has seen.
	resting := slices.Clone(w.seen)
	for s := Seq(1); at < len(w.reached) && s <= last; s++ {
		for _, parent := range v.Parents(s) {
			if resting.has(parent) {
				resting.set(s, true)
			}
		}
	}
	effect := newEffect(resting.count())
	for s := range resting.newestFirst() {
		v.addToEffect(&effect, s)
	}
	return effect
}

func (v *View) effect(reached []Reached) Effect {
	effect := newEffect(len(reached))
	for _, r := range reached {
		v.addToEffect(&effect, r.Seq)
	}
	return effect
}

func newEffect(most int) Effect {
	return Effect{Affected: make([]Seq, 0, most), Ran: make([]Seq, 0, most)}
}

func (v *View) addToEffect(effect *Effect, s Seq) {
	switch {
	case v.HasRun(s):
		if v.marks[v.nodeState(s).ran].Version == s {
			effect.Ran = append(effect.Ran, s)
		}
	case v.Current(s):
		effect.Affected = append(effect.Affected, s)
	}
}
