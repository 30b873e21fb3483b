package claims

import (
	"slices"
	"strings"
)

// line is one line of a message without the space around it, and where that begins.
type line struct {
	text  string
	start int
}

func (l line) end() int { return l.start + len(l.text) }

func linesOf(text string) []line {
	var lines []line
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
		lines = append(lines, line{trimmed, start + strings.Index(raw, trimmed)})
		start += size
	}
	return lines
}

// maxMarkerBytes is the longest line that can be a header, a sign-off or the like.
const maxMarkerBytes = 300

var (
	senderHeaders = numbered(1, "from von de da van från fra od от 发件人 差出人 보낸사람")
	otherHeaders  = numbered(
		1,
		"to cc bcc sent date subject reply-to an gesendet datum betreff à a para per objet envoyé enviado enviada fecha asunto assunto",
		"data oggetto inviato risposta aan verzonden onderwerp till skickat ämne til sendt emne do temat кому тема дата отправлено 收件人 主题 发送时间 宛先 件名",
	)
	wroteWords = pattern(
		`(?i)wrote|writes|schrieb|a écrit|escribió|escreveu|ha scritto|schreef|geschreven|skrev|napisał|kirjoitti|написал|пише|写道|書きました|작성`,
	)
	// stamp is what sets "On 4 May 2027, Dana wrote:" apart from a sentence.
	stamp       = pattern(`\d{4}|\d:\d\d|@`)
	stampedName = pattern(
		`^\d{4}[-/]\d\d?[-/]\d\d?,? (\d\d?:\d\d GMT|.*<[^>]*@[^>]*>:?$)|^On \pL{3}, [\w ,]*\d{4} at \d\d?:\d\d( \p{Lu}\pL*)+$`,
	)
	originalRule = pattern(
		`(?i)^[*\s]*[-_]{2,}\s*(original|reply|ursprüngliche|mensaje original|message d'origine|messaggio originale|mensagem original|oorspronkelijk|исходное)`,
	)
	forwardRule = pattern(
		`(?i)^[-*\s]*(begin forwarded message|forwarded message|weitergeleitete nachricht|message transféré|mensaje reenviado)[-*:\s]*$`,
	)
	signOff = pattern(
		`(?i)^((best|kind|warm|warmest|many|with) )?(regards|wishes|thanks|thank you|thanks again|cheers|best|sincerely|yours( \pL+)?|all the best|br|thx|talk soon|cordialement|saludos|(mit freundlichen|viele|beste) grüßen?)[,.!]?$`,
	)
	signedName = pattern(`^[-–—~ ]*\p{Lu}[\pL.'’-]*( \pL[\pL.'’-]*){0,3}(\s*[,|].*)?$`)
	teamName   = pattern(
		`^[-–—~ ]*(?:[Tt]he |[Yy]our )?((?:\p{Lu}[\pL.'’-]*,? (?:[&|] |at |from )?){1,4})(?i:(?:billing|accounts?|accounting|payable|receivable|finance|payroll|sales|support|` +
			`customer|services?|success|care|operations|ops|logistics|shipping|dispatch|purchasing|procurement|legal|marketing|engineering|security|hr|helpdesk|desk|team|department|dept)\b ?){1,3}\.?$`,
	)
	deviceNote = pattern(
		`(?i)^[(<]*((sent|from my|verzonden met) .*(phone|ipad|mobile|cell|device|android|blackberry|galaxy|outlook|mail).*|sent from my( \S+){1,4}|get \[?outlook for .*|.* von meinem .* gesendet\.?|envoyé (de|depuis) mon .*|von meinem .* gesendet\.?|enviado (desde|do) (mi|meu) .*|sendt fra min .*|inviato da .*)$`,
	)
	postscript = pattern(`(?i)^p\.? ?p?\.?s\b`)
	codeLine   = pattern(
		`^(\$ [a-z]|>>> |#!|#include|(import|package|from) [\w."]+(;|$| import)|(func|def|function) \w+\(|(var|let|const) \w+ ?=|at [\w.$<>]+ ?\(.*\)$|File ".*", line |Traceback |(SELECT|INSERT|UPDATE|DELETE) .*(FROM|INTO|SET|WHERE) |"\w+": |</?\w+[^@]*>$|[\w.]+\(.*\);?$|[\w.\[\]]+ ?(:=|\+=|==) )|^def \w+|&&|[{}]$|[=(].*;$|\};?$`,
	)
)

