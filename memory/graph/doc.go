// Package graph holds the rules of memory as pure functions over a workspace's topology.
// It knows no text and does no I/O.
//
// A node is a fact, belief, decision or action. It has one or more versions, and each version rests on the versions
// that are its parents. "Beneath" a version means among its ancestors, and "above" it among its descendants.
// A mark records something that happened, such as a retraction or an approval. Two actions that make the same call
// are twins.
//
// A View answers questions about one revision, and its Firewall says whether an action may run.
package graph
