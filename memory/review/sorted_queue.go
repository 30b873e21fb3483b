package review

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/internal/paging"
	"stale/memory/lists"
	"stale/memory/nodes"
)

// WaitingItem is as much of a pending item as it takes to filter and order the queue.
type WaitingItem struct {
	ID           string
	Kind         memory.ItemKind
	Reasons      []memory.Reason
	Fact         graph.Seq
	Candidates   []graph.Seq
	Source       graph.SourceSeq
	Opened       graph.MarkSeq
	Assignee     string
	SnoozedUntil time.Time
	Quiet        bool
	// Mentions says that its proposal contains the words that were asked for.
	Mentions bool
}

func (w WaitingItem) record() memory.ItemRecord {
	return memory.ItemRecord{
		ID:         w.ID,
		Kind:       w.Kind,
		Reasons:    w.Reasons,
		Fact:       w.Fact,
		Candidates: w.Candidates,
		Source:     w.Source,
		Opened:     w.Opened,
	}
}

// Tray is a part of the queue, as one person sees it.
type Tray string

const (
	// TrayOpen holds what is awake, and assigned to the caller or to nobody.
	TrayOpen       Tray = "open"
	TrayMine       Tray = "mine"
	TrayColleagues Tray = "colleagues"
	TraySnoozed    Tray = "snoozed"
	// TrayQuiet holds the quiet items, which are in no other.
	TrayQuiet   Tray = "quiet"
	TrayDecided Tray = "decided"
)

func (Tray) Values() []string {
	return lists.Strings(TrayOpen, TrayMine, TrayColleagues, TraySnoozed, TrayQuiet, TrayDecided)
}

// TriageFilter selects and orders waiting items. TrayDecided ignores the other fields.
type TriageFilter struct {
	Tray Tray `json:"tray,omitzero"`
	// Query is looked for in the claim, the fact that it would change, and the source's name.
	Query    string          `json:"query,omitzero"`
	Kind     memory.ItemKind `json:"kind,omitzero"`
	Reason   memory.Reason   `json:"reason,omitzero"`
	Source   string          `json:"source,omitzero"`
	BySource bool            `json:"by_source,omitzero"`
}

// Narrows reports whether the filter hides any of its tray.
func (f TriageFilter) Narrows() bool {
	return !memory.IsBlank(f.Query) || f.Kind != "" || f.Reason != "" || f.Source != ""
}

// place is a waiting item with its position in the queue.
type place struct {
	*WaitingItem

	key     int64
	holdsUp bool
}

// sortedQueue is the queue in order: what holds up actions first, and then the oldest.
type sortedQueue struct {
	// places holds the items that match the filter.
	places []place
	// trays counts the items in each tray that match the rest of the filter. waiting counts all that were read.
	trays   map[Tray]int
	waiting int
	// anchor is the position of the item that was asked about, whether or not it matches or waits.
	anchor int64
}

