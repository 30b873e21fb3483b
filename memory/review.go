package memory

import (
	"cmp"
	"context"
	"math"
	"time"

	"stale/memory/graph"
	"stale/memory/lists"
)

// Item is a change that waits, or waited, for a person.
type Item struct {
	ID      string     `json:"id"`
	Kind    ItemKind   `json:"kind"`
	Status  ItemStatus `json:"status"`
	Reasons []Reason   `json:"reasons"`
	// Old is the fact that approving would replace or retract: while the item waits, its newest version.
	Old *Node `json:"old"`
	New Claim `json:"new"`
	// Candidates holds, while a possible conflict waits, each fact that it may be about. Old is one of them.
	Candidates []*Node `json:"candidates,omitempty"`
	// Moved says that Old is not the version that the change was filed against.
	Moved bool `json:"moved,omitzero"`
	// Source is who says so, or the source that a request is about.
	Source *Source `json:"source"`
	// Disputes says that actions resting on Old are blocked while it waits.
	Disputes bool   `json:"disputes"`
	Affected int    `json:"affected"`
	Basis    string `json:"basis"`
	Filed    *Act   `json:"filed"`
	Decided  *Act   `json:"decided,omitzero"`
	// Result is the fact that approving it wrote.
	Result *Node `json:"result,omitzero"`
	// KeptBoth says that Result stands beside Old, and does not replace it.
	KeptBoth bool `json:"kept_both,omitzero"`
}

// Claim is what a waiting change says.
type Claim struct {
	Content    string    `json:"content"`
	Quote      string    `json:"quote"`
	Author     string    `json:"author"`
	URL        string    `json:"url"`
	SourceID   string    `json:"source_id"`
	ObservedAt time.Time `json:"observed_at,omitzero"`
	Correction bool      `json:"correction,omitzero"`
	// MessageID names the ingested message that said it.
	MessageID string `json:"message_id,omitzero"`
}

func (r *reading) item(record ItemRecord) *Item {
	text := record.Text
	text.Content = record.Kind.shown(text.Content)
	item := &Item{
		ID: record.ID, Kind: record.Kind, Status: record.Status, Reasons: record.Reasons, Source: r.source(record.Source),
		Disputes: record.disputes(), Basis: r.Basis(r.subjectOfItem(record)), Filed: r.act(r.Mark(record.Opened)),
		New: Claim{
			Content: text.Content, Quote: cmp.Or(text.Quote, text.Content), Author: text.Author, URL: text.URL,
			SourceID: r.sourceID(record.Source), Correction: record.Correction, MessageID: record.Message,
		},
	}
	item.New.ObservedAt, _ = time.Parse(time.RFC3339Nano, text.ObservedAt)
	old := record.Fact
	if record.Status == ItemPending {
		old, item.Affected = r.Newest(old), len(r.effectOf(record).Affected)
		item.Candidates = lists.Map(lists.Map(record.Candidates, r.Newest), r.node)
	} else {
		item.Decided = r.act(r.Mark(record.Closed))
	}
	if record.Result != 0 {
		old, item.Result = cmp.Or(r.Version(record.Result).Supersedes, old), r.node(record.Result)
		item.KeptBoth = r.keptBoth(record)
	}
	if old != 0 {
		item.Old, item.Moved = r.node(old), old != record.Fact
	}
	return item
}

type ReviewQuery struct {
	Page

	Status ItemStatus `json:"status,omitzero" jsonschema:"Pending by default."`
}

type ItemList struct {
	Listing

	Items []*Item `json:"items"`
}

// Review lists review items, oldest first.
func (s *Service) Review(ctx context.Context, caller Caller, in ReviewQuery) (*ItemList, error) {
	if err := admit(caller, anyone, in); err != nil {
		return nil, err
	}
	window, err := in.window()
	if err != nil {
		return nil, err
	}
	filter := ItemFilter{Status: cmp.Or(in.Status, ItemPending), After: graph.MarkSeq(min(window.after, math.MaxInt32)), Limit: window.limit + 1}
	records, total, err := s.ledger.Items(ctx, caller.WorkspaceID, filter)
	if err != nil {
		return nil, err
	}
	page, listing := pageOf(window, records, func(item ItemRecord) int64 { return int64(item.Opened) })
	listing.Total = total
	return read(ctx, s, caller, func(r *reading) (*ItemList, error) { return &ItemList{listing, lists.Map(page, r.item)}, nil })
}

type ItemQuery struct {
	ID string `json:"id"`
}

func (s *Service) ReviewItem(ctx context.Context, caller Caller, in ItemQuery) (*Item, error) {
	if err := admit(caller, anyone, in); err != nil {
		return nil, err
	}
	record, err := s.findItem(ctx, caller, in.ID)
	if err != nil {
		return nil, err
	}
	return read(ctx, s, caller, func(r *reading) (*Item, error) { return r.item(record), nil })
}

func (s *Service) findItem(ctx context.Context, caller Caller, id string) (ItemRecord, error) {
	record, err := s.ledger.Item(ctx, caller.WorkspaceID, id)
	if err != nil {
		return ItemRecord{}, err
	}
	if record == nil {
		return ItemRecord{}, noSuchItem(id)
	}
	return *record, nil
}

func noSuchItem(id string) error {
	return FieldErrorf(NotFound, "id", "There is no review item %.80q in this workspace. List the review queue to find its id.", id)
}
