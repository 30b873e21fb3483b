package memory

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"stale/memory/graph"
	"stale/memory/lists"
)

// WaitingItem is as much of a pending item as it takes to filter and order the queue.
type WaitingItem struct {
	ID           string
	Kind         ItemKind
	Reasons      []Reason
	Fact         graph.Seq
	Candidates   []graph.Seq
	Source       graph.SourceSeq
	Opened       graph.MarkSeq
	Assignee     string
	SnoozedUntil time.Time
	// Mentions says that its proposal contains the words that were asked for.
	Mentions bool
}

func (w WaitingItem) record() ItemRecord {
	return ItemRecord{ID: w.ID, Kind: w.Kind, Reasons: w.Reasons, Fact: w.Fact, Candidates: w.Candidates, Source: w.Source, Opened: w.Opened}
}

// TriageStore keeps what reviewers share while they work through the queue.
type TriageStore interface {
	// WaitingItems and ItemsByID answer in no order. The latter leaves out unknown ids.
	WaitingItems(ctx context.Context, workspace, words string) ([]WaitingItem, error)
	ItemsByID(ctx context.Context, workspace string, ids []string) ([]ItemRecord, error)
	// DecidedItems returns those closed before a mark, latest first, and counts all that are decided.
	DecidedItems(ctx context.Context, workspace string, before graph.MarkSeq, limit int) ([]ItemRecord, int, error)
	AnyPendingItem(ctx context.Context, workspace string, fingerprints []string) (bool, error)

	AssignItems(ctx context.Context, workspace string, ids []string, to Reviewer) error
	ReleaseItems(ctx context.Context, workspace, assignee string) error
	SnoozeItems(ctx context.Context, workspace string, ids []string, until *time.Time) error
	// Reviewers returns the people who may decide items, by name.
	Reviewers(ctx context.Context, workspace string) ([]Reviewer, error)

	SavePresence(ctx context.Context, workspace string, presence Presence, at time.Time) error
	Presences(ctx context.Context, workspace string, since time.Time) ([]Presence, error)
}

// Tray is a part of the queue, as one person sees it.
type Tray string

const (
	// TrayOpen holds what is awake, and assigned to the caller or to nobody.
	TrayOpen       Tray = "open"
	TrayMine       Tray = "mine"
	TrayColleagues Tray = "colleagues"
	TraySnoozed    Tray = "snoozed"
	TrayDecided    Tray = "decided"
)

func (Tray) Values() []string {
	return stringsOf(TrayOpen, TrayMine, TrayColleagues, TraySnoozed, TrayDecided)
}

func (ItemKind) Values() []string {
	return stringsOf(ItemAdd, ItemReplace, ItemRetract, ItemTrust, ItemRestore)
}

func (Reason) Values() []string {
	return stringsOf(UntrustedSource, LowConfidence, PossibleConflict, Policy, ClearsTaint)
}

// TriageFilter selects and orders waiting items. TrayDecided ignores the other fields.
type TriageFilter struct {
	Tray Tray `json:"tray,omitzero"`
	// Query is looked for in the claim, the fact that it would change, and the source's name.
	Query    string   `json:"query,omitzero"`
	Kind     ItemKind `json:"kind,omitzero"`
	Reason   Reason   `json:"reason,omitzero"`
	Source   string   `json:"source,omitzero"`
	BySource bool     `json:"by_source,omitzero"`
}

// Narrows reports whether the filter hides any of its tray.
func (f TriageFilter) Narrows() bool {
	return !blank(f.Query) || f.Kind != "" || f.Reason != "" || f.Source != ""
}

// place is a waiting item with its position in the queue.
type place struct {
	*WaitingItem

	key     int64
	holdsUp bool
}

// lineup is the queue in order: what holds up actions first, and then the oldest.
type lineup struct {
	// places holds the items that match the filter.
	places []place
	// trays counts what matches apart from the tray, and waiting all that waits.
	trays   map[Tray]int
	waiting int
	// anchor is the position of the item that was asked about, whether or not it matches or waits.
	anchor int64
}