// sortQueue reads the waiting items that match the filter, in order. If anchor is given, it also finds where
// that item would be.
func (s *Service) sortQueue(
	ctx context.Context, caller memory.Caller, filter TriageFilter, anchor *memory.ItemRecord,
) (*sortedQueue, error) {
	items, err := s.store.WaitingItems(ctx, caller.WorkspaceID, strings.TrimSpace(filter.Query), filter.Tray == TrayQuiet)
	if err != nil {
		return nil, err
	}
	mentions, err := s.mentioning(ctx, caller, items, filter.Query)
	if err != nil {
		return nil, err
	}
	return engine.Read(ctx, s.engine, caller, func(v *engine.View) (*sortedQueue, error) {
		queue := &sortedQueue{trays: map[Tray]int{}, waiting: len(items)}
		// There can be very many quiet items, so they are read only for their own tray.
		if unread := v.Waiting() - len(items); unread > 0 && filter.Tray != TrayQuiet && !filter.Narrows() {
			queue.trays[TrayQuiet] = unread
		}
		source := v.FindSource(filter.Source)
		urgent := map[graph.SourceSeq]bool{}
		for i := range items {
			item := &items[i]
			otherKind := filter.Kind != "" && item.Kind != filter.Kind
			otherReason := filter.Reason != "" && !slices.Contains(item.Reasons, filter.Reason)
			otherSource := filter.Source != "" && item.Source != source
			if otherKind || otherReason || otherSource || !mentions(item) {
				continue
			}
			for _, tray := range traysOf(v, item) {
				queue.trays[tray]++
				if tray == cmp.Or(filter.Tray, TrayOpen) {
					holdsUp := holdsUpActions(v, item.record())
					queue.places = append(queue.places, place{WaitingItem: item, holdsUp: holdsUp})
					urgent[item.Source] = urgent[item.Source] || holdsUp
				}
			}
		}
		for i := range queue.places {
			p := &queue.places[i]
			p.key = filter.key(p.Opened, p.holdsUp, p.Source, urgent[p.Source])
		}
		slices.SortFunc(queue.places, func(a, b place) int { return cmp.Compare(a.key, b.key) })
		if anchor != nil {
			queue.anchor = filter.key(anchor.Opened, holdsUpActions(v, *anchor), anchor.Source, urgent[anchor.Source])
		}
		return queue, nil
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
		key |= int64(source) << 32
		if !urgentSource {
			key |= laterSource
		}
	}
	return key
}

// after returns the index of the first place beyond a key.
func (q *sortedQueue) after(key int64) int {
	at, _ := slices.BinarySearchFunc(
		q.places, key, func(p place, key int64) int { return cmp.Or(cmp.Compare(p.key, key), -1) },
	)
	return at
}

func traysOf(v *engine.View, item *WaitingItem) []Tray {
	switch {
	case item.Quiet:
		return []Tray{TrayQuiet}
	case item.SnoozedUntil.After(v.Now):
		return []Tray{TraySnoozed}
	case item.Assignee == "":
		return []Tray{TrayOpen}
	case item.Assignee == v.Caller.Source:
		return []Tray{TrayOpen, TrayMine}
	default:
		return []Tray{TrayColleagues}
	}
}

// holdsUpActions reports whether a blocked action has a cause that deciding the item could remove.
func holdsUpActions(v *engine.View, item memory.ItemRecord) bool {
	found := func() graph.BlockingCauses { return v.BlockingCauses(v.Now.UnixMicro()) }
	switch item.Kind {
	case memory.ItemTrust:
		return found().Untrusted[item.Source]
	case memory.ItemRestore:
		return found().Quarantined[item.Source]
	default:
		return item.Disputes() &&
			slices.ContainsFunc(item.About(), func(s graph.Seq) bool { return found().Disputed[v.FirstVersion(s)] })
	}
}

var allFacts = graph.Select(func(c graph.Class) bool { return c.Kind == graph.Fact })

// mentioning returns a test for the items that a search finds.
func (s *Service) mentioning(
	ctx context.Context, caller memory.Caller, items []WaitingItem, text string,
) (func(*WaitingItem) bool, error) {
	if memory.IsBlank(text) {
		return func(*WaitingItem) bool { return true }, nil
	}
	named, err := s.engine.SourcesNamed(ctx, caller, text)
	if err != nil {
		return nil, err
	}
	contested := lists.Contains(lists.Map(items, func(item WaitingItem) graph.Seq { return item.Fact }))
	finder := nodes.Finder{
		Text:    text,
		Classes: allFacts,
		Also:    func(_ *engine.View, s graph.Seq) bool { return contested(s) },
	}
	facts, err := s.nodes.SearchText(ctx, caller, finder, paging.Window{Limit: len(items)})
	found := lists.Contains(facts.Shown)
	return func(item *WaitingItem) bool { return item.Mentions || named.Has(item.Source) || found(item.Fact) }, err
}
