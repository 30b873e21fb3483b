package claims

import (
	"slices"
	"strings"
	"unicode"

	"stale/memory/ingest/internal/lazy"
)

// A conflict needs the same subject and the same attribute. These rules find the statements that lack one or the other,
// which a model that compares meanings would take for a contradiction.

// apart reports whether the statements are plainly about different things.
func (d *difference) apart() bool {
	if d.accountsCompete() && !d.namesOthers(func(t *term) bool { return !t.inSetting }) {
		return false
	}
	if d.otherVariant() || d.otherLink() {
		return true
	}
	if len(d.shared) >= longFrame && d.likeness() >= 0.7 && !d.namesOthers(isCoded) || len(d.shared) >= 2*longFrame {
		// So much is the same that a changed name is likelier a correction.
		return d.namesOthers(func(t *term) bool { return t.inSetting }) ||
			d.valuesCompete() && d.otherSubject() && len(d.shared) < 2*longFrame
	}
	return d.otherSubject() || d.otherQualifier() || d.otherItem() || d.forOthers() || d.otherTime() || d.otherPeriod()
}

// otherSubject reports whether each statement is about something that the other does not name.
func (d *difference) otherSubject() bool {
	if d.namesOthers(func(t *term) bool { return !t.inSetting }) {
		return !d.handsOver() && !d.fillsOneRole()
	}
	// A setting is a guess, so it gives way to a claim that says which thing has changed.
	return d.namesOthers(func(*term) bool { return true }) && (!d.claim.announces || d.sharedTopic() < 2)
}

// namesOthers reports whether each topic has a name that counts and that the other lacks.
func (d *difference) namesOthers(counts func(*term) bool) bool {
	picks := func(t *term) bool { return (t.identifies() || isCoded(t) || isTime(t) && t.kind != date) && counts(t) }
	return d.fact.topic.any(picks) && d.claim.topic.any(picks)
}

func (d *difference) sharedTopic() (count int) {
	for _, p := range d.shared {
		if p.fact.inTopic && p.claim.inTopic {
			count++
		}
	}
	return count
}

// handsOver reports whether the names are two holders of one duty.
func (d *difference) handsOver() bool {
	if d.fact.rest.any((*term).identifies) && d.claim.rest.any((*term).identifies) ||
		d.namesOthers((*term).identifies) && d.fact.valueFirst && d.claim.valueFirst {
		return false
	}
	post := slices.ContainsFunc(d.shared, func(p pair) bool { return isPost(p.fact) && isPost(p.claim) })
	if !post || d.fact.classifies || d.claim.classifies {
		return false
	}
	was, is := d.fact.unshared(), d.claim.unshared()
	// A time or a scope of its own on each side makes it two duties.
	onlyHolder := func(ts terms) bool {
		return ts.all(func(t *term) bool { return isName(t) && t.link == "" || isPost(t) })
	}
	return was.any(isName) && is.any(isName) && (onlyHolder(was) || onlyHolder(is)) &&
		(d.fact.subject().all(isName) || d.claim.subject().all(isName))
}

// fillsOneRole reports whether the statements give one role to two people, or two roles to one person.
func (d *difference) fillsOneRole() bool {
	if len(d.fact.rest)+len(d.claim.rest) > 0 {
		return false
	}
	return d.fact.singlesOut && d.claim.singlesOut && (!d.claim.valueFirst || d.sharedTopic() == 0) ||
		len(d.sharedRest()) >= longFrame-1 && !d.namesOthers(isCoded)
}

// otherQualifier reports whether one noun has a different word before it in each statement, and so names two things:
// the list price and the sale price, the north wing and the south wing.
func (d *difference) otherQualifier() bool {
	if !d.fact.shaped && !d.claim.shaped {
		return false
	}
	for i, p := range d.shared {
		was := d.fact.qualifierOf(&d.fact.terms[d.places[i]])
		is := d.claim.qualifierOf(p.claim)
		if was != nil && is != nil && !d.shares(was) && !d.shares(is) && p.fact.kind <= name &&
			(p.fact.inTopic && p.claim.inTopic || d.amountsCompete() && (!d.claim.announces || isName(was) && isName(is))) {
			return true
		}
	}
	return false
}

// otherVariant reports whether one topic is the other with a word that makes it another thing. A claim that names
// nothing may only have left that word out.
func (d *difference) otherVariant() bool {
	variant := func(t *term) bool { return known().variants[t.key] && !t.inSetting }
	return d.sharedTopic() > 0 && d.amountsCompete() && !d.claim.signals() &&
		(d.claim.topic.any(variant) || d.fact.topic.any(variant) && d.claim.namesSubject())
}

// otherTime reports whether each statement gives an amount for a period of its own: "$80,000 in March".
func (d *difference) otherTime() bool {
	period := func(t *term) bool { return isTime(t) && t.link != to && t.link != from }
	return d.amountsCompete() && d.fact.rest.any(period) && d.claim.rest.any(period) && !d.claim.signals() &&
		len(d.shared) < longFrame
}

// otherPeriod reports whether each statement is for a period of its own: the Q1 target and the Q2 target. A month that
// is all that a fact says of its subject is its value, which can change.
func (d *difference) otherPeriod() bool {
	saysMore := d.fact.rest.any(func(t *term) bool { return !isWord(t) && !isPeriod(t) && !isSpan(t) })
	ofFact := d.fact.unshared().any(func(t *term) bool { return isSpan(t) && (saysMore || t.inTopic || t.link == forr) })
	return ofFact && d.claim.unshared().any(isSpan)
}

