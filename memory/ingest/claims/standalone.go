package claims

import (
	"cmp"
	"fmt"
	"net/mail"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"stale/memory/ingest/internal/english"
	"stale/memory/ingest/internal/lazy"
	"stale/memory/ingest/internal/sentence"
)

// These rewrite what a sentence takes from its setting, so that its claim stands alone.

var (
	subjectOf   = lazy.Regexp(`^(.{1,60}?) (?:is|are|was|were|has|have|will|costs?|now)\b`)
	thirdPerson = anchored(`(it|he|she|they|this|that)(['’]s)? `, `(its|his|her|their) `)
	firstPerson = lazy.Regexp(
		`\b[Mm]y\b|\bI(?:['’](m|ve|ll|d)\b| ((?:just|also|now|still|already|currently|only) )?([a-z]+(?:['’]t)?))`,
	)
	// speakerLabel opens a turn of a transcript, after its time if it has one.
	speakerLabel = lazy.Regexp(
		`^(?:\[?[\d:]{4,8}\]? )?(\p{Lu}[\pL.'’-]*(?: [\p{Lu}\d][\pL.'’-]*){0,2})(?: \([^)]{1,40}\))?:\s+`,
	)
	ownWord = lazy.Regexp(`\bI\b|(?i:\b(?:my|we|our)\b)`)
	// happensOnce tells "the trial ends in two weeks" from "orders arrive in 3 days".
	happensOnce = lazy.Regexp(
		`\b(?:ends|expires|starts|begins|renews|closes|opens|launches|arrives|ships|is|due|out|up) $`,
	)
	relative = lazy.Regexp(
		`(?i)\b(?:(?:the )?day after tomorrow|today|tonight|tomorrow|yesterday|in (?:\d{1,3}|a|one|two|three|four|five|six) (?:day|week|month)s?|` +
			`(?:this|next|last) (?:week|month|year|(?:mon|tues|wednes|thurs|fri|satur|sun)day))\b(?:['’]s)?`,
	)
	leadsToDate = lazy.Regexp(
		`(?i)(?:\b(?:in|on|at|of|to|into|from|by|for|with|until|till|before|after|since|than|through|throughout|during|over|between|around|about|` +
			`effective|starting|early|late|mid|all|as|and|or|not)|[:=(>→–—-])\s*$`,
	)
	opensWithVerb = anchored(` (?:is|was|will|has|marks)\b`)
	dayOffsets    = map[string]int{"today": 0, "tonight": 0, "tomorrow": 1, "yesterday": -1, "day": 2, "the": 2}
	stepOffsets   = map[string]int{"this": 0, "next": 1, "last": -1}
)

// titleOf returns the subject of a whole message: a document's title or else its file's name, or a reply's subject.
func titleOf(message Message, passages []passage) string {
	first, _, _ := strings.Cut(strings.TrimSpace(message.Text), "\n")
	if repeated, quoted := strings.CutPrefix(first, "> "); quoted && subjectLine().MatchString(repeated) {
		return asSetting(withoutAsides(repeated))
	}
	if !isDocument(message.FileName) {
		return ""
	}
	// "Acme contract" is a title, and "Acme" may be the first of several sections.
	if title := asSetting(first); title != "" && len(passages) > 0 && (isHeading(first) || passages[0].heading == title) &&
		(len(english.NamesIn(title)) < len(strings.Fields(title)) || passages[len(passages)-1].heading == title) {
		return title
	}
	return asSetting(fileTitle(message.FileName))
}

// HasSubjectLine reports whether a text opens as a mail or a document does.
func HasSubjectLine(text string) bool {
	return strings.HasPrefix(text, "# ") || subjectLine().MatchString(strings.TrimPrefix(sentence.Window(text), "> "))
}

func isDocument(fileName string) bool { return fileName != "" && !isMail(fileName) }

func isMail(fileName string) bool {
	extension := strings.ToLower(path.Ext(fileName))
	return extension == ".eml" || extension == ".msg"
}

