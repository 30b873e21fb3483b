package claims

import (
	"slices"
	"strings"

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
	s := parse(claim.Content)
	found := queriesOf(s)
	coded := s.has(func(t *term) bool { return t.inTopic && isCoded(t) })
	// A plain statement about a named thing is found by that name.
	plain := s.namesSubject() && !s.tellsOfChange() && !opensWithPlural(s)
	// A change in other words may keep any one word of its fact. Names are the likeliest.
	for _, wanted := range []func(*term) bool{(*term).identifies, isWord} {
		for i := range s.terms {
			t := &s.terms[i]
			if wanted(t) && !coded && (t.identifies() || !plain) && len(found) < maxQueries+maxLoneWords &&
				!slices.Contains(found, t.text) {
				found = append(found, t.text)
			}
		}
	}
	// One with no subject may have only its verb in common with its fact, and in another word: ship and delivery.
	if verb := slices.IndexFunc(s.terms, func(t term) bool { return t.themes != 0 }); verb >= 0 && s.isVague() {
		for _, word := range lists.First(known().kindred(s.terms[verb].themes), maxLoneWords) {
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
func opensWithPlural(s *statement) bool {
	subject := s.subject()
	return len(subject) == 1 && subject[0] == &s.terms[0] && isPlural(subject[0].text)
}

func queriesOf(s *statement) []string {
	var words, topic, rest terms
	for i := range s.terms {
		t := &s.terms[i]
		if t.kind > code && !isCoded(t) || t.kind == code && !t.inTopic && s.shaped && !isItem(t) {
			continue
		}
		words = append(words, t)
		if t.inTopic {
			topic = append(topic, t)
		} else {
			rest = append(rest, t)
		}
	}
	var found []string
	search := func(ts terms) {
		texts := make([]string, min(len(ts), maxQueryWords))
		for i := range texts {
			texts[i] = ts[i].text
		}
		if query := strings.Join(texts, " "); query != "" && !slices.Contains(found, query) && len(found) < maxQueries {
			found = append(found, query)
		}
	}
	plain := func(t *term) bool { return !isWord(t) || isLight(t) }
	if len(topic) == 0 {
		// With no subject to go by, a changed word may be anywhere, so each part is tried alone.
		search(words)
		search(words.without(func(t *term) bool { return !isWord(t) }))
		for part := range slices.Chunk(words, min(max(len(words)/3, 1), 2)) {
			search(part)
		}
	} else {
		search(slices.Concat(topic, rest.without(plain)))
		search(topic)
		search(strongest(topic))
		// A fact about another identifier is about another thing.
		if !topic.any(isCoded) {
			search(terms{topic[len(topic)-1]})
			search(terms{topic[0]})
			// The fact's subject may be in what this claim says of its own.
			if len(rest) > 1 || len(rest) == 1 && (s.valueFirst || !isName(rest[0])) {
				search(rest[max(len(rest)-2, 0):].without((*term).isVerbForm))
			}
			// A duty's last holder has another name.
			if i := slices.IndexFunc(rest, isPost); i >= 0 && topic.all(isName) {
				search(rest[i : i+1])
			}
			if i := slices.IndexFunc(rest, isItem); i >= 0 {
				search(rest[i : i+1])
			}
		}
	}
	if len(topic) == 1 {
		for _, synonym := range known().synonyms[topic[0].key] {
			if stem(synonym) != stem(strings.ToLower(topic[0].text)) {
				search(terms{{text: synonym}})
			}
		}
	}
	return found
}

// strongest returns the part of a topic that another wording is likeliest to keep: its identifier, or its last name.
func strongest(topic terms) terms {
	if i := slices.IndexFunc(topic, isCoded); i >= 0 {
		return topic[i : i+1]
	}
	for end := len(topic); end > 0; end-- {
		if isName(topic[end-1]) {
			start := end - 1
			for start > 0 && !topic[start].opens && isName(topic[start-1]) {
				start--
			}
			return topic[start:end]
		}
	}
	return topic.without(isLight)
}

// NeedsContext reports whether a claim names nothing and may yet be a change, so that only what was said lately can
// show what it is about: "it'll ship on 22 January".
func NeedsContext(claim Claim) bool {
	s := parse(claim.Content)
	return !s.namesSubject() && len(s.terms) <= maxPlainTerms && (s.has(isValue) || s.signals())
}

// NeedsMeaning reports whether a claim may change a fact in other words, and so is worth the embedding model's time.
// A table's cell, a claim about an identifier and a long remark are left to their words.
func NeedsMeaning(claim Claim) bool {
	s := parse(claim.Content)
	switch {
	case len(s.terms) > maxTalkTerms:
		return false
	case s.tellsOfChange():
		return true
	}
	coded := s.has(func(t *term) bool { return t.inTopic && isCoded(t) })
	plain := s.copular && s.namesSubject()
	return !coded && !plain && (s.has(isValue) || !claim.InPassing)
}

// SubjectOfFigure returns the names in a claim that only gives a figure of a named thing: "Acme has 60 seats". It is
// empty for any other claim.
func SubjectOfFigure(claim Claim) string {
	s := parse(claim.Content)
	if s.tellsOfChange() || !s.has(isAmount) {
		return ""
	}
	names := s.subject().without(func(t *term) bool { return !t.identifies() })
	return strings.Join(lists.Map(names, func(t *term) string { return t.text }), " ")
}
