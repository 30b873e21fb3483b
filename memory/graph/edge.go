package graph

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
