package english

import (
	"slices"
	"strings"
)

type Terms []*Term

func (ts Terms) Any(test func(*Term) bool) bool { return slices.ContainsFunc(ts, test) }

func (ts Terms) All(test func(*Term) bool) bool {
	return !ts.Any(func(t *Term) bool { return !test(t) })
}

func (ts Terms) Count(test func(*Term) bool) int { return len(ts) - len(ts.Without(test)) }

func (ts Terms) Without(test func(*Term) bool) Terms {
	if !ts.Any(test) {
		return ts
	}
	return slices.DeleteFunc(slices.Clone(ts), test)
}

// Sense gathers what is known of all the terms.
func (ts Terms) Sense() Sense {
	var all Sense
	for _, t := range ts {
		all = Sense{all.traits | t.traits, all.States | t.States, all.Themes | t.Themes}
	}
	return all
}

func IsWord(t *Term) bool { return t.Kind == Word }

func IsName(t *Term) bool { return t.Kind == Name }

func IsValue(t *Term) bool { return t.Kind.IsValue() }

func IsTime(t *Term) bool { return t.Kind.IsTime() }

func IsPeriod(t *Term) bool { return t.Kind == Period }

func IsLight(t *Term) bool { return t.Is(Light) }

// IsItem accepts an identifier such as INV-052.
func IsItem(t *Term) bool {
	return t.Kind == Code && Capitalised(t.Text) && strings.Contains(t.Key, "-")
}

func IsAmount(t *Term) bool { return t.Kind.IsAmount() && !t.Label }
