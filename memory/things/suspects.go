package things

import (
	"cmp"
	"context"
	"slices"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/lists"
	"stale/memory/nodes"
	"stale/memory/recall"
	"stale/memory/trust"
)

// Suspicion is the sort of thing that a recall's scope names.
type Suspicion string

const (
	SuspectSource Suspicion = "source"
	SuspectFacts  Suspicion = "facts"
	SuspectThing  Suspicion = "thing"
)

func (Suspicion) Values() []string { return lists.Strings(SuspectSource, SuspectFacts, SuspectThing) }

type SuspectQuery struct {
	By   Suspicion `json:"by"`
	Find string    `json:"find,omitzero"`
	// Chosen holds ids or refs. Those that name nothing are left out.
	Chosen []string `json:"chosen,omitzero" max:"10000"`
}

// Suspect is a source, a fact or a thing that a recall could be of.
type Suspect struct {
	ID, Label, Detail string
	// About and Observed tell one reading from another with the same result.
	About    []string
	Observed string
}

// Suspects holds what is chosen, as many as are worth showing, and then what else matches.
type Suspects struct {
	Chosen, Offered []*Suspect
	AlsoChosen      []string
}

const offeredSuspects = 8

// Suspects offers what to start a recall on.
func (s *Service) Suspects(ctx context.Context, caller memory.Caller, in SuspectQuery) (*Suspects, error) {
	if err := cmp.Or(recall.MayStart(caller), memory.CheckFields(in)); err != nil {
		return nil, err
	}
	found, err := s.searchSuspects(ctx, caller, in)
	if err != nil {
		return nil, err
	}
	return engine.Read(ctx, s.engine, caller, func(v *engine.View) (*Suspects, error) {
		describe := func(ids []string) []*Suspect {
			described := lists.Map(ids, func(id string) *Suspect { return describeSuspect(v, in.By, id) })
			return lists.Without(described, []*Suspect{nil})
		}
		chosen := lists.Distinct(in.Chosen)
		shown := min(len(chosen), memory.DefaultLimit)
		suspects := &Suspects{Chosen: describe(chosen[:shown]), AlsoChosen: chosen[shown:]}
		described := lists.Map(suspects.Chosen, func(s *Suspect) string { return s.ID })
		suspects.Offered = describe(lists.Without(found, slices.Concat(chosen, described)))
		return suspects, nil
	})
}

func (s *Service) searchSuspects(ctx context.Context, caller memory.Caller, in SuspectQuery) ([]string, error) {
	page := memory.Page{Limit: offeredSuspects}
	if in.By == SuspectSource {
		query := trust.SourcesQuery{Page: page, Query: in.Find, OnlyOutsiders: memory.IsBlank(in.Find)}
		found, err := s.trust.Sources(ctx, caller, query)
		if err != nil {
			return nil, err
		}
		return lists.Map(found.Sources, func(source *memory.Source) string { return source.ID }), nil
	}
	match, err := s.matcher(ctx, caller, in.Find)
	if err != nil {
		return nil, err
	}
	ids, err := engine.Read(ctx, s.engine, caller, func(v *engine.View) ([]string, error) {
		// No recall holds a recipient.
		mayBeHeld := func(thing graph.ThingSeq) bool { return !s.recalls.Packs().IsRecipient(v.Thing(thing).Type) }
		matching := lists.First(match.among(v, mayBeHeld), offeredSuspects)
		if in.By == SuspectThing {
			return lists.Map(matching, v.ThingID), nil
		}
		var readings []graph.Seq
		for _, thing := range matching {
			if match.text != "" {
				readings = append(readings, readingsOf(v, thing)...)
			}
		}
		return lists.Map(lists.First(readings, offeredSuspects), v.Ref), nil
	})
	if err != nil || in.By == SuspectThing {
		return ids, err
	}
	found, err := s.nodes.Search(
		ctx,
		caller,
		nodes.Search{Page: page, Query: in.Find, Match: nodes.MatchAll, Kind: graph.Fact},
	)
	if err != nil {
		return nil, err
	}
	return lists.Distinct(append(ids, lists.Map(found.Nodes, func(fact *memory.Node) string { return fact.Ref })...)), nil
}

// describeSuspect returns nil for an id that names nothing of the sort.
func describeSuspect(v *engine.View, by Suspicion, id string) *Suspect {
	suspect := &Suspect{ID: id, Label: id, Detail: id}
	source := v.FindSource(id)
	thing := v.FindThing(id)
	fact := v.Find(memory.SplitRef(id))
	switch {
	case by == SuspectSource && source != 0:
		v.WithSourceText(source, func(t memory.SourceText) { suspect.Label = t.Name })
	case by == SuspectThing && thing != 0:
		suspect.Detail = v.Thing(thing).Type + " " + id
		v.WithThingText(thing, func(t memory.ThingText) { suspect.Label = cmp.Or(t.Name, id) })
	case by == SuspectFacts && fact != 0 && v.Kind(fact) == graph.Fact:
		suspect.ID = v.Ref(fact)
		suspect.About = lists.Map(subjectsOf(v, fact), v.ThingID)
		v.WithNodeText(fact, func(t memory.NodeText) {
			suspect.Label = t.Content
			suspect.Observed = t.ObservedAt
		})
		v.WithSourceText(v.From(fact), func(t memory.SourceText) { suspect.Detail = t.Name })
	default:
		return nil
	}
	return suspect
}

// subjectsOf returns the first few things that a fact is about. Failing those, it returns those of a decision on it.
func subjectsOf(v *engine.View, fact graph.Seq) []graph.ThingSeq {
	const most = 3
	about := v.Relevance(fact).About
	for child := range v.Children(fact) {
		if len(about) > 0 {
			break
		}
		about = v.Relevance(child).About
	}
	return lists.First(about, most)
}
