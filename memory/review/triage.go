package review

import (
	"cmp"
	"context"
	"math"
	"time"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/internal/paging"
	"stale/memory/lists"
)

type TriageQuery struct {
	TriageFilter
	memory.Page

	// Around asks, when there is no cursor, for the page that holds this item or would.
	Around string `json:"around,omitzero"`
}

// TriageRow is an item as a list shows it. It takes no walk of the graph.
type TriageRow struct {
	ID     string
	Kind   memory.ItemKind
	Status memory.ItemStatus
	// Text is the new claim, or the fact that would be retracted. A request about a source has none.
	Text     string
	Source   *memory.Source
	FiledAt  time.Time
	Basis    string
	HoldsUp  bool
	KeptBoth bool
	// SourceTotal counts the matching items of the same source, on all pages.
	SourceTotal int

	Assignment
}

// Assignment says who a waiting item is assigned to, and who is looking at it.
type Assignment struct {
	// Assignee is zero for nobody, and SnoozedUntil for an item that is awake.
	Assignee     memory.Reviewer
	SnoozedUntil time.Time
	// OpenBy names the colleagues who are looking at it.
	OpenBy []string
}

type TriageList struct {
	memory.Listing

	Items []*TriageRow
	// Skipped counts the items on earlier pages. PreviousCursor leads to the page before.
	Skipped        int
	PreviousCursor string
	// Trays counts the waiting items that match in each tray, and Waiting all that wait.
	Trays   map[Tray]int
	Waiting int
	// EverDecided tells, of an empty queue, one that was worked through from one that never had an item.
	EverDecided bool
	// First is the first item of the page that no colleague has open.
	First string
}

// Triage lists the queue in the order to work in: what holds up actions first, and then the
// oldest. By default it lists what needs the caller. Decided items come latest first.
func (s *Service) Triage(ctx context.Context, caller memory.Caller, in TriageQuery) (*TriageList, error) {
	if err := memory.Authorize(caller, memory.Viewers, in); err != nil {
		return nil, err
	}
	window, err := paging.WindowOf(in.Page)
	if err != nil {
		return nil, err
	}
	if in.Tray == TrayDecided {
		return s.decidedItems(ctx, caller, window)
	}
	queue, openBy, err := s.sortQueueAround(ctx, caller, in.TriageFilter, in.Around)
	if err != nil {
		return nil, err
	}
	if in.Cursor == "" && len(queue.places) > 0 {
		position := min(queue.after(queue.anchor-1), len(queue.places)-1)
		pageStart := position / window.Limit * window.Limit
		if pageStart > 0 {
			window.After = queue.places[pageStart-1].key
		}
	}
	page, listing := paging.Cut(window, queue.places, func(p place) int64 { return p.key })
	records, err := s.engine.FindItems(ctx, caller, lists.Map(page, func(p place) string { return p.ID }))
	if err != nil {
		return nil, err
	}
	list := &TriageList{
		Listing: listing,
		Skipped: queue.after(window.After),
		Trays:   queue.trays,
		Waiting: queue.waiting,
		First:   firstFree(page, openBy, ""),
	}
	if start := list.Skipped - window.Limit; start > 0 {
		list.PreviousCursor = paging.Cursor(queue.places[start-1].key)
	} else if list.Skipped > 0 {
		list.PreviousCursor = paging.Cursor(0)
	}
	if queue.waiting == 0 {
		_, decided, err := s.store.DecidedItems(ctx, caller.WorkspaceID, 0, 0)
		list.EverDecided = decided > 0
		if err != nil {
			return nil, err
		}
	}
	perSource := map[graph.SourceSeq]int{}
	for _, p := range queue.places {
		perSource[p.Source]++
	}
	return engine.Read(ctx, s.engine, caller, func(v *engine.View) (*TriageList, error) {
		list.Items = lists.MapWith(v, records, triageRow)
		for i, row := range list.Items {
			row.HoldsUp = page[i].holdsUp
			row.SourceTotal = perSource[page[i].Source]
			row.OpenBy = openBy[row.ID]
		}
		return list, nil
	})
}

