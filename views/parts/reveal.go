package parts

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/unicode/bidi"

	"stale/views/ui"
)

// piece is either a stretch of ordinary text, or one character that is invisible or looks like another.
type piece struct {
	text string
	// code is set for such a character, and then text is what may be drawn beside it.
	code string
}

const brailleBlank = '\u2800'

// unseen reports whether a character draws nothing, passes for a space, or reorders its neighbours.
func unseen(r rune) bool {
	return !unicode.IsPrint(r) || r == brailleBlank ||
		unicode.In(r, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}

// passesForLatin holds the scripts whose letters can stand in for Latin ones unnoticed.
var passesForLatin = []*unicode.RangeTable{
	unicode.Cyrillic,
	unicode.Greek,
	unicode.Armenian,
	unicode.Cherokee,
	unicode.Lisu,
}

// reveal splits text around its unseen characters, and around look-alike letters in a word that
// also has Latin letters or digits. In prose, line breaks and tabs are only layout.
func reveal(text string, prose bool) []piece {
	var pieces []piece
	var plain strings.Builder
	flush := func() {
		if plain.Len() > 0 {
			pieces = append(pieces, piece{text: plain.String()})
			plain.Reset()
		}
	}
	for word := range strings.SplitAfterSeq(text, " ") {
		latin := strings.ContainsFunc(word, func(r rune) bool { return unicode.Is(unicode.Latin, r) || '0' <= r && r <= '9' })
		for _, r := range word {
			switch {
			case prose && (r == '\n' || r == '\t'), !unseen(r) && (!latin || !unicode.In(r, passesForLatin...)):
				plain.WriteRune(r)
			case unseen(r):
				flush()
				pieces = append(pieces, piece{code: codeOf(r)})
			default:
				flush()
				pieces = append(pieces, piece{text: string(r), code: codeOf(r)})
			}
		}
	}
	flush()
	return pieces
}

var escapes = map[rune]string{'\n': `\n`, '\r': `\r`, '\t': `\t`}

func codeOf(r rune) string {
	if escape, known := escapes[r]; known {
		return escape
	}
	return fmt.Sprintf("%U", r)
}

// overrides holds the characters that force a direction on what follows them.
var overrides = regexp.MustCompile(`[\x{202a}-\x{202e}\x{2066}-\x{2069}]`)

// Label shortens a text for a link or a row, where $48,000 must not be made to read as another sum.
func Label(text string, limit int) string {
	return overrides.ReplaceAllStringFunc(
		ui.Truncate(text, limit), func(control string) string { return fmt.Sprintf("[%U]", []rune(control)[0]) },
	)
}

// Deceptive counts the characters of an action's text and payload that would not read as what
// they are. Line breaks and tabs are ordinary, so it leaves them out.
func Deceptive(text string, payload jsontext.Value) int {
	count := 0
	add := func(text string) {
		for _, p := range reveal(strings.ReplaceAll(text, "\r\n", "\n"), true) {
			if p.code != "" {
				count++
			}
		}
	}
	add(text)
	decoder := jsontext.NewDecoder(strings.NewReader(string(payload)))
	for token, err := decoder.ReadToken(); err == nil; token, err = decoder.ReadToken() {
		add(token.String())
	}
	return count
}

// reorders reports whether text has digits that its right-to-left letters could show in another order.
func reorders(text string) bool {
	return strings.ContainsFunc(text, unicode.IsDigit) && strings.ContainsFunc(text, func(r rune) bool {
		properties, _ := bidi.LookupRune(r)
		return !unseen(r) && (properties.Class() == bidi.R || properties.Class() == bidi.AL)
	})
}
