package policy

import (
	"slices"

	"stale/memory/graph"
)

// MovedSince reports whether anything written since a count could change a verdict. It returns too
// the facts that the recalled source has said since, or that have lost their dates to an erasure, which do so if the window takes them in.
// It passes over the parts of the write that began at the revision own.
func (c *Case) MovedSince(v *graph.View, since graph.Counts, own int64, scope Scope) (moved bool, late []graph.Seq) {
	now := v.Totals().Counts
	inCase := func(s graph.Seq) bool {
		return slices.ContainsFunc(v.History(s), func(version graph.Seq) bool { return c.Node(version) != nil })
	}
	hasThing := func(s graph.ThingSeq) bool { return c.Thing(s) != nil }
	for s := since.Versions + 1; s <= now.Versions; s++ {
		about := v.Relevance(s).About
		switch kind := v.Kind(s); {
		case own != 0 && v.WriteOf(v.Version(s).Revision) == own:
		case v.FirstVersion(s) != s && inCase(s),
			kind == graph.Fact && slices.Contains(about, scope.Thing),
			kind == graph.Decision && (v.InDispute(s) || v.Held(s) || scope.Sideways && slices.ContainsFunc(about, hasThing)):
			return true, nil
		case kind == graph.Fact && v.From(s) == scope.Source:
			late = append(late, s)
		}
	}
	sources := map[graph.SourceSeq]bool{}
	for at := since.Marks + 1; at <= now.Marks; at++ {
		m := v.Mark(at)
		if m.Kind == graph.Erased && scope.Source != 0 && v.From(m.Version) == scope.Source {
			late = append(late, m.Version)
		}
		if !m.Kind.OutdatesRecalls() || v.WriteOf(m.Revision) == own {
			continue
		}
		if m.Source != 0 {
			sources[m.Source] = true
		}
		if hasThing(m.Thing) || hasThing(m.Into) || m.Version != 0 && inCase(m.Version) {
			return true, nil
		}
	}
	return len(sources) > 0 && slices.ContainsFunc(c.Nodes, func(n Node) bool {
		return sources[n.Source] || sources[v.Endorser(n.Seq)] ||
			slices.ContainsFunc(v.By(n.Seq), func(by graph.SourceSeq) bool { return sources[by] })
	}), late
}
