package claims

import "slices"

func (s *statement) has(test func(*term) bool) bool {
	for i := range s.terms {
		if test(&s.terms[i]) {
			return true
		}
	}
	return false
}

// tellsOfChange reports whether the wording says that something has changed, ended or is not so.
func (s *statement) tellsOfChange() bool {
	for i := range s.terms {
		if s.turnsAt(i) {
			return true
		}
	}
	return s.signals() || s.negations > 0
}

// turnsAt reports whether a term tells of an end. Those in "the cancellation fee", "at the end of May" and "over $5" do not.
func (s *statement) turnsAt(i int) bool {
	t := &s.terms[i]
	measures := i+1 < len(s.terms) && isValue(&s.terms[i+1])
	return isWord(t) && t.is(ending|turning) && !t.inTopic && !measures &&
		(t.link != near || t.key == "hold" || t.key == "pause")
}

// part returns the terms of the topic, or the others.
func (s *statement) part(topic bool) []term {
	return slices.DeleteFunc(slices.Clone(s.terms), func(t term) bool { return t.inTopic != topic })
}

func (s *statement) subject() terms {
	var found terms
	for i := range s.terms {
		if s.terms[i].inTopic != s.valueFirst && !s.terms[i].inSetting {
			found = append(found, &s.terms[i])
		}
	}
	return found
}

// qualifierOf returns the term that comes right before a noun in its phrase, unless that is a verb or a count.
func (s *statement) qualifierOf(noun *term) *term {
	for i := 1; i < len(s.terms); i++ {
		before := &s.terms[i-1]
		if &s.terms[i] == noun && !noun.opens && before.inTopic == noun.inTopic && !isAmount(before) &&
			!before.isVerbForm() {
			return before
		}
	}
	return nil
}

// counted returns what a number counts, such as the offices in "3 offices", or nil.
func (s *statement) counted(figure *term) *term {
	for i := 1; i < len(s.terms); i++ {
		if &s.terms[i-1] == figure && isWord(&s.terms[i]) && !s.terms[i].opens {
			return &s.terms[i]
		}
	}
	return nil
}

// namesSubject reports whether the statement says which thing it is about, and not only what sort.
func (s *statement) namesSubject() bool {
	return slices.ContainsFunc(s.terms, func(t term) bool { return t.inTopic && t.identifies() })
}

// isVague reports whether the statement's subject could be anyone's: "the price", but not "the renewal price".
func (s *statement) isVague() bool { return !s.namesSubject() && len(s.part(true)) <= 1 }
