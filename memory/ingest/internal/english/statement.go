package english

import (
	"slices"
	"strings"

	"stale/memory/ingest/internal/sentence"
)

// MaxStatementBytes bounds the cost of a comparison. Longer text is judged by its beginning, and never changed by rule.
const MaxStatementBytes = sentence.MaxBytes

type tense uint8

const (
	Present tense = iota
	Past
	Future
)

// Statement is a sentence reduced to what it is about, and what it says of that.
type Statement struct {
	Terms []Term
	// Former holds the values that the statement says it replaces, and Since the date from which it holds.
	Former, Since []Term
	Negations     int
	Tense         tense
	// Shaped is false when no verb was found, as in a headline or another language.
	Shaped bool
	// Copular is true of "X is Y", and Classifies of "X is a Y" and "X has a Y".
	Copular, Classifies bool
	// SinglesOut is true of "X is the Y", and ValueFirst when X is then only a name: "Paula is the CFO".
	SinglesOut, ValueFirst bool
	// Announces is true when the wording tells of a change, and Adds when it tells of one more.
	Announces, Adds bool
	// stirs is true when it tells of a change without saying to what: "the bank details have changed".
	stirs bool
	// Loose is true when the subject could be anyone's: "it", "a customer".
	Loose bool
	// Commands is true of an order: "ship the Vega order".
	Commands          bool
	Compound, Clipped bool
}

func Parse(text string) *Statement {
	setting, rest := CutSetting(text)
	s := Shape(ReadTerms(rest))
	if setting != "" {
		s.Terms = append(NamesIn(setting), s.Terms...)
	}
	s.Clipped = len(text) > MaxStatementBytes
	return s
}

func (r Role) IsLink() bool {
	return r == Near || r == To || r == From || r == By || r == For || r == With
}

// Signals reports whether the wording tells of any change, clear or not.
func (s *Statement) Signals() bool { return s.Announces || s.stirs }

func Shape(all []Term) *Statement {
	s := &Statement{Commands: opensWithOrder(all)}
	all = s.setAside(all)
	pivot := findPivot(all)
	s.Shaped = pivot >= 0
	if s.Shaped {
		s.readVerb(all[pivot:])
	}
	s.ValueFirst = s.Shaped && inverted(all, pivot)
	link := Role("")
	opens := true
	negate := false
	s.Terms = all[:0]
	for i, t := range all {
		if t.Role == "" {
			t.Link = link
			t.Opens = opens
			t.Negated = negate
			t.InTopic = i < pivot != s.ValueFirst
			s.Terms = append(s.Terms, t)
			link = ""
			opens = false
			negate = false
			continue
		}
		s.note(t.Role, i < pivot)
		switch {
		case t.Role == not, t.Role == ceased:
			negate = true
		case t.Role.IsLink():
			link = t.Role
			opens = true
		case t.Role != Filler && t.Role != Article:
			opens = true
		}
	}
	s.weighNouns()
	return s
}

func (s *Statement) note(r Role, inSubject bool) {
	switch r {
	case not:
		s.Negations++
	case ceased:
		s.Negations++
		s.Announces = true
	case Now, newly, becomes, Moved:
		s.Announces = true
	case Will:
		s.Tense = Future
	case also:
		s.Adds = true
	case Joiner:
		s.Compound = s.Compound || !inSubject
	case pronoun:
		s.Loose = true
	case Article:
		s.Loose = s.Loose || inSubject && len(s.Terms) == 0
	default:
	}
}

// setAside takes out former values and starting dates, and settles the words that have two uses.
func (s *Statement) setAside(all []Term) []Term {
	lastTo := -1
	for i := range all {
		if all[i].Role == To || all[i].Key == "until" {
			lastTo = i
		}
	}
	kept := all[:0]
	moving := false
	for i := 0; i < len(all); i++ {
		t := all[i]
		rest := all[i+1:]
		run := valueRun(rest)
		afterComma := len(kept) > 1 && kept[len(kept)-1].Role == Comma
		leadsToFormer := t.Role == former || (t.Role == From && moving)
		corrects := afterComma && (t.Role == not || t.Role == was)
		switch {
		case t.Role == newly && (i < lastTo && t.IsPastForm() || moving):
			t.Role = Moved
			moving = true
		case t.Role == Moved && i < lastTo:
			moving = true
		case moving && t.Key == "until":
			t = Term{Role: To}
		case run > 0 && rest[0].Kind.IsTime() && (t.Role == since || t.Role == From && i > lastTo && (hasAmount(kept) || i == 0)):
			s.Since = append(s.Since, rest[:run]...)
			i += run
			continue
		case run > 0 && (leadsToFormer || corrects && endsPhrase(rest[run:])):
			s.Former = append(s.Former, rest[:run]...)
			s.Announces = true
			i += run
			continue
		case t.Role == arrow && len(kept) > 0 && kept[len(kept)-1].Key != "" && run > 0:
			s.Former = append(s.Former, kept[len(kept)-1])
			s.Announces = true
			kept = kept[:len(kept)-1]
			continue
		case t.Kind == Money && len(kept) > 1 && kept[len(kept)-1].Text == "(" && kept[len(kept)-2].Key == "":
			// Accountants write a negative amount in brackets.
			t.Key = "-" + t.Key
		case t.Role == Moved,
			t.Role == says,
			t.Role == former,
			t.Role == since,
			t.Role == newly && len(rest) > 0 && IsPlural(rest[0].Text):
			// "Raised $5M" and "new customers" tell of no replacement.
			s.stirs = s.stirs || t.Role == former || t.Role == Moved
			text := t.Text
			t = WordTerm(strings.ToLower(text))
			t.Text = text
		}
		kept = append(kept, t)
	}
	return kept
}

