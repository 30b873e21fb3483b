package memory

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"stale/memory/graph"
	"stale/memory/lists"
)

// Thing is something in the world that nodes are about, such as a batch or a customer.
type Thing struct {
	ID    string `json:"id"`
	Type  string `json:"type"`
	Name  string `json:"name"`
	Email string `json:"email,omitzero"`
	// HeldBy holds the ids of the recalls that hold it.
	HeldBy []string `json:"held_by,omitempty"`
}

func (r *reading) thing(s graph.ThingSeq) *Thing {
	record := r.Thing(s)
	thing := &Thing{ID: record.ID, Type: record.Type, HeldBy: slices.Clone(r.HeldBy(s))}
	r.withThingText(s, func(t ThingText) { thing.Name, thing.Email = cmp.Or(t.Name, record.ID), t.Email })
	return thing
}

func (r *reading) thingID(s graph.ThingSeq) string { return r.Thing(s).ID }

func (r *reading) findThing(field, id string) (graph.ThingSeq, error) {
	if s := r.FindThing(id); s != 0 {
		return s, nil
	}
	return 0, FieldErrorf(NotFound, field, "There is no thing %.80q in this workspace. Check its id, or have a person import it first.", id)
}

// Relevance says how a new node bears on things, and its evidence on it.
type Relevance struct {
	About    []string `json:"about,omitzero"    jsonschema:"The ids of the things, such as batches, that it is about. A recall that holds one stops every action on it." max:"10000"`
	Supports []string `json:"supports,omitzero" jsonschema:"Those of depends_on that support it, and that it could do without. It requires the rest. Only a recall tells them apart." max:"10000"`
	Measures string   `json:"measures,omitzero" jsonschema:"For a fact: what it is evidence of, such as moisture." max:"128"`
}

// bearing takes the node's parents, and a way to look up one of its depends_on.
func (r *reading) bearing(in Relevance, kind graph.Kind, parents []graph.Seq, find func(ref string) graph.Seq) (*graph.Bearing, error) {
	bearing := graph.Bearing{Measures: measure(in.Measures)}
	if bearing.Measures != "" && kind != graph.Fact {
		return nil, FieldErrorf(Invalid, "measures", "Only a fact has measures. A %s measures what its facts do.", kind)
	}
	for _, id := range in.About {
		thing, err := r.findThing("about", id)
		if err != nil {
			return nil, err
		}
		bearing.About = append(bearing.About, thing)
	}
	if len(in.Supports) > 0 {
		isParent := among(parents)
		for _, ref := range in.Supports {
			if !isParent(find(ref)) {
				return nil, FieldErrorf(Invalid, "supports", "%.80q is in supports and not in depends_on. List it in both.", ref)
			}
			bearing.Supports = append(bearing.Supports, find(ref))
		}
	}
	bearing.About, bearing.Supports = sortedSet(bearing.About), sortedSet(bearing.Supports)
	return bearing.Stored(), nil
}

func sortedSet[T cmp.Ordered](list []T) []T {
	return slices.Compact(slices.Sorted(slices.Values(list)))
}

// measure spells a label one way, whatever its letter case and spacing. Like an id, it is part of
// the topology, and so holds no quote, backslash or control character.
func measure(label string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(label), func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsControl(r) || r == '"' || r == '\\'
	}), " ")
}

// bearingAfter returns the bearing of the version that follows old on other parents. A parent
// keeps its role through its own versions, and a new one is required.
func (d *draft) bearingAfter(old graph.Seq, parents []graph.Seq) graph.Bearing {
	bearing := d.Bearing(old)
	bearing.Rebased = false
	if len(bearing.Supports)+len(bearing.SetAside) > 0 {
		supported, kept := among(lists.Map(slices.Concat(bearing.Supports, bearing.SetAside), d.Line)), among(lists.Map(parents, d.Draft.Line))
		bearing.Supports = sortedSet(slices.DeleteFunc(slices.Clone(parents), func(s graph.Seq) bool { return !supported(d.Draft.Line(s)) }))
		bearing.SetAside = slices.DeleteFunc(slices.Clone(bearing.SetAside), func(s graph.Seq) bool { return kept(d.Line(s)) })
	}
	return bearing
}
