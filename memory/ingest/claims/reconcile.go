package claims

import (
	"cmp"
	"context"
	"slices"
	"time"

	"stale/memory/ingest/internal/english"
	"stale/memory/lists"
)

// maxCandidates is as many facts as a person is asked to choose among.
const maxCandidates = 10

// finding is a fact, lined up with the claim.
type finding struct {
	Fact
	*difference

	relation relation
	// seemsApart says that the rules took the two for different things.
	seemsApart bool
	// odds is the sum of the clues that have been weighed, if the rules could not settle it.
	odds       float64
	similarity float64
	// evidence is set if the entailment model has read the two.
	evidence []float64
}

// Reconcile is Rules.Reconcile on words alone.
func Reconcile(claim Claim, facts []Fact) Match {
	match, _ := Rules{}.Reconcile(context.Background(), claim, facts) // Only a model can fail.
	return match
}

// Reconcile judges a claim against the current facts that Queries found. When unsure, it answers Conflict.
//
// A claim that one fact repeats and another contradicts supersedes the second: a stranger
// who gave the new price first must not keep the old one alive.
func (r Rules) Reconcile(ctx context.Context, claim Claim, facts []Fact) (Match, error) {
	found := lineUp(claim, facts)
	unsure := sortOut(claim, having(found, faraway, nearby))
	if !r.understands(claim) {
		for _, f := range unsure {
			f.relation = f.judgeByWords()
		}
	} else if len(unsure) > 0 && len(having(found, replaces, repeats)) == 0 {
		// The models could add only doubts, which a clear match outweighs.
		if err := judgeByMeaning(ctx, r.Meaning, claim, unsure); err != nil {
			return Match{}, err
		}
	}
	return choose(having(found, doubtful, mayRepeat, mayReplace, repeats, replaces)), nil
}

// understands reports whether there are models that can judge a claim. To them, any two in another language seem alike.
func (r Rules) understands(claim Claim) bool {
	if r.Meaning == nil {
		return false
	}
	// English that is full of jargon still has a verb.
	return r.Meaning.SeemsEnglish(claim.Content) || english.Parse(claim.Content).Shaped
}

// MayBearOn reports, without asking a model, whether Reconcile could answer anything but Add.
func (r Rules) MayBearOn(claim Claim, facts []Fact) bool {
	if !r.understands(claim) {
		return Reconcile(claim, facts).Relation != Add
	}
	found := lineUp(claim, facts)
	open := sortOut(claim, having(found, faraway, nearby))
	return len(open) > 0 || len(having(found, unrelated)) < len(found)
}

// Related returns the facts that may have the claim's subject and attribute.
func Related(claim Claim, facts []Fact) []Fact {
	found := slices.DeleteFunc(
		lineUp(claim, facts),
		func(f *finding) bool { return len(f.shared) == 0 && !f.valuesCompete() },
	)
	return lists.Map(found, func(f *finding) Fact { return f.Fact })
}

// lineUp returns the facts that the rules do not find unrelated to the claim.
func lineUp(claim Claim, facts []Fact) []*finding {
	said := english.Parse(claim.Content)
	var found []*finding
	for _, fact := range facts {
		f := &finding{Fact: fact, difference: differ(english.Parse(fact.Content), said), relation: repeats}
		if fact.Content != claim.Content {
			f.relation = f.judgeInPlace(claim.Today)
		}
		if f.relation != unrelated {
			found = append(found, f)
		}
	}
	return found
}

// judgeInPlace takes account of where the fact was said, and of when each statement holds.
func (f *finding) judgeInPlace(today time.Time) relation {
	found := f.judge()
	if found == repeats || found == mayRepeat && f.Origin != SameMessage {
		return found
	}
	replacing := found == replaces || found == mayReplace
	sameTopic := f.sharedTopic() > 0 && len(f.fact.topic)+len(f.claim.topic) == 0
	switch {
	case f.fact.StartsAfter(today) != f.claim.StartsAfter(today):
		return unrelated
	case replacing && f.claim.StartsAfter(today) && !f.claim.Start(today).Equal(f.fact.Start(today)):
		// Each value will hold from its own day.
		return unrelated
	case f.Origin == SameMessage && (found != replaces || !f.claim.Announces):
		return unrelated
	case f.Origin == EarlierVersion && (replacing || sameTopic && f.fact.Copular && f.claim.Copular):
		return replaces
	case f.Origin == EarlierVersion:
		// It will be retracted.
		return unrelated
	case f.Origin == Elsewhere && replacing && f.claim.IsVague():
		return doubtful
	}
	return found
}

func choose(found []*finding) Match {
	if len(found) == 0 {
		return Match{Relation: Add}
	}
	slices.SortStableFunc(found, func(a, b *finding) int {
		return cmp.Or(cmp.Compare(b.relation, a.relation), cmp.Compare(b.likeness(), a.likeness()))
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

func having(found []*finding, relations ...relation) []*finding {
	return slices.DeleteFunc(slices.Clone(found), func(f *finding) bool { return !slices.Contains(relations, f.relation) })
}

// agree reports whether the facts all say the same.
func agree(found []*finding) bool {
	return !slices.ContainsFunc(
		found[1:], func(f *finding) bool { return differ(found[0].fact.Statement, f.fact.Statement).judge() != repeats },
	)
}

func conflictOf(found []*finding) Match {
	return matchOf(Conflict, found[:min(len(found), maxCandidates)])
}

func matchOf(relation Relation, found []*finding) Match {
	match := Match{Relation: relation}
	for _, f := range found {
		match.Facts = append(match.Facts, f.ID)
	}
	return match
}