var spanWord = lazy.Regexp(`(?i)^(?:q[1-4]|h[12]|fy\d+|\d{4}[/-]\d\d(?:\d\d)?|spring|summer|autumn|fall|winter)$`)

// isSpan accepts a month, a season, a quarter or a year.
func isSpan(t *term) bool {
	return (t.kind == month || t.kind == year) && !t.inSetting || spanWord().MatchString(t.text)
}

// namesPeriod accepts a span that says which one a statement is about: "the June surcharge", "for Q3".
func namesPeriod(t *term) bool { return isSpan(t) && (t.inTopic || t.link == forr || t.kind == year) }

// otherLink reports whether each statement opens with a link of its own, as the lines of a feed do.
func (d *difference) otherLink() bool {
	opens := func(s *side) bool { return len(s.terms) > 0 && s.terms[0].kind == site && !d.shares(&s.terms[0]) }
	return opens(&d.fact) && opens(&d.claim)
}

// otherItem reports whether the statements log two items with identifiers of their own: "we received INV-052".
func (d *difference) otherItem() bool {
	labels := func(t *term) bool {
		return isItem(t) || t.label && len(t.key) > 3 && d.fact.terms[0].text[0] <= unicode.MaxASCII && !isYear(t.key)
	}
	fact := d.fact.unshared()
	claim := d.claim.unshared()
	sharesItem := slices.ContainsFunc(d.shared, func(p pair) bool { return labels(p.fact) })
	logs := !d.claim.shaped || !d.claim.copular || d.claim.topic.any(labels) || d.fact.topic.any(labels)
	return logs && !sharesItem && fact.any(labels) && claim.any(labels) &&
		(!d.claim.signals() || !d.swapsValue())
}

// forOthers reports whether each statement gives its amount for a different party: "$9 for Acme", "$12 for Globex".
func (d *difference) forOthers() bool {
	party := func(s *side) bool {
		return s.unshared().any(func(t *term) bool { return isName(t) && !t.inSetting })
	}
	sharesParty := slices.ContainsFunc(d.shared, func(p pair) bool { return p.fact.identifies() })
	forParty := func(t *term) bool { return t.identifies() && t.link == forr }
	named := d.fact.rest.any(forParty) && d.claim.rest.any(forParty) ||
		(!sharesParty || !d.claim.tellsOfChange()) && party(&d.fact) && party(&d.claim)
	return named && (d.amountsCompete() || d.valuesCompete() && !d.claim.signals()) && len(d.shared) < longFrame
}

// accountsCompete reports whether both statements give a long code for the same sort of thing, such as an IBAN.
// A missed change of bank details costs most, so any such pair is shown.
func (d *difference) accountsCompete() bool {
	account := func(p pair) bool { return p.fact.themes&known().senses["iban"].themes != 0 }
	return d.fact.rest.any(isLong) && d.claim.rest.any(isLong) && slices.ContainsFunc(d.shared, account)
}

func isCoded(t *term) bool {
	topicNumber := t.kind == number && t.inTopic && t.link == near
	bareDigits := len(t.key) > 2 && t.key == t.text
	return t.label || (topicNumber && bareDigits) || (t.kind == code && !isDigit(t.key[0]))
}

// isLong accepts a figure with as many places as an account or a phone number.
func isLong(t *term) bool { return t.isFigure() && len(t.key) >= 8 }

// isPost accepts a word for a duty that is usually one person's at a time.
func isPost(t *term) bool {
	text := strings.ToLower(t.text)
	return known().posts[text] || t.link == near && known().posts["on "+text]
}

func (d *difference) amountsCompete() bool {
	return d.fact.rest.any(isAmount) && d.claim.rest.any(isAmount)
}

// valuesCompete reports whether each statement has a value of the same sort that the other lacks.
func (d *difference) valuesCompete() bool {
	was := d.fact.unshared()
	is := d.claim.unshared()
	return was.any(func(a *term) bool {
		return isValue(a) && !isPeriod(a) && !a.inSetting && is.any(func(b *term) bool {
			if b.inSetting {
				return false
			}
			if a.isFigure() && b.isFigure() {
				return isLong(a) == isLong(b)
			}
			// People leave out a unit that is understood: "now 12k", "starts at 10".
			bare := b.kind == number && !b.label && d.claim.counted(b) == nil && (isAmount(a) || a.kind == clock)
			// "Net 30" may be a duration, but "30 seats" is not.
			things := d.fact.counted(a)
			days := a.kind == number && b.kind == duration && (things == nil || !isPlural(things.text))
			return a.kind == b.kind || isTime(a) && isTime(b) || bare || days
		})
	})
}

// mayRetell reports whether the claim may speak of the fact's subject in a sentence of another build. The rules above
// then often mistake a word for another subject: "Trustees found more money for the Tamarack roof".
func (d *difference) mayRetell() bool {
	sameName := slices.ContainsFunc(d.shared, func(p pair) bool { return isOwnName(p.fact) && isOwnName(p.claim) })
	// Two cells of a table, or two fields of a form, are built alike however little they share.
	bothPlain := d.fact.copular && d.claim.copular && !d.claim.tellsOfChange() && d.claim.count() <= maxPlainTerms
	return (sameName || !surelyNames(d.fact.statement) && !surelyNames(d.claim.statement) && !d.otherQualifier()) &&
		!bothPlain && d.likeness() < 0.5 && !d.otherPeriod() && !d.otherLink()
}

// surelyNames reports whether the statement names something after its first word, which has a capital whatever it is.
func surelyNames(s *statement) bool {
	return slices.ContainsFunc(s.terms[min(1, len(s.terms)):], func(t term) bool { return t.identifies() }) ||
		s.has(isInSetting)
}
