package claims

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"stale/memory/ingest/internal/english"
	"stale/memory/ingest/internal/lazy"
	"stale/memory/ingest/mailtext"
)

// asSetting returns a title as it is to stand before a claim, or "" if it names no subject.
func asSetting(title string) string {
	title = strings.Join(strings.Fields(strings.NewReplacer(":", " ", english.SettingMark, ", ").Replace(title)), " ")
	title = upperFirst(strings.Trim(title, `#*_.,!?-"' `))
	if setting, _ := english.CutSetting(english.WithSetting(title, "a b")); len(english.NamesIn(setting)) == 0 {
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
	s := english.Parse(sentence)
	var all, subject []string
	for _, phrase := range namePhrase().FindAllString(sentence[:min(len(sentence), mailtext.MaxMarkerBytes)], -1) {
		first, rest, _ := strings.Cut(phrase, " ")
		if p, grammar := english.Known().PhraseAt(english.Pieces{{Lower: strings.ToLower(first)}}); grammar && p.Role != "" {
			phrase = rest
		}
		names := english.NamesIn(phrase)
		if len(names) == 0 || isAside(sentence, phrase) {
			continue
		}
		at := slices.IndexFunc(s.Terms, func(t english.Term) bool { return t.Key == names[0].Key && t.Identifies() })
		// A sentence's first word has a capital whatever it is, so it is a name only if it is the subject.
		if at < 0 || strings.HasPrefix(sentence, phrase) && !s.Terms[at].InTopic && !strings.Contains(phrase, " ") {
			continue
		}
		all = append(all, phrase)
		if s.Terms[at].InTopic {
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

// mentionsSetting reports whether the statement has one of the names in a setting.
func mentionsSetting(s *english.Statement, setting string) bool {
	return slices.ContainsFunc(english.NamesIn(setting), func(name english.Term) bool {
		return slices.ContainsFunc(s.Terms, func(t english.Term) bool { return t.Key == name.Key && !english.IsYear(t.Key) })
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
	s := english.Parse(content)
	if s.Shaped && len(s.Subject()) > 0 {
		s.Terms = s.Part(true)
	}
	var keys []string
	for _, t := range s.Terms {
		if t.InTopic || !english.IsValue(&t) {
			keys = append(keys, t.Key)
		}
	}
	return strings.Join(keys, " ")
}