// speakersOf returns the labels of a transcript, which are those whose lines say "I" or "we".
func speakersOf(text string, passages []passage) map[string]bool {
	speakers := map[string]bool{}
	for _, p := range passages {
		said := text[p.start:p.end]
		turn := speakerLabel().FindStringSubmatch(said)
		if turn != nil && withoutAsides(turn[0]) != "" && ownWord().MatchString(said[len(turn[0]):]) {
			speakers[turn[1]] = true
		}
	}
	return speakers
}

// noteNames remembers what a sentence names, for the sentences after it. One that names nothing leaves that as it was.
func (e *extractor) noteNames(sentence string) {
	named := namedIn(sentence)
	isParty := e.isField && namesParty().MatchString(sentence)
	e.justNamed = len(named) > 0 && (!e.isField || isParty)
	if e.justNamed {
		e.named = named
		e.namedPerson = len(named) == 1 && mayBePerson(named[0], sentence)
	}
	if isParty {
		e.party = asSetting(strings.Join(named, ", "))
	}
}

var namesParty = anchored(`(?:customer|client|vendor|supplier|company|account|project|name)(?: name)?:`)

// lowerFirstWord takes a sentence's first word for a plain one, despite its capital, if it is a field's label, a usual
// word, or one that the message also has in lower case.
func (e *extractor) lowerFirstWord(content string, s *english.Statement) {
	if len(s.Terms) == 0 || !english.IsName(&s.Terms[0]) || !strings.HasPrefix(content, s.Terms[0].Text) {
		return
	}
	first := &s.Terms[0]
	if e.isField || english.Known().Usual[first.Key] || e.plainWords()[strings.ToLower(first.Text)] {
		first.Kind = english.Word
	}
}

// plainWordsOf returns the words that a text has in lower case.
func plainWordsOf(text string) map[string]bool {
	words := map[string]bool{}
	for word := range strings.FieldsSeq(text) {
		if !english.Capitalised(word) {
			words[strings.TrimRight(word, ".,;:!?")] = true
		}
	}
	return words
}

// settingFor returns what a claim needs to say which thing it is about, or "" if it says so itself.
func (e *extractor) settingFor(content string, s *english.Statement) string {
	var parts []string
	add := func(part string) {
		known := slices.ContainsFunc(parts, func(earlier string) bool { return strings.Contains(earlier, part) })
		if part != "" && !known && !mentionsSetting(s, part) {
			parts = append(parts, part)
		}
	}
	inDocument := isDocument(e.FileName)
	if inDocument {
		// Two customers' price lists have the same rows, so even a claim that names its row needs the title.
		add(e.title)
	}
	if !s.NamesSubject() {
		heading := cmp.Or(e.heading, e.title)
		add(heading)
		topic := len(s.Part(true))
		followsOn := len(e.named) <= 2 && topic > 0 && topic <= 2 && !s.Loose && !s.Has(english.IsName)
		switch {
		case e.isField && e.party != "" && !namesParty().MatchString(content):
			add(e.party)
		case followsOn && (e.justNamed && !inDocument || heading == ""):
			add(asSetting(strings.Join(e.named, ", ")))
		}
		if len(parts) == 0 && inDocument && !s.Has(english.IsName) {
			add(fileSetting(e.FileName))
		}
		if len(parts) == 0 && e.isField && !s.Has(english.IsAmount) && !s.Has(english.IsTime) && len(s.Part(true)) > 0 {
			add(asSetting(nameOf(e.Author)))
		}
	}
	setting := strings.Join(parts, ", ")
	if own, _ := english.CutSetting(content); own != "" || len(setting) > english.MaxSettingBytes {
		return ""
	}
	return setting
}

// withSubject puts the previous sentence's subject, or the name that it mentions, in place of an opening pronoun.
func (e *extractor) withSubject(content string) (named string, sure bool) {
	pronoun := thirdPerson().FindStringSubmatch(content)
	if pronoun == nil || !opensWithPronoun(content) {
		return content, true
	}
	word := strings.ToLower(pronoun[1] + pronoun[3])
	rest := content[len(pronoun[0]):]
	subject := ""
	if thing := subjectOf().FindStringSubmatch(e.previous); thing != nil && strings.HasPrefix(word, "it") {
		subject = thing[1]
		sure = !leansOnContext(subject+" ") && !speaker().MatchString(subject) && len(namedIn(e.previous)) == 1
	} else if len(e.named) == 1 && (strings.HasPrefix(word, "the") || isHeOrShe(word) && e.namedPerson) {
		subject, sure = e.named[0], true
	} else if len(e.named) == 0 && strings.HasPrefix(word, "the") {
		subject = onlyName(cmp.Or(e.heading, e.title))
		sure = subject != ""
	}
	switch verb, after, _ := strings.Cut(rest, " "); {
	case subject == "":
		return content, false
	case pronoun[2] != "":
		return subject + " is " + rest, sure
	case pronoun[3] != "":
		return subject + "'s " + rest, sure
	case word == "they":
		return subject + " " + singular(verb) + " " + after, sure
	}
	return subject + " " + rest, sure
}

