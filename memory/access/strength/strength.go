// Package strength tells whether a password could be guessed, by zxcvbn's word lists and scoring.
//
// It finds the patterns itself, because zxcvbn's matcher reads the lists whenever a process starts. That takes
// about 30 ms, which `stale guard` would add to every call of a tool.
package strength

import (
	"fmt"
	"math"
	"regexp"
	"strings"
	"sync"
	"unicode"

	"github.com/ccojocar/zxcvbn-go/data"
	"github.com/ccojocar/zxcvbn-go/entropy"
	"github.com/ccojocar/zxcvbn-go/match"
	"github.com/ccojocar/zxcvbn-go/scoring"
	"github.com/go-json-experiment/json"
)

const (
	// lowestScore stands for about 200 million guesses.
	lowestScore = 2
	// judgedBytes bounds the work, which grows with the cube of the length.
	judgedBytes = 64
	// runs holds what fingers produce when they walk along a keyboard or the alphabet.
	runs = "01234567890 abcdefghijklmnopqrstuvwxyz qwertyuiop asdfghjkl zxcvbnm qwertzuiop azertyuiop !@#$%^&*() " +
		"09876543210 zyxwvutsrqponmlkjihgfedcba poiuytrewq lkjhgfdsa mnbvcxz " +
		"1qaz2wsx3edc4rfv5tgb6yhn zaq1xsw2cde3vfr4 1q2w3e4r5t6y7u8i9o0p"
)

var (
	year   = regexp.MustCompile(`^(19|20)[0-9]{2}$`)
	digits = regexp.MustCompile(`^[0-9]+$`)
	// disguises undoes the usual swaps of symbols for letters. A 1 may be either of two.
	disguises = []*strings.Replacer{
		strings.NewReplacer("@", "a", "4", "a", "3", "e", "0", "o", "$", "s", "5", "s", "7", "t", "!", "i", "1", "i"),
		strings.NewReplacer("@", "a", "4", "a", "3", "e", "0", "o", "$", "s", "5", "s", "7", "t", "!", "i", "1", "l"),
	}
)

// commonWords gives each word its best place in any list of common passwords, words and names.
var commonWords = sync.OnceValues(func() (map[string]int, error) {
	ranks := map[string]int{}
	for _, name := range []string{"Passwords", "English", "Surnames", "FemaleNames", "MaleNames"} {
		var words struct{ List []string }
		file, err := data.Asset("data/" + name + ".json")
		if err == nil {
			err = json.Unmarshal(file, &words)
		}
		if err != nil {
			return nil, fmt.Errorf("reading the word list %s: %w", name, err)
		}
		for i, word := range words.List {
			word = strings.ToLower(word)
			if known := ranks[word]; known == 0 || i < known {
				ranks[word] = i + 1
			}
		}
	}
	return ranks, nil
})

// Guessable reports whether the password is little more than common words, runs, repeats and the hints,
// which are what a guesser would know, such as the person's address.
func Guessable(password string, hints ...string) (bool, error) {
	common, err := commonWords()
	if err != nil {
		return false, err
	}
	g := guesser{common: common, hinted: wordsOf(hints)}
	password = password[:min(len(password), judgedBytes)]
	var matches []match.Match
	for start := range len(password) {
		for end := start + 1; end <= len(password); end++ {
			bits := g.bits(password[:start], password[start:end])
			if !math.IsInf(bits, 1) {
				matches = append(matches, match.Match{Pattern: "known", I: start, J: end - 1, Entropy: bits})
			}
		}
	}
	return scoring.MinimumEntropyMatchSequence(password, matches).Score < lowestScore, nil
}

func wordsOf(hints []string) map[string]bool {
	words := map[string]bool{}
	for _, hint := range hints {
		hint = strings.ToLower(hint)
		words[hint] = true
		for _, word := range strings.FieldsFunc(hint, func(r rune) bool { return !unicode.IsLetter(r) }) {
			words[word] = true
		}
	}
	return words
}

type guesser struct {
	common map[string]int
	hinted map[string]bool
}

// bits is how hard a piece is to guess, once the text before it is known. It is infinite if it fits no pattern.
func (g guesser) bits(before, piece string) float64 {
	lower := strings.ToLower(piece)
	bits := g.wordBits(piece, lower)
	for _, disguise := range disguises {
		bits = min(bits, g.wordBits(piece, disguise.Replace(lower))+1)
	}
	if repeats(before, piece) {
		bits = min(bits, math.Log2(float64(len(piece)+len(before))))
	}
	if len(piece) >= 3 && !strings.Contains(piece, " ") && strings.Contains(runs, lower) {
		bits = min(bits, math.Log2(float64(len(runs)*len(piece))))
	}
	if digits.MatchString(piece) {
		bits = min(bits, float64(len(piece))*math.Log2(10))
	}
	if year.MatchString(piece) {
		bits = min(bits, math.Log2(200))
	}
	return bits
}

func (g guesser) wordBits(typed, word string) float64 {
	rank := g.common[word]
	if g.hinted[word] {
		rank = 1
	}
	if rank == 0 {
		return math.Inf(1)
	}
	return entropy.DictionaryEntropy(match.Match{Token: typed}, float64(rank))
}

// repeats reports whether the piece only goes on repeating the end of what came before it.
func repeats(before, piece string) bool {
	for start := range len(before) {
		if strings.HasPrefix(before[start:]+piece, piece) {
			return true
		}
	}
	return false
}
