package things

import (
	"context"
	"fmt"
	"slices"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/lists"
)

// Profile is all that a thing's page shows.
type Profile struct {
	*memory.Thing

	Removed bool
	// IsRecipient says that it is told in a recall, and never held.
	IsRecipient bool
	// Basis changes whenever it is edited.
	Basis                string
	Upstream, Downstream Lineage
	Picture              Picture
	// Readings holds the newest of the facts about it, and of those that its decisions rest on.
	Readings           []*Reading
	ReadingsTotal      int
	Decisions, Actions memory.Sample
	// Corrections holds the last few edits of it and removals of its flows, newest first.
	Corrections []Correction
}

// Lineage holds the nearest of the things on one side of a thing, and counts them all.
type Lineage struct {
	Nearest []Relative
	Total   int
}

type Relative struct {
	*memory.Thing

	// Via is the thing between it and the one whose page this is. It is empty for a direct flow.
	Via string
}

type Correction struct {
	*memory.Act

	What string
}

// Reading is a fact as a recall would weigh it.
type Reading struct {
	*memory.Node

	// Observed is a calendar.StoredDay, a time in RFC 3339, or empty.
	Observed string
}

const shownCorrections = 10

func (s *Service) Profile(ctx context.Context, caller memory.Caller, in memory.IDQuery) (*Profile, error) {
	return engine.Query(ctx, s.engine, caller, in, func(v *engine.View) (*Profile, error) {
		thing, err := v.ThingNamed("id", in.ID)
		if err != nil {
			return nil, err
		}
		upstream := walk(thing, v.FlowsInto)
		downstream := walk(thing, v.FlowsFrom)
		byKind := map[graph.Kind][]graph.Seq{}
		for _, version := range currentAbout(v, thing) {
			byKind[v.Kind(version)] = append(byKind[v.Kind(version)], version)
		}
		readings := readingsOf(v, thing)
		return &Profile{
			Thing:         v.ShowThing(thing),
			Removed:       v.ThingRemoved(thing),
			IsRecipient:   s.recalls.Packs().IsRecipient(v.Thing(thing).Type),
			Basis:         basisOf(v, thing),
			Upstream:      showLineage(v, thing, upstream),
			Downstream:    showLineage(v, thing, downstream),
			Picture:       drawPicture(v, thing, upstream, downstream),
			Readings:      lists.MapWith(v, lists.First(readings, memory.DefaultLimit), showReading),
			ReadingsTotal: len(readings),
			Decisions:     v.ShowSample(byKind[graph.Decision]),
			Actions:       v.ShowSample(byKind[graph.Action]),
			Corrections:   showCorrections(v, thing),
		}, nil
	})
}

// Reading returns a fact for the form that corrects it.
func (s *Service) Reading(ctx context.Context, caller memory.Caller, in memory.IDQuery) (*Reading, error) {
	if err := memory.Authorize(caller, correctors, in); err != nil {
		return nil, err
	}
	return engine.Read(ctx, s.engine, caller, func(v *engine.View) (*Reading, error) {
		fact, err := v.NodeNamed("id", in.ID)
		if err != nil {
			return nil, err
		}
		if v.Kind(fact) != graph.Fact {
			return nil, memory.FieldErrorf(memory.Invalid, "id", "%s is a %s, and not a reading.", in.ID, v.Kind(fact))
		}
		return showReading(v, fact), nil
	})
}

// neighbours returns the things one flow away, in one direction.
type neighbours func(graph.ThingSeq) []graph.ThingSeq

type reached struct {
	thing, via graph.ThingSeq
	depth      int
}

// walk returns all that the flows lead to from a thing, nearest first.
func walk(start graph.ThingSeq, next neighbours) []reached {
	found := []reached{{thing: start}}
	seen := map[graph.ThingSeq]bool{start: true}
	for at := 0; at < len(found); at++ {
		for _, thing := range next(found[at].thing) {
			if !seen[thing] {
				seen[thing] = true
				found = append(found, reached{thing, found[at].thing, found[at].depth + 1})
			}
		}
	}
	return found[1:]
}

func showLineage(v *engine.View, start graph.ThingSeq, all []reached) Lineage {
	show := func(r reached) Relative {
		relative := Relative{Thing: v.ShowThing(r.thing)}
		if r.via != start {
			relative.Via = v.ThingID(r.via)
		}
		return relative
	}
	return Lineage{Nearest: lists.Map(lists.First(all, memory.DefaultLimit), show), Total: len(all)}
}

// readingsOf returns them newest first. It includes those that a recall has retracted, which explain its holds.
func readingsOf(v *engine.View, thing graph.ThingSeq) []graph.Seq {
	all := slices.Clone(v.VersionsAbout(thing))
	for _, s := range currentAbout(v, thing) {
		if v.Kind(s) == graph.Decision {
			all = append(all, v.Parents(s)...)
			all = append(all, v.Relevance(s).SetAside...)
		}
	}
	all = lists.SortedSet(slices.DeleteFunc(all, func(s graph.Seq) bool {
		return v.Kind(s) != graph.Fact || v.NextCopy(s) != 0 || v.Unimported(s)
	}))
	slices.Reverse(all)
	return all
}

func showReading(v *engine.View, fact graph.Seq) *Reading {
	reading := &Reading{Node: v.ShowNode(fact)}
	v.WithNodeText(fact, func(text memory.NodeText) { reading.Observed = text.ObservedAt })
	return reading
}

func showCorrections(v *engine.View, thing graph.ThingSeq) []Correction {
	out, in := v.FlowMarks(thing)
	isAddedFlow := func(m graph.MarkSeq) bool { return v.Mark(m).Kind == graph.Flowed }
	marks := lists.SortedSet(slices.DeleteFunc(slices.Concat(v.ThingEdits(thing), out, in), isAddedFlow))
	slices.Reverse(marks)
	return lists.Map(lists.First(marks, shownCorrections), func(m graph.MarkSeq) Correction {
		mark := v.Mark(m)
		what := "Edited"
		switch mark.Kind {
		case graph.Removed:
			what = "Removed"
		case graph.FlowRemoved:
			what = fmt.Sprintf("The flow from %s to %s was removed", v.ThingID(mark.Thing), v.ThingID(mark.Into))
		default:
		}
		return Correction{Act: v.ShowAct(mark), What: what}
	})
}
