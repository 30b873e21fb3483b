package memory

import (
	"context"
	"slices"

	"stale/memory/graph"
	"stale/memory/lists"
	"stale/memory/recall"
)

// Suspicion is the sort of thing that a recall's scope names.
type Suspicion string

const (
	SuspectSource Suspicion = "source"
	SuspectFacts  Suspicion = "facts"
	SuspectThing  Suspicion = "thing"
)

func (Suspicion) Values() []string { return stringsOf(SuspectSource, SuspectFacts, SuspectThing) }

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
func (s *Service) Suspects(ctx context.Context, caller Caller, in SuspectQuery) (*Suspects, error) {
	if err := admit(caller, recallers, in); err != nil {
		return nil, err
	}
	found, err := s.searchSuspects(ctx, caller, in)
	if err != nil {
		return nil, err
	}
	return read(ctx, s, caller, func(r *reading) (*Suspects, error) {
		chosen, offered := distinct(in.Chosen), found
		if in.By == SuspectThing {
			offered = r.thingsLike(in.Find)
		}
		describe := func(ids []string) []*Suspect {
			return slices.DeleteFunc(lists.Map(ids, func(id string) *Suspect { return r.suspect(in.By, id) }), func(s *Suspect) bool { return s == nil })
		}
		shown := min(len(chosen), DefaultLimit)
		suspects := &Suspects{Chosen: describe(chosen[:shown]), AlsoChosen: chosen[shown:]}
		suspects.Offered = describe(without(without(offered, chosen), lists.Map(suspects.Chosen, func(s *Suspect) string { return s.ID })))
		return suspects, nil
	})
}

func (s *Service) searchSuspects(ctx context.Context, caller Caller, in SuspectQuery) ([]string, error) {
	page := Page{Limit: offeredSuspects}
	switch in.By {
	case SuspectSource:
		found, err := s.Sources(ctx, caller, SourcesQuery{Page: page, Query: in.Find, outsiders: blank(in.Find)})
		if err != nil {
			return nil, err
		}
		return lists.Map(found.Sources, func(source *Source) string { return source.ID }), nil
	case SuspectFacts:
		found, err := s.Search(ctx, caller, Search{Page: page, Query: in.Find, Kind: graph.Fact})
		if err != nil {
			return nil, err
		}
		return lists.Map(found.Nodes, func(fact *Node) string { return fact.Ref }), nil
	default:
		return nil, nil
	}
}

// thingsLike puts the thing with that very id first, and otherwise leaves out recipients, which no recall holds.
func (r *reading) thingsLike(part string) []string {
	var ids []string
	if exact := r.FindThing(part); exact != 0 {
		ids = append(ids, part)
	}
	matches, isRecipient := idMatcher(part), among(lists.Map(r.service.Packs(), func(pack recall.Pack) string { return pack.Recipient }))
	for s := graph.ThingSeq(1); s <= r.Totals().Things && len(ids) < offeredSuspects; s++ {
		if id := r.thingID(s); id != part && matches(id) && !isRecipient(r.Thing(s).Type) {
			ids = append(ids, id)
		}
	}
	return ids
}

// suspect returns nil for an id that names nothing of the sort.
func (r *reading) suspect(by Suspicion, id string) *Suspect {
	suspect := &Suspect{ID: id, Label: id, Detail: id}
	source, thing, fact := r.FindSource(id), r.FindThing(id), r.Find(splitRef(id))
	switch {
	case by == SuspectSource && source != 0:
		r.withSourceText(source, func(t SourceText) { suspect.Label = t.Name })
	case by == SuspectThing && thing != 0:
		suspect.Detail = r.Thing(thing).Type + " " + id
		r.withThingText(thing, func(t ThingText) { suspect.Label = nameOr(t, id) })
	case by == SuspectFacts && fact != 0 && r.Kind(fact) == graph.Fact:
		suspect.ID = r.Ref(fact)
		r.withNodeText(fact, func(t NodeText) { suspect.Label = t.Content })
		r.withSourceText(r.From(fact), func(t SourceText) { suspect.Detail = t.Name })
	default:
		return nil
	}
	return suspect
}
