package graph

import "slices"

// Erased says that a version's text is gone. A version that was current is retracted with it.
const Erased MarkKind = "erased"

func (v *View) Erased(s Seq) bool { return v.LastMark(s, Erased).Seq != 0 }

func (s Sameness) lost() bool { return s == Sameness{} }

// forgetCall drops the digests of an erased action, as a snapshot loaded afterwards would lack them.
func (t *topology) forgetCall(s Seq) {
	same := t.sameness[s]
	if same.lost() {
		return
	}
	t.sameness[s] = Sameness{}
	for _, key := range same.filedUnder() {
		at, _ := slices.BinarySearch(t.twins[key], s)
		if at < t.paired[key] {
			t.paired[key]--
		}
		if t.twins[key] = slices.Delete(t.twins[key], at, at+1); len(t.twins[key]) == 0 {
			delete(t.twins, key)
			delete(t.paired, key)
		}
	}
}

// losesCalls reports whether an action comes without its digests and without the erasure that
// took them. Then a repeat of it would go unnoticed.
func (r Records) losesCalls() bool {
	lost := map[Seq]bool{}
	for i := range r.Versions {
		if v := &r.Versions[i]; v.Kind == Action && v.lost() {
			lost[v.Seq] = true
		}
	}
	for i := 0; i < len(r.Marks) && len(lost) > 0; i++ {
		if r.Marks[i].Kind == Erased {
			delete(lost, r.Marks[i].Version)
		}
	}
	return len(lost) > 0
}

// Repeating returns the other versions of actions that are blocked as repeats of any of these versions.
func (f *Firewall) Repeating(versions []Seq) (repeating []Seq) {
	v, given, lines, keys := f.view, map[Seq]bool{}, map[Seq]bool{}, map[twinKey]bool{}
	for _, s := range versions {
		if v.versions[s].hasTwin {
			under := v.sameness[s].twinsUnder()
			given[s], lines[v.Line(s)], keys[under[0]], keys[under[1]] = true, true, true, true
		}
	}
	for key := range keys {
		for _, twin := range upTo(v.twins[key], v.totals.Versions) {
			if !v.Current(twin) || v.HasRun(twin) || given[twin] {
				continue
			}
			for stopped := range f.repeated(twin) {
				if lines[v.Line(stopped)] {
					repeating = append(repeating, twin)
					break
				}
			}
		}
	}
	slices.Sort(repeating)
	return slices.Compact(repeating)
}

// Progeny returns the given versions and every version that rests on them, current or not.
func (v *View) Progeny(versions []Seq) []Seq {
	w := v.progeny(versions...)
	defer w.done()
	progeny := make([]Seq, len(w.reached))
	for i, r := range w.reached {
		progeny[i] = r.Seq
	}
	return progeny
}