func isHeOrShe(word string) bool { return slices.Contains([]string{"he", "she", "his", "her"}, word) }

var (
	// someoneUnnamed finds the person whom a later "he" is likelier to mean than any name beside it.
	someoneUnnamed = lazy.Regexp(`(?i)\b(?:he|she|him|his|her)\b`)
	leadsToPlace   = lazy.Regexp(`(?i)\b(?:from|of|at|on|the|an?) $`)
)

// mayBePerson turns down a place, a product, and a title or a team that is written with capitals: "Senior Specialist".
func mayBePerson(name, sentence string) bool {
	const mostWords = 3
	before, _, _ := strings.Cut(sentence, name)
	s := english.Parse(name)
	return len(s.Terms) <= mostWords && !s.Has(isPost) && len(english.NamesIn(name)) >= len(s.Terms)-1 &&
		!someoneUnnamed().MatchString(before) && !leadsToPlace().MatchString(before)
}

// onlyName returns the one name in a title, as it is written there.
func onlyName(title string) string {
	var names []string
	for word := range strings.FieldsSeq(title) {
		if len(english.NamesIn(word)) > 0 {
			names = append(names, word)
		}
	}
	if name := strings.Join(names, " "); strings.Contains(title, name) {
		return name
	}
	return ""
}

var singulars = map[string]string{
	"am": "is", "are": "is", "m": "is", "were": "was", "have": "has", "ve": "has", "ll": "will", "d": "would",
	"do": "does", "go": "goes", "don't": "doesn't", "haven't": "hasn't", "aren't": "isn't",
}

// singular gives a verb the form that it has after a name.
func singular(verb string) string {
	if form, irregular := singulars[strings.ReplaceAll(verb, "’", "'")]; irregular {
		return form
	}
	t := english.WordTerm(verb)
	t.Text = verb
	p, grammar := english.Known().PhraseAt(english.Pieces{{Lower: verb}})
	switch {
	case t.IsPastForm(), grammar && p.Role != "" && p.Role != english.Moved, unchanging().MatchString(verb):
		return verb
	case strings.HasSuffix(verb, "s"),
		strings.HasSuffix(verb, "sh"),
		strings.HasSuffix(verb, "ch"),
		strings.HasSuffix(verb, "x"):
		return verb + "es"
	case strings.HasSuffix(verb, "y") && len(verb) > 1 && !strings.ContainsAny(verb[len(verb)-2:], "aeiou"):
		return strings.TrimSuffix(verb, "y") + "ies"
	}
	return verb + "s"
}

var unchanging = anchored(
	`(?:can|cannot|could|may|might|must|should|would|put|set|cut|found|thought|\pL+ly|\pL+['’]t)$`,
)

func nameOf(author string) string {
	if address, err := mail.ParseAddress(author); err == nil && address.Name != "" {
		return address.Name
	}
	return author
}

// authorOf returns whom "I" is to stand for in a sentence. In a letter most such sentences tell of the writer's day, and
// under one name they would all seem to bear on each other. So only a sum, an account or brief news is put to that name.
func (e *extractor) authorOf(sentence string) string {
	if !e.isConversation || !e.hasSubject || e.Author == "" {
		return e.Author
	}
	s := english.Parse(sentence)
	if s.Has(isMoney) || s.Has(isLong) || s.Announces && len(s.Terms) <= maxPlainTerms {
		return e.Author
	}
	return ""
}

