package memory

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"stale/memory/graph"
	"stale/memory/lists"
)

type TriageQuery struct {
	TriageFilter
	Page

	// Around asks, when there is no cursor, for the page that holds this item or would.
	Around string `json:"around,omitzero"`
}

// TriageRow is an item as a list shows it. It takes no walk of the graph.
type TriageRow struct {
	ID     string
	Kind   ItemKind
	Status ItemStatus
	// Text is the new claim, or the fact that would be retracted. A request about a source has none.
	Text     string
	Source   *Source
	FiledAt  time.Time
	Basis    string
	HoldsUp  bool
	KeptBoth bool
	// SourceTotal counts the matching items of the same source, on all pages.
	SourceTotal int

	Custody
}

// Custody says who has a waiting item in hand.
type Custody struct {
	// Assignee is zero for nobody, and SnoozedUntil for an item that is awake.
	Assignee     Reviewer
	SnoozedUntil time.Time
	// OpenBy names the colleagues who are looking at it.
	OpenBy []string
}

type TriageList struct {
	Listing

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
func (s *Service) Triage(ctx context.Context, caller Caller, in TriageQuery) (*TriageList, error) {
	if err := admit(caller, anyone, in); err != nil {
		return nil, err
	}
	window, err := in.window()
	if err != nil {
		return nil, err
	}
	if in.Tray == TrayDecided {
		return s.decidedItems(ctx, caller, window)
	}
	line, openBy, err := s.lineUpAround(ctx, caller, in.TriageFilter, in.Around)
	if err != nil {
		return nil, err
	}
	if in.Cursor == "" && len(line.places) > 0 {
		if start := min(line.after(line.anchor-1), len(line.places)-1) / window.limit * window.limit; start > 0 {
			window.after = line.places[start-1].key
		}
	}
	page, listing := pageOf(window, line.places, func(p place) int64 { return p.key })
	records, err := s.findItems(ctx, caller, lists.Map(page, func(p place) string { return p.ID }))
	if err != nil {
		return nil, err
	}
	list := &TriageList{Listing: listing, Skipped: line.after(window.after), Trays: line.trays, Waiting: line.waiting, First: firstFree(page, openBy, "")}
	if start := list.Skipped - window.limit; start > 0 {
		list.PreviousCursor = cursor(line.places[start-1].key)
	} else if list.Skipped > 0 {
		list.PreviousCursor = cursor(0)
	}
	if line.waiting == 0 {
		_, decided, err := s.ledger.DecidedItems(ctx, caller.WorkspaceID, 0, 0)
		if list.EverDecided = decided > 0; err != nil {
			return nil, err
		}
	}
	perSource := map[graph.SourceSeq]int{}
	for _, p := range line.places {
		perSource[p.Source]++
	}
	return read(ctx, s, caller, func(r *reading) (*TriageList, error) {
		list.Items = lists.Map(records, r.triageRow)
		for i, row := range list.Items {
			row.HoldsUp, row.SourceTotal, row.OpenBy = page[i].holdsUp, perSource[page[i].Source], openBy[row.ID]
		}
		return list, nil
	})
}

// lineUpAround also returns who else has each item open.
func (s *Service) lineUpAround(ctx context.Context, caller Caller, filter TriageFilter, id string) (*lineup, map[string][]string, error) {
	var anchor *ItemRecord
	if id != "" {
		record, err := s.findItem(ctx, caller, id)
		if err != nil {
			return nil, nil, err
		}
		anchor = &record
	}
	line, err := s.lineUp(ctx, caller, filter, anchor)
	if err != nil {
		return nil, nil, err
	}
	openBy, err := s.openByColleagues(ctx, caller)
	return line, openBy, err
}

func firstFree(places []place, openBy map[string][]string, except string) string {
	for _, p := range places {
		if p.ID != except && len(openBy[p.ID]) == 0 {
			return p.ID
		}
	}
	return ""
}

func (s *Service) decidedItems(ctx context.Context, caller Caller, w window) (*TriageList, error) {
	line, err := s.lineUp(ctx, caller, TriageFilter{}, nil)
	if err != nil {
		return nil, err
	}
	before := graph.MarkSeq(min(cmp.Or(w.after, math.MaxInt32), math.MaxInt32))
	records, total, err := s.ledger.DecidedItems(ctx, caller.WorkspaceID, before, w.limit+1)
	if err != nil {
		return nil, err
	}
	list := &TriageList{Listing: Listing{Total: total}, Trays: line.trays, Waiting: line.waiting}
	if len(records) > w.limit {
		records = records[:w.limit]
		list.NextCursor = cursor(int64(records[w.limit-1].Closed))
	}
	if len(records) > 0 {
		list.First = records[0].ID
	}
	return read(ctx, s, caller, func(r *reading) (*TriageList, error) {
		list.Items = lists.Map(records, r.triageRow)
		return list, nil
	})
}

func (r *reading) triageRow(item ItemRecord) *TriageRow {
	row := &TriageRow{
		ID: item.ID, Kind: item.Kind, Status: item.Status, Text: item.Kind.shown(item.Text.Content), Source: r.source(item.Source),
		FiledAt: timeOf(r.Mark(item.Opened).At), Basis: r.Basis(r.subjectOfItem(item)), KeptBoth: r.keptBoth(item), Custody: r.custody(item),
	}
	if item.Kind == ItemRetract {
		fact := item.Fact
		if item.Status == ItemPending {
			fact = r.Newest(fact)
		}
		r.withNodeText(fact, func(t NodeText) { row.Text = cmp.Or(t.Content, ErasedText) })
	}
	return row
}

func (r *reading) keptBoth(item ItemRecord) bool {
	return item.Kind == ItemReplace && item.Result != 0 && r.Version(item.Result).Supersedes == 0
}

func (r *reading) custody(item ItemRecord) (custody Custody) {
	if item.Status == ItemPending {
		if custody.Assignee = item.Assignee; item.SnoozedUntil.After(r.moment) {
			custody.SnoozedUntil = item.SnoozedUntil
		}
	}
	return custody
}

// findItems answers in the order of ids, without repeats.
func (s *Service) findItems(ctx context.Context, caller Caller, ids []string) ([]ItemRecord, error) {
	ids = distinct(slices.Clone(ids))
	found, err := s.ledger.ItemsByID(ctx, caller.WorkspaceID, ids)
	if err != nil {
		return nil, err
	}
	byID := make(map[string]int, len(found))
	for i, item := range found {
		byID[item.ID] = i
	}
	items := make([]ItemRecord, len(ids))
	for i, id := range ids {
		at, known := byID[id]
		if !known {
			return nil, noSuchItem(id)
		}
		items[i] = found[at]
	}
	return items, nil
}

// NextQuery asks which item to open once another has been dealt with.
type NextQuery struct {
	TriageFilter

	After string `json:"after"`
}

// NextItem goes on down the queue and then from its top, skipping what colleagues have open.
// Its answer is empty when nothing is left. Ask before deciding, since that can change an item's rank.
func (s *Service) NextItem(ctx context.Context, caller Caller, in NextQuery) (string, error) {
	if err := admit(caller, anyone, in); err != nil {
		return "", err
	}
	line, openBy, err := s.lineUpAround(ctx, caller, in.TriageFilter, in.After)
	if err != nil {
		return "", err
	}
	return cmp.Or(firstFree(line.places[line.after(line.anchor):], openBy, in.After), firstFree(line.places, openBy, in.After)), nil
}

// ReleaseItems returns to everyone the items assigned to a person who can no longer decide them, decided ones too,
// which an undo would reopen. It is a step of Record, and checks no permission.
func (s *Service) ReleaseItems(ctx context.Context, workspace, person string) error {
	return s.ledger.ReleaseItems(ctx, workspace, person)
}