// lineUp takes an optional item to place among the others.
func (s *Service) lineUp(ctx context.Context, caller Caller, filter TriageFilter, anchor *ItemRecord) (*lineup, error) {
	items, err := s.ledger.WaitingItems(ctx, caller.WorkspaceID, strings.TrimSpace(filter.Query))
	if err != nil {
		return nil, err
	}
	mentions, err := s.mentioning(ctx, caller, items, filter.Query)
	if err != nil {
		return nil, err
	}
	return read(ctx, s, caller, func(r *reading) (*lineup, error) {
		line := &lineup{trays: map[Tray]int{}, waiting: len(items)}
		source, urgent := r.FindSource(filter.Source), map[graph.SourceSeq]bool{}
		for i := range items {
			item := &items[i]
			if filter.Kind != "" && item.Kind != filter.Kind || filter.Reason != "" && !slices.Contains(item.Reasons, filter.Reason) ||
				filter.Source != "" && item.Source != source || !mentions(item) {
				continue
			}
			for _, tray := range r.traysOf(item) {
				if line.trays[tray]++; tray == cmp.Or(filter.Tray, TrayOpen) {
					holdsUp := r.holdsUp(item.record())
					line.places, urgent[item.Source] = append(line.places, place{WaitingItem: item, holdsUp: holdsUp}), urgent[item.Source] || holdsUp
				}
			}
		}
		for i := range line.places {
			p := &line.places[i]
			p.key = filter.key(p.Opened, p.holdsUp, p.Source, urgent[p.Source])
		}
		slices.SortFunc(line.places, func(a, b place) int { return cmp.Compare(a.key, b.key) })
		if anchor != nil {
			line.anchor = filter.key(anchor.Opened, r.holdsUp(*anchor), anchor.Source, urgent[anchor.Source])
		}
		return line, nil
	})
}

// key packs an item's position into a cursor. By source, those with an item that holds up actions come first.
func (f TriageFilter) key(opened graph.MarkSeq, holdsUp bool, source graph.SourceSeq, urgentSource bool) int64 {
	const laterItem, laterSource = 1 << 31, 1 << 62
	key := int64(opened)
	if !holdsUp {
		key |= laterItem
	}
	if f.BySource {
		if key |= int64(source) << 32; !urgentSource {
			key |= laterSource
		}
	}
	return key
}

// after returns the index of the first place beyond a key.
func (l *lineup) after(key int64) int {
	at, _ := slices.BinarySearchFunc(l.places, key, func(p place, key int64) int { return cmp.Or(cmp.Compare(p.key, key), -1) })
	return at
}

func (r *reading) traysOf(item *WaitingItem) []Tray {
	switch {
	case item.SnoozedUntil.After(r.moment):
		return []Tray{TraySnoozed}
	case item.Assignee == "":
		return []Tray{TrayOpen}
	case item.Assignee == r.caller.Source:
		return []Tray{TrayOpen, TrayMine}
	default:
		return []Tray{TrayColleagues}
	}
}

// holdsUp reports whether a blocked action has a cause that deciding the item could remove.
func (r *reading) holdsUp(item ItemRecord) bool {
	found := func() graph.HoldUps { return r.HoldUps(r.moment.UnixMicro()) }
	switch item.Kind {
	case ItemTrust:
		return found().Untrusted[item.Source]
	case ItemRestore:
		return found().Quarantined[item.Source]
	default:
		return item.disputes() && slices.ContainsFunc(item.about(), func(s graph.Seq) bool { return found().Disputed[r.Line(s)] })
	}
}

var allFacts = graph.Select(func(c graph.Class) bool { return c.Kind == graph.Fact })

// mentioning returns a test for the items that a search finds.
func (s *Service) mentioning(ctx context.Context, caller Caller, items []WaitingItem, text string) (func(*WaitingItem) bool, error) {
	if blank(text) {
		return func(*WaitingItem) bool { return true }, nil
	}
	named, err := s.sourcesNamed(ctx, caller, text)
	if err != nil {
		return nil, err
	}
	contested := among(lists.Map(items, func(item WaitingItem) graph.Seq { return item.Fact }))
	finder := nodeFinder{text: text, classes: allFacts, also: func(_ *reading, s graph.Seq) bool { return contested(s) }}
	facts, _, err := s.searchText(ctx, caller, finder, window{limit: len(items)})
	found := among(facts)
	return func(item *WaitingItem) bool { return item.Mentions || named(item.Source) || found(item.Fact) }, err
}
