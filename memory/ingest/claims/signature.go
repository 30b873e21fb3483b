package claims

import (
	"slices"
	"strings"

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
	return len(text) <= mailtext.MaxMarkerBytes && signedName().MatchString(text) && !parse(text).shaped ||
		isTeamName(text)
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
