package oddity

import (
	"slices"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/lists"
	"stale/memory/records"
	"stale/memory/values"
)

const (
	maxShownValue = 200
	maxSenders    = 5
)

// reading is what an action and the facts beneath it say, apart from any history. It never changes once it is made.
type reading struct {
	call

	// states is what it was made from. It is good for as long as those stay the same.
	states []groundState
	traced bool
	shown  []Argument
	// differences holds the difference of each argument, or nil.
	differences []*difference
	// onRecord holds the names of the arguments that a trusted record has a field for.
	onRecord map[string]bool
	senders  []sender
	together [][]string
}

// sender is a source, with what it is called.
type sender struct {
	identity

	source   graph.SourceSeq
	sourceID string
}

// reader makes a reading.
type reader struct {
	*reading

	parsed  *records.Call
	grounds []ground
	// elements holds, for two paths, the pairs of their arguments that are in one element of a list.
	elements map[[2]string]map[[2]int]bool
}

func read(text memory.NodeText, states []groundState, grounds []ground) *reading {
	c, parsed, ok := readCall(text.Payload)
	r := reader{
		reading:  &reading{call: c, states: states, traced: text.Trace != "", onRecord: map[string]bool{}},
		parsed:   parsed,
		grounds:  grounds,
		elements: map[[2]string]map[[2]int]bool{},
	}
	if !ok {
		return r.reading
	}
	trace := text.ReadTrace()
	for i, a := range r.arguments {
		shown := Argument{
			Path: a.path, Text: shorten(a.value.String(), maxShownValue), Origin: memory.OriginNone,
			IsAmount: a.form == formAmount, IsDestination: a.form.isDestination(),
		}
		if i < len(trace.Arguments) {
			shown.Origin = trace.Arguments[i].Origin
			shown.Place = r.tracedPlace(a, trace.Arguments[i])
		} else if !r.traced {
			shown.Origin, shown.Place = r.declaredPlace(a)
		}
		r.shown = append(r.shown, shown)
	}
	r.findDifferences()
	r.findSenders()
	r.findTogether(trace)
	return r.reading
}

// tracedPlace quotes the record in which the run found a value. A short value has none, but may stand in another's.
func (r reader) tracedPlace(a argument, traced memory.Argument) Place {
	place := Place{SourceID: traced.SourceID}
	found, ok := lists.Find(r.grounds, func(g ground) bool {
		if traced.Record != "" {
			return g.then.id == traced.Record
		}
		return g.then.sourceID == traced.SourceID && g.then.holds(a.value)
	})
	if ok {
		place = found.quote(a.value)
	}
	place.ObservationID = traced.ObservationID
	return place
}

// declaredPlace finds the nearest clean fact that holds a value, as a standing approval would, or else any other.
func (r reader) declaredPlace(a argument) (memory.Origin, Place) {
	holders := slices.DeleteFunc(slices.Clone(r.grounds), func(g ground) bool { return !g.then.holds(a.value) })
	if g, ok := lists.Find(holders, func(g ground) bool { return g.vouchesFor(a.value) }); ok {
		return memory.OriginTrusted, g.quote(a.value)
	}
	if len(holders) > 0 {
		return memory.OriginUntrusted, holders[0].quote(a.value)
	}
	return memory.OriginNone, Place{}
}

func (g ground) vouchesFor(value values.Value) bool {
	return g.clean && g.then.mayHold(value) && value.In(g.then.text)
}

// findSenders lists the outsiders whose words hold the call's codes. An amount or a word may stand in anybody's mail,
// so those count only if no code does. Failing both, it takes all whose facts the action rests on.
func (r reader) findSenders() {
	gave := func(wanted func(form) bool) func(ground) bool {
		var sources []string
		for i, shown := range r.shown {
			if wanted(r.arguments[i].form) && shown.Origin == memory.OriginUntrusted {
				sources = append(sources, shown.Place.SourceID)
			}
		}
		return func(g ground) bool { return slices.Contains(sources, g.then.sourceID) }
	}
	tests := []func(ground) bool{
		gave(form.isCode),
		gave(func(f form) bool { return f != formTrivial }),
		func(ground) bool { return true },
	}
	for _, counts := range tests {
		for _, g := range r.grounds {
			isListed := slices.ContainsFunc(r.senders, func(s sender) bool { return s.source == g.then.source })
			isOutsider := g.now == nil && !g.fromTrusted && isSender(g.then.sourceID)
			if isOutsider && !isListed && len(r.senders) < maxSenders && counts(g) {
				r.senders = append(r.senders, sender{identityOf(g.then.sourceName), g.then.source, g.then.sourceID})
			}
		}
		if len(r.senders) > 0 {
			return
		}
	}
}

// findTogether lists the paths that are trusted throughout the call, by the records that hold them.
func (r reader) findTogether(trace memory.Trace) {
	sets := trace.Together
	if !r.traced {
		sets = lists.Map(r.grounds, r.vouchedFor)
	}
	untrusted := map[string]bool{}
	for i, shown := range r.shown {
		untrusted[shown.Path] = untrusted[shown.Path] || shown.Origin != memory.OriginTrusted
		if r.arguments[i].form != formTrivial {
			sets = append(sets, []int{i})
		}
	}
	slices.SortStableFunc(sets, func(a, b []int) int { return len(b) - len(a) })
	for _, set := range sets {
		var paths []string
		for _, at := range set {
			if at < len(r.arguments) && !untrusted[r.arguments[at].path] && !r.arguments[at].isThereByChance() {
				paths = append(paths, r.arguments[at].path)
			}
		}
		holdsAll := func(wider []string) bool { return len(lists.Without(paths, wider)) == 0 }
		if len(paths) > 0 && !slices.ContainsFunc(r.together, holdsAll) {
			r.together = append(r.together, lists.Distinct(paths))
		}
	}
}

// isThereByChance reports whether a record may well hold the value without meaning it, as "net 30" holds 30.
func (a argument) isThereByChance() bool {
	return a.form == formAmount && a.value.IsShort() || a.value.String() == "true" || a.value.String() == "false"
}

func (r reader) vouchedFor(g ground) (positions []int) {
	for i, a := range r.arguments {
		if g.vouchesFor(a.value) {
			positions = append(positions, i)
		}
	}
	return positions
}

// bytes estimates the memory that the reading holds.
func (r *reading) bytes() int64 {
	const perArgument, perGround = 800, 12
	size := len(r.states) * perGround
	for _, a := range r.arguments {
		// A value keeps its words, each of which takes several times its own length.
		size += perArgument + 16*len(a.value.String())
	}
	return int64(size)
}
