package english

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Piece is a word, a number, an address or one mark of punctuation.
type Piece struct {
	Text, Lower string
	// glued is true when no space comes before it.
	glued bool
	// hyphened is true of the later parts of "follow-up".
	hyphened bool
}

func pieceOf(text string, glued bool) Piece {
	return Piece{Text: text, Lower: strings.ToLower(text), glued: glued}
}

type Pieces []Piece

// At returns the lower-case text of a piece, or nothing past either end.
func (p Pieces) At(i int) string {
	if i < 0 || i >= len(p) {
		return ""
	}
	return p[i].Lower
}

var (
	unspaced = []*unicode.RangeTable{
		unicode.Han,
		unicode.Hiragana,
		unicode.Katakana,
		unicode.Thai,
		unicode.Lao,
		unicode.Khmer,
		unicode.Myanmar,
	}
	typographic = strings.NewReplacer(
		"’", "'", "‘", "'", "−", "-", "–", "-", "‐", "-", "\u200b", "", "\u00ad", "", "\ufeff", "",
	)
	// contractions spell out what follows an apostrophe. 's is told from a possessive by the words around it.
	contractions = map[string]string{
		"t":  "not",
		"ll": "will",
		"re": "are",
		"ve": "have",
		"m":  "am",
		"d":  "would",
		"s":  "s",
	}
	beforeNot = map[string]string{"won": "will", "can": "can", "shan": "shall", "ain": "is"}
	afterIs   = numbered(1, "the a an not now been no")
	beforeIs  = numbered(1, "it that there here he she what who")
)

func Cut(text string) Pieces {
	if strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII }) {
		text = typographic.Replace(norm.NFKC.String(text))
	}
	found := make(Pieces, 0, len(text)/4+1)
	for glued := false; text != ""; {
		r, size := utf8.DecodeRuneInString(text)
		switch {
		case unicode.IsSpace(r):
		case inWord(r):
			size = wordLength(text)
			found = found.appendWord(text[:size], glued)
		default:
			found = append(found, pieceOf(text[:size], glued))
		}
		if n := len(found); n > 1 && found[n-2].Lower == "s" && found[n-2].glued && afterIs[found[n-1].Text] != 0 {
			found[n-2] = pieceOf("is", true)
		}
		text = text[size:]
		glued = !unicode.IsSpace(r)
	}
	return found
}

func inWord(r rune) bool {
	if r <= unicode.MaxASCII {
		return unicode.IsLetter(r) || unicode.IsDigit(r)
	}
	return unicode.In(r, unicode.L, unicode.N, unicode.M) && !unicode.In(r, unspaced...) &&
		!unicode.Is(unicode.Variation_Selector, r)
}

// wordLength keeps together what only makes sense whole: 12,000.50, 15/01/2027, INV-052, ap@example.com, a URL.
func wordLength(text string) int {
	for i, r := range text {
		if inWord(r) {
			continue
		}
		if strings.HasPrefix(text[i:], "://") {
			address, _, _ := strings.Cut(text, " ")
			return len(strings.TrimRight(address, `.,;!?)>"'`))
		}
		next, _ := utf8.DecodeRuneInString(text[i+1:])
		inner := strings.ContainsRune(".-_@'+", r) && inWord(next)
		if !inner && (!strings.ContainsRune(",/:", r) || !IsDigit(text[i-1]) || !unicode.IsDigit(next)) {
			return i
		}
	}
	return len(text)
}

func (p Pieces) appendWord(word string, glued bool) Pieces {
	if strings.Contains(word, "://") {
		return append(p, pieceOf(word, glued))
	}
	if at := strings.LastIndexByte(word, '\''); at > 0 {
		if head, tail := word[:at], contractions[strings.ToLower(word[at+1:])]; tail != "" && !strings.Contains(head, "'") {
			switch base := strings.ToLower(head); {
			case tail == "not" && beforeNot[base] != "":
				head = beforeNot[base]
			case tail == "not" && len(head) > 1 && strings.HasSuffix(base, "n"):
				head = head[:len(head)-1]
			case tail == "s" && beforeIs[base] != 0:
				tail = "is"
			}
			return append(p.appendWord(head, glued), pieceOf(tail, true))
		}
	}
	if strings.EqualFold(word, "cannot") {
		return append(p, pieceOf("can", glued), pieceOf("not", true))
	}
	// Hyphens part words ("on-call", "30-day"), but not codes and addresses.
	head, tail, found := strings.Cut(word, "-")
	if found && !HasDigit(tail) && !strings.ContainsAny(word, "@.") && (!HasDigit(head) || AllDigits(head)) {
		p = append(p, pieceOf(head, glued))
		for part := range strings.FieldsFuncSeq(tail, func(r rune) bool { return r == '-' }) {
			p = append(p, Piece{part, strings.ToLower(part), true, true})
		}
		return p
	}
	return append(p, pieceOf(word, glued))
}

func IsDigit(b byte) bool { return '0' <= b && b <= '9' }

func HasDigit(text string) bool { return strings.ContainsFunc(text, unicode.IsDigit) }

func AllDigits(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

func Capitalised(text string) bool {
	r, _ := utf8.DecodeRuneInString(text)
	return unicode.IsUpper(r)
}
