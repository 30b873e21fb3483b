package recall

import (
	"context"
	"slices"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/lists"
	"stale/memory/nodes"
	"stale/memory/recall/policy"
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
type Suspect struct{ ID, Label, Detail string }

// Suspects holds what is chosen, as many as are worth showing, and then what else matches.
type Suspects struct {
	Chosen, Offered []*Suspect
	AlsoChosen      []string
}

const offeredSuspects = 8

// Suspects offers what to start a recall on.
func (s *Service) Suspects(ctx context.Context, caller memory.Caller, in SuspectQuery) (*Suspects, error) {
	if err := memory.Authorize(caller, recallers, in); err != nil {
		return nil, err
	}
	found, err := s.searchSuspects(ctx, caller, in)
	if err != nil {
		return nil, err
	}
	return engine.Read(ctx, s.engine, caller, func(v *engine.View) (*Suspects, error) {
		chosen := lists.Distinct(in.Chosen)
		offered := found
		if in.By == SuspectThing {
			offered = s.thingsLike(v, in.Find)
		}
		describe := func(ids []string) []*Suspect {
			return slices.DeleteFunc(
				lists.Map(ids, func(id string) *Suspect { return describeSuspect(v, in.By, id) }),
				func(s *Suspect) bool { return s == nil },
			)
		}
		shown := min(len(chosen), memory.DefaultLimit)
		suspects := &Suspects{Chosen: describe(chosen[:shown]), AlsoChosen: chosen[shown:]}
		suspects.Offered = describe(
			lists.Without(lists.Without(offered, chosen), lists.Map(suspects.Chosen, func(s *Suspect) string { return s.ID })),
		)
		return suspects, nil
	})
}

func (s *Service) searchSuspects(ctx context.Context, caller memory.Caller, in SuspectQuery) ([]string, error) {
	page := memory.Page{Limit: offeredSuspects}
	switch in.By {
	case SuspectSource:
		found, err := s.trust.Sources(
			ctx, caller, trust.SourcesQuery{Page: page, Query: in.Find, OnlyOutsiders: memory.IsBlank(in.Find)},
		)
		if err != nil {
			return nil, err
		}
		return lists.Map(found.Sources, func(source *memory.Source) string { return source.ID }), nil
	case SuspectFacts:
		found, err := s.nodes.Search(ctx, caller, nodes.Search{Page: page, Query: in.Find, Kind: graph.Fact})
		if err != nil {
			return nil, err
		}
		return lists.Map(found.Nodes, func(fact *memory.Node) string { return fact.Ref }), nil
	default:
		return nil, nil
	}
}

// thingsLike puts the thing with that very id first, and otherwise leaves out recipients, which no recall holds.
func (s *Service) thingsLike(v *engine.View, part string) []string {
	var ids []string
	if exact := v.FindThing(part); exact != 0 {
		ids = append(ids, part)
	}
	matches := idMatcher(part)
	isRecipient := lists.Contains(lists.Map(s.Packs(), func(pack policy.Pack) string { return pack.Recipient }))
	for s := graph.ThingSeq(1); s <= v.Totals().Things && len(ids) < offeredSuspects; s++ {
		if id := v.ThingID(s); id != part && matches(id) && !isRecipient(v.Thing(s).Type) {
			ids = append(ids, id)
		}
	}
	return ids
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
		v.WithThingText(thing, func(t memory.ThingText) { suspect.Label = nameOr(t, id) })
	case by == SuspectFacts && fact != 0 && v.Kind(fact) == graph.Fact:
		suspect.ID = v.Ref(fact)
		v.WithNodeText(fact, func(t memory.NodeText) { suspect.Label = t.Content })
		v.WithSourceText(v.From(fact), func(t memory.SourceText) { suspect.Detail = t.Name })
	default:
		return nil
	}
	return suspect
}
