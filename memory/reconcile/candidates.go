package reconcile

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/ingest/claims"
	"stale/memory/internal/engine"
	"stale/memory/internal/fulltext"
	"stale/memory/lists"
	"stale/memory/search/index"
)

const (
	// maxHits is where a search stops. One that reaches it is too broad to be read whole.
	maxHits = 200
	// maxCandidates is how many facts one claim is compared with.
	maxCandidates = 48
	// broadSample is how many facts stand for all those of a search that is too broad.
	broadSample = 6
	// recentVersions is how far back in its source a claim that names nothing is compared.
	recentVersions = 12
	// maxNearest is how many facts a claim finds by its meaning, and leastSimilarity is how near they must be.
	maxNearest      = 3
	leastSimilarity = 0.3
)

// candidate is a current fact that a claim may bear on.
type candidate struct {
	claims.Fact

	seq     graph.Seq
	tainted bool
	// sampled says that it is one of a few taken from among more, which were not compared.
	sampled bool
	saidAt  int64
}

// searchesFor returns the terms of each search for a claim, narrowest first. Its own words
// lead, so that a fact that says the very same is found among any number of similar ones.
func searchesFor(claim claims.Claim) [][]string {
	var searches [][]string
	for _, query := range append([]string{claim.Content}, claims.Queries(claim)...) {
		words := fulltext.Terms(query)
		if len(words) > 0 &&
			!slices.ContainsFunc(searches, func(earlier []string) bool { return slices.Equal(earlier, words) }) {
			searches = append(searches, words)
		}
	}
	return searches
}

// searchPlan holds the searches of several claims, each once.
type searchPlan struct {
	searches [][]string
	place    map[string]int
}

func planSearches(cases []*claimCase) searchPlan {
	plan := searchPlan{place: map[string]int{}}
	for _, c := range cases {
		for _, search := range c.searches {
			key := strings.Join(search, " ")
			if _, known := plan.place[key]; !known {
				plan.place[key] = len(plan.searches)
				plan.searches = append(plan.searches, search)
			}
		}
	}
	return plan
}

func (p searchPlan) placeOf(search []string) int { return p.place[strings.Join(search, " ")] }

func (c *claimCase) leavesOutSubject(search []string) bool {
	return len(c.subject) > 0 &&
		!slices.ContainsFunc(c.subject, func(name string) bool { return slices.Contains(search, name) })
}

// assignCandidates gives each claim its candidates. Their texts arrive when the view next fetches texts.
func (p searchPlan) assignCandidates(v *engine.View, hits [][]graph.Seq, cases []*claimCase) {
	facts := lists.MapWith(v, hits, currentFacts)
	for _, c := range cases {
		c.candidates = nil
		// A few of the many facts that lack the claim's subject are not worth reading.
		c.searches = slices.DeleteFunc(c.searches, func(search []string) bool {
			return len(facts[p.placeOf(search)]) > maxCandidates && c.leavesOutSubject(search)
		})
		for _, search := range c.searches {
			at := p.placeOf(search)
			c.consider(v, facts[at], len(hits[at]) == maxHits)
		}
		if source := v.FindSource(c.reconciliation.Message.SourceID); source != 0 && claims.NeedsContext(c.Claim) {
			said := v.VersionsOf(source)
			c.consider(v, currentFacts(v, said[max(0, len(said)-recentVersions):]), false)
		}
		c.considerNearest(v)
	}
}

// findCandidates looks all the claims up in the index at once. It returns the last version that it could have found.
func (s *Service) findCandidates(ctx context.Context, caller memory.Caller, cases []*claimCase) (graph.Seq, error) {
	if err := s.findNearest(ctx, caller, cases); err != nil {
		return 0, err
	}
	plan := planSearches(cases)
	var hits [][]graph.Seq
	var through graph.Seq
	err := s.search.WithWords(ctx, caller, nil, func(v *engine.View, words *index.Index) {
		through = min(v.Totals().Versions, words.Versions())
		hits = lists.Map(plan.searches, func(terms []string) []graph.Seq { return words.HoldingAll(terms, maxHits) })
	})
	if err != nil {
		return 0, err
	}
	return engine.Read(ctx, s.engine, caller, func(v *engine.View) (graph.Seq, error) {
		plan.assignCandidates(v, hits, cases)
		for _, c := range cases {
			c.trusted = isTrusted(v, c.reconciliation.Message)
		}
		return through, nil
	})
}

