package ui

import (
	"html"
	"strings"
	"time"
	"unicode"

	"github.com/clipperhouse/uax29/v2/words"
	"github.com/sergi/go-diff/diffmatchpatch"
)

const (
	// Past this, the comparison marks more than it must. Both texts are still shown whole.
	diffTimeLimit = 100 * time.Millisecond
	// Words are compared as runes, numbered from above the surrogates so that each is valid.
	firstWordRune = 0x10000
	// foldMargin is how many characters a brief diff keeps at each end of an unchanged stretch.
	foldMargin = 70
)

// A stretch is one part of the old text, paired with what stands in its place in the new text.
type stretch struct{ before, after string }

func (p stretch) changed() bool { return p.before != p.after }

type vocabulary struct {
	runes map[string]rune
	words []string
}

// encode splits at Unicode word boundaries, which keep "9,000" whole and part Chinese by character.
func (v *vocabulary) encode(text string) []rune {
	var encoded []rune
	for tokens := words.FromString(text); tokens.Next(); {
		word := tokens.Value()
		if _, known := v.runes[word]; !known {
			v.runes[word] = firstWordRune + rune(len(v.runes))
			v.words = append(v.words, word)
		}
		encoded = append(encoded, v.runes[word])
	}
	return encoded
}

func (v *vocabulary) decode(encoded string) string {
	var text strings.Builder
	for _, word := range encoded {
		text.WriteString(v.words[word-firstWordRune])
	}
	return text.String()
}

func compareWords(before, after string) []stretch {
	vocab := vocabulary{runes: map[string]rune{}}
	left := vocab.encode(before)
	right := vocab.encode(after)
	if len(vocab.words) > unicode.MaxRune-firstWordRune {
		return []stretch{{before, after}}
	}
	differ := diffmatchpatch.New()
	differ.DiffTimeout = diffTimeLimit
	edits := differ.DiffMainRunes(left, right, false)

	var stretches []stretch
	var change stretch
	for i, edit := range edits {
		text := vocab.decode(edit.Text)
		// A lone space between two changes would chop one rewritten phrase into pieces.
		bridges := text == " " && i > 0 && i < len(edits)-1
		if edit.Type == diffmatchpatch.DiffEqual && !bridges {
			stretches = append(stretches, change, stretch{text, text})
			change = stretch{}
			continue
		}
		if edit.Type != diffmatchpatch.DiffInsert {
			change.before += text
		}
		if edit.Type != diffmatchpatch.DiffDelete {
			change.after += text
		}
	}
	return append(stretches, change)
}

// markChanges returns both texts as escaped HTML. It is not a template, which would put spaces between the parts.
func markChanges(before, after string, brief bool) (beforeHTML, afterHTML string) {
	var left, right strings.Builder
	for _, part := range compareWords(before, after) {
		if same := []rune(part.before); brief && !part.changed() && len(same) > 3*foldMargin {
			folded := html.EscapeString(string(same[:foldMargin])) +
				`<span class="diff-fold" dir="ltr">` + Number(len(same)-2*foldMargin) + ` unchanged characters</span>` +
				html.EscapeString(string(same[len(same)-foldMargin:]))
			left.WriteString(folded)
			right.WriteString(folded)
			continue
		}
		writeMarked(&left, "del", part.before, part.changed())
		writeMarked(&right, "ins", part.after, part.changed())
	}
	return left.String(), right.String()
}

func writeMarked(out *strings.Builder, tag, text string, changed bool) {
	text = html.EscapeString(text)
	if changed && text != "" {
		text = "<" + tag + ">" + text + "</" + tag + ">"
	}
	out.WriteString(text)
}
