package claims

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"stale/memory/ingest/internal/english"
)

// maxSubjectWords bounds the search for where a subject ends.
const maxSubjectWords = 16

var (
	wordEnd       = regexp.MustCompile(`[\s:]+`)
	closingPeriod = regexp.MustCompile(`(?: per | a |/)\pL+\.?$`)
)

// InFull words a claim as the replacement of a fact whose topic it shortens. "The price is now
// $12k" becomes "Acme's renewal price is now $12k", or the new fact would be about anyone's
// price. The claim comes back as it is unless the longer wording reads as saying just the same.
func InFull(claim, fact string) string {
	claimSetting, claim := english.CutSetting(claim)
	factSetting, fact := english.CutSetting(fact)
	return english.WithSetting(cmp.Or(claimSetting, factSetting), withTopic(claim, fact))
}

func withTopic(claim, fact string) string {
	said := english.Parse(claim)
	known := english.Parse(fact)
	d := differ(known, said)
	if len(d.fact.topic) == 0 || len(d.claim.topic) > 0 || said.Clipped || known.Clipped ||
		said.ValueFirst != known.ValueFirst {
		return claim
	}
	inClaim := subjectEnd(claim, said)
	inFact := subjectEnd(fact, known)
	if inClaim == 0 || inFact == 0 {
		return claim
	}
	full := fact[:inFact] + claim[inClaim:]
	if said.ValueFirst {
		full = claim[:inClaim] + fact[inFact:]
	}
	s := english.Parse(full)
	if s.Negations != said.Negations || s.Tense != said.Tense || !restated(s.Since, said.Since) ||
		!restated(s.Part(true), known.Part(true)) || !restated(s.Part(false), said.Part(false)) {
		return claim
	}
	return withPeriod(full, fact)
}

// withPeriod keeps the fact's "per year" when the claim ends in an amount and gives no period of its own.
func withPeriod(claim, fact string) string {
	longer := strings.TrimRight(claim, ".!") + closingPeriod.FindString(fact)
	said := english.Parse(claim).Terms
	with := english.Parse(longer).Terms
	n := len(said)
	if len(with) == n+1 && english.IsAmount(&with[n-1]) && english.IsPeriod(&with[n]) &&
		!slices.ContainsFunc(said, func(t english.Term) bool { return english.IsPeriod(&t) }) {
		return longer
	}
	return claim
}

// subjectEnd returns the length of the shortest opening of the text that holds all the terms before its verb, or 0.
func subjectEnd(text string, s *english.Statement) int {
	subject := s.Part(!s.ValueFirst)
	for _, at := range wordEnd.FindAllStringIndex(text, maxSubjectWords) {
		opening := slices.DeleteFunc(english.ReadTerms(text[:at[0]]), func(t english.Term) bool { return t.Role != "" })
		if len(subject) > 0 && restated(opening, subject) {
			return at[0]
		}
	}
	return 0
}
