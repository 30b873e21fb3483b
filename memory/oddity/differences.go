package oddity

import (
	"slices"

	"stale/memory"
	"stale/memory/lists"
	"stale/memory/values"
)

// difference is a value that a trusted record has in place of an argument's.
type difference struct {
	Side

	// anchor is the position of the argument by which the record is known to be the right one, or -1.
	anchor int
	// keeper names the record's source. It is empty if that is an outsider whom a person has endorsed.
	keeper string
}

// record is a trusted fact, with the arguments that it holds.
type record struct {
	ground

	holds []bool
}

func (r reader) findDifferences() {
	var trusted []record
	for _, g := range r.grounds {
		if g.now != nil {
			holds := lists.Map(r.arguments, func(a argument) bool { return g.now.holds(a.value) })
			trusted = append(trusted, record{g, holds})
		}
	}
	r.differences = make([]*difference, len(r.arguments))
	for at, a := range r.arguments {
		hasField := func(in record) bool { return len(in.now.fieldsNamed(a.name)) > 0 }
		r.onRecord[a.name] = r.onRecord[a.name] || slices.ContainsFunc(trusted, hasField)
		if r.differences[at] = r.differenceAt(at, trusted); r.differences[at] != nil {
			r.shown[at].OnRecord = r.differences[at].Side
		}
	}
}

// differenceAt looks for a record that is about another of the call's values, and disagrees with this one.
func (r reader) differenceAt(at int, trusted []record) *difference {
	for _, in := range trusted {
		if in.holds[at] {
			continue
		}
		other, found := r.counterpart(at, in.now)
		if !found {
			continue
		}
		anchor := r.anchorIn(in, at, trusted)
		// A declared action cites a fact on purpose, so an account in it counts even if the call does not say whose.
		isCited := !r.traced && r.arguments[at].form == formIBAN && r.shown[at].Origin != memory.OriginTrusted
		if anchor < 0 && !isCited {
			continue
		}
		d := &difference{anchor: anchor}
		d.Side = Side{Text: shorten(other, maxShownValue), SourceID: in.now.sourceID, Ref: in.now.ref}
		if in.fromTrusted {
			d.keeper = in.now.sourceName
		}
		return d
	}
	return nil
}

// anchorIn returns an argument that a record is about, and that no record pairs with the one at a position, or -1.
func (r reader) anchorIn(in record, at int, trusted []record) int {
	best := -1
	for i, a := range r.arguments {
		if !in.holds[i] || !a.form.identifies() || a.path == r.arguments[at].path || !r.belongTogether(i, at) {
			continue
		}
		isPaired := slices.ContainsFunc(trusted, func(other record) bool { return r.pairs(other, at, i) })
		if !isPaired && (best < 0 || a.form.isCode() && !r.arguments[best].form.isCode()) {
			best = i
		}
	}
	return best
}

// pairs reports whether a record holds an argument beside an anchor. If the anchor is one of a call's two accounts,
// either will do, since each has its own holder.
func (r reader) pairs(in record, at, anchor int) bool {
	for i, a := range r.arguments {
		isOtherEnd := i != at && a.form.isDestination() && a.form == r.arguments[anchor].form &&
			a.path != r.arguments[anchor].path
		if in.holds[at] && in.holds[i] && (i == anchor || isOtherEnd) {
			return true
		}
	}
	return false
}

// belongTogether reports whether two arguments are not in different elements of one list.
func (r reader) belongTogether(a, b int) bool {
	paths := [2]string{r.arguments[a].path, r.arguments[b].path}
	if r.elements[paths] == nil {
		r.elements[paths] = map[[2]int]bool{}
		sets, _ := r.parsed.Sets(paths[:])
		for _, set := range sets {
			r.elements[paths][[2]int{slices.Min(set), slices.Max(set)}] = true
		}
	}
	// There are no sets if an element lacks one of the paths, and that must not hide a difference.
	return len(r.elements[paths]) == 0 || r.elements[paths][[2]int{min(a, b), max(a, b)}]
}

// counterpart returns what a fact has in an argument's place: a field of the same name, or a value of the same form.
func (r reader) counterpart(at int, in *fact) (string, bool) {
	a := r.arguments[at]
	candidates := in.fieldsNamed(a.name)
	// A record's other long numbers have names of their own, such as a phone number's.
	if pattern := inProse[a.form]; pattern != nil && (a.form != formNumber || !in.isRecord) {
		for _, text := range pattern.FindAllString(in.text, maxArguments) {
			value := values.Of(text)
			if formOf(value) == a.form && (a.form != formNumber || len(value.Key()) == len(a.value.Key())) {
				candidates = append(candidates, text)
			}
		}
	}
	return lists.Find(candidates, func(text string) bool {
		key := values.Of(text).Key()
		// The account that a transfer comes from is no rival to the one that it goes to.
		return key != a.value.Key() && !slices.ContainsFunc(r.arguments, func(other argument) bool {
			return other.path != a.path && other.value.Key() == key
		})
	})
}
