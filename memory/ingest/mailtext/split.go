package mailtext

import (
	"slices"
	"strings"

	"stale/memory/ingest/internal/lazy"
)

// Shares is a mail's text, divided into what the sender wrote and what they passed on.
type Shares struct {
	// Own is what the sender wrote, with code and signature.
	Own string
	// PassedOn is what they forwarded, ready to be read, or the history under a reply, which stays quoted and so gives no claims.
	PassedOn string
	// Forwards says that the subject or the text calls it a forward.
	Forwards bool
}

var (
	forwardSubject = lazy.Regexp(`(?i)^(\[[^\]]*\]\s*)*\[?(fwd?|wg|tr|rv|enc|vb|doorst|转发|転送)\s*[:：]`)
	titledRule     = lazy.Regexp(`^-{2,} ?\pL[^-]{3,60}-{2,}`)
	plainRule      = lazy.Regexp(`^[-_=*~]{3,}$`)
	labelled       = lazy.Regexp(`^\*?\pL[\pL\pM -]{0,20}\*?[:：]`)
)

// Split divides a mail's text. Unlike OwnLines, which only looks for claims, it decides trust, so in doubt it takes
// words for someone else's: a marker counts even inside a code fence, and a forward with no marker is all passed on.
func Split(text, subject string, answers bool) Shares {
	lines, forwards := linesOf(text), forwardSubject().MatchString(subject)
	var own, passed []string
	i := 0
scan:
	for ; i < len(lines); i++ {
		l := lines[i]
		attribution := attributionLines(lines[i:])
		if strings.HasSuffix(l.Text, ">:") && strings.Contains(l.Text, "@") && startsQuote(lines[i+1:]) {
			attribution = 1
		}
		bare := strings.TrimLeft(l.Text, "> ")
		if len(passed) == 0 && len(bare) <= MaxMarkerBytes && forwardRule().MatchString(bare) {
			forwards = true
			break
		}
		switch {
		case isQuoted(l.Text):
			if forwards && (senderHeaders[headerName(bare)] || opensEarlierMail([]Line{{Text: bare}})) {
				break scan
			}
			passed = append(passed, whole(text, l))
		case attribution > 0 && !forwards && quotesAtMargin(text, lines[i+attribution:]):
			// Answers may follow between the quoted lines.
			passed = append(passed, text[l.Start:lines[i+attribution-1].End()])
			i += attribution - 1
		case opensEarlierMail(lines[i:]):
			break scan
		default:
			own = append(own, whole(text, l))
		}
	}
	if forwards && (i == len(lines) || len(passed) > 0) {
		own = nil
		passed = nil
		i = 0
	}
	for i < len(lines) && len(own) > 0 && isDivider(own[len(own)-1]) {
		own = own[:len(own)-1]
	}
	for _, l := range lines[i:] {
		passed = append(passed, whole(text, l))
	}
	return Shares{
		Own:      strings.TrimSpace(strings.Join(own, "\n")),
		PassedOn: passOn(passed, answers && !forwards),
		Forwards: forwards,
	}
}

// whole gives a line back its indent.
func whole(text string, l Line) string {
	return text[len(strings.TrimRight(text[:l.Start], " \t")):l.End()]
}

func isDivider(text string) bool {
	text = strings.TrimSpace(text)
	return text == "" || plainRule().MatchString(text)
}

// quotesAtMargin is false where a program indents the earlier mail, whose writer may have typed the ">".
func quotesAtMargin(text string, lines []Line) bool {
	next := slices.IndexFunc(lines, func(l Line) bool { return l.Text != "" })
	return next >= 0 && isQuoted(whole(text, lines[next]))
}

// opensEarlierMail also knows a header, or the rule above one, by its shape in any language.
func opensEarlierMail(lines []Line) bool {
	first := lines[0].Text[:min(len(lines[0].Text), MaxMarkerBytes)]
	if first == "" {
		return false
	}
	addressed := func(l Line) bool { return strings.Contains(l.Text, "@") }
	shaped := len(lines) > 2 && strings.Contains(first, "@") && strings.ContainsAny(first, "<[") &&
		!slices.ContainsFunc(lines[:3], func(l Line) bool { return !labelled().MatchString(l.Text) })
	return shaped || headerLines(lines) > 0 || attributionLines(lines) > 0 || originalRule().MatchString(first) ||
		forwardRule().MatchString(first) ||
		titledRule().MatchString(first) && slices.ContainsFunc(lines[:min(len(lines), 6)], addressed)
}

func passOn(passed []string, history bool) string {
	var text strings.Builder
	for i, l := range linesOf(strings.TrimSpace(strings.Join(passed, "\n"))) {
		switch {
		case history && !isQuoted(l.Text):
			l.Text = strings.TrimSpace("> " + l.Text)
		case history:
		case i == 0 && originalRule().MatchString(l.Text) && !strings.Contains(l.Text, "@"):
			// Under this rule a forward would be taken for history.
			continue
		default:
			l.Text = strings.TrimSpace(strings.TrimPrefix(l.Text, ">"))
		}
		text.WriteString(l.Text + "\n")
	}
	return strings.TrimSpace(text.String())
}
