package reconcile

import (
	"slices"
	"strings"

	"stale/memory"
	"stale/memory/ingest/claims"
)

// ClashesAmong returns the ids of the new claims that may contradict another of the items, and of those others.
func ClashesAmong(items []memory.ItemRecord) map[string]bool {
	index := indexClaims(items)
	clashing := map[string]bool{}
	messageOf := map[string]string{}
	for _, item := range items {
		messageOf[item.ID] = item.Message
	}
	for _, item := range items {
		if item.Kind != memory.ItemAdd {
			continue
		}
		claim := claims.Claim{Content: item.Text.Content, Quote: item.Text.Quote}
		others := index.candidates(item.ID, claim)
		for i, other := range others {
			if item.Message != "" && messageOf[other.ID] == item.Message {
				others[i].Origin = claims.SameMessage
			}
		}
		match := claims.Reconcile(claim, others)
		if match.Relation == claims.Add || match.Relation == claims.Confirm {
			continue
		}
		clashing[item.ID] = true
		for _, id := range match.Facts {
			clashing[id] = true
		}
	}
	return clashing
}

// claimIndex searches claims that are not stored yet, as the graph's index does facts.
type claimIndex struct {
	byTerm map[string][]*arrival
	// found holds the answers so far, since claims of one sort make the same broad searches.
	found map[string][]claims.Fact
}

func indexClaims(items []memory.ItemRecord) claimIndex {
	index := claimIndex{byTerm: map[string][]*arrival{}, found: map[string][]claims.Fact{}}
	for _, item := range items {
		if !item.Kind.WritesFact() {
			continue
		}
		claim := arrivalOf(item.ID, item.Text)
		for _, term := range claim.terms {
			index.byTerm[term] = append(index.byTerm[term], &claim)
		}
	}
	return index
}

// candidates returns the other claims that one is to be compared with. A search that is too broad gives only a sample.
func (x claimIndex) candidates(id string, claim claims.Claim) []claims.Fact {
	var candidates []claims.Fact
	for _, search := range searchesFor(claim) {
		fresh := slices.DeleteFunc(slices.Clone(x.search(search)), func(other claims.Fact) bool {
			return other.ID == id || slices.Contains(candidates, other)
		})
		if len(candidates)+len(fresh) > maxCandidates {
			fresh = fresh[:min(len(fresh), max(0, broadSample-len(candidates)))]
		}
		candidates = append(candidates, fresh...)
	}
	return candidates
}

// search returns up to maxHits of the claims that hold every term.
func (x claimIndex) search(terms []string) []claims.Fact {
	key := strings.Join(terms, " ")
	found, known := x.found[key]
	if known {
		return found
	}
	rarest := slices.MinFunc(terms, func(a, b string) int { return len(x.byTerm[a]) - len(x.byTerm[b]) })
	for _, claim := range x.byTerm[rarest] {
		if len(found) == maxHits {
			break
		}
		if claim.holdsAll(terms) {
			found = append(found, claim.Fact)
		}
	}
	x.found[key] = found
	return found
}
