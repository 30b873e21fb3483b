// Package mailtext tells a sender's own words from the quotations, headers, code and signature around them.
package mailtext

import (
	"strings"
	"unicode"

	"stale/memory/ingest/internal/lazy"
)

// Line is one line of a message without the space around it, and where that begins.
type Line struct {
	Text  string
	Start int
}

func (l Line) End() int { return l.Start + len(l.Text) }

func linesOf(text string) []Line {
	var lines []Line
	for start := 0; start < len(text); {
		raw := text[start:]
		size := len(text) - start
		if end := strings.IndexAny(raw, "\r\n"); end >= 0 {
			size = end + 1
			if strings.HasPrefix(raw[end:], "\r\n") {
				size++
			}
			raw = raw[:end]
		}
		trimmed := strings.TrimSpace(strings.TrimPrefix(raw, "\ufeff"))
		lines = append(lines, Line{trimmed, start + strings.Index(raw, trimmed)})
		start += size
	}
	return lines
}

// MaxMarkerBytes is the longest line that can be a header, a sign-off or the like.
const MaxMarkerBytes = 300

var (
	senderHeaders = wordSet("from von de da van från fra od от 发件人 差出人 보낸사람")
	otherHeaders  = wordSet(
		"to cc bcc sent date subject reply-to an gesendet datum betreff à a para per objet envoyé enviado enviada fecha asunto assunto",
		"data oggetto inviato risposta aan verzonden onderwerp till skickat ämne til sendt emne do temat кому тема дата отправлено 收件人 主题 发送时间 宛先 件名",
	)
	wroteWords = lazy.Regexp(
		`(?i)wrote|writes|schrieb|a écrit|escribió|escreveu|ha scritto|schreef|geschreven|skrev|napisał|kirjoitti|написал|пише|写道|書きました|작성`,
	)
	// stamp is what sets "On 4 May 2027, Dana wrote:" apart from a sentence.
	stamp       = lazy.Regexp(`\d{4}|\d:\d\d|@`)
	stampedName = lazy.Regexp(
		`^\d{4}[-/]\d\d?[-/]\d\d?,? (\d\d?:\d\d GMT|.*<[^>]*@[^>]*>:?$)|^On \pL{3}, [\w ,]*\d{4} at \d\d?:\d\d( \p{Lu}\pL*)+$`,
	)
	originalRule = lazy.Regexp(
		`(?i)^[*\s]*[-_]{2,}\s*(original|reply|ursprüngliche|mensaje original|message d'origine|messaggio originale|mensagem original|oorspronkelijk|исходное)`,
	)
	forwardRule = lazy.Regexp(
		`(?i)^[-*\s]*(begin forwarded message|forwarded message|weitergeleitete nachricht|message transféré|mensaje reenviado)[-*:\s]*$|^-{5,} forwarded by \S`,
	)
	signOff = lazy.Regexp(
		`(?i)^((best|kind|warm|warmest|many|with) )?(regards|wishes|thanks|thank you|thanks again|cheers|best|sincerely|yours( \pL+)?|all the best|br|thx|talk soon|cordialement|saludos|(mit freundlichen|viele|beste) grüßen?)[,.!]?$`,
	)
	deviceNote = lazy.Regexp(
		`(?i)^[(<]*((sent|from my|verzonden met) .*(phone|ipad|mobile|cell|device|android|blackberry|galaxy|outlook|mail).*|sent from my( \S+){1,4}|get \[?outlook for .*|.* von meinem .* gesendet\.?|envoyé (de|depuis) mon .*|von meinem .* gesendet\.?|enviado (desde|do) (mi|meu) .*|sendt fra min .*|inviato da .*)$`,
	)
	postscript = lazy.Regexp(`(?i)^p\.? ?p?\.?s\b`)
	codeLine   = lazy.Regexp(
		`^(\$ [a-z]|>>> |#!|#include|(import|package|from) [\w."]+(;|$| import)|(func|def|function) \w+\(|(var|let|const) \w+ ?=|at [\w.$<>]+ ?\(.*\)$|File ".*", line |Traceback |(SELECT|INSERT|UPDATE|DELETE) .*(FROM|INTO|SET|WHERE) |"\w+": |</?\w+[^@]*>$|[\w.]+\(.*\);?$|[\w.\[\]]+ ?(:=|\+=|==) )|^def \w+|&&|[{}]$|[=(].*;$|\};?$`,
	)
)

// isQuoted covers "> text" and the "Dana> text" of some clients.
func isQuoted(text string) bool {
	before, _, found := strings.Cut(text[:min(len(text), 16)], ">")
	return found && !strings.ContainsFunc(before, func(r rune) bool {
		return !unicode.In(r, unicode.Latin, unicode.Cyrillic, unicode.Greek, unicode.N, unicode.M)
	}) ||
		strings.HasPrefix(text, "&gt;")
}

func headerName(text string) string {
	name, _, found := strings.Cut(strings.Replace(text[:min(len(text), 32)], "：", ":", 1), ":")
	if !found {
		return ""
	}
	return strings.ToLower(strings.Trim(name, "* "))
}

