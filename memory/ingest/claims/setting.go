package claims

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"stale/memory/ingest/internal/lazy"
	"stale/memory/ingest/mailtext"
)

// A claim that does not name its subject takes one from its setting, and is worded "Acme contract / The fee is $5".

const (
	settingMark     = " / "
	maxSettingBytes = 120
)

// cutSetting returns a statement's setting, which may be empty, and the rest of it.
func cutSetting(text string) (setting, rest string) {
	setting, _, found := strings.Cut(text[:min(len(text), maxSettingBytes+len(settingMark))], settingMark)
	if !found || setting == "" || !capitalised(setting) && !isDigit(setting[0]) {
		return "", text
	}
	rest = text[len(setting)+len(settingMark):]
	// In "We sold 1,500 / day" the mark is a part of the sentence.
	grammar := slices.ContainsFunc(readTerms(setting), func(t term) bool {
		return t.role == is || t.role == was || t.role == has || t.role == will || t.role == colon || t.isPastForm()
	})
	if grammar || !strings.Contains(rest, " ") && !strings.Contains(rest, ":") {
		return "", text
	}
	return setting, rest
}

func withSetting(setting, content string) string {
	if setting == "" {
		return content
	}
	return setting + settingMark + content
}

// namesIn returns the terms of a title that tell its subject from others: "Acme" in "Acme price list, May 2027 (v2)".
// Titles are capitalised at will, so any word that is not a usual one counts as a name.
func namesIn(title string) []term {
	var names []term
	for _, t := range readTerms(strings.ToLower(title)) {
		usual := t.sense != sense{} || known().usual[t.key] || len(t.text) < 2
		version := t.kind == code && t.text[0] == 'v' || t.kind == number && len(t.key) < 3 && !t.label
		if t.role != "" || t.kind == word && usual || version || t.kind > number || t.kind == period {
			continue
		}
		if t.kind == word {
			t.kind = name
		}
		t.label = t.kind == number
		t.inTopic, t.inSetting, t.opens = true, true, len(names) == 0
		names = append(names, t)
	}
	return names
}

// asSetting returns a title as it is to stand before a claim, or "" if it names no subject.
func asSetting(title string) string {
	title = strings.Join(strings.Fields(strings.NewReplacer(":", " ", settingMark, ", ").Replace(title)), " ")
	title = upperFirst(strings.Trim(title, `#*_.,!?-"' `))
	if setting, _ := cutSetting(withSetting(title, "a b")); len(namesIn(setting)) == 0 {
		return ""
	}
	return title
}

func upperFirst(text string) string {
	for _, first := range text {
		return string(unicode.ToUpper(first)) + text[len(string(first)):]
	}
	return text
}

// fileTitle reads "acme_prices.csv" as "acme prices".
func fileTitle(fileName string) string {
	title := strings.NewReplacer("_", " ", "-", " ", ".", " ").Replace(strings.TrimSuffix(fileName, path.Ext(fileName)))
	return copyNumber().ReplaceAllString(title, "")
}

// fileSetting names a document that has nothing but its file's name to tell it from others, such as contract2.pdf.
func fileSetting(fileName string) string { return asSetting(strings.ReplaceAll(fileName, " ", "_")) }

var (
	asidePreposition = lazy.Regexp(`(?i)\b(?:in|via|per|by|hi|hello|dear|thanks) $`)
	copyNumber       = lazy.Regexp(` ?\(\d+\)$`)
	// namePhrase is a run of capitalised words, or a noun with the number that labels it.
	namePhrase = lazy.Regexp(
		`\p{Lu}[\pL\d&-]*(?:\.\pL+)*(?: (?:& )?\p{Lu}[\pL\d&-]*)*(?: #?\d{3,}\b)?|\b\p{Ll}{3,} #?\d{5,}\b`,
	)
)

// namedIn returns the names that a later sentence may be about. If the sentence's subject has one, it is the only one.
func namedIn(sentence string) []string {
	s := parse(sentence)
	var all, subject []string
	for _, phrase := range namePhrase().FindAllString(sentence[:min(len(sentence), mailtext.MaxMarkerBytes)], -1) {
		first, rest, _ := strings.Cut(phrase, " ")
		if p, grammar := known().phraseAt(pieces{{lower: strings.ToLower(first)}}); grammar && p.role != "" {
			phrase = rest
		}
		names := namesIn(phrase)
		if len(names) == 0 || isAside(sentence, phrase) {
			continue
		}
		at := slices.IndexFunc(s.terms, func(t term) bool { return t.key == names[0].key && t.identifies() })
		// A sentence's first word has a capital whatever it is, so it is a name only if it is the subject.
		if at < 0 || strings.HasPrefix(sentence, phrase) && !s.terms[at].inTopic && !strings.Contains(phrase, " ") {
			continue
		}
		all = append(all, phrase)
		if s.terms[at].inTopic {
			subject = append(subject, phrase)
		}
	}
	if len(subject) > 0 {
		return subject[:1]
	}
	return all
}

// isAside reports whether a name is that of whoever is spoken to, or of a place or a tool: "Kim, it is in Sitara".
func isAside(sentence, name string) bool {
	before, after, _ := strings.Cut(sentence, name)
	spokenTo := (before == "" || strings.HasSuffix(before, ", ")) &&
		(strings.HasPrefix(after, ",") || strings.HasPrefix(after, " -") || strings.Trim(after, ".!?") == "")
	return spokenTo || asidePreposition().MatchString(before)
}

// namesSubject reports whether the statement says which thing it is about, and not only what sort.
func (s *statement) namesSubject() bool {
	return slices.ContainsFunc(s.terms, func(t term) bool { return t.inTopic && t.identifies() })
}

// isVague reports whether the statement's subject could be anyone's: "the price", but not "the renewal price".
func (s *statement) isVague() bool { return !s.namesSubject() && len(s.part(true)) <= 1 }

// mentions reports whether the statement has one of the names in a setting.
func (s *statement) mentions(setting string) bool {
	return slices.ContainsFunc(namesIn(setting), func(name term) bool {
		return slices.ContainsFunc(s.terms, func(t term) bool { return t.key == name.key && !isYear(t.key) })
	})
}

// SameDocument reports whether two files with one name are versions of one document, because they are mostly about the
// same things. Two customers' price lists are not, though each is called prices.csv.
func SameDocument(earlier, later Message) bool {
	was, is := topicsOf(earlier), topicsOf(later)
	shared := 0
	for topic := range is {
		if was[topic] {
			shared++
		}
	}
	return 2*shared >= min(len(was), len(is))
}

func topicsOf(message Message) map[string]bool {
	topics := map[string]bool{}
	for _, claim := range Extract(message) {
		topics[Topic(claim.Content)] = true
	}
	return topics
}

// Topic returns a text that is equal for two statements about the same attribute of the same subject.
func Topic(content string) string {
	s := parse(content)
	if s.shaped && len(s.subject()) > 0 {
		s.terms = s.part(true)
	}
	var keys []string
	for _, t := range s.terms {
		if t.inTopic || !isValue(&t) {
			keys = append(keys, t.key)
		}
	}
	return strings.Join(keys, " ")
}
