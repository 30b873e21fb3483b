package claims

import (
	"slices"
	"strings"

	"stale/memory/ingest/internal/english"
	"stale/memory/ingest/internal/sentence"
	"stale/memory/ingest/mailtext"
)

// OwnWords returns text with spaces in place of its quotations, code, headers and signature.
// Offsets are the same in both.
func OwnWords(text string) string {
	own := []byte(text)
	for i, b := range own {
		if b != '\n' {
			own[i] = ' '
		}
	}
	lines, _ := ownWords(text)
	for _, l := range lines {
		copy(own[l.Start:], l.Text)
	}
	return string(own)
}

// Vetter returns a function that lowers a proposed claim's confidence to what the message bears out.
func Vetter(message Message) func(Claim) Claim {
	_, forwardedFrom := ownWords(message.Text)
	context := strings.ToLower(message.Text + "\n" + message.Author)
	return func(claim Claim) Claim {
		dated, sure := withDates(claim.Quote, message.SentAt)
		said := english.Parse(claim.Content)
		quoted := english.Parse(dated)
		at := max(0, strings.Index(message.Text, claim.Quote))
		ceiling := asserted
		switch {
		case !bearsOut(quoted, said, context) && !bearsOut(english.Parse(claim.Quote), said, context),
			!said.Shaped && !said.Has(english.IsValue) && quoted.Has(english.IsValue),
			isHedged(claim.Quote),
			questioned(message.Text, at, at+len(claim.Quote)):
			ceiling = hedged
		case !sure || at >= forwardedFrom:
			ceiling = inferred
		}
		claim.Confidence = min(claim.Confidence, ceiling)
		claim.InPassing = claim.InPassing || isTalk(claim.Content, claim.Content)
		if claim.InPassing {
			claim.Confidence = min(claim.Confidence, inferred)
		}
		return claim
	}
}

// questioned reports whether a quote was cut from a sentence that asks, hedges or denies it.
func questioned(text string, start, end int) bool {
	from := max(0, start-mailtext.MaxMarkerBytes)
	from += strings.LastIndexByte(text[from:start], '\n') + 1
	line, _, _ := strings.Cut(text[end:min(len(text), end+mailtext.MaxMarkerBytes)], "\n")
	quote := text[start:end]
	for said := range sentence.Split(text[from:end] + line) {
		for _, clause := range clausesOf(said) {
			if before, _, found := strings.Cut(clause, quote); found {
				return strings.HasSuffix(said, "?") || isHedged(said) || english.Parse(withoutAsides(before)).Negations > 0
			}
		}
	}
	return strings.HasSuffix(quote, "?")
}

// SameValues reports whether two statements have the same names, values and sign, whatever their wording.
// One that tells of a change is not the same as one that does not.
func SameValues(a, b string) bool {
	first, second := english.Parse(a), english.Parse(b)
	return first.TellsOfChange() == second.TellsOfChange() &&
		bearsOut(first, second, strings.ToLower(a)) && bearsOut(second, first, strings.ToLower(b))
}

// bearsOut reports whether s agrees with said on negation, and has each of its values. Names may also come from
// context, which is in lower case.
func bearsOut(s *english.Statement, said *english.Statement, context string) bool {
	// In "from $9 to $12", the first is not what the price is.
	ranges := slices.ContainsFunc(s.Terms, func(t english.Term) bool { return t.Link == english.To && t.Kind.IsAmount() })
	covers := func(have, want []english.Term) bool {
		return !slices.ContainsFunc(want, func(t english.Term) bool {
			if t.Kind == english.Name {
				return !strings.Contains(context, strings.ToLower(t.Text))
			}
			return t.Kind.IsValue() && !slices.ContainsFunc(have, func(h english.Term) bool {
				return t.Restates(&h) && (!ranges || h.Link != english.From || t.Link == english.From)
			})
		})
	}
	current := slices.Concat(s.Terms, s.Since)
	return !said.Clipped && s.Negations%2 == said.Negations%2 &&
		covers(current, slices.Concat(said.Terms, said.Since)) && covers(slices.Concat(current, s.Former), said.Former)
}
