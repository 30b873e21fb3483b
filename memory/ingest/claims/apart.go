package claims

import (
	"slices"
	"strings"
	"unicode"

	"stale/memory/ingest/internal/english"
	"stale/memory/ingest/internal/lazy"
)

// A conflict needs the same subject and the same attribute. These rules find the statements that lack one or the other,
// which a model that compares meanings would take for a contradiction.

// apart reports whether the statements are plainly about different things.
func (d *difference) apart() bool {
	if d.accountsCompete() && !d.namesOthers(func(t *english.Term) bool { return !t.InSetting }) {
		return false
	}
	if d.otherVariant() || d.otherLink() {
		return true
	}
	if len(d.shared) >= longFrame && d.likeness() >= 0.7 && !d.namesOthers(isCoded) || len(d.shared) >= 2*longFrame {
		// So much is the same that a changed name is likelier a correction.
		return d.namesOthers(func(t *english.Term) bool { return t.InSetting }) ||
			d.valuesCompete() && d.otherSubject() && len(d.shared) < 2*longFrame
	}
	return d.otherSubject() || d.otherQualifier() || d.otherItem() || d.forOthers() || d.otherTime() || d.otherPeriod()
}

// otherSubject reports whether each statement is about something that the other does not name.
func (d *difference) otherSubject() bool {
	if d.namesOthers(func(t *english.Term) bool { return !t.InSetting }) {
		return !d.handsOver() && !d.fillsOneRole()
	}
	// A setting is a guess, so it gives way to a claim that says which thing has changed.
	return d.namesOthers(func(*english.Term) bool { return true }) && (!d.claim.Announces || d.sharedTopic() < 2)
}

// namesOthers reports whether each topic has a name that counts and that the other lacks.
func (d *difference) namesOthers(counts func(*english.Term) bool) bool {
	picks := func(t *english.Term) bool {
		return (t.Identifies() || isCoded(t) || english.IsTime(t) && t.Kind != english.Date) && counts(t)
	}
	return d.fact.topic.Any(picks) && d.claim.topic.Any(picks)
}

func (d *difference) sharedTopic() (count int) {
	for _, p := range d.shared {
		if p.fact.InTopic && p.claim.InTopic {
			count++
		}
	}
	return count
}

// handsOver reports whether the names are two holders of one duty.
func (d *difference) handsOver() bool {
	if d.fact.rest.Any((*english.Term).Identifies) && d.claim.rest.Any((*english.Term).Identifies) ||
		d.namesOthers((*english.Term).Identifies) && d.fact.ValueFirst && d.claim.ValueFirst {
		return false
	}
	post := slices.ContainsFunc(d.shared, func(p pair) bool { return isPost(p.fact) && isPost(p.claim) })
	if !post || d.fact.Classifies || d.claim.Classifies {
		return false
	}
	was, is := d.fact.unshared(), d.claim.unshared()
	// A time or a scope of its own on each side makes it two duties.
	onlyHolder := func(ts english.Terms) bool {
		return ts.All(func(t *english.Term) bool { return english.IsName(t) && t.Link == "" || isPost(t) })
	}
	return was.Any(english.IsName) && is.Any(english.IsName) && (onlyHolder(was) || onlyHolder(is)) &&
		(d.fact.Subject().All(english.IsName) || d.claim.Subject().All(english.IsName))
}

// fillsOneRole reports whether the statements give one role to two people, or two roles to one person.
func (d *difference) fillsOneRole() bool {
	if len(d.fact.rest)+len(d.claim.rest) > 0 {
		return false
	}
	return d.fact.SinglesOut && d.claim.SinglesOut && (!d.claim.ValueFirst || d.sharedTopic() == 0) ||
		len(d.sharedRest()) >= longFrame-1 && !d.namesOthers(isCoded)
}

