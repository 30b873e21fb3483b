package stated

import (
	"regexp"
	"slices"
	"strings"

	"stale/memory/ingest/internal/english"
)

// Call holds the values found in the arguments of an action's call.
type Call struct {
	// arguments holds the values of each argument.
	arguments [][]value
	// places holds where each spelling is found.
	places map[string][]place
	// codes holds the long codes, whose digits a call may group differently than a text does.
	codes []place
}

type place struct {
	value

	argument int
}

var (
	// timeOfDay is the end of an ISO timestamp.
	timeOfDay = regexp.MustCompile(`(\d{4}-\d\d-\d\d)T(\d\d:\d\d)[\d:.+Z-]*`)
	// separators hide values inside a URL, a command or a line of CSV.
	separators = regexp.MustCompile(`[/?&=_;|]|,(\D|\d{4})`)
)

// ReadCall takes the strings and numbers of a payload.
func ReadCall(arguments []string) Call {
	call := Call{places: map[string][]place{}}
	for i, text := range arguments {
		text = timeOfDay.ReplaceAllString(text, "$1 ; $2")
		values := valuesOf(text)
		call.arguments = append(call.arguments, values)
		if parted := separators.ReplaceAllString(text, " ; $1"); parted != text {
			values = slices.Concat(values, valuesOf(parted))
		}
		for _, v := range values {
			for _, spelling := range v.spellings() {
				call.places[spelling] = append(call.places[spelling], place{v, i})
			}
			if v.sort == english.Code && len(v.key) >= longCode {
				call.codes = append(call.codes, place{v, i})
			}
		}
	}
	return call
}

// find returns where the call holds a value, in any spelling.
func (c Call) find(v value) []place {
	var found []place
	for _, spelling := range v.spellings() {
		for _, at := range c.places[spelling] {
			if sameYear(v.year, at.year) {
				found = append(found, at)
			}
		}
	}
	return found
}

// findLoosely also finds an amount in cents, and a part of a long code.
func (c Call) findLoosely(v value) []place {
	found := slices.Concat(c.find(v), c.places[v.scaled])
	if v.sort == english.Code {
		for _, at := range c.codes {
			if strings.Contains(v.key, at.key) {
				found = append(found, at)
			}
		}
	}
	return found
}

func (c Call) holdsAny(values []value) bool {
	return slices.ContainsFunc(values, func(v value) bool { return len(c.find(v)) > 0 || len(c.places[v.scaled]) > 0 })
}

// Leftover is a value that a call has from a text, and that the text's replacement lacks.
type Leftover struct {
	// Argument is the position of the argument that holds it.
	Argument int

	value value
	// contradicted says that another value has taken its place, and the call has not taken that up.
	contradicted bool
}

// Leftovers returns the values that the searched part of a call still holds from a text that has since been replaced
// or withdrawn.
func Leftovers(was, now string, searched, whole Call) []Leftover {
	if was == now {
		return nil
	}
	oldValues := valuesOf(was)
	newValues := valuesOf(now)
	change := rewording{before: setOf(oldValues), after: setOf(newValues)}
	change.fresh = slices.DeleteFunc(newValues, change.before.has)
	updated := whole.holdsAny(slices.DeleteFunc(slices.Clone(change.fresh), value.isWording))

	var leftovers []Leftover
	for _, v := range slices.DeleteFunc(oldValues, change.after.has) {
		places := searched.findLoosely(v)
		if len(places) == 0 {
			continue
		}
		replacements := change.replacements(v)
		takenUp := whole.holdsAny(replacements)
		if takenUp {
			places = searched.find(v)
		}
		// A text that brings no value in its place may only have left it unsaid.
		unsaid := len(replacements) == 0 && (v.isWording() || v.subject || updated)
		if unsaid || v.sort == english.Word && (updated || v.subject) {
			continue
		}
		at := slices.IndexFunc(places, func(p place) bool { return change.isSourceOf(v, p, searched) })
		if at >= 0 {
			leftovers = append(leftovers, Leftover{places[at].argument, v, len(replacements) > 0 && !takenUp})
		}
	}
	return leftovers
}

// rewording compares the values of a text with those of its replacement.
type rewording struct {
	before, after valueSet
	// fresh holds the values that only the replacement has.
	fresh []value
}

// replacements returns the fresh values that could have taken the place of an old one.
func (r rewording) replacements(old value) []value {
	var replacements []value
	for _, v := range r.fresh {
		if v.sort == old.sort && (v.subject == old.subject || !old.subject && !old.isWording()) {
			replacements = append(replacements, v)
		}
	}
	return replacements
}

// isSourceOf reports whether what the call has at a place comes from an old value, and not from the new text or by chance.
func (r rewording) isSourceOf(old value, at place, call Call) bool {
	if r.after.has(at.value) {
		return false
	}
	if old.sort == english.Code && at.key != old.key {
		return !slices.ContainsFunc(r.fresh, func(v value) bool { return strings.Contains(v.key, at.key) })
	}
	// A common word counts only in an argument that is taken whole from the old text.
	return old.sort != english.Word ||
		!slices.ContainsFunc(call.arguments[at.argument], func(v value) bool { return !r.before.has(v) })
}

// Grounds is the values of the facts that a call rests on.
type Grounds struct{ values valueSet }

func ReadGrounds(facts []string) *Grounds {
	var values []value
	for _, fact := range facts {
		values = append(values, valuesOf(fact)...)
	}
	return &Grounds{setOf(values)}
}

// Explain reports whether a leftover may have come from another fact that the call rests on.
func (g *Grounds) Explain(leftover Leftover) bool {
	return !leftover.contradicted && g.values.has(leftover.value)
}
