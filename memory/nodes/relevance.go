package nodes

import (
	"slices"
	"strings"
	"unicode"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/lists"
)

// Relevance says which things a new node is about, which of its parents only support it, and what it measures.
type Relevance struct {
	About    []string `json:"about,omitzero"    jsonschema:"The ids of the things, such as batches, that it is about. A recall that holds one stops every action on it." max:"10000"`
	Supports []string `json:"supports,omitzero" jsonschema:"Those of depends_on that support it, and that it could do without. It requires the rest. Only a recall tells them apart." max:"10000"`
	Measures string   `json:"measures,omitzero" jsonschema:"For a fact: what it is evidence of, such as moisture." max:"128"`
}

// relevanceOf checks a new node's relevance and resolves its ids. find looks up an entry of depends_on.
func relevanceOf(
	v *engine.View, in Relevance, kind graph.Kind, parents []graph.Seq, find func(ref string) graph.Seq,
) (*graph.Relevance, error) {
	relevance := graph.Relevance{Measures: MeasureKey(in.Measures)}
	if relevance.Measures != "" && kind != graph.Fact {
		return nil, memory.FieldErrorf(
			memory.Invalid, "measures", "Only a fact has measures. A %s measures what its facts do.", kind,
		)
	}
	for _, id := range in.About {
		thing, err := v.ThingNamed("about", id)
		if err != nil {
			return nil, err
		}
		relevance.About = append(relevance.About, thing)
	}
	if len(in.Supports) > 0 {
		isParent := lists.Contains(parents)
		for _, ref := range in.Supports {
			if !isParent(find(ref)) {
				return nil, memory.FieldErrorf(
					memory.Invalid, "supports", "%.80q is in supports and not in depends_on. List it in both.", ref,
				)
			}
			relevance.Supports = append(relevance.Supports, find(ref))
		}
	}
	relevance.About = lists.SortedSet(relevance.About)
	relevance.Supports = lists.SortedSet(relevance.Supports)
	return relevance.Stored(), nil
}

// MeasureKey spells a label one way, whatever its letter case and spacing. Like an id, it is part of
// the topology, and so holds no quote, backslash or control character.
func MeasureKey(label string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(label), func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsControl(r) || r == '"' || r == '\\'
	}), " ")
}

// RelevanceAfter returns the relevance of the version that follows old on the given parents. A parent keeps
// its role from one of its versions to the next, and a new parent is required.
func RelevanceAfter(tx *engine.Tx, old graph.Seq, parents []graph.Seq) graph.Relevance {
	relevance := tx.Relevance(old)
	relevance.Rebased = false
	if len(relevance.Supports)+len(relevance.SetAside) > 0 {
		supported := lists.Contains(lists.Map(slices.Concat(relevance.Supports, relevance.SetAside), tx.FirstVersion))
		kept := lists.Contains(lists.Map(parents, tx.Draft.FirstVersion))
		isRequired := func(s graph.Seq) bool { return !supported(tx.Draft.FirstVersion(s)) }
		isParentAgain := func(s graph.Seq) bool { return kept(tx.FirstVersion(s)) }
		relevance.Supports = lists.SortedSet(slices.DeleteFunc(slices.Clone(parents), isRequired))
		relevance.SetAside = slices.DeleteFunc(slices.Clone(relevance.SetAside), isParentAgain)
	}
	return relevance
}
