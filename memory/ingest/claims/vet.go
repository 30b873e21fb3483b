package claims

import (
	"slices"
	"strings"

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
		said := parse(claim.Content)
		quoted := parse(dated)
		at := max(0, strings.Index(message.Text, claim.Quote))
		ceiling := asserted
		switch {
		case !bearsOut(quoted, said, context) && !bearsOut(parse(claim.Quote), said, context),
			!said.shaped && !said.has(isValue) && quoted.has(isValue),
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
				return strings.HasSuffix(said, "?") || isHedged(said) || parse(withoutAsides(before)).negations > 0
			}
		}
	}
	return strings.HasSuffix(quote, "?")
}

// SameValues reports whether two statements have the same names, values and sign, whatever their wording.
// One that tells of a change is not the same as one that does not.
func SameValues(a, b string) bool {
	first, second := parse(a), parse(b)
	return first.tellsOfChange() == second.tellsOfChange() &&
		bearsOut(first, second, strings.ToLower(a)) && bearsOut(second, first, strings.ToLower(b))
}

// bearsOut reports whether s agrees with said on negation, and has each of its values. Names may also come from
// context, which is in lower case.
func bearsOut(s *statement, said *statement, context string) bool {
	// In "from $9 to $12", the first is not what the price is.
	ranges := slices.ContainsFunc(s.terms, func(t term) bool { return t.link == to && t.kind.isAmount() })
	covers := func(have, want []term) bool {
		return !slices.ContainsFunc(want, func(t term) bool {
			if t.kind == name {
				return !strings.Contains(context, strings.ToLower(t.text))
			}
			return t.kind.isValue() && !slices.ContainsFunc(have, func(h term) bool {
				return t.restates(&h) && (!ranges || h.link != from || t.link == from)
			})
		})
	}
	current := slices.Concat(s.terms, s.since)
	return !said.clipped && s.negations%2 == said.negations%2 &&
		covers(current, slices.Concat(said.terms, said.since)) && covers(slices.Concat(current, s.former), said.former)
}
