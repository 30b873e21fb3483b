// Package fulltext splits text into the terms of the search index.
package fulltext

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// Graphs store these terms, so a change to how they are made needs a new graph format.

// MaxTermRunes keeps a pasted blob from bloating the index. Its beginning still finds it.
const MaxTermRunes = 40

// Terms splits text the same way for indexing and for searching. Case, accents, English
// endings and the commas in a number do not count. Scripts without spaces, and Korean, whose
// words carry their particles, give each character and each pair, so that a word is found inside a longer run.
func Terms(text string) []string {
	var found []string
	var word []rune
	var previous rune
	endWord := func() {
		if len(word) > 0 {
			stemmer := snowballstem.NewEnv(string(word[:min(len(word), MaxTermRunes)]))
			english.Stem(stemmer)
			found = append(found, stemmer.Current())
			word = word[:0]
		}
	}
	runes := []rune(cases.Fold().String(decomposed(text)))
	for i, r := range runes {
		switch {
		case unicode.Is(Accents, r), groupsDigits(runes, i):
			continue
		case r > unicode.MaxASCII && unicode.In(r, unspaced...):
			endWord()
			found = append(found, string(r))
			if previous != 0 {
				found = append(found, string([]rune{previous, r}))
			}
			previous = r
			continue
		case unicode.IsLetter(r), unicode.IsDigit(r), unicode.IsMark(r):
			word = append(word, r)
		default:
			endWord()
		}
		previous = 0
	}
	endWord()
	slices.Sort(found)
	return slices.Compact(found)
}

var (
	unspaced = []*unicode.RangeTable{
		unicode.Han,
		unicode.Hangul,
		unicode.Hiragana,
		unicode.Katakana,
		unicode.Thai,
		unicode.Lao,
		unicode.Khmer,
		unicode.Myanmar,
		unicode.So,
	}
	// Accents are the combining marks that people leave out when they type, and variation selectors.
	Accents = &unicode.RangeTable{R16: []unicode.Range16{
		{Lo: 0x0300, Hi: 0x036f, Stride: 1},
		{Lo: 0x0591, Hi: 0x05bd, Stride: 1},
		{Lo: 0x064b, Hi: 0x065f, Stride: 1},
		{Lo: 0xfe00, Hi: 0xfe0f, Stride: 1},
	}}
)

var hangul = regexp.MustCompile(`\p{Hangul}+`)

// decomposed takes letters apart from their accents, and keeps Korean syllables whole.
func decomposed(text string) string {
	text = norm.NFKD.String(text)
	if strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII && unicode.Is(unicode.Hangul, r) }) {
		return hangul.ReplaceAllStringFunc(text, norm.NFC.String)
	}
	return text
}

// groupsDigits reports whether the rune at i is a comma between a digit and exactly three more.
func groupsDigits(runes []rune, i int) bool {
	digit := func(at int) bool { return at >= 0 && at < len(runes) && unicode.IsDigit(runes[at]) }
	return runes[i] == ',' && digit(i-1) && digit(i+1) && digit(i+2) && digit(i+3) && !digit(i+4)
}

// Finds reports whether a search for query would find a node with this content.
func Finds(query, content string) bool {
	wanted := Terms(query)
	held := Terms(content)
	return len(wanted) > 0 && !slices.ContainsFunc(wanted, func(term string) bool { return !slices.Contains(held, term) })
}
