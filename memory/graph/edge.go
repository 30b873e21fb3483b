package graph

import "slices"

// Edge is a relationship of the graph, taken in one direction.
type Edge int

const (
	// ToEvidence leads from a version to its parents and what was set aside from them, and ToDependents back.
	ToEvidence Edge = iota
	ToDependents
	// ToThings leads from a version to what it is about, and ToNodes back.
	ToThings
	ToNodes
	Downstream
	Upstream
)

// Link is one edge, by the numbers of its ends.
type Link struct {
	From, To int32
	// Role is that of a dependency, and zero for any other edge.
	Role Role
}

type Role int32

const (
	Requires Role = iota
	Supports
	// SetAside is a support that a recall took out of a version's parents.
	SetAside
)

// Follow returns each edge of one sort that leaves the record with the given number.
func (v *View) Follow(along Edge, from int32) []Link {
	switch along {
	case ToEvidence:
		return v.linksToEvidence(Seq(from))
	case ToDependents:
		return v.linksToDependents(Seq(from))
	case ToThings:
		return linksTo(from, v.Relevance(Seq(from)).About)
	case ToNodes:
		return linksTo(from, v.VersionsAbout(ThingSeq(from)))
	case Downstream:
		return linksTo(from, v.FlowsFrom(ThingSeq(from)))
	default:
		return linksTo(from, v.FlowsInto(ThingSeq(from)))
	}
}

func linksTo[To Seq | ThingSeq](from int32, ends []To) []Link {
	links := make([]Link, len(ends))
	for i, to := range ends {
		links[i] = Link{From: from, To: int32(to)}
	}
	return links
}

func (v *View) linksToEvidence(s Seq) []Link {
	var links []Link
	for _, parent := range v.Parents(s) {
		links = append(links, Link{From: int32(s), To: int32(parent), Role: v.roleOf(parent, s)})
	}
	for _, support := range v.Relevance(s).SetAside {
		links = append(links, Link{From: int32(s), To: int32(support), Role: SetAside})
	}
	return links
}

func (v *View) linksToDependents(s Seq) []Link {
	var links []Link
	for child := range v.Children(s) {
		links = append(links, Link{From: int32(s), To: int32(child), Role: v.roleOf(s, child)})
	}
	for _, dependent := range upTo(v.setAsideBy[s], v.totals.Versions) {
		links = append(links, Link{From: int32(s), To: int32(dependent), Role: SetAside})
	}
	return links
}

func (v *View) roleOf(parent, child Seq) Role {
	_, supports := slices.BinarySearch(v.Relevance(child).Supports, parent)
	if supports {
		return Supports
	}
	return Requires
}
