package things

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/internal/paging"
	"stale/memory/lists"
)

type Query struct {
	memory.Page

	Query        string `json:"query,omitzero"         jsonschema:"Part of a code or a name, in any letter case. The thing with that very code comes first."`
	Type         string `json:"type,omitzero"          jsonschema:"Only things of this type, such as batch."`
	Held         *bool  `json:"held,omitzero"          jsonschema:"Only those that a recall holds, or only those that none does."`
	UpstreamOf   string `json:"upstream_of,omitzero"   jsonschema:"Only what went into this thing, at any depth."`
	DownstreamOf string `json:"downstream_of,omitzero" jsonschema:"Only what this thing went into, at any depth."`
}

type List struct {
	memory.Listing

	Things []*memory.Thing `json:"things"`
}

// List lists things, oldest first.
func (s *Service) List(ctx context.Context, caller memory.Caller, in Query) (*List, error) {
	if err := memory.Authorize(caller, memory.Viewers, in); err != nil {
		return nil, err
	}
	window, err := paging.WindowOf(in.Page)
	if err != nil {
		return nil, err
	}
	match, err := s.matcher(ctx, caller, in.Query)
	if err != nil {
		return nil, err
	}
	return engine.Read(ctx, s.engine, caller, func(v *engine.View) (*List, error) {
		isUpstream, badUpstream := reachedFrom(v, "upstream_of", in.UpstreamOf, v.FlowsInto)
		isDownstream, badDownstream := reachedFrom(v, "downstream_of", in.DownstreamOf, v.FlowsFrom)
		if err := cmp.Or(badUpstream, badDownstream); err != nil {
			return nil, err
		}
		found := match.among(v, func(thing graph.ThingSeq) bool {
			typeFits := in.Type == "" || strings.EqualFold(in.Type, v.Thing(thing).Type)
			holdFits := in.Held == nil || *in.Held == (len(v.HeldBy(thing)) > 0)
			return typeFits && holdFits && isUpstream(thing) && isDownstream(thing)
		})
		page, listing := paging.Cut(window, found, func(thing graph.ThingSeq) int64 { return match.sortKey(v, thing) })
		return &List{listing, lists.Map(page, v.ShowThing)}, nil
	})
}

// reachedFrom returns a test for the things that the flows lead to from one. All pass if the id is empty.
func reachedFrom(v *engine.View, field, id string, next neighbours) (func(graph.ThingSeq) bool, error) {
	if id == "" {
		return func(graph.ThingSeq) bool { return true }, nil
	}
	start, err := v.ThingNamed(field, id)
	return lists.Contains(lists.Map(walk(start, next), func(r reached) graph.ThingSeq { return r.thing })), err
}

// matcher finds the things whose code or name contains a text.
type matcher struct {
	text string
	// named holds for the records whose name contains it.
	named func(graph.ThingSeq) bool
}

func (s *Service) matcher(ctx context.Context, caller memory.Caller, query string) (matcher, error) {
	text := strings.ToLower(norm.NFC.String(strings.Join(strings.Fields(query), " ")))
	records, err := s.engine.ThingRecordsNamed(ctx, caller, text)
	return matcher{text, lists.Contains(records)}, err
}

// among returns the wanted things that match, in the order of sortKey.
func (m matcher) among(v *engine.View, wanted func(graph.ThingSeq) bool) []graph.ThingSeq {
	var exact, others []graph.ThingSeq
	for thing := range v.Things() {
		switch {
		case !wanted(thing):
		case strings.EqualFold(v.ThingID(thing), m.text):
			exact = append(exact, thing)
		case m.text == "" || strings.Contains(strings.ToLower(v.ThingID(thing)), m.text),
			m.named(v.ThingAsOf(thing, v.Totals().Marks).Seq):
			others = append(others, thing)
		}
	}
	return append(exact, others...)
}

func (m matcher) sortKey(v *engine.View, thing graph.ThingSeq) int64 {
	if m.text == "" || strings.EqualFold(v.ThingID(thing), m.text) {
		return int64(thing)
	}
	return paging.PairKey(int32(1), thing)
}

// Detail is a thing with what went into it, what it went into, and the current nodes about it.
type Detail struct {
	*memory.Thing

	From  memory.IDList `json:"from"`
	Into  memory.IDList `json:"into"`
	Nodes memory.IDList `json:"nodes"`
	// Removed says that the import which added it was undone.
	Removed bool `json:"removed,omitzero"`
}

func (s *Service) Get(ctx context.Context, caller memory.Caller, in memory.IDQuery) (*Detail, error) {
	return engine.Query(ctx, s.engine, caller, in, func(v *engine.View) (*Detail, error) {
		thing, err := v.ThingNamed("id", in.ID)
		if err != nil {
			return nil, err
		}
		return showDetail(v, thing), nil
	})
}

func showDetail(v *engine.View, thing graph.ThingSeq) *Detail {
	return &Detail{
		Thing:   v.ShowThing(thing),
		From:    paging.FirstIDs(lists.SortedSet(v.FlowsInto(thing)), memory.MaxLimit, v.ThingID),
		Into:    paging.FirstIDs(v.FlowsFrom(thing), memory.MaxLimit, v.ThingID),
		Nodes:   paging.FirstIDs(currentAbout(v, thing), memory.MaxLimit, v.ID),
		Removed: v.ThingRemoved(thing),
	}
}

func currentAbout(v *engine.View, thing graph.ThingSeq) []graph.Seq {
	return slices.DeleteFunc(slices.Clone(v.VersionsAbout(thing)), func(s graph.Seq) bool { return !v.Current(s) })
}
