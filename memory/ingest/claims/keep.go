package claims

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"stale/memory/ingest/internal/english"
	"stale/memory/ingest/internal/lazy"
	"stale/memory/ingest/internal/sentence"
	"stale/memory/ingest/mailtext"
	"stale/memory/lists"
)

// These rules decide which sentences are worth keeping as facts.

const (
	// maxFactTerms is as long as a fact can be. Anything longer is several, or a table that has lost its lines.
	maxFactTerms = 20
	// maxPlainTerms is as long as a fact in a conversation can be that has no value: "Dana approves travel expenses".
	maxPlainTerms = 6
	// maxTalkTerms is as long as one with a value can be.
	maxTalkTerms = 14
)

var (
	// pointsElsewhere finds words that stand for something outside the sentence.
	pointsElsewhere = lazy.Regexp(
		`(?i)\b(?:these|those|here|attach\w*|enclosed|following|as follows|the same|the others?|` +
			`(?:the|see|listed|shown|mentioned) (?:above|below)|(?:above|below)(?:[.,:]|$| is| are)|that one|(?:of|on|for|do|about) that(?:[.,]|$)|` +
			`in question|^(?:all|some|both|most|none|each) of the|^(?:first|second|third|next) is|he|she|him|they|them|it[.,]|it$)(?:\b|$| )`,
	)
	pointsAtThis = lazy.Regexp(`(?i)\bthis\b( (?:week|weekend|month|quarter|year|morning|afternoon|evening|\pL+day)\b)?`)
	addressee    = lazy.Regexp(`(?i)\b(?:you|your|yours|let me|let us|let['’]s|please|pls)\b`)
	// narrates finds a writer telling of their own thoughts, talks and errands.
	narrates = lazy.Regexp(
		`(?i)\b(?:i|we)(?:['’]\pL+)?(?: (?:am|are|was|were|have|had|will|would|do|did|don['’]t|didn['’]t|haven['’]t|not|just|also|still|really|already|been|be|can|can['’]t|should|probably))* ` +
			`(?:think\w*|thought|know|knew|need\w*|want\w*|hop\w+|wish|like|love|bet|guess|feel|wonder\w*|suggest|understand|remember|forgot|` +
			`talk\w*|spoke|told|tell|ask\w*|call\w*|sen[dt]\w*|forward\w*|fax\w*|e-?mail\w*|tr(?:y|ied|ying)|notic\w+|check\w*|look\w*|see|saw|` +
			`show\w*|mention\w*|apologi\w+|appreciate|went|going|gonna|get|getting|keep you|working|sure|sorry|glad|happy|afraid)\b`,
	)
	// sympathy opens a sentence that is no fact, but often gives news: "Congratulations to Oskar on his promotion".
	sympathy = anchored(`(?:congrats|congratulations|sorry|apologies)\b`)
	// goesOn opens a sentence that is the end of a thought, or whose writer left themselves out.
	goesOn = anchored(`(?:and|but|or|then|because|which|need|remember|yes|yeah)\b`, `will \pL+ (?:it|that)\b`)
	// feedLine is how a bot reports an event: a link, and then a note on it.
	feedLine       = lazy.Regexp(`^<?https?://\S+(?:[>:]| *$)|^<https?://[^>]*>$`)
	looksLikeCode  = lazy.Regexp(`\w=[^\s=]|=20\b|[,{};]$|^[A-Z]+_[A-Z_]+:|^[A-Z_]+ = `)
	signatureField = anchored(`(?:tel|phone|fax|pager|cell|mobile|direct|office|\pL-?mail)\.?: ?(?:[+(\d]|\S+@)`)
	nextNumber     = lazy.Regexp(`\S \d\d?\.$`)
	advertises     = lazy.Regexp(`\b(?:SAVE|FREE)\b|(?i:\b(?:order|buy|shop|subscribe) (?:now|today)\b|\blimited.time\b)`)
	aside          = anchored(`\(.*\)$`, `for (?:instance|example)\b|example:`)
	unnamedWriter  = lazy.Regexp(`(?:^| )(?:I(?:['’]\pL+| \p{Ll})|me\b)`)
	// speaksOfWriter finds what is left where no author is known.
	speaksOfWriter = lazy.Regexp(`\b[Mm]y\b`)
	courtesy       = lazy.Regexp(`(?i)\b(?:thanks|regards|fyi|hi|hello|dear|our|us)\b`)
	speaker        = lazy.Regexp(`\bI\b|(?i:\b(?:we|me|my)\b)`)
	boilerplate    = lazy.Regexp(
		`(?i)\b(?:all rights reserved|copyright|intended recipient|privileged|unsubscribe|click|disclaimer|` +
			`do not reply|automatically generated|outside (?:of )?(?:the|your) organi[sz]ation|external (?:e-?mail|sender)|virus\w*)\b|©|[*=_~-]{4}`,
	)
)

