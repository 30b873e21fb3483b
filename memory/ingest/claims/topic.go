package claims

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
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
	claimSetting, claim := cutSetting(claim)
	factSetting, fact := cutSetting(fact)
	return withSetting(cmp.Or(claimSetting, factSetting), withTopic(claim, fact))
}

func withTopic(claim, fact string) string {
	said := parse(claim)
	known := parse(fact)
	d := differ(known, said)
	if len(d.fact.topic) == 0 || len(d.claim.topic) > 0 || said.clipped || known.clipped ||
		said.valueFirst != known.valueFirst {
		return claim
	}
	inClaim := subjectEnd(claim, said)
	inFact := subjectEnd(fact, known)
	if inClaim == 0 || inFact == 0 {
		return claim
	}
	full := fact[:inFact] + claim[inClaim:]
	if said.valueFirst {
		full = claim[:inClaim] + fact[inFact:]
	}
	s := parse(full)
	if s.negations != said.negations || s.tense != said.tense || !restated(s.since, said.since) ||
		!restated(s.part(true), known.part(true)) || !restated(s.part(false), said.part(false)) {
		return claim
	}
	return withPeriod(full, fact)
}

// withPeriod keeps the fact's "per year" when the claim ends in an amount and gives no period of its own.
func withPeriod(claim, fact string) string {
	longer := strings.TrimRight(claim, ".!") + closingPeriod.FindString(fact)
	said := parse(claim).terms
	with := parse(longer).terms
	n := len(said)
	if len(with) == n+1 && isAmount(&with[n-1]) && isPeriod(&with[n]) &&
		!slices.ContainsFunc(said, func(t term) bool { return isPeriod(&t) }) {
		return longer
	}
	return claim
}

// subjectEnd returns the length of the shortest opening of the text that holds all the terms before its verb, or 0.
func subjectEnd(text string, s *statement) int {
	subject := s.part(!s.valueFirst)
	for _, at := range wordEnd.FindAllStringIndex(text, maxSubjectWords) {
		opening := slices.DeleteFunc(readTerms(text[:at[0]]), func(t term) bool { return t.role != "" })
		if len(subject) > 0 && restated(opening, subject) {
			return at[0]
		}
	}
	return 0
}