// headerLines counts the lines of the mail header that the lines begin with. "From: Reno" and "To: Sparks" are not one.
func headerLines(lines []Line) int {
	if n := notesHeaderLines(lines); n > 0 {
		return n
	}
	n := 0
	senders := 0
	addressed := false
	for ; n < min(len(lines), 12); n++ {
		name := headerName(lines[n].Text)
		if senderHeaders[name] {
			senders++
		} else if !otherHeaders[name] {
			break
		}
		addressed = addressed || strings.Contains(lines[n].Text, "@")
	}
	if senders == 0 || n < 2 || n == 2 && !addressed {
		return 0
	}
	return n
}

// attributionLines counts the lines of an opening "On Monday, Dana wrote:", which clients wrap.
func attributionLines(lines []Line) int {
	joined := ""
	for n, l := range lines[:min(len(lines), 3)] {
		if l.Text == "" || len(l.Text) > MaxMarkerBytes || n > 0 && !mayOpenAttribution(lines[0].Text) {
			break
		}
		joined += l.Text
		if n == 0 && (hasDigit(joined[:1]) || strings.HasPrefix(joined, "On ")) && stampedName().MatchString(joined) {
			return 1
		}
		ends := strings.HasSuffix(joined, ":") || strings.HasSuffix(joined, "：") || strings.HasSuffix(joined, "--")
		if ends && wroteWords().MatchString(joined) && (stamp().MatchString(joined) || startsQuote(lines[n+1:])) &&
			(n == 0 || !opensAttribution(lines[1].Text)) {
			return n + 1
		}
	}
	return 0
}

// mayOpenAttribution keeps a reply's last sentence from being taken for the start of what follows it.
func mayOpenAttribution(text string) bool {
	return hasDigit(text) && (strings.Contains(text, "<") || opensAttribution(text) && !strings.HasSuffix(text, "."))
}

var attributionOpeners = wordSet("On Am Le El Il Em Op Den At Dnia")

func opensAttribution(text string) bool {
	first, _, _ := strings.Cut(text, " ")
	return attributionOpeners[first]
}

// NextText returns the first of the next few lines that is not blank.
func NextText(lines []Line) string {
	for _, l := range lines[:min(len(lines), 5)] {
		if l.Text != "" {
			return l.Text
		}
	}
	return ""
}

func startsQuote(lines []Line) bool { return isQuoted(NextText(lines)) }

func isFence(text string) bool {
	return strings.HasPrefix(text, "```") ||
		strings.HasPrefix(text, "~~~") && len(text) < 16 && !strings.HasPrefix(text, "~~~~") ||
		strings.HasPrefix(text, "{code") ||
		strings.HasPrefix(text, "{noformat")
}

// Grammar answers what the shape of a line cannot.
type Grammar struct {
	// IsSignedName accepts what a person or a team signs with.
	IsSignedName func(string) bool
	// TellsValue accepts a sentence that says too much to be a part of a signature.
	TellsValue func(string) bool
}

// OwnLines blanks the lines that are not the sender's prose: quotes, code, headers and signatures.
// It also returns the offset from which the text is someone else's, passed on.
func OwnLines(text string, grammar Grammar) (lines []Line, forwardedFrom int) {
	lines = linesOf(text)
	forwardedFrom = len(text)
	var fenced, signed, written, awaitsHeader bool
	for i := 0; i < len(lines); i++ {
		l := lines[i].Text
		blank := 1
		marker := len(l) <= MaxMarkerBytes
		headers := headerLines(lines[i:])
		attribution := attributionLines(lines[i:])
		switch {
		case l == "":
		case isFence(l):
			fenced = fenced != (len(l) < 7 || !strings.HasSuffix(l, "```"))
		case fenced, isQuoted(l):
		case marker && len(l) > 16 && strings.ContainsAny(l[:1], "-*BbFf") && forwardRule().MatchString(l):
			forwardedFrom = min(forwardedFrom, lines[i].Start)
			signed = false
			awaitsHeader = true
		case headers > 0 && (awaitsHeader || !written):
			forwardedFrom = min(forwardedFrom, lines[i].Start)
			blank = headers
			awaitsHeader = false
		case attribution > 0 && startsQuote(lines[i+attribution:]):
			// Answers may follow between the quoted lines.
			blank = attribution
		case headers > 0, attribution > 0, marker && strings.ContainsAny(l[:1], "-_*") && originalRule().MatchString(l):
			return lines[:i], forwardedFrom
		case l == "--", len(l) < 32 && signOff().MatchString(l) && grammar.IsSignedName(NextText(lines[i+1:])):
			signed = true
		case signed && !postscript().MatchString(l[:min(len(l), 8)]) && !grammar.TellsValue(l):
		case marker && (isDeviceNote(l) || isCodeLine(l)):
		default:
			blank = 0
			written = true
		}
		for n := range blank {
			lines[i+n].Text = ""
		}
		i += max(blank-1, 0)
	}
	return lines, forwardedFrom
}

func isDeviceNote(text string) bool {
	return len(text) < 80 && deviceNote().MatchString(text)
}

func isCodeLine(text string) bool {
	return strings.ContainsAny(text, `{}();=<>$#"*&_`) && codeLine().MatchString(text)
}

func hasDigit(text string) bool { return strings.ContainsFunc(text, unicode.IsDigit) }

// wordSet takes lists of words that are parted by spaces.
func wordSet(lists ...string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(strings.Join(lists, " ")) {
		set[word] = true
	}
	return set
}
