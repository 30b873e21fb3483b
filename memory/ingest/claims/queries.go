package claims

import (
	"slices"
	"strings"

	"stale/memory/ingest/internal/english"
	"stale/memory/ingest/internal/sentence"
	"stale/memory/lists"
)

const (
	maxQueries    = 6
	maxQueryWords = 6
	maxLoneWords  = 4
)

// Queries returns all-words searches, narrowest first, for the facts that a claim may bear on.
// They leave out amounts and dates, which are what changes and what is spelled in many ways.
func Queries(claim Claim) []string {
	s := english.Parse(claim.Content)
	found := queriesOf(s)
	coded := s.Has(func(t *english.Term) bool { return t.InTopic && isCoded(t) })
	// A plain statement about a named thing is found by that name.
	plain := s.NamesSubject() && !s.TellsOfChange() && !opensWithPlural(s)
	// A change in other words may keep any one word of its fact. Names are the likeliest.
	for _, wanted := range []func(*english.Term) bool{(*english.Term).Identifies, english.IsWord} {
		for i := range s.Terms {
			t := &s.Terms[i]
			if wanted(t) && !coded && (t.Identifies() || !plain) && len(found) < maxQueries+maxLoneWords &&
				!slices.Contains(found, t.Text) {
				found = append(found, t.Text)
			}
		}
	}
	// One with no subject may have only its verb in common with its fact, and in another word: ship and delivery.
	if verb := slices.IndexFunc(s.Terms, func(t english.Term) bool { return t.Themes != 0 }); verb >= 0 && s.IsVague() {
		for _, word := range lists.First(english.Known().Kindred(s.Terms[verb].Themes), maxLoneWords) {
			if !slices.Contains(found, word) {
				found = append(found, word)
			}
		}
	}
	if len(found) == 0 {
		return []string{sentence.Window(claim.Content)}
	}
	return found
}

// opensWithPlural reports whether the subject is one word that may owe its capital to its place: "Resellers get 15% off".
func opensWithPlural(s *english.Statement) bool {
	subject := s.Subject()
	return len(subject) == 1 && subject[0] == &s.Terms[0] && english.IsPlural(subject[0].Text)
}

func queriesOf(s *english.Statement) []string {
	var words, topic, rest english.Terms
	for i := range s.Terms {
		t := &s.Terms[i]
		if t.Kind > english.Code && !isCoded(t) || t.Kind == english.Code && !t.InTopic && s.Shaped && !english.IsItem(t) {
			continue
		}
		words = append(words, t)
		if t.InTopic {
			topic = append(topic, t)
		} else {
			rest = append(rest, t)
		}
	}
	var found []string
	search := func(ts english.Terms) {
		texts := make([]string, min(len(ts), maxQueryWords))
		for i := range texts {
			texts[i] = ts[i].Text
		}
		if query := strings.Join(texts, " "); query != "" && !slices.Contains(found, query) && len(found) < maxQueries {
			found = append(found, query)
		}
	}
	plain := func(t *english.Term) bool { return !english.IsWord(t) || english.IsLight(t) }
	if len(topic) == 0 {
		// With no subject to go by, a changed word may be anywhere, so each part is tried alone.
		search(words)
		search(words.Without(func(t *english.Term) bool { return !english.IsWord(t) }))
		for part := range slices.Chunk(words, min(max(len(words)/3, 1), 2)) {
			search(part)
		}
	} else {
		search(slices.Concat(topic, rest.Without(plain)))
		search(topic)
		search(strongest(topic))
		// A fact about another identifier is about another thing.
		if !topic.Any(isCoded) {
			search(english.Terms{topic[len(topic)-1]})
			search(english.Terms{topic[0]})
			// The fact's subject may be in what this claim says of its own.
			if len(rest) > 1 || len(rest) == 1 && (s.ValueFirst || !english.IsName(rest[0])) {
				search(rest[max(len(rest)-2, 0):].Without((*english.Term).IsVerbForm))
			}
			// A duty's last holder has another name.
			if i := slices.IndexFunc(rest, isPost); i >= 0 && topic.All(english.IsName) {
				search(rest[i : i+1])
			}
			if i := slices.IndexFunc(rest, english.IsItem); i >= 0 {
				search(rest[i : i+1])
			}
		}
	}
	if len(topic) == 1 {
		for _, synonym := range english.Known().Synonyms[topic[0].Key] {
			if english.Stem(synonym) != english.Stem(strings.ToLower(topic[0].Text)) {
				search(english.Terms{{Text: synonym}})
			}
		}
	}
	return found
}

// strongest returns the part of a topic that another wording is likeliest to keep: its identifier, or its last name.
func strongest(topic english.Terms) english.Terms {
	if i := slices.IndexFunc(topic, isCoded); i >= 0 {
		return topic[i : i+1]
	}
	for end := len(topic); end > 0; end-- {
		if english.IsName(topic[end-1]) {
			start := end - 1
			for start > 0 && !topic[start].Opens && english.IsName(topic[start-1]) {
				start--
			}
			return topic[start:end]
		}
	}
	return topic.Without(english.IsLight)
}

// NeedsContext reports whether a claim names nothing and may yet be a change, so that only what was said lately can
// show what it is about: "it'll ship on 22 January".
func NeedsContext(claim Claim) bool {
	s := english.Parse(claim.Content)
	return !s.NamesSubject() && len(s.Terms) <= maxPlainTerms && (s.Has(english.IsValue) || s.Signals())
}

// NeedsMeaning reports whether a claim may change a fact in other words, and so is worth the embedding model's time.
// A table's cell, a claim about an identifier and a long remark are left to their words.
func NeedsMeaning(claim Claim) bool {
	s := english.Parse(claim.Content)
	switch {
	case len(s.Terms) > maxTalkTerms:
		return false
	case s.TellsOfChange():
		return true
	}
	coded := s.Has(func(t *english.Term) bool { return t.InTopic && isCoded(t) })
	plain := s.Copular && s.NamesSubject()
	return !coded && !plain && (s.Has(english.IsValue) || !claim.InPassing)
}

// SubjectOfFigure returns the names in a claim that only gives a figure of a named thing: "Acme has 60 seats". It is
// empty for any other claim.
func SubjectOfFigure(claim Claim) string {
	s := english.Parse(claim.Content)
	if s.TellsOfChange() || !s.Has(english.IsAmount) {
		return ""
	}
	names := s.Subject().Without(func(t *english.Term) bool { return !t.Identifies() })
	return strings.Join(lists.Map(names, func(t *english.Term) string { return t.Text }), " ")
}
