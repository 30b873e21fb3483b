package claims

import (
	"slices"
	"strings"

	"stale/memory/ingest/internal/sentence"
)

// maxStatementBytes bounds the cost of a comparison. Longer text is judged by its beginning, and never changed by rule.
const maxStatementBytes = sentence.MaxBytes

type tense uint8

const (
	present tense = iota
	past
	future
)

// statement is a sentence reduced to what it is about, and what it says of that.
type statement struct {
	terms []term
	// former holds the values that the statement says it replaces, and since the date from which it holds.
	former, since []term
	negations     int
	tense         tense
	// shaped is false when no verb was found, as in a headline or another language.
	shaped bool
	// copular is true of "X is Y", and classifies of "X is a Y" and "X has a Y".
	copular, classifies bool
	// singlesOut is true of "X is the Y", and valueFirst when X is then only a name: "Paula is the CFO".
	singlesOut, valueFirst bool
	// announces is true when the wording tells of a change, and adds when it tells of one more.
	announces, adds bool
	// stirs is true when it tells of a change without saying to what: "the bank details have changed".
	stirs bool
	// loose is true when the subject could be anyone's: "it", "a customer".
	loose bool
	// commands is true of an order: "ship the Vega order".
	commands          bool
	compound, clipped bool
}

func parse(text string) *statement {
	setting, rest := cutSetting(text)
	s := shape(readTerms(rest))
	if setting != "" {
		s.terms = append(namesIn(setting), s.terms...)
	}
	s.clipped = len(text) > maxStatementBytes
	return s
}

func (r role) isLink() bool {
	return r == near || r == to || r == from || r == by || r == forr || r == with
}

// signals reports whether the wording tells of any change, clear or not.
func (s *statement) signals() bool { return s.announces || s.stirs }

func shape(all []term) *statement {
	s := &statement{commands: opensWithOrder(all)}
	all = s.setAside(all)
	pivot := findPivot(all)
	s.shaped = pivot >= 0
	if s.shaped {
		s.readVerb(all[pivot:])
	}
	s.valueFirst = s.shaped && inverted(all, pivot)
	link := role("")
	opens := true
	negate := false
	s.terms = all[:0]
	for i, t := range all {
		if t.role == "" {
			t.link = link
			t.opens = opens
			t.negated = negate
			t.inTopic = i < pivot != s.valueFirst
			s.terms = append(s.terms, t)
			link = ""
			opens = false
			negate = false
			continue
		}
		s.note(t.role, i < pivot)
		switch {
		case t.role == not, t.role == ceased:
			negate = true
		case t.role.isLink():
			link = t.role
			opens = true
		case t.role != filler && t.role != article:
			opens = true
		}
	}
	s.weighNouns()
	return s
}

func (s *statement) note(r role, inSubject bool) {
	switch r {
	case not:
		s.negations++
	case ceased:
		s.negations++
		s.announces = true
	case now, newly, becomes, moved:
		s.announces = true
	case will:
		s.tense = future
	case also:
		s.adds = true
	case joiner:
		s.compound = s.compound || !inSubject
	case pronoun:
		s.loose = true
	case article:
		s.loose = s.loose || inSubject && len(s.terms) == 0
	default:
	}
}

// setAside takes out former values and starting dates, and settles the words that have two uses.
func (s *statement) setAside(all []term) []term {
	lastTo := -1
	for i := range all {
		if all[i].role == to || all[i].key == "until" {
			lastTo = i
		}
	}
	kept := all[:0]
	moving := false
	for i := 0; i < len(all); i++ {
		t := all[i]
		rest := all[i+1:]
		run := valueRun(rest)
		afterComma := len(kept) > 1 && kept[len(kept)-1].role == comma
		leadsToFormer := t.role == former || (t.role == from && moving)
		corrects := afterComma && (t.role == not || t.role == was)
		switch {
		case t.role == newly && (i < lastTo && t.isPastForm() || moving):
			t.role = moved
			moving = true
		case t.role == moved && i < lastTo:
			moving = true
		case moving && t.key == "until":
			t = term{role: to}
		case run > 0 && rest[0].kind.isTime() && (t.role == since || t.role == from && i > lastTo && (hasAmount(kept) || i == 0)):
			s.since = append(s.since, rest[:run]...)
			i += run
			continue
		case run > 0 && (leadsToFormer || corrects && endsPhrase(rest[run:])):
			s.former = append(s.former, rest[:run]...)
			s.announces = true
			i += run
			continue
		case t.role == arrow && len(kept) > 0 && kept[len(kept)-1].key != "" && run > 0:
			s.former = append(s.former, kept[len(kept)-1])
			s.announces = true
			kept = kept[:len(kept)-1]
			continue
		case t.kind == money && len(kept) > 1 && kept[len(kept)-1].text == "(" && kept[len(kept)-2].key == "":
			// Accountants write a negative amount in brackets.
			t.key = "-" + t.key
		case t.role == moved,
			t.role == says,
			t.role == former,
			t.role == since,
			t.role == newly && len(rest) > 0 && isPlural(rest[0].text):
			// "Raised $5M" and "new customers" tell of no replacement.
			s.stirs = s.stirs || t.role == former || t.role == moved
			text := t.text
			t = wordTerm(strings.ToLower(text))
			t.text = text
		}
		kept = append(kept, t)
	}
	return kept
}