// sortQueueAround is sortQueue that also returns who else has each item open.
func (s *Service) sortQueueAround(
	ctx context.Context, caller memory.Caller, filter TriageFilter, id string,
) (*sortedQueue, map[string][]string, error) {
	var anchor *memory.ItemRecord
	if id != "" {
		record, err := s.engine.FindItem(ctx, caller, id)
		if err != nil {
			return nil, nil, err
		}
		anchor = &record
	}
	queue, err := s.sortQueue(ctx, caller, filter, anchor)
	if err != nil {
		return nil, nil, err
	}
	openBy, err := s.openByColleagues(ctx, caller)
	return queue, openBy, err
}

func firstFree(places []place, openBy map[string][]string, except string) string {
	for _, p := range places {
		if p.ID != except && len(openBy[p.ID]) == 0 {
			return p.ID
		}
	}
	return ""
}

func (s *Service) decidedItems(ctx context.Context, caller memory.Caller, w paging.Window) (*TriageList, error) {
	queue, err := s.sortQueue(ctx, caller, TriageFilter{}, nil)
	if err != nil {
		return nil, err
	}
	before := graph.MarkSeq(min(cmp.Or(w.After, math.MaxInt32), math.MaxInt32))
	records, total, err := s.store.DecidedItems(ctx, caller.WorkspaceID, before, w.Limit+1)
	if err != nil {
		return nil, err
	}
	list := &TriageList{Listing: memory.Listing{Total: total}, Trays: queue.trays, Waiting: queue.waiting}
	if len(records) > w.Limit {
		records = records[:w.Limit]
		list.NextCursor = paging.Cursor(int64(records[w.Limit-1].Closed))
	}
	if len(records) > 0 {
		list.First = records[0].ID
	}
	return engine.Read(ctx, s.engine, caller, func(v *engine.View) (*TriageList, error) {
		list.Items = lists.MapWith(v, records, triageRow)
		return list, nil
	})
}

func triageRow(v *engine.View, item memory.ItemRecord) *TriageRow {
	row := &TriageRow{
		ID:         item.ID,
		Kind:       item.Kind,
		Status:     item.Status,
		Text:       item.Kind.Shown(item.Text.Content),
		Source:     v.ShowSource(item.Source),
		FiledAt:    memory.TimeOf(v.Mark(item.Opened).At),
		Basis:      v.Basis(v.SubjectOfItems(item)),
		KeptBoth:   v.KeptBoth(item),
		Assignment: assignmentOf(v, item),
	}
	if item.Kind == memory.ItemRetract {
		fact := item.Fact
		if item.Status == memory.ItemPending {
			fact = v.Newest(fact)
		}
		v.WithNodeText(fact, func(t memory.NodeText) { row.Text = cmp.Or(t.Content, memory.ErasedText) })
	}
	return row
}

func assignmentOf(v *engine.View, item memory.ItemRecord) (assignment Assignment) {
	if item.Status == memory.ItemPending {
		assignment.Assignee = item.Assignee
		if item.SnoozedUntil.After(v.Now) {
			assignment.SnoozedUntil = item.SnoozedUntil
		}
	}
	return assignment
}

// NextQuery asks which item to open once another has been dealt with.
type NextQuery struct {
	TriageFilter

	After string `json:"after"`
}

// NextItem goes on down the queue and then from its top, skipping what colleagues have open.
// Its answer is empty when nothing is left. Ask before deciding, since that can change an item's rank.
func (s *Service) NextItem(ctx context.Context, caller memory.Caller, in NextQuery) (string, error) {
	if err := memory.Authorize(caller, memory.Viewers, in); err != nil {
		return "", err
	}
	queue, openBy, err := s.sortQueueAround(ctx, caller, in.TriageFilter, in.After)
	if err != nil {
		return "", err
	}
	later := queue.places[queue.after(queue.anchor):]
	return cmp.Or(firstFree(later, openBy, in.After), firstFree(queue.places, openBy, in.After)), nil
}

// ReleaseItems returns to everyone the items assigned to a person who can no longer decide them, decided ones too,
// which an undo would reopen. It is a step of Record, and checks no permission.
func (s *Service) ReleaseItems(ctx context.Context, workspace, person string) error {
	return s.store.ReleaseItems(ctx, workspace, person)
}
