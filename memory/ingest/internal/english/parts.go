package english

import "slices"

func (s *Statement) Has(test func(*Term) bool) bool {
	for i := range s.Terms {
		if test(&s.Terms[i]) {
			return true
		}
	}
	return false
}

// TellsOfChange reports whether the wording says that something has changed, ended or is not so.
func (s *Statement) TellsOfChange() bool {
	for i := range s.Terms {
		if s.turnsAt(i) {
			return true
		}
	}
	return s.Signals() || s.Negations > 0
}

// turnsAt reports whether a term tells of an end. Those in "the cancellation fee", "at the end of May" and "over $5" do not.
func (s *Statement) turnsAt(i int) bool {
	t := &s.Terms[i]
	measures := i+1 < len(s.Terms) && IsValue(&s.Terms[i+1])
	return IsWord(t) && t.Is(Ending|Turning) && !t.InTopic && !measures &&
		(t.Link != Near || t.Key == "hold" || t.Key == "pause")
}

// Part returns the terms of the topic, or the others.
func (s *Statement) Part(topic bool) []Term {
	return slices.DeleteFunc(slices.Clone(s.Terms), func(t Term) bool { return t.InTopic != topic })
}

func (s *Statement) Subject() Terms {
	var found Terms
	for i := range s.Terms {
		if s.Terms[i].InTopic != s.ValueFirst && !s.Terms[i].InSetting {
			found = append(found, &s.Terms[i])
		}
	}
	return found
}

// QualifierOf returns the term that comes right before a noun in its phrase, unless that is a verb or a count.
func (s *Statement) QualifierOf(noun *Term) *Term {
	for i := 1; i < len(s.Terms); i++ {
		before := &s.Terms[i-1]
		if &s.Terms[i] == noun && !noun.Opens && before.InTopic == noun.InTopic && !IsAmount(before) &&
			!before.IsVerbForm() {
			return before
		}
	}
	return nil
}

// Counted returns what a number counts, such as the offices in "3 offices", or nil.
func (s *Statement) Counted(figure *Term) *Term {
	for i := 1; i < len(s.Terms); i++ {
		if &s.Terms[i-1] == figure && IsWord(&s.Terms[i]) && !s.Terms[i].Opens {
			return &s.Terms[i]
		}
	}
	return nil
}

// NamesSubject reports whether the statement says which thing it is about, and not only what sort.
func (s *Statement) NamesSubject() bool {
	return slices.ContainsFunc(s.Terms, func(t Term) bool { return t.InTopic && t.Identifies() })
}

// IsVague reports whether the statement's subject could be anyone's: "the price", but not "the renewal price".
func (s *Statement) IsVague() bool { return !s.NamesSubject() && len(s.Part(true)) <= 1 }
