package claims

import (
	"slices"
	"strings"
)

type terms []*term

func (ts terms) any(test func(*term) bool) bool { return slices.ContainsFunc(ts, test) }

func (ts terms) all(test func(*term) bool) bool {
	return !ts.any(func(t *term) bool { return !test(t) })
}

func (ts terms) count(test func(*term) bool) int { return len(ts) - len(ts.without(test)) }

func (ts terms) without(test func(*term) bool) terms {
	if !ts.any(test) {
		return ts
	}
	return slices.DeleteFunc(slices.Clone(ts), test)
}

// sense gathers what is known of all the terms.
func (ts terms) sense() sense {
	var all sense
	for _, t := range ts {
		all = sense{all.traits | t.traits, all.states | t.states, all.themes | t.themes}
	}
	return all
}

func isWord(t *term) bool { return t.kind == word }

func isName(t *term) bool { return t.kind == name }

func isValue(t *term) bool { return t.kind.isValue() }

func isTime(t *term) bool { return t.kind.isTime() }

func isPeriod(t *term) bool { return t.kind == period }

func isLight(t *term) bool { return t.is(light) }

// isItem accepts an identifier such as INV-052.
func isItem(t *term) bool {
	return t.kind == code && capitalised(t.text) && strings.Contains(t.key, "-")
}

func isAmount(t *term) bool { return t.kind.isAmount() && !t.label }