func isLongText(lines []mailtext.Line) bool {
	const fewWords = 25
	return len(strings.Fields(openingOf(lines))) > fewWords
}

func speaksToSomeone(lines []mailtext.Line) bool {
	text := openingOf(lines)
	return addressee().MatchString(text) || speaker().MatchString(text) || courtesy().MatchString(text)
}

func openingOf(lines []mailtext.Line) string {
	return sentence.Window(strings.Join(lists.Map(lines, func(l mailtext.Line) string { return l.Text }), " "))
}

// isNoise reports whether a sentence is a banner, a fragment or the lead to a list, and so no claim at all.
func isNoise(said string, s *english.Statement) bool {
	return !informs(s) || boilerplate().MatchString(said) || strings.HasSuffix(said, ":")
}

// worthKeeping judges a sentence whose pronouns have been replaced, as far as they could be. said is how it was written.
func (e *extractor) worthKeeping(content, said string, s *english.Statement) bool {
	values := 0
	for i := range s.Terms {
		if english.IsValue(&s.Terms[i]) && !english.IsPeriod(&s.Terms[i]) {
			values++
		}
	}
	switch {
	case s.Commands,
		speaksOfWriter().MatchString(content) && e.isConversation,
		s.Loose && !s.Has(english.IsValue) && e.isConversation,
		isTalk(content, said):
		return false
	case e.FileName != "" && !e.isConversation && s.Shaped:
		return true
	case feedLine().MatchString(said),
		logsActivity(said, s),
		values == 0 && goesOn().MatchString(said),
		e.sentences > 2 && isDebris(said, s):
		return false
	case e.isLong && e.party == "" && signatureField().MatchString(said):
		return false
	case len(s.Terms) > maxFactTerms, values > maxFactValues, strings.Count(said, ": ") > 1 && e.sentences > 2:
		return false
	case !s.Shaped:
		// With no verb it is a note, a fragment, or a sentence in another language.
		fragment := values == 0 &&
			(!s.Has(english.IsWord) || e.sentences > 2 && s.Has(func(t *english.Term) bool { return t.Link != "" }))
		fragment = fragment || e.sentences > 2 && english.IsAmount(&s.Terms[0]) && !e.isItem
		if last, _ := utf8.DecodeLastRuneInString(said); e.sentences > 2 && !unicode.Is(unicode.Sentence_Terminal, last) {
			fragment = !s.Has(isMoney) && !s.Has(english.IsTime) && !e.isItem || fragment
		}
		return 2*values <= len(s.Terms) && !fragment && (!e.isConversation || e.isItem && s.Has(isFigureOrDay))
	case !e.isConversation:
		return true
	}
	named := s.Has((*english.Term).Identifies) || e.settingFor(content, s) != ""
	return values < maxFactValues && isForTheRecord(s, content, named)
}

// logsActivity reports whether a sentence only says what someone did, and links to it or to them, as bots do:
// "Ann uploaded a file: https://…".
func logsActivity(said string, s *english.Statement) bool {
	return chatLink().MatchString(said) && (s.Tense == english.Past || s.Has((*english.Term).IsPastForm)) &&
		!s.Has(isMoney) && !s.Has(english.IsTime) && !givesAddress().MatchString(said)
}

var (
	chatLink     = lazy.Regexp(`https?://|^<@\w`)
	givesAddress = lazy.Regexp(`(?i)\b(?:is|are|now|moved|changed|switched|migrated|relocated|renamed)\b`)
)

// isUnfit reports whether a sentence of a conversation cannot be a fact, whatever it means.
func isUnfit(content, said string, s *english.Statement) bool {
	return s.Commands || speaksOfWriter().MatchString(content) || isTalk(content, said) || isCutShort(content) ||
		isDebris(said, s) || goesOn().MatchString(said) || strings.Count(said, ": ") > 1
}

// isDebris reports whether a sentence of a longer message is code, an advertisement, an aside or a piece of a list.
func isDebris(said string, s *english.Statement) bool {
	// A numbered list that has lost its lines ends each item with the next one's number: "Eric Bass 8."
	last := &s.Terms[len(s.Terms)-1]
	afterValue := len(s.Terms) > 1 && english.IsValue(&s.Terms[len(s.Terms)-2])
	endsInNumber := nextNumber().MatchString(said) && last.Kind == english.Number && last.Link == "" &&
		(!s.Shaped || afterValue)
	return endsInNumber || looksLikeCode().MatchString(said) || advertises().MatchString(said) || aside().MatchString(said)
}