// withAuthor names the speaker, so that one person's "my number" is not taken for another's.
func withAuthor(content, author string) string {
	if author == "" || len(author) > 200 || !strings.Contains(content, "I") && !strings.Contains(content, "y ") {
		return content
	}
	author = nameOf(author)
	return firstPerson().ReplaceAllStringFunc(content, func(found string) string {
		if found[0] != 'I' {
			return author + "'s"
		}
		parts := firstPerson().FindStringSubmatch(found)
		return author + " " + parts[2] + singular(parts[1]+parts[3])
	})
}

const dayLayout = "2 January 2006"

// withDates spells out "tomorrow" and the like. It is not sure of a "next Friday" that could be either of two.
func withDates(content string, sent time.Time) (dated string, sure bool) {
	lower := strings.ToLower(content)
	mentions := func(word string) bool { return strings.Contains(lower, word) }
	if sent.IsZero() || !slices.ContainsFunc([]string{"day", "tomorrow", "tonight", "week", "month", "year"}, mentions) {
		return content, true
	}
	var out strings.Builder
	done := 0
	sure = true
	for _, at := range relative().FindAllStringIndex(content, -1) {
		found := content[at[0]:at[1]]
		before := strings.ToLower(content[max(0, at[0]-4):at[0]])
		// "USA Today" is a name, and "the last year" and "ships in 3 days" are spans.
		if at[0] > 0 && english.Capitalised(found) || before == "the " ||
			strings.HasPrefix(found, "in ") && english.Parse(content).Tense != english.Future &&
				!happensOnce().MatchString(content[:at[0]]) {
			continue
		}
		phrase, possessive := strings.CutSuffix(strings.ReplaceAll(strings.ToLower(found), "’", "'"), "'s")
		text, certain := resolve(strings.Fields(phrase), sent)
		if possessive {
			text = "the " + strings.TrimPrefix(text, "the ")
		} else if standsAsAdverb(content[:at[0]], content[at[1]:]) {
			text = prepositionFor(phrase) + text
		}
		if at[0] == 0 && english.Capitalised(found) {
			text = strings.ToUpper(text[:1]) + text[1:]
		}
		out.WriteString(content[done:at[0]] + text)
		done = at[1]
		sure = sure && certain
	}
	return out.String() + content[done:], sure
}

// standsAsAdverb reports whether a date between two texts needs a preposition, which "last month" did without.
func standsAsAdverb(before, after string) bool {
	if strings.TrimSpace(before) == "" {
		return !opensWithVerb().MatchString(after)
	}
	return !leadsToDate().MatchString(before[max(0, len(before)-16):])
}

func prepositionFor(phrase string) string {
	switch unit := phrase[strings.LastIndexByte(phrase, ' ')+1:]; {
	case strings.HasPrefix(phrase, "in "):
		return ""
	case unit == "week", unit == "month", unit == "year":
		return "in "
	}
	return "on "
}

func resolve(words []string, sent time.Time) (text string, sure bool) {
	day := func(offset int) string { return sent.AddDate(0, 0, offset).Format(dayLayout) }
	if offset, found := dayOffsets[words[0]]; found {
		return day(offset), true
	}
	if words[0] == "in" {
		n, err := strconv.Atoi(words[1])
		if err != nil {
			n = max(english.SmallWords[words[1]], 1)
		}
		if strings.HasPrefix(words[2], "month") {
			return "in " + monthAfter(sent, n), true
		}
		if strings.HasPrefix(words[2], "week") {
			n *= 7
		}
		return "on " + day(n), true
	}
	step := stepOffsets[words[0]]
	sinceMonday := (int(sent.Weekday()) + 6) % 7
	switch words[1] {
	case "week":
		return "the week of " + day(7*step-sinceMonday), true
	case "month":
		return monthAfter(sent, step), true
	case "year":
		return fmt.Sprint(sent.Year() + step), true
	}
	ahead := (english.Weekdays[words[1]] - 1 - int(sent.Weekday()) + 7) % 7
	switch {
	case step < 0:
		return day(ahead - 7), true
	case step > 0 && sinceMonday+ahead < 7:
		return day(ahead + 7), ahead == 0
	}
	return day(ahead), true
}

func monthAfter(sent time.Time, months int) string {
	return time.Date(sent.Year(), sent.Month()+time.Month(months), 1, 0, 0, 0, 0, time.UTC).Format("January 2006")
}
