package bert

import (
	"encoding/json"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Unigrams is the tokenizer of a DeBERTa model. It cuts each word into its likeliest pieces.
type Unigrams struct{ pieces map[string]unigram }

type unigram struct {
	id int32
	// score is the logarithm of the piece's chance.
	score float32
}

// vocabularyEntry is stored as a list of its two fields.
type vocabularyEntry struct {
	text  string
	score float32
}

func (e *vocabularyEntry) UnmarshalJSON(data []byte) error {
	return json.Unmarshal(data, &[]any{&e.text, &e.score})
}

const (
	startToken, endToken, unknownToken = 1, 2, 3
	// unknownScore is below that of any piece.
	unknownScore = -30
	// wordStart stands for the space before a word.
	wordStart = "▁"
	// longestPiece is in bytes.
	longestPiece = 64
)

// OpenUnigrams reads tokenizer.json from a folder.
func OpenUnigrams(folder string) (*Unigrams, error) {
	var file struct {
		Model struct {
			Vocabulary []vocabularyEntry `json:"vocab"`
		} `json:"model"`
	}
	if err := readJSON(filepath.Join(folder, "tokenizer.json"), &file); err != nil {
		return nil, err
	}
	u := &Unigrams{pieces: make(map[string]unigram, len(file.Model.Vocabulary))}
	// The first few mark a sequence's parts, and no text may spell them.
	for id := unknownToken + 1; id < len(file.Model.Vocabulary); id++ {
		entry := file.Model.Vocabulary[id]
		u.pieces[entry.text] = unigram{int32(id), entry.score}
	}
	return u, nil
}

// Pair returns the tokens of two texts as one sequence, which fits the model. Each text has half of the room.
func (u *Unigrams) Pair(first, second string) []int {
	const room = (maxDistance - 3) / 2
	return slices.Concat(
		[]int{startToken},
		u.tokens(first, room),
		[]int{endToken},
		u.tokens(second, room),
		[]int{endToken},
	)
}

func (u *Unigrams) tokens(text string, limit int) []int {
	var tokens []int
	for word := range strings.FieldsSeq(norm.NFKC.String(text)) {
		tokens = append(tokens, u.cut(wordStart+word)...)
		if len(tokens) >= limit {
			return tokens[:limit]
		}
	}
	return tokens
}

// cut finds the best way to reach each place in the word, and then walks back from its end.
func (u *Unigrams) cut(word string) []int {
	type step struct {
		score    float64
		from, id int
	}
	best := slices.Repeat([]step{{score: math.Inf(-1)}}, len(word)+1)
	best[0].score = 0
	offer := func(from, to int, piece unigram) {
		if score := best[from].score + float64(piece.score); score > best[to].score {
			best[to] = step{score, from, int(piece.id)}
		}
	}
	for from := range word {
		_, size := utf8.DecodeRuneInString(word[from:])
		offer(from, from+size, unigram{unknownToken, unknownScore})
		for to := from + size; to <= min(len(word), from+longestPiece); to++ {
			if piece, known := u.pieces[word[from:to]]; known {
				offer(from, to, piece)
			}
		}
	}
	var tokens []int
	for at := len(word); at > 0; at = best[at].from {
		tokens = append(tokens, best[at].id)
	}
	slices.Reverse(tokens)
	return tokens
}
