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
	relation  relation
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
		f := finding{id: fact.ID, statement: said, relation: repeats, likeness: 1}
		if fact.Content != claim.Content {
			f.statement = parse(fact.Content)
			d := differ(f.statement, said)
			f.relation = d.judge()
			f.likeness = d.likeness()
			if f.relation == unrelated {
				f.relation = doubtIf(d.mayOverturn())
			}
			if f.relation == unrelated && clause != nil && !d.fact.topic.any(isCoded) {
				last := differ(f.statement, clause)
				f.relation = doubtIf(last.contradicts() || last.mayOverturn())
			}
		}
		if f.relation != unrelated {
			found = append(found, f)
		}
	}
	if len(found) == 0 {
		return Match{Relation: Add}
	}
	slices.SortStableFunc(found, func(a, b finding) int {
		return cmp.Or(cmp.Compare(b.relation, a.relation), cmp.Compare(b.likeness, a.likeness))
	})
	replaced := having(found, replaces, mayReplace)
	repeated := having(found, repeats, mayRepeat)
	doubted := having(found, doubtful)
	surelyReplaces := len(replaced) > 0 && replaced[0].relation == replaces
	switch {
	case len(replaced) > 0 && agree(replaced) && (surelyReplaces || len(doubted)+len(having(found, mayRepeat)) == 0):
		return matchOf(Supersede, replaced)
	case len(replaced) > 0 && (surelyReplaces || len(having(found, repeats)) == 0):
		return conflictOf(slices.Concat(replaced, doubted, repeated))
	case len(having(found, repeats)) > 0:
		return matchOf(Confirm, having(found, repeats))
	case len(doubted) == 0 && agree(repeated):
		return matchOf(Confirm, repeated)
	}
	return conflictOf(slices.Concat(doubted, repeated))
}

func having(found []finding, relations ...relation) []finding {
	return slices.DeleteFunc(slices.Clone(found), func(f finding) bool { return !slices.Contains(relations, f.relation) })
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