// findNearest looks up by their meaning the claims that may change a fact in other words than its own.
func (s *Service) findNearest(ctx context.Context, caller memory.Caller, cases []*claimCase) error {
	cases = slices.DeleteFunc(slices.Clone(cases), func(c *claimCase) bool { return !claims.NeedsMeaning(c.Claim) })
	texts := lists.Map(cases, func(c *claimCase) string { return c.Content })
	nearest, err := s.search.NearestFacts(ctx, caller, texts)
	if err != nil {
		return err
	}
	for i, hits := range nearest {
		cases[i].nearest = nil
		for _, hit := range lists.First(hits, maxNearest) {
			if hit.Similarity >= leastSimilarity {
				cases[i].nearest = append(cases[i].nearest, hit.Seq)
			}
		}
	}
	return nil
}

// currentFacts follows each hit to its newest version, which may not repeat the words that found it. Newest come first.
func currentFacts(v *engine.View, hits []graph.Seq) []graph.Seq {
	var facts []graph.Seq
	for _, hit := range hits {
		if hit <= v.Totals().Versions && v.Kind(hit) == graph.Fact && v.Current(v.Newest(hit)) {
			facts = append(facts, v.Newest(hit))
		}
	}
	slices.SortFunc(facts, func(a, b graph.Seq) int { return cmp.Compare(b, a) })
	return slices.Compact(facts)
}

// consider adds all that a search found if there is room, and otherwise a sample.
func (c *claimCase) consider(v *engine.View, facts []graph.Seq, cut bool) {
	fresh := slices.DeleteFunc(slices.Clone(facts), c.hasCandidate)
	sampled := len(c.candidates)+len(fresh) > maxCandidates
	if sampled {
		fresh = fresh[:max(0, min(len(fresh), broadSample-len(c.candidates)))]
	}
	for _, s := range fresh {
		c.addCandidate(v, s, sampled || cut && len(facts) > 1)
	}
}

// considerNearest adds the facts that were found by meaning. Those that no word found are only the best of many.
func (c *claimCase) considerNearest(v *engine.View) {
	for _, s := range currentFacts(v, c.nearest) {
		if !c.hasCandidate(s) && len(c.candidates) < maxCandidates {
			c.addCandidate(v, s, true)
		}
	}
}

func (c *claimCase) hasCandidate(s graph.Seq) bool {
	return slices.ContainsFunc(c.candidates, func(known *candidate) bool { return known.seq == s })
}

func (c *claimCase) addCandidate(v *engine.View, s graph.Seq, sampled bool) {
	found := &candidate{
		Fact:    claims.Fact{ID: v.ID(s), Origin: c.reconciliation.originOf(v, s)},
		seq:     s,
		tainted: v.Tainted(s),
		sampled: sampled,
		saidAt:  v.WrittenAt(s),
	}
	v.WithNodeText(s, func(text memory.NodeText) {
		found.Content = text.Content
		found.saidAt = text.SaidAt(found.saidAt)
	})
	c.candidates = append(c.candidates, found)
}

// arrival is a fact that was written after the claims were looked up.
type arrival struct {
	claims.Fact

	terms []string
	// from is the message of this batch that wrote it, if any did.
	from *Reconciliation
}

func arrivalOf(id string, text memory.NodeText) arrival {
	// A fact has no payload, so nothing overflows.
	terms, _ := fulltext.TermsOfNode(text)
	return arrival{Fact: claims.Fact{ID: id, Content: text.Content}, terms: terms}
}

func (a arrival) holdsAll(terms []string) bool {
	return !slices.ContainsFunc(terms, func(term string) bool {
		_, held := slices.BinarySearch(a.terms, term)
		return !held
	})
}

// missed reports whether one of the arrivals might have changed the claim's judgement. The
// rules are quick enough to ask under the lock; any other reader must look again.
func (c *claimCase) missed(arrivals []arrival, reader claims.Reader) bool {
	var found []claims.Fact
	for _, fact := range arrivals {
		if slices.ContainsFunc(c.searches, fact.holdsAll) {
			if fact.from == c.reconciliation {
				fact.Origin = claims.SameMessage
			}
			found = append(found, fact.Fact)
		}
	}
	rules, ruled := reader.(claims.Rules)
	return len(found) > 0 && (!ruled || rules.MayBearOn(c.Claim, found))
}

func seqsOf(facts []*candidate) []graph.Seq {
	return lists.Map(facts, func(fact *candidate) graph.Seq { return fact.seq })
}
