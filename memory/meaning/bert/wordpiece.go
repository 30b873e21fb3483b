package bert

import (
	"os"
	"path/filepath"
	"strings"
	"unicode"

	unicodenorm "golang.org/x/text/unicode/norm"
)

// WordPieces is the tokenizer of an uncased BERT model.
type WordPieces struct{ ids map[string]int }

// OpenWordPieces reads vocab.txt from a folder.
func OpenWordPieces(folder string) (*WordPieces, error) {
	data, err := os.ReadFile(filepath.Join(folder, "vocab.txt")) //nolint:gosec // The operator names the folder.
	if err != nil {
		return nil, err
	}
	w := &WordPieces{ids: map[string]int{}}
	for id, piece := range strings.Split(string(data), "\n") {
		w.ids[strings.TrimSuffix(piece, "\r")] = id
	}
	return w, nil
}

// Tokens returns at most limit tokens, counting those that mark the start and the end.
func (w *WordPieces) Tokens(text string, limit int) []int {
	tokens := []int{w.ids["[CLS]"]}
	for word := range strings.FieldsSeq(spaceOutWords(text)) {
		if len(tokens) >= limit {
			break
		}
		tokens = append(tokens, w.pieces([]rune(word))...)
	}
	return append(tokens[:min(len(tokens), limit-1)], w.ids["[SEP]"])
}

// Has reports whether a word in lower case is one piece.
func (w *WordPieces) Has(word string) bool {
	_, known := w.ids[word]
	return known
}

// spaceOutWords drops case and accents, and makes a word of each punctuation mark and Chinese character.
func spaceOutWords(text string) string {
	var spaced strings.Builder
	for _, r := range unicodenorm.NFD.String(text) {
		switch {
		case unicode.IsSpace(r):
			spaced.WriteByte(' ')
		case unicode.In(r, unicode.Mn, unicode.C) || r == unicode.ReplacementChar:
		case unicode.In(r, unicode.P, unicode.Han) || r <= unicode.MaxASCII && unicode.IsSymbol(r):
			spaced.WriteString(" " + string(r) + " ")
		default:
			spaced.WriteRune(unicode.ToLower(r))
		}
	}
	return spaced.String()
}

// pieces takes the longest known piece from the start of the word, again and again.
func (w *WordPieces) pieces(word []rune) []int {
	const longestWord = 100
	unknown := []int{w.ids["[UNK]"]}
	if len(word) > longestWord {
		return unknown
	}
	var pieces []int
	prefix := ""
	for end := len(word); len(word) > 0; {
		if end == 0 {
			return unknown
		}
		id, known := w.ids[prefix+string(word[:end])]
		if !known {
			end--
			continue
		}
		pieces = append(pieces, id)
		word = word[end:]
		end, prefix = len(word), "##"
	}
	return pieces
}