func IsPlural(text string) bool {
	return strings.HasSuffix(text, "s") && !strings.HasSuffix(text, "ss") && !strings.HasSuffix(text, "us")
}

func endsPhrase(rest []Term) bool { return len(rest) == 0 || rest[0].Role == Comma }

func hasAmount(all []Term) bool {
	return slices.ContainsFunc(all, func(t Term) bool { return t.Kind.IsAmount() })
}

// valueRun counts the names and values that the terms begin with.
func valueRun(terms []Term) int {
	n := 0
	for n < len(terms) && terms[n].Kind != Word {
		n++
	}
	return n
}

// findPivot returns where the subject ends and the verb begins, or -1.
func findPivot(all []Term) int {
	inflected := -1
	plain := -1
	for i := range all {
		t := &all[i]
		switch t.Role {
		case Is, was, has, does, Will, becomes, Moved, ceased:
			return i
		case colon:
			return lastField(all, i)
		case Joiner, Comma:
			if inflected >= 0 {
				return inflected
			}
		case "":
			switch {
			case t.Kind.IsValue() && inflected >= 0:
				return inflected
			case i == 0 && t.Is(Verb) && t.IsPastForm() && len(all) > 1 && all[1].Role.IsLink():
				inflected = i
			case i == 0 || t.Kind != Word || inflected >= 0:
			case t.IsVerbForm() && mayPrecedeVerb(all[i-1]):
				inflected = i
			case t.Is(Verb) && plain < 0 && mayPrecedeVerb(all[i-1]):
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

func mayPrecedeVerb(t Term) bool {
	return t.Role != Article && t.Role != Joiner && !t.Role.IsLink() && t.Text != "s" && !strings.EqualFold(t.Text, "the")
}

// lastField treats the first field of a record, "Customer: Acme; Price: $9", as part of its subject.
func lastField(all []Term, first int) int {
	for i := first + 1; i < len(all); i++ {
		if all[i].Role == colon || all[i].Role == Is {
			for end := i; end > first+1; end-- {
				if all[end].Role == Comma {
					return end
				}
			}
			return i
		}
	}
	return first
}

// readVerb reads the tense and form of the verb that the terms begin with.
func (s *Statement) readVerb(rest []Term) {
	next := Term{}
	for _, t := range rest[1:] {
		if t.Role == "" || t.Role == Article {
			next = t
			break
		}
	}
	switch first := rest[0]; {
	case slices.ContainsFunc(rest, func(t Term) bool { return t.Role == Moved }):
		// "Was raised to $6" tells of the present.
	case first.Role == was,
		first.IsPastForm(),
		first.Role == has && next.IsPastForm(),
		first.Text == "had",
		first.Text == "did":
		s.Tense = Past
	}
	s.Copular = rest[0].Role != "" && rest[0].Role != does &&
		(rest[0].Role != has && rest[0].Role != Will || next.IsPastForm() || len(rest) > 1 && rest[1].Role == Is)
	s.Classifies = next.Role == Article
	s.SinglesOut = s.Copular && len(rest) > 1 && rest[1].Text == "the"
}

// inverted reports whether a sentence gives its value first: "Paula is the CFO", "Maria owns the account".
func inverted(all []Term, pivot int) bool {
	subject := all[:pivot]
	rest := all[pivot:]
	for len(subject) > 0 && (subject[len(subject)-1].Role == Now || subject[len(subject)-1].Role == Filler) {
		subject = subject[:len(subject)-1]
	}
	if len(subject) == 0 || slices.ContainsFunc(subject, func(t Term) bool { return t.Kind != Name }) {
		return false
	}
	if rest[0].Is(Holds) {
		return true
	}
	if rest[0].Role != Is && rest[0].Role != becomes && rest[0].Role != was {
		return false
	}
	definite := false
	for _, t := range rest[1:] {
		if t.Role == "" || t.Role.IsLink() && !definite {
			return definite && !t.Kind.IsValue()
		}
		definite = definite || t.Text == "the" || t.Text == "our"
	}
	return false
}

// weighNouns makes light the noun before an identifier ("ticket OPS-412"), and not light one that qualifies another ("total price").
func (s *Statement) weighNouns() {
	for i := 1; i < len(s.Terms); i++ {
		t := &s.Terms[i]
		noun := &s.Terms[i-1]
		switch {
		case t.Opens || !t.InTopic:
		case IsItem(t) && (noun.Kind == Word || i == 1):
			noun.traits |= Light
		case t.Kind <= Name:
			noun.traits &^= Light
		}
	}
}

// Head returns the noun that the topic is built on: "price" in "the renewal price for Acme".
func (s *Statement) Head() *Term {
	var head *Term
	for i := range s.Terms {
		if t := &s.Terms[i]; t.InTopic && head != nil && t.Opens {
			break
		} else if t.InTopic && !t.Kind.IsValue() && !t.InSetting {
			head = t
		}
	}
	return head
}

// opensWithOrder reports whether the terms begin with a bare verb and its object, or with "do not".
func opensWithOrder(all []Term) bool {
	all = all[max(0, slices.IndexFunc(all, func(t Term) bool { return !strings.EqualFold(t.Text, "please") })):]
	if len(all) < 2 {
		return false
	}
	first, next := &all[0], &all[1]
	if first.Role == does {
		return next.Role == not
	}
	bare := first.Role == "" && first.Kind <= Name && !first.IsPastForm() && !strings.HasSuffix(first.Text, "ing")
	return bare && !first.Is(common) &&
		(next.Role == Article && next.Text != "A" || next.Text == "the" || next.Text == "me")
}