// maxFactValues keeps out a table that has lost its lines.
const maxFactValues = 5

// isForTheRecord reports whether a sentence of a conversation gives a figure or a date, or says briefly how a named
// thing stands.
func isForTheRecord(s *english.Statement, content string, named bool) bool {
	if len(s.Subject()) == 0 && !speaker().MatchString(content) || isCutShort(content) {
		return false
	}
	if s.Has(isFigureOrDay) || s.Has(isLong) ||
		s.Has(func(t *english.Term) bool { return t.Kind == english.Email || t.Kind == english.Site }) {
		// A day alone makes no fact of an errand: "Joanie called Kara on Monday".
		errand := s.Tense == english.Past && !s.Signals() && !s.Has(english.IsAmount)
		// Nor does a day of the week fix an arrangement in time: "Jo is having lunch with Kara on Monday".
		errand = errand || !s.Has(isDefinite) && (!s.Copular || underWay().MatchString(content))
		return !errand && len(s.Terms) <= maxTalkTerms &&
			(named || s.Has(isMoney) || len(s.Subject()) > 1 && s.Has(english.IsTime))
	}
	stands := s.Tense == english.Present && !underWay().MatchString(content) && strings.HasSuffix(content, ".")
	state := s.Has(func(t *english.Term) bool { return t.States != 0 || t.Is(english.Ending) })
	identified := s.NamesSubject() && !s.Copular && (s.Has(isNamedValue) || s.Has(isDuty)) ||
		s.Copular && (s.Classifies && s.NamesSubject() || s.Has(isNamedValue))
	return len(s.Terms) <= maxPlainTerms && len(s.Subject()) > 0 && (stands && identified || state && len(s.Subject()) > 1)
}

func isCutShort(content string) bool {
	return strings.Count(content, "(") != strings.Count(content, ")") || strings.Count(content, `"`)%2 == 1
}

// isFigureOrDay leaves out "one", which is seldom a count: "one of our goals", "one another".
func isFigureOrDay(t *english.Term) bool {
	return english.IsAmount(t) && (t.Kind != english.Number || t.Text != "one") ||
		english.IsTime(t) && t.Kind != english.Month && !t.InTopic
}

func isDefinite(t *english.Term) bool {
	return english.IsValue(t) && t.Kind != english.Weekday && !english.IsPeriod(t)
}

func isDuty(t *english.Term) bool { return isPost(t) || t.Is(english.Holds) }

func isNamedValue(t *english.Term) bool { return t.Identifies() && !t.InTopic }

func isMoney(t *english.Term) bool { return t.Kind == english.Money || t.Kind == english.Percent }

var underWay = lazy.Regexp(`\b(?:is|are|am) (?:\pL+ )?\pL+ing\b|\b(?:needs?|wants?|thinks?|knows?|says?|can|cannot)\b`)

// isTalk reports whether a sentence asks, narrates, or would not be understood by itself.
func isTalk(content, said string) bool {
	return addressee().MatchString(said) || sympathy().MatchString(said) || narrates().MatchString(said) ||
		leansOnContext(content)
}

func leansOnContext(content string) bool {
	for _, found := range pointsAtThis().FindAllStringSubmatch(content, -1) {
		if found[1] == "" {
			return true
		}
	}
	return pointsElsewhere().MatchString(content) || opensWithPronoun(content) || unnamedWriter().MatchString(content)
}

// opensWithPronoun reports whether a sentence's first word stands for something that was said before.
func opensWithPronoun(content string) bool {
	return leaning().MatchString(content) && !strings.HasPrefix(content, "IT") && !emptyIt().MatchString(content)
}

// informs reports whether there is enough in a statement to be a claim.
func informs(s *english.Statement) bool {
	switch len(s.Terms) {
	case 0:
		return false
	case 1:
		only := &s.Terms[0]
		return s.Shaped &&
			(!english.IsWord(only) && !only.Unsure || s.Signals() || s.Negations > 0 && !s.Loose || s.Loose && only.States != 0)
	case 2:
		return s.Shaped || english.IsValue(&s.Terms[0]) != english.IsValue(&s.Terms[1]) || s.Terms[1].States != 0 ||
			s.Terms[1].Link != "" && (english.IsName(&s.Terms[1]) || s.Terms[0].Is(english.Verb))
	}
	return true
}
