package claims

import (
	"slices"
	"strings"

	"stale/memory/ingest/internal/english"
)

// These rules decide when a claim replaces a fact with no person asked.

// swapsValue reports whether the statements differ only in values of one sort, in the same places.
func (d *difference) swapsValue() bool {
	was := d.fact.rest
	is := d.claim.rest
	if !is.Any(english.IsPeriod) {
		was = was.Without(english.IsPeriod)
	}
	if len(was) == 0 || len(is) == 0 || !d.sameRoles() || !d.linksAgree(was[0].Link, is[0].Link) {
		return false
	}
	if was.Any(english.IsName) && is.Any(english.IsName) {
		return isOneName(was) && isOneName(is)
	}
	return slices.EqualFunc(was, is, func(a, b *english.Term) bool {
		if english.IsWord(a) || english.IsWord(b) {
			return len(is) == 1 && a.States&b.States != 0
		}
		sameKind := a.Kind == b.Kind || a.IsFigure() && b.IsFigure() && a.Kind != english.Year && b.Kind != english.Year ||
			a.Kind == english.Money && b.Kind == english.Number
		// An equal key is the same value with more detail, unless both details are given.
		return sameKind && !english.IsPeriod(a) && a.Unsure == b.Unsure && (a.Key != b.Key || a.Detail != "") &&
			d.linksAgree(a.Link, b.Link)
	})
}

// isOneName accepts a name or a street address, and not a name that is followed by a condition.
func isOneName(ts english.Terms) bool {
	return ts.All(func(t *english.Term) bool {
		return (english.IsName(t) || t.IsFigure()) &&
			(t == ts[0] || t.Link == "" || t.Link == english.Near && english.IsName(t))
	})
}

// judgeSwap decides whether a different value takes the old one's place, or can stand beside it.
func (d *difference) judgeSwap() relation {
	fact := &d.fact
	claim := &d.claim
	frame := d.sharedRest()
	picks := claim.rest.Any((*english.Term).Identifies)
	if picks && frame.Sense().Is(english.Many) && fact.Negations == claim.Negations && len(claim.Former) == 0 {
		return doubtIf(len(d.shared) >= longFrame || claim.Announces && len(frame) > 1)
	}
	if claim.Adds && !fact.Adds {
		return unrelated
	}
	if fact.Negations+claim.Negations > 0 || fact.Loose || claim.Loose || !d.formerFits() || !d.oneSlot(frame) {
		return doubtful
	}
	if len(fact.topic) == 0 {
		return replaces
	}
	if claim.Announces && d.keepsHead() {
		return mayReplace
	}
	return doubtful
}

// formerFits reports whether the value that the claim says it replaces, if any, is the fact's.
func (d *difference) formerFits() bool {
	return !slices.ContainsFunc(
		d.claim.Former,
		func(t english.Term) bool { return !english.IsPeriod(&t) && !d.fact.rest.Any(t.Restates) },
	)
}

// oneSlot reports whether the frame, which is what both statements say around the value, has room for one value only.
func (d *difference) oneSlot(frame english.Terms) bool {
	fact := &d.fact
	claim := &d.claim
	values := claim.rest
	if english.IsWord(values[0]) {
		return !claim.Compound && !fact.Compound
	}
	// Two things that happened can both have happened.
	if isEvent(claim.Statement, frame) && !claim.Announces || isEvent(fact.Statement, frame) && !claim.Announces {
		return false
	}
	if values.All(english.IsAmount) {
		// A second figure after "for" is a condition: $9 for 20 seats.
		return len(values) == 1 || !values.Any(func(t *english.Term) bool { return t.Link == english.For })
	}
	if len(values) > 1 && !values.All(english.IsTime) && !values.Any(english.IsName) {
		return false
	}
	if values.Any(func(b *english.Term) bool {
		return fact.rest.Any(func(a *english.Term) bool { return spelledAlike(a, b) })
	}) ||
		d.splitsName() {
		return false
	}
	if frame.Any(english.IsAmount) && values[0].Link != "" && !frame.Sense().Is(english.Single) {
		return false
	}
	if len(frame) > 0 && values.All(english.IsTime) && !frame.Any(english.IsTime) && !claim.Compound &&
		(frame[0].Is(english.Single) || frame[0].Is(english.Passive) && claim.Copular) {
		return true
	}
	bare := frame.All(func(t *english.Term) bool {
		return t.Is(english.Single|english.Light) || t.Is(english.Passive) && claim.Copular ||
			english.IsName(t) && !values.Any(english.IsName) ||
			english.IsTime(t) && values.All(english.IsTime) ||
			values[0].Label && (t == frame[len(frame)-1] || t.Is(english.Verb) && english.IsName(frame[len(frame)-1]))
	})
	ongoing := frame.Any(func(t *english.Term) bool { return english.IsWord(t) && strings.HasSuffix(t.Text, "ing") })
	return !claim.Classifies &&
		(claim.Announces && !claim.Compound && !ongoing || bare && values[0].Link != english.For && values[0].Link != english.With)
}

// isEvent reports whether the statement tells of something that can happen more than once.
func isEvent(s *english.Statement, frame english.Terms) bool {
	if s.Tense == english.Past {
		once := s.Copular && frame.Sense().Is(english.Single|english.Passive) ||
			frame.Any(func(t *english.Term) bool { return t.Key == "die" })
		return !once
	}
	return s.Tense == english.Future && !s.Copular && !frame.Sense().Is(english.Single)
}

// splitsName reports whether a changed name is part of a longer one that the statements share: Manchester City.
func (d *difference) splitsName() bool {
	all := d.claim.Terms
	for i := 1; i < len(all); i++ {
		a := &all[i-1]
		b := &all[i]
		if english.IsName(a) && english.IsName(b) && !b.Opens && a.InTopic == b.InTopic && d.shares(a) != d.shares(b) &&
			!a.InTopic {
			return true
		}
	}
	return false
}
