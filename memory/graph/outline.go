package graph

// Branch is a line of an outline of what a version rests on.
type Branch struct {
	Seq   Seq
	Depth int32
	// Elsewhere counts its parents that are not listed directly under it.
	Elsewhere int
}

// Outline is the nearest ancestors of a version, each listed once, under a shortest path to it.
type Outline struct {
	Branches []Branch
	// Further holds the nearest facts that the branches stop short of.
	Further []Branch
	// Total counts all ancestors, and Facts those that are facts.
	Total, Facts int
}

const (
	maxBranches     = 24
	maxBranchDepth  = 5
	maxFurtherFacts = 4
)

func (v *View) Outline(s Seq) Outline {
	w := v.ancestry(0, s)
	defer w.done()
	outline := Outline{Total: len(w.reached) - 1}
	under := map[Seq][]Seq{}
	for at, r := range w.reached[1:] {
		listed := at < maxBranches && r.Depth <= maxBranchDepth
		if listed {
			child := w.reached[r.via].Seq
			under[child] = append(under[child], r.Seq)
		}
		if v.Kind(r.Seq) != Fact {
			continue
		}
		if outline.Facts++; !listed && len(outline.Further) < maxFurtherFacts {
			outline.Further = append(outline.Further, Branch{Seq: r.Seq, Depth: r.Depth})
		}
	}
	var list func(s Seq, depth int32)
	list = func(s Seq, depth int32) {
		for _, parent := range v.FaultsFirst(under[s]) {
			outline.Branches = append(outline.Branches, Branch{parent, depth, len(v.Parents(parent)) - len(under[parent])})
			list(parent, depth+1)
		}
	}
	list(s, 1)
	return outline
}
