package graph

// Branch is a line of an outline of what a version rests on.
type Branch struct {
	Seq   Seq
	Under []Branch
}

// Outline is the nearest ancestors of a version, each listed once, under a shortest path to it.
type Outline struct {
	Branches []Branch
	// Further holds the nearest facts that the branches stop short of.
	Further []Reached
	// Total counts all ancestors, Facts those that are facts, and Unlisted those that are no branch.
	Total, Facts, Unlisted int
}

const (
	maxBranches     = 24
	maxBranchDepth  = 4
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
		} else {
			outline.Unlisted++
		}
		if v.Kind(r.Seq) != Fact {
			continue
		}
		outline.Facts++
		if !listed && len(outline.Further) < maxFurtherFacts {
			outline.Further = append(outline.Further, r)
		}
	}
	outline.Branches = v.branches(s, under)
	return outline
}

func (v *View) branches(s Seq, under map[Seq][]Seq) (branches []Branch) {
	for _, parent := range v.FaultsFirst(under[s]) {
		branches = append(branches, Branch{parent, v.branches(parent, under)})
	}
	return branches
}