// otherQualifier reports whether one noun has a different word before it in each statement, and so names two things:
// the list price and the sale price, the north wing and the south wing.
func (d *difference) otherQualifier() bool {
	if !d.fact.Shaped && !d.claim.Shaped {
		return false
	}
	for i, p := range d.shared {
		was := d.fact.QualifierOf(&d.fact.Terms[d.places[i]])
		is := d.claim.QualifierOf(p.claim)
		if was != nil && is != nil && !d.shares(was) && !d.shares(is) && p.fact.Kind <= english.Name &&
			(p.fact.InTopic && p.claim.InTopic || d.amountsCompete() && (!d.claim.Announces || english.IsName(was) && english.IsName(is))) {
			return true
		}
	}
	return false
}

// otherVariant reports whether one topic is the other with a word that makes it another thing. A claim that names
// nothing may only have left that word out.
func (d *difference) otherVariant() bool {
	variant := func(t *english.Term) bool { return english.Known().Variants[t.Key] && !t.InSetting }
	return d.sharedTopic() > 0 && d.amountsCompete() && !d.claim.Signals() &&
		(d.claim.topic.Any(variant) || d.fact.topic.Any(variant) && d.claim.NamesSubject())
}

// otherTime reports whether each statement gives an amount for a period of its own: "$80,000 in March".
func (d *difference) otherTime() bool {
	period := func(t *english.Term) bool { return english.IsTime(t) && t.Link != english.To && t.Link != english.From }
	return d.amountsCompete() && d.fact.rest.Any(period) && d.claim.rest.Any(period) && !d.claim.Signals() &&
		len(d.shared) < longFrame
}

// otherPeriod reports whether each statement is for a period of its own: the Q1 target and the Q2 target. A month that
// is all that a fact says of its subject is its value, which can change.
func (d *difference) otherPeriod() bool {
	saysMore := d.fact.rest.Any(
		func(t *english.Term) bool { return !english.IsWord(t) && !english.IsPeriod(t) && !isSpan(t) },
	)
	ofFact := d.fact.unshared().Any(
		func(t *english.Term) bool { return isSpan(t) && (saysMore || t.InTopic || t.Link == english.For) },
	)
	return ofFact && d.claim.unshared().Any(isSpan)
}

var spanWord = lazy.Regexp(`(?i)^(?:q[1-4]|h[12]|fy\d+|\d{4}[/-]\d\d(?:\d\d)?|spring|summer|autumn|fall|winter)$`)

// isSpan accepts a month, a season, a quarter or a year.
func isSpan(t *english.Term) bool {
	return (t.Kind == english.Month || t.Kind == english.Year) && !t.InSetting || spanWord().MatchString(t.Text)
}

// namesPeriod accepts a span that says which one a statement is about: "the June surcharge", "for Q3".
func namesPeriod(t *english.Term) bool {
	return isSpan(t) && (t.InTopic || t.Link == english.For || t.Kind == english.Year)
}

// otherLink reports whether each statement opens with a link of its own, as the lines of a feed do.
func (d *difference) otherLink() bool {
	opens := func(s *side) bool {
		return len(s.Terms) > 0 && s.Terms[0].Kind == english.Site && !d.shares(&s.Terms[0])
	}
	return opens(&d.fact) && opens(&d.claim)
}

// otherItem reports whether the statements log two items with identifiers of their own: "we received INV-052".
func (d *difference) otherItem() bool {
	labels := func(t *english.Term) bool {
		return english.IsItem(t) ||
			t.Label && len(t.Key) > 3 && d.fact.Terms[0].Text[0] <= unicode.MaxASCII && !english.IsYear(t.Key)
	}
	fact := d.fact.unshared()
	claim := d.claim.unshared()
	sharesItem := slices.ContainsFunc(d.shared, func(p pair) bool { return labels(p.fact) })
	logs := !d.claim.Shaped || !d.claim.Copular || d.claim.topic.Any(labels) || d.fact.topic.Any(labels)
	return logs && !sharesItem && fact.Any(labels) && claim.Any(labels) &&
		(!d.claim.Signals() || !d.swapsValue())
}

