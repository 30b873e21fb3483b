package review

import (
	"cmp"
	"context"
	"math"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/internal/paging"
	"stale/memory/lists"
)

type ListQuery struct {
	memory.Page

	Status ListStatus `json:"status,omitzero" jsonschema:"Pending by default, which leaves out the quiet ones."`
}

// ListStatus is an item's status, or ListQuiet.
type ListStatus string

// ListQuiet selects the pending items that are quiet.
const ListQuiet ListStatus = "quiet"

func (ListStatus) Values() []string { return append(memory.ItemStatus("").Values(), string(ListQuiet)) }

type ItemList struct {
	memory.Listing

	Items []*memory.Item `json:"items"`
}

// List lists review items, oldest first.
func (s *Service) List(ctx context.Context, caller memory.Caller, in ListQuery) (*ItemList, error) {
	if err := memory.Authorize(caller, memory.Viewers, in); err != nil {
		return nil, err
	}
	window, err := paging.WindowOf(in.Page)
	if err != nil {
		return nil, err
	}
	filter := ItemFilter{
		Status: cmp.Or(memory.ItemStatus(in.Status), memory.ItemPending),
		After:  graph.MarkSeq(min(window.After, math.MaxInt32)),
		Limit:  window.Limit + 1,
	}
	if in.Status == ListQuiet {
		filter.Status = memory.ItemPending
		filter.Quiet = true
	}
	records, total, err := s.store.Items(ctx, caller.WorkspaceID, filter)
	if err != nil {
		return nil, err
	}
	page, listing := paging.Cut(window, records, func(item memory.ItemRecord) int64 { return int64(item.Opened) })
	listing.Total = total
	return engine.Read(
		ctx, s.engine, caller,
		func(v *engine.View) (*ItemList, error) { return &ItemList{listing, lists.Map(page, v.ShowItem)}, nil },
	)
}

func (s *Service) Item(ctx context.Context, caller memory.Caller, in memory.IDQuery) (*memory.Item, error) {
	if err := memory.Authorize(caller, memory.Viewers, in); err != nil {
		return nil, err
	}
	record, err := s.engine.FindItem(ctx, caller, in.ID)
	if err != nil {
		return nil, err
	}
	return engine.Read(
		ctx, s.engine, caller, func(v *engine.View) (*memory.Item, error) { return v.ShowItem(record), nil },
	)
}

// ItemFilter selects review items, oldest first.
type ItemFilter struct {
	Status memory.ItemStatus
	Quiet  bool
	After  graph.MarkSeq
	Limit  int
}
