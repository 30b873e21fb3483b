package policy

import (
	"cmp"
	"maps"
	"slices"

	"stale/memory/graph"
)

// gather walks from the decisions to judge down to their facts.
func (t *tracer) gather() []Node {
	type gathered struct {
		Node

		// origin is the version before any rebasing. Evidence always has an earlier one.
		origin graph.Seq
	}
	nodes := map[graph.Seq]*gathered{}
	var level []graph.Seq
	add := func(v *graph.View, s graph.Seq) {
		if nodes[s] == nil {
			nodes[s] = (&gathered{t.describe(v, s), beforeRebasing(v, s)})
			if v.Kind(s) != graph.Fact {
				level = append(level, s)
			}
		}
	}
	readEach(t, slices.Collect(maps.Keys(t.reach)), func(v *graph.View, s *graph.Seq) { add(v, *s) })
	for len(level) > 0 {
		links := follow(t, graph.ToEvidence, level, t.Known.Versions)
		level = nil
		readEach(t, links, func(v *graph.View, link *graph.Link) {
			link.To = int32(AfterRebasing(v, graph.Seq(link.To)))
			add(v, graph.Seq(link.To))
		})
		for _, link := range links {
			node := nodes[graph.Seq(link.From)]
			node.Evidence = append(node.Evidence, Evidence{Node: graph.Seq(link.To), Role: link.Role})
		}
	}
	ordered := make([]Node, len(nodes))
	for i, node := range slices.SortedFunc(maps.Values(nodes), func(a, b *gathered) int { return cmp.Or(cmp.Compare(a.origin, b.origin), cmp.Compare(a.Seq, b.Seq)) }) {
		ordered[i] = node.Node
	}
	return ordered
}

// AfterRebasing follows s through the versions that recalls have written in its place.
func AfterRebasing(v *graph.View, s graph.Seq) graph.Seq {
	for next := v.SupersededBy(s); next != 0 && v.Relevance(next).Rebased; next = v.SupersededBy(s) {
		s = next
	}
	return s
}

func beforeRebasing(v *graph.View, s graph.Seq) graph.Seq {
	for v.Relevance(s).Rebased {
		s = v.Version(s).Supersedes
	}
	return s
}

func (t *tracer) describe(v *graph.View, s graph.Seq) Node {
	relevance := v.Relevance(s)
	node := Node{
		Seq: s, ID: v.ID(s), Source: v.From(s), Measures: relevance.Measures, Unverified: relevance.Unverified,
		Flaw: t.flaw(v, s), Reach: t.reach[s], About: t.about[s], Unsettled: t.reach[s] != "" && !t.settled(v, s),
	}
	for _, id := range relevance.MissingRequired {
		node.Evidence = append(node.Evidence, Evidence{Missing: id, Role: graph.Requires})
	}
	for _, id := range relevance.MissingSupports {
		node.Evidence = append(node.Evidence, Evidence{Missing: id, Role: graph.Supports})
	}
	return node
}

// flaw leaves out what a version has from its parents, since the judge may set those aside.
func (t *tracer) flaw(v *graph.View, s graph.Seq) Grade {
	step, reached := t.steps[s]
	switch {
	case reached && step.Hops == 0:
		return Suspect
	case v.LastMark(s, graph.Retracted, graph.Rejected).Seq != 0:
		return Retracted
	case len(v.SuspectedBy(s)) > 0:
		return SuspectElsewhere
	case !v.Current(s):
		return Stale
	case v.Kind(s) == graph.Fact && v.Tainted(s), slices.ContainsFunc(v.By(s), v.Quarantined):
		return Tainted
	case v.Kind(s) == graph.Fact && slices.Contains(t.Recalled, v.From(s)):
		return UnderRecall
	default:
		return ""
	}
}
