package claims

import (
	"slices"
	"strings"

	"stale/memory/ingest/internal/english"
	"stale/memory/ingest/internal/lazy"
	"stale/memory/ingest/mailtext"
)

var (
	signedName = lazy.Regexp(`^[-–—~ ]*\p{Lu}[\pL.'’-]*( \pL[\pL.'’-]*){0,3}(\s*[,|].*)?$`)
	teamName   = lazy.Regexp(
		`^[-–—~ ]*(?:[Tt]he |[Yy]our )?((?:\p{Lu}[\pL.'’-]*,? (?:[&|] |at |from )?){1,4})(?i:(?:billing|accounts?|accounting|payable|receivable|finance|payroll|sales|support|` +
			`customer|services?|success|care|operations|ops|logistics|shipping|dispatch|purchasing|procurement|legal|marketing|engineering|security|hr|helpdesk|desk|team|department|dept)\b ?){1,3}\.?$`,
	)
)

// ownWords returns the sender's own lines, and the offset from which the text is someone else's.
func ownWords(text string) (lines []mailtext.Line, forwardedFrom int) {
	return mailtext.OwnLines(text, mailtext.Grammar{IsSignedName: isSignedName, TellsValue: tellsValue})
}

func isSignedName(text string) bool {
	return len(text) <= mailtext.MaxMarkerBytes && signedName().MatchString(text) && !english.Parse(text).Shaped ||
		isTeamName(text)
}

// isTeamName accepts what a department signs with: "Swiftline billing", but not "Stop billing".
func isTeamName(text string) bool {
	if len(text) > 80 {
		return false
	}
	found := teamName().FindStringSubmatch(text)
	return found != nil && !slices.ContainsFunc(english.ReadTerms(found[1]), func(t english.Term) bool {
		action := t.Is(english.Verb) && !strings.EqualFold(t.Text, "support")
		joinsWords := t.Role == english.Filler || t.Role == english.Comma || t.Role == english.Joiner || t.Role.IsLink()
		grammar := t.Role != "" && !joinsWords
		return t.Is(english.Ending|english.Turning) || action || t.States != 0 || grammar
	})
}

// tellsValue reports whether text is a whole sentence with a value in it, which is too much to pass over as talk.
func tellsValue(text string) bool {
	var linked, valued bool
	for _, t := range english.ReadTerms(text) {
		linked = linked || t.Role == english.Is || t.Role == english.Moved || t.Role == english.Now || t.Role == english.Will
		valued = valued || linked && (t.Kind.IsAmount() || t.Kind.IsTime() && !t.Unsure || t.Kind == english.Code)
	}
	return valued
}