// isQuoted covers "> text" and the "Dana> text" of some clients.
func isQuoted(text string) bool {
	before, _, found := strings.Cut(text[:min(len(text), 16)], ">")
	return found && !strings.ContainsFunc(before, func(r rune) bool { return !inWord(r) }) ||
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
func headerLines(lines []line) int {
	n := 0
	senders := 0
	addressed := false
	for ; n < min(len(lines), 12); n++ {
		name := headerName(lines[n].text)
		if senderHeaders[name] != 0 {
			senders++
		} else if otherHeaders[name] == 0 {
			break
		}
		addressed = addressed || strings.Contains(lines[n].text, "@")
	}
	if senders == 0 || n < 2 || n == 2 && !addressed {
		return 0
	}
	return n
}

// attributionLines counts the lines of an opening "On Monday, Dana wrote:", which clients wrap.
func attributionLines(lines []line) int {
	joined := ""
	for n, l := range lines[:min(len(lines), 3)] {
		if l.text == "" || len(l.text) > maxMarkerBytes || n > 0 && !mayOpenAttribution(lines[0].text) {
			break
		}
		joined += l.text
		if n == 0 && (isDigit(joined[0]) || strings.HasPrefix(joined, "On ")) && stampedName().MatchString(joined) {
			return 1
		}
		ends := strings.HasSuffix(joined, ":") || strings.HasSuffix(joined, "：") || strings.HasSuffix(joined, "--")
		if ends && wroteWords().MatchString(joined) && (stamp().MatchString(joined) || startsQuote(lines[n+1:])) &&
			(n == 0 || !opensAttribution(lines[1].text)) {
			return n + 1
		}
	}
	return 0
}

// mayOpenAttribution keeps a reply's last sentence from being taken for the start of what follows it.
func mayOpenAttribution(text string) bool {
	return hasDigit(text) && (strings.Contains(text, "<") || opensAttribution(text) && !strings.HasSuffix(text, "."))
}

var attributionOpeners = numbered(1, "On Am Le El Il Em Op Den At Dnia")

func opensAttribution(text string) bool {
	first, _, _ := strings.Cut(text, " ")
	return attributionOpeners[first] != 0
}

// nextText returns the first of the next few lines that is not blank.
func nextText(lines []line) string {
	for _, l := range lines[:min(len(lines), 5)] {
		if l.text != "" {
			return l.text
		}
	}
	return ""
}

func startsQuote(lines []line) bool { return isQuoted(nextText(lines)) }

func isFence(text string) bool {
	return strings.HasPrefix(text, "```") ||
		strings.HasPrefix(text, "~~~") && len(text) < 16 && !strings.HasPrefix(text, "~~~~") ||
		strings.HasPrefix(text, "{code") ||
		strings.HasPrefix(text, "{noformat")
}

// ownWords blanks the lines that are not the sender's prose: quotes, code, headers and signatures.
// It also returns the offset from which the text is someone else's, passed on.
func ownWords(text string) (lines []line, forwardedFrom int) {
	lines = linesOf(text)
	forwardedFrom = len(text)
	var fenced, signed, written, awaitsHeader bool
	for i := 0; i < len(lines); i++ {
		l := lines[i].text
		blank := 1
		marker := len(l) <= maxMarkerBytes
		headers := headerLines(lines[i:])
		attribution := attributionLines(lines[i:])
		switch {
		case l == "":
		case isFence(l):
			fenced = fenced != (len(l) < 7 || !strings.HasSuffix(l, "```"))
		case fenced, isQuoted(l):
		case marker && len(l) > 16 && strings.ContainsAny(l[:1], "-*BbFf") && forwardRule().MatchString(l):
			forwardedFrom = min(forwardedFrom, lines[i].start)
			signed = false
			awaitsHeader = true
		case headers > 0 && (awaitsHeader || !written):
			forwardedFrom = min(forwardedFrom, lines[i].start)
			blank = headers
			awaitsHeader = false
		case attribution > 0 && startsQuote(lines[i+attribution:]):
			// Answers may follow between the quoted lines.
			blank = attribution
		case headers > 0, attribution > 0, marker && strings.ContainsAny(l[:1], "-_*") && originalRule().MatchString(l):
			return lines[:i], forwardedFrom
		case l == "--", len(l) < 32 && signOff().MatchString(l) && isSignedName(nextText(lines[i+1:])):
			signed = true
		case signed && !postscript().MatchString(l[:min(len(l), 8)]) && !tellsValue(l):
		case marker && (isDeviceNote(l) || isCodeLine(l)):
		default:
			blank = 0
			written = true
		}
		for n := range blank {
			lines[i+n].text = ""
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

func isSignedName(text string) bool {
	return len(text) <= maxMarkerBytes && signedName().MatchString(text) && !parse(text).shaped || isTeamName(text)
}

// isTeamName accepts what a department signs with: "Swiftline billing", but not "Stop billing".
func isTeamName(text string) bool {
	if len(text) > 80 {
		return false
	}
	found := teamName().FindStringSubmatch(text)
	return found != nil && !slices.ContainsFunc(readTerms(found[1]), func(t term) bool {
		action := t.is(verb) && !strings.EqualFold(t.text, "support")
		joinsWords := t.role == filler || t.role == comma || t.role == joiner || t.role.isLink()
		grammar := t.role != "" && !joinsWords
		return t.is(ending|turning) || action || t.states != 0 || grammar
	})
}

// tellsValue reports whether text is a whole sentence with a value in it, which is too much to pass over as talk.
func tellsValue(text string) bool {
	var linked, valued bool
	for _, t := range readTerms(text) {
		linked = linked || t.role == is || t.role == moved || t.role == now || t.role == will
		valued = valued || linked && (t.kind.isAmount() || t.kind.isTime() && !t.unsure || t.kind == code)
	}
	return valued
}
