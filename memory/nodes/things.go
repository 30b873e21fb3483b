package nodes

import (
	"context"
	"slices"
	"strings"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/internal/paging"
	"stale/memory/lists"
)

type ThingsQuery struct {
	memory.Page

	Type string `json:"type,omitzero" jsonschema:"Only things of this type, such as batch."`
	Held *bool  `json:"held,omitzero" jsonschema:"Only those that a recall holds, or only those that none does."`
}

type ThingList struct {
	memory.Listing

	Things []*memory.Thing `json:"things"`
}

// Things lists things, oldest first.
func (s *Service) Things(ctx context.Context, caller memory.Caller, in ThingsQuery) (*ThingList, error) {
	return engine.Query(ctx, s.engine, caller, in, func(v *engine.View) (*ThingList, error) {
		window, err := paging.WindowOf(in.Page)
		if err != nil {
			return nil, err
		}
		var found []graph.ThingSeq
		for s := range v.Things() {
			if in.Type != "" && !strings.EqualFold(in.Type, v.Thing(s).Type) {
				continue
			}
			if in.Held == nil || *in.Held == (len(v.HeldBy(s)) > 0) {
				found = append(found, s)
			}
		}
		page, listing := paging.Cut(window, found, func(s graph.ThingSeq) int64 { return int64(s) })
		return &ThingList{listing, lists.Map(page, v.ShowThing)}, nil
	})
}

// ThingDetail is a thing with what went into it, what it went into, and the current nodes about it.
type ThingDetail struct {
	*memory.Thing

	From  memory.IDList `json:"from"`
	Into  memory.IDList `json:"into"`
	Nodes memory.IDList `json:"nodes"`
}

func (s *Service) ThingDetail(ctx context.Context, caller memory.Caller, in memory.IDQuery) (*ThingDetail, error) {
	return engine.Query(ctx, s.engine, caller, in, func(v *engine.View) (*ThingDetail, error) {
		thing, err := v.ThingNamed("id", in.ID)
		if err != nil {
			return nil, err
		}
		inputs := lists.SortedSet(v.FlowsInto(thing))
		nodes := slices.DeleteFunc(slices.Clone(v.VersionsAbout(thing)), func(s graph.Seq) bool { return !v.Current(s) })
		return &ThingDetail{
			Thing: v.ShowThing(thing),
			From:  paging.FirstIDs(inputs, memory.MaxLimit, v.ThingID),
			Into:  paging.FirstIDs(v.FlowsFrom(thing), memory.MaxLimit, v.ThingID),
			Nodes: paging.FirstIDs(nodes, memory.MaxLimit, v.ID),
		}, nil
	})
}