func isPlural(text string) bool {
	return strings.HasSuffix(text, "s") && !strings.HasSuffix(text, "ss") && !strings.HasSuffix(text, "us")
}

func endsPhrase(rest []term) bool { return len(rest) == 0 || rest[0].role == comma }

func hasAmount(all []term) bool {
	return slices.ContainsFunc(all, func(t term) bool { return t.kind.isAmount() })
}

// valueRun counts the names and values that the terms begin with.
func valueRun(terms []term) int {
	n := 0
	for n < len(terms) && terms[n].kind != word {
		n++
	}
	return n
}

// findPivot returns where the subject ends and the verb begins, or -1.
func findPivot(all []term) int {
	inflected := -1
	plain := -1
	for i := range all {
		t := &all[i]
		switch t.role {
		case is, was, has, does, will, becomes, moved, ceased:
			return i
		case colon:
			return lastField(all, i)
		case joiner, comma:
			if inflected >= 0 {
				return inflected
			}
		case "":
			switch {
			case t.kind.isValue() && inflected >= 0:
				return inflected
			case i == 0 && t.is(verb) && t.isPastForm() && len(all) > 1 && all[1].role.isLink():
				inflected = i
			case i == 0 || t.kind != word || inflected >= 0:
			case t.isVerbForm() && mayPrecedeVerb(all[i-1]):
				inflected = i
			case t.is(verb) && plain < 0 && mayPrecedeVerb(all[i-1]):
				plain = i
			}
		default:
		}
	}
	if inflected >= 0 {
		return inflected
	}
	return plain
}

func mayPrecedeVerb(t term) bool {
	return t.role != article && t.role != joiner && !t.role.isLink() && t.text != "s" && !strings.EqualFold(t.text, "the")
}

// lastField treats the first field of a record, "Customer: Acme; Price: $9", as part of its subject.
func lastField(all []term, first int) int {
	for i := first + 1; i < len(all); i++ {
		if all[i].role == colon || all[i].role == is {
			for end := i; end > first+1; end-- {
				if all[end].role == comma {
					return end
				}
			}
			return i
		}
	}
	return first
}

// readVerb reads the tense and form of the verb that the terms begin with.
func (s *statement) readVerb(rest []term) {
	next := term{}
	for _, t := range rest[1:] {
		if t.role == "" || t.role == article {
			next = t
			break
		}
	}
	switch first := rest[0]; {
	case slices.ContainsFunc(rest, func(t term) bool { return t.role == moved }):
		// "Was raised to $6" tells of the present.
	case first.role == was,
		first.isPastForm(),
		first.role == has && next.isPastForm(),
		first.text == "had",
		first.text == "did":
		s.tense = past
	}
	s.copular = rest[0].role != "" && rest[0].role != does &&
		(rest[0].role != has && rest[0].role != will || next.isPastForm() || len(rest) > 1 && rest[1].role == is)
	s.classifies = next.role == article
	s.singlesOut = s.copular && len(rest) > 1 && rest[1].text == "the"
}

// inverted reports whether a sentence gives its value first: "Paula is the CFO", "Maria owns the account".
func inverted(all []term, pivot int) bool {
	subject := all[:pivot]
	rest := all[pivot:]
	for len(subject) > 0 && (subject[len(subject)-1].role == now || subject[len(subject)-1].role == filler) {
		subject = subject[:len(subject)-1]
	}
	if len(subject) == 0 || slices.ContainsFunc(subject, func(t term) bool { return t.kind != name }) {
		return false
	}
	if rest[0].is(holds) {
		return true
	}
	if rest[0].role != is && rest[0].role != becomes && rest[0].role != was {
		return false
	}
	definite := false
	for _, t := range rest[1:] {
		if t.role == "" || t.role.isLink() && !definite {
			return definite && !t.kind.isValue()
		}
		definite = definite || t.text == "the" || t.text == "our"
	}
	return false
}

// weighNouns makes light the noun before an identifier ("ticket OPS-412"), and not light one that qualifies another ("total price").
func (s *statement) weighNouns() {
	for i := 1; i < len(s.terms); i++ {
		t := &s.terms[i]
		noun := &s.terms[i-1]
		switch {
		case t.opens || !t.inTopic:
		case isItem(t) && (noun.kind == word || i == 1):
			noun.traits |= light
		case t.kind <= name:
			noun.traits &^= light
		}
	}
}

// head returns the noun that the topic is built on: "price" in "the renewal price for Acme".
func (s *statement) head() *term {
	var head *term
	for i := range s.terms {
		if t := &s.terms[i]; t.inTopic && head != nil && t.opens {
			break
		} else if t.inTopic && !t.kind.isValue() && !t.inSetting {
			head = t
		}
	}
	return head
}

// opensWithOrder reports whether the terms begin with a bare verb and its object, or with "do not".
func opensWithOrder(all []term) bool {
	all = all[max(0, slices.IndexFunc(all, func(t term) bool { return !strings.EqualFold(t.text, "please") })):]
	if len(all) < 2 {
		return false
	}
	first, next := &all[0], &all[1]
	if first.role == does {
		return next.role == not
	}
	bare := first.role == "" && first.kind <= name && !first.isPastForm() && !strings.HasSuffix(first.text, "ing")
	return bare && !first.is(common) &&
		(next.role == article && next.text != "A" || next.text == "the" || next.text == "me")
}
