package reports

import (
	"context"
	"slices"
	"time"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/internal/paging"
	"stale/memory/ledger"
	"stale/memory/lists"
)

type EventsQuery struct {
	memory.Page

	Actor  string `json:"actor,omitzero"  jsonschema:"Only what this agent or person did, by source id, such as agent:billing."`
	Node   string `json:"node,omitzero"   jsonschema:"Only what happened to any version of this node."`
	Source string `json:"source,omitzero" jsonschema:"Only what happened to this source, and what it said or wrote."`
	From   string `json:"from,omitzero" jsonschema:"Only what happened on or after this day in UTC, such as 2027-01-31."`
	To     string `json:"to,omitzero" jsonschema:"Only what happened on or before this day in UTC."`
	// Zone is that of the days, and UTC if nil.
	Zone *time.Location `json:"-"`
}

type EventList struct {
	memory.Listing

	Events []*memory.Event `json:"events"`
}

// Events lists the ledger, newest first.
func (s *Service) Events(ctx context.Context, caller memory.Caller, in EventsQuery) (*EventList, error) {
	if err := memory.Authorize(caller, memory.Viewers, in); err != nil {
		return nil, err
	}
	window, err := paging.WindowOf(in.Page)
	if err != nil {
		return nil, err
	}
	filter, err := s.eventFilter(ctx, caller, in)
	if err != nil {
		return nil, err
	}
	filter.Before = window.After
	filter.Limit = window.Limit + 1
	// Only an actor's entries have to be counted one by one.
	if filter.Actor != "" && filter.Revisions == nil {
		filter.CountLimit = paging.CountFloor + 1
	}
	list := &EventList{}
	list.Events, list.Total, err = s.store.Events(ctx, caller.WorkspaceID, filter)
	if err != nil {
		return nil, err
	}
	if filter.CountLimit != 0 && list.Total == filter.CountLimit {
		list.Listing = memory.Listing{Total: paging.CountFloor, TotalIsFloor: true}
	}
	if len(list.Events) > window.Limit {
		list.Events = list.Events[:window.Limit]
		list.NextCursor = paging.Cursor(list.Events[window.Limit-1].Revision)
	}
	return list, nil
}

// eventFilter turns all of a query but its page into revisions, by which the ledger is indexed.
func (s *Service) eventFilter(ctx context.Context, caller memory.Caller, in EventsQuery) (ledger.EventFilter, error) {
	filter := ledger.EventFilter{Actor: in.Actor}
	start, end, err := parseDays(in.From, in.To, in.Zone)
	if err != nil {
		return filter, err
	}
	if in.From != "" {
		filter.Since, err = s.firstRevisionFrom(ctx, caller, start)
		if err != nil {
			return filter, err
		}
	}
	if in.To != "" {
		filter.Until, err = s.firstRevisionFrom(ctx, caller, end)
		if err != nil {
			return filter, err
		}
	}
	if in.Node != "" || in.Source != "" {
		filter.Revisions, err = engine.Read(ctx, s.engine, caller, in.revisions)
	}
	return filter, err
}

// firstRevisionFrom returns the first revision that was written at or after a moment, or else the next to be written.
func (s *Service) firstRevisionFrom(ctx context.Context, caller memory.Caller, moment time.Time) (int64, error) {
	before, err := s.store.RevisionAt(ctx, caller.WorkspaceID, moment.Add(-time.Microsecond))
	return before + 1, err
}

// revisions finds the entries about a node or a source in the snapshot, so the ledger needs no index of them.
func (in EventsQuery) revisions(v *engine.View) ([]int64, error) {
	revisionsOf := func(versions []graph.Seq, marks []graph.MarkSeq, more ...int64) []int64 {
		revisions := slices.Concat(more,
			lists.Map(versions, func(s graph.Seq) int64 { return v.Version(s).Revision }),
			lists.Map(marks, func(m graph.MarkSeq) int64 { return v.Mark(m).Revision }))
		slices.Sort(revisions)
		return slices.Compact(revisions)
	}
	var revisions []int64
	if in.Node != "" {
		node, err := v.NodeNamed("node", in.Node)
		if err != nil {
			return nil, err
		}
		revisions = revisionsOf(v.History(node), v.MarksOn(node))
	}
	if in.Source != "" {
		source, err := v.SourceNamed("source", in.Source)
		if err != nil {
			return nil, err
		}
		ofSource := revisionsOf(v.VersionsOf(source), v.MarksOnSource(source), v.Source(source).Revision)
		if in.Node == "" {
			return ofSource, nil
		}
		revisions = slices.DeleteFunc(revisions, func(revision int64) bool {
			_, both := slices.BinarySearch(ofSource, revision)
			return !both
		})
	}
	return revisions, nil
}
