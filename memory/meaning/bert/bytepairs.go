package bert

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// BytePairs is the tokenizer of a RoBERTa model.
type BytePairs struct {
	ids map[string]int
	// ranks orders the pairs that may be merged, each written as "left right".
	ranks map[string]int
	// letters holds the character that stands for each byte in the vocabulary.
	letters [256]string
	words   *regexp.Regexp
}

// OpenBytePairs reads vocab.json and merges.txt from a folder.
func OpenBytePairs(folder string) (*BytePairs, error) {
	b := &BytePairs{ranks: map[string]int{}, words: regexp.MustCompile(`'(?:[stmd]|re|ve|ll)| ?\pL+| ?\pN+| ?[^ \pL\pN]+`)}
	if err := readJSON(filepath.Join(folder, "vocab.json"), &b.ids); err != nil {
		return nil, err
	}
	merges, err := os.ReadFile(filepath.Join(folder, "merges.txt")) //nolint:gosec // The operator names the folder.
	if err != nil {
		return nil, err
	}
	for rank, pair := range strings.Split(string(merges), "\n") {
		b.ranks[strings.TrimSuffix(pair, "\r")] = rank
	}
	// A byte that does not print in Latin-1 takes the next character from 256 on.
	spare := rune(256)
	for i := range rune(256) {
		b.letters[i] = string(i)
		if i <= ' ' || i >= 0x7f && i <= 0xa0 || i == 0xad {
			b.letters[i] = string(spare)
			spare++
		}
	}
	return b, nil
}

// Pair returns the tokens of two texts as one sequence, with at most limit from each.
func (b *BytePairs) Pair(first, second string, limit int) []int {
	start, end := b.ids["<s>"], b.ids["</s>"]
	return slices.Concat([]int{start}, b.tokens(first, limit), []int{end, end}, b.tokens(second, limit), []int{end})
}

func (b *BytePairs) tokens(text string, limit int) []int {
	var tokens []int
	for _, word := range b.words.FindAllString(strings.Join(strings.Fields(text), " "), limit) {
		for _, piece := range b.pieces(word) {
			tokens = append(tokens, b.ids[piece])
		}
	}
	return tokens[:min(len(tokens), limit)]
}

// pieces starts from a word's bytes, and merges the best pair of neighbours until none is known.
func (b *BytePairs) pieces(word string) []string {
	const longestWord = 100
	pieces := make([]string, min(len(word), longestWord))
	for i := range pieces {
		pieces[i] = b.letters[word[i]]
	}
	for {
		best, bestRank := -1, len(b.ranks)
		for i := range len(pieces) - 1 {
			if rank, known := b.ranks[pieces[i]+" "+pieces[i+1]]; known && rank < bestRank {
				best, bestRank = i, rank
			}
		}
		if best < 0 {
			return pieces
		}
		pieces = slices.Replace(pieces, best, best+2, pieces[best]+pieces[best+1])
	}
}
