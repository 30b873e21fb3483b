package trust

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/mtibben/confusables"
	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"stale/memory/internal/fulltext"
	"stale/memory/lists"
)

// MailAddress finds mail addresses in a text.
var MailAddress = regexp.MustCompile(`[^\s<>()\[\]"',;:@]+@[^\s<>()\[\]"',;:@]+\.[\pL\pN]+`)

// aliasesOf returns a name and, if it holds a mail address, the first one. A later address is likely a recipient's.
func aliasesOf(name string) []string {
	address := MailAddress.FindString(norm.NFKC.String(name))
	if address == "" {
		return []string{name}
	}
	return []string{name, address}
}

// plainSpelling leaves out letter case, spacing and the characters that draw nothing.
func plainSpelling(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.White_Space, unicode.Cf, unicode.Other_Default_Ignorable_Code_Point) {
			return -1
		}
		return r
	}, cases.Fold().String(norm.NFKC.String(name)))
}

// ShapeOf is the same for spellings that a reader would take for each other.
func ShapeOf(name string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.Is(fulltext.Accents, r):
			return -1
		case r == 'i':
			// A capital I looks like an l, and letter case does not count.
			return 'l'
		default:
			return unicode.ToLower(r)
		}
	}, confusables.Skeleton(plainSpelling(name)))
}

// shapesOf gives each alias two shapes, since some letters have a look-alike only as capitals.
func shapesOf(aliases []string) []string {
	var shapes []string
	for _, alias := range aliases {
		shapes = append(shapes, ShapeOf(alias), ShapeOf(confusables.Skeleton(alias)))
	}
	return lists.Distinct(shapes)
}