// forOthers reports whether each statement gives its amount for a different party: "$9 for Acme", "$12 for Globex".
func (d *difference) forOthers() bool {
	party := func(s *side) bool {
		return s.unshared().Any(func(t *english.Term) bool { return english.IsName(t) && !t.InSetting })
	}
	sharesParty := slices.ContainsFunc(d.shared, func(p pair) bool { return p.fact.Identifies() })
	forParty := func(t *english.Term) bool { return t.Identifies() && t.Link == english.For }
	named := d.fact.rest.Any(forParty) && d.claim.rest.Any(forParty) ||
		(!sharesParty || !d.claim.TellsOfChange()) && party(&d.fact) && party(&d.claim)
	return named && (d.amountsCompete() || d.valuesCompete() && !d.claim.Signals()) && len(d.shared) < longFrame
}

// accountsCompete reports whether both statements give a long code for the same sort of thing, such as an IBAN.
// A missed change of bank details costs most, so any such pair is shown.
func (d *difference) accountsCompete() bool {
	account := func(p pair) bool { return p.fact.Themes&english.Known().Senses["iban"].Themes != 0 }
	return d.fact.rest.Any(isLong) && d.claim.rest.Any(isLong) && slices.ContainsFunc(d.shared, account)
}

func isCoded(t *english.Term) bool {
	topicNumber := t.Kind == english.Number && t.InTopic && t.Link == english.Near
	bareDigits := len(t.Key) > 2 && t.Key == t.Text
	programName := strings.Contains(t.Text, "_")
	return t.Label || programName || (topicNumber && bareDigits) || (t.Kind == english.Code && !english.IsDigit(t.Key[0]))
}

// isLong accepts a figure with as many places as an account or a phone number.
func isLong(t *english.Term) bool { return t.IsFigure() && len(t.Key) >= 8 }

// isPost accepts a word for a duty that is usually one person's at a time.
func isPost(t *english.Term) bool {
	text := strings.ToLower(t.Text)
	return english.Known().Posts[text] || t.Link == english.Near && english.Known().Posts["on "+text]
}

func (d *difference) amountsCompete() bool {
	return d.fact.rest.Any(english.IsAmount) && d.claim.rest.Any(english.IsAmount)
}

// valuesCompete reports whether each statement has a value of the same sort that the other lacks.
func (d *difference) valuesCompete() bool {
	was := d.fact.unshared()
	is := d.claim.unshared()
	return was.Any(func(a *english.Term) bool {
		return english.IsValue(a) && !english.IsPeriod(a) && !a.InSetting && is.Any(func(b *english.Term) bool {
			if b.InSetting {
				return false
			}
			if a.IsFigure() && b.IsFigure() {
				return isLong(a) == isLong(b)
			}
			// People leave out a unit that is understood: "now 12k", "starts at 10".
			bare := b.Kind == english.Number && !b.Label && d.claim.Counted(b) == nil &&
				(english.IsAmount(a) || a.Kind == english.Clock)
			// "Net 30" may be a duration, but "30 seats" is not.
			things := d.fact.Counted(a)
			days := a.Kind == english.Number && b.Kind == english.Duration && (things == nil || !english.IsPlural(things.Text))
			return a.Kind == b.Kind || english.IsTime(a) && english.IsTime(b) || bare || days
		})
	})
}

// mayRetell reports whether the claim may speak of the fact's subject in a sentence of another build. The rules above
// then often mistake a word for another subject: "Trustees found more money for the Tamarack roof".
func (d *difference) mayRetell() bool {
	sameName := slices.ContainsFunc(d.shared, func(p pair) bool { return isOwnName(p.fact) && isOwnName(p.claim) })
	// Two cells of a table, or two fields of a form, are built alike however little they share.
	bothPlain := d.fact.Copular && d.claim.Copular && !d.claim.TellsOfChange() && d.claim.count() <= maxPlainTerms
	return sameName && !bothPlain && d.likeness() < 0.5 && !d.otherPeriod() && !d.otherLink()
}

// isAnotherFigure reports whether the statements share only a name, and each plainly gives an amount. A customer has
// many of those, such as a price and a credit limit, so the claim is seldom about the fact's.
func (d *difference) isAnotherFigure() bool {
	const brief = 5
	onlyName := len(d.shared) > 0 && !slices.ContainsFunc(d.shared, func(p pair) bool { return !p.fact.Identifies() })
	return onlyName && d.amountsCompete() && !d.claim.TellsOfChange() && d.claim.count() <= brief
}
