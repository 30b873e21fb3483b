package mailtext

import (
	"strings"

	"stale/memory/ingest/internal/lazy"
)

var notesStamp = lazy.Regexp(`\b\d\d?[/.]\d\d?[/.]\d{2,4},? \d\d?:\d\d`)

// notesHeaderLines counts the lines of the header that Lotus Notes puts above an earlier mail. It has no "From", but a
// name and a time, and then "To" and "Subject", with blank and wrapped lines between them.
func notesHeaderLines(lines []Line) int {
	const beforeTo, longest, nameBytes = 5, 60, 60
	isStamp := func(l Line) bool {
		return len(l.Text) <= MaxMarkerBytes && strings.Contains(l.Text, ":") && notesStamp().MatchString(l.Text)
	}
	first := lines[0].Text
	isName := first != "" && len(first) <= nameBytes && !strings.ContainsAny(first[len(first)-1:], ".!?,:")
	if !isStamp(lines[0]) && (!isName || len(lines) < 2 || !isStamp(lines[1])) {
		return 0
	}
	written, addressed := 0, false
	for n, l := range lines[:min(len(lines), longest)] {
		name := headerName(l.Text)
		addressed = addressed || name == "to"
		if l.Text != "" {
			written++
		}
		switch {
		case addressed && name == "subject":
			return n + 1
		case !addressed && (written >= beforeTo || isSentence(l.Text)):
			return 0
		}
	}
	return 0
}

func isSentence(text string) bool {
	return strings.HasSuffix(text, ".") && strings.Count(text, " ") > 2
}
