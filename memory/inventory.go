package memory

import (
	"context"
	"slices"
	"strings"

	"stale/memory/graph"
	"stale/memory/lists"
)

type InventoryQuery struct {
	Page

	Type string `json:"type,omitzero" jsonschema:"Only things of this type, such as batch."`
	Held *bool  `json:"held,omitzero" jsonschema:"Only those that a recall holds, or only those that none does."`
}

type Inventory struct {
	Listing

	Things []*Thing `json:"things"`
}

// Inventory lists things, oldest first.
func (s *Service) Inventory(ctx context.Context, caller Caller, in InventoryQuery) (*Inventory, error) {
	return query(ctx, s, caller, in, func(r *reading) (*Inventory, error) {
		window, err := in.window()
		if err != nil {
			return nil, err
		}
		var found []graph.ThingSeq
		for s := graph.ThingSeq(1); s <= r.Totals().Things; s++ {
			if (in.Type == "" || strings.EqualFold(in.Type, r.Thing(s).Type)) && (in.Held == nil || *in.Held == (len(r.HeldBy(s)) > 0)) {
				found = append(found, s)
			}
		}
		page, listing := pageOf(window, found, func(s graph.ThingSeq) int64 { return int64(s) })
		return &Inventory{listing, lists.Map(page, r.thing)}, nil
	})
}

// IDList holds the first ids of Total.
type IDList struct {
	IDs   []string `json:"ids"`
	Total int      `json:"total"`
}

func idList[T any](all []T, most int, id func(T) string) IDList {
	return IDList{lists.Map(all[:min(len(all), most)], id), len(all)}
}

// ThingDetail is a thing with what went into it, what it went into, and the current nodes about it.
type ThingDetail struct {
	*Thing

	From  IDList `json:"from"`
	Into  IDList `json:"into"`
	Nodes IDList `json:"nodes"`
}

func (s *Service) ThingDetail(ctx context.Context, caller Caller, in ItemQuery) (*ThingDetail, error) {
	return query(ctx, s, caller, in, func(r *reading) (*ThingDetail, error) {
		thing, err := r.findThing("id", in.ID)
		if err != nil {
			return nil, err
		}
		var inputs []graph.ThingSeq
		for s := graph.ThingSeq(1); s <= r.Totals().Things; s++ {
			if slices.Contains(r.FlowsFrom(s), thing) {
				inputs = append(inputs, s)
			}
		}
		nodes := slices.DeleteFunc(slices.Clone(r.VersionsAbout(thing)), func(s graph.Seq) bool { return !r.Current(s) })
		return &ThingDetail{
			r.thing(thing), idList(inputs, MaxLimit, r.thingID), idList(r.FlowsFrom(thing), MaxLimit, r.thingID), idList(nodes, MaxLimit, r.ID),
		}, nil
	})
}
