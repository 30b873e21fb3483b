package claims

import (
	"cmp"
	"slices"
)

// maxCandidates is as many facts as a person is asked to choose among.
const maxCandidates = 10

type finding struct {
	id        string
	statement *statement
	verdict   verdict
	likeness  float64
}

// Reconcile judges a claim against the current facts that Queries found. When unsure, it answers Conflict.
//
// A claim that one fact repeats and another contradicts supersedes the second: a stranger
// who gave the new price first must not keep the old one alive.
func Reconcile(claim Claim, facts []Fact) Match {
	said := parse(claim.Content)
	clause := lastClause(claim.Content)
	var found []finding
	for _, fact := range facts {
		f := finding{id: fact.ID, statement: said, verdict: repeats, likeness: 1}
		if fact.Content != claim.Content {
			f.statement = parse(fact.Content)
			d := differ(f.statement, said)
			f.verdict = d.judge()
			f.likeness = d.likeness()
			if f.verdict == unrelated {
				f.verdict = doubtIf(d.mayOverturn())
			}
			if f.verdict == unrelated && clause != nil && !d.fact.topic.any(isCoded) {
				last := differ(f.statement, clause)
				f.verdict = doubtIf(last.contradicts() || last.mayOverturn())
			}
		}
		if f.verdict != unrelated {
			found = append(found, f)
		}
	}
	if len(found) == 0 {
		return Match{Relation: Add}
	}
	slices.SortStableFunc(found, func(a, b finding) int {
		return cmp.Or(cmp.Compare(b.verdict, a.verdict), cmp.Compare(b.likeness, a.likeness))
	})
	replaced := having(found, replaces, mayReplace)
	repeated := having(found, repeats, mayRepeat)
	doubted := having(found, doubtful)
	switch {
	case len(replaced) > 0 && agree(replaced) && (replaced[0].verdict == replaces || len(doubted)+len(having(found, mayRepeat)) == 0):
		return matchOf(Supersede, replaced)
	case len(replaced) > 0 && (replaced[0].verdict == replaces || len(having(found, repeats)) == 0):
		return conflictOf(slices.Concat(replaced, doubted, repeated))
	case len(having(found, repeats)) > 0:
		return matchOf(Confirm, having(found, repeats))
	case len(doubted) == 0 && agree(repeated):
		return matchOf(Confirm, repeated)
	}
	return conflictOf(slices.Concat(doubted, repeated))
}

func having(found []finding, verdicts ...verdict) []finding {
	return slices.DeleteFunc(slices.Clone(found), func(f finding) bool { return !slices.Contains(verdicts, f.verdict) })
}

// agree reports whether the facts all say the same.
func agree(found []finding) bool {
	return !slices.ContainsFunc(
		found[1:], func(f finding) bool { return differ(found[0].statement, f.statement).judge() != repeats },
	)
}

func conflictOf(found []finding) Match {
	return matchOf(Conflict, found[:min(len(found), maxCandidates)])
}

func matchOf(relation Relation, found []finding) Match {
	match := Match{Relation: relation}
	for _, f := range found {
		match.Facts = append(match.Facts, f.id)
	}
	return match
}
