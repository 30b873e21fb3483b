package nodes

import (
	"context"
	"iter"
	"slices"
	"strings"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/internal/fulltext"
	"stale/memory/internal/paging"
	"stale/memory/lists"
	"stale/memory/search"
	"stale/memory/search/index"
)

// Finder describes a list of versions.
type Finder struct {
	Text string
	// Ranked puts the best answers to Text first. Otherwise a version must hold every word, and the newest come first.
	Ranked  bool
	Page    memory.Page
	Classes graph.Selection
	// Hidden holds other classes, whose matches are only counted.
	Hidden graph.Selection
	// Also narrows the classes further, at the price of a pass over all versions when there is no text.
	Also func(*engine.View, graph.Seq) bool
	// Among, which may be nil, returns lists that hold all that Also accepts. If they are short, a search for a common
	// word looks at nothing else.
	Among func(*engine.View) [][]graph.Seq
}

// Found is a page of what a Finder describes.
type Found struct {
	memory.Listing

	Page   []graph.Seq
	Hidden int
	// Unembedded counts the versions that a ranking could judge only by their words.
	Unembedded int
}

func (f Found) Show(v *engine.View) memory.NodeList {
	return memory.NodeList{Listing: f.Listing, Nodes: lists.Map(f.Page, v.ShowNode)}
}

// fateOf takes any version, since a search may be ahead of the view.
func (f *Finder) fateOf(v *engine.View, s graph.Seq) index.Fate {
	if s == 0 || s > v.Totals().Versions {
		return index.Skipped
	}
	switch class := v.SelectionOf(s); {
	case class&(f.Classes|f.Hidden) == 0 || f.Also != nil && !f.Also(v, s):
		return index.Skipped
	case class&f.Hidden != 0:
		return index.Hidden
	default:
		return index.Shown
	}
}

func (f *Finder) having(v *engine.View, fate index.Fate, versions []graph.Seq) []graph.Seq {
	return slices.DeleteFunc(slices.Clone(versions), func(s graph.Seq) bool { return f.fateOf(v, s) != fate })
}

// Find finds a page of the versions that f describes, and passes it to answer.
func Find[T any](
	ctx context.Context, s *Service, caller memory.Caller, f Finder, answer func(*engine.View, Found) *T,
) (*T, error) {
	window, err := paging.WindowOf(f.Page)
	if err != nil {
		return nil, err
	}
	var cut func(*engine.View) Found
	switch {
	case memory.IsBlank(f.Text):
		cut = func(v *engine.View) Found { return f.scan(v, window) }
	case f.Ranked:
		ranking, err := s.search.Rank(ctx, caller, search.Request{Text: f.Text, FateOf: f.fateOf})
		if err != nil {
			return nil, err
		}
		cut = func(v *engine.View) Found { return f.cutRanking(v, window, ranking) }
	default:
		matches, err := s.SearchText(ctx, caller, f, window)
		if err != nil {
			return nil, err
		}
		cut = func(v *engine.View) Found { return f.cutMatches(v, window, matches) }
	}
	return engine.Read(ctx, s.engine, caller, func(v *engine.View) (*T, error) { return answer(v, cut(v)), nil })
}

// cutRanking uses a place in the ranking as the cursor, since a score changes with every write.
func (f *Finder) cutRanking(v *engine.View, w paging.Window, ranking *search.Ranking) Found {
	shown := f.having(v, index.Shown, ranking.Shown)
	start := int(min(w.After, int64(len(shown))))
	end := min(start+w.Limit, len(shown))
	found := Found{Page: shown[start:end], Unembedded: ranking.Unembedded}
	found.Listing = memory.Listing{Total: len(shown), TotalIsFloor: ranking.More}
	if end < len(shown) {
		found.NextCursor = paging.Cursor(int64(end))
	}
	for _, place := range ranking.HiddenPlaces {
		if place < end || end == len(shown) {
			found.Hidden++
		}
	}
	return found
}

func (f *Finder) cutMatches(v *engine.View, w paging.Window, matches Matches) Found {
	found := Found{Hidden: matches.Hidden}
	found.Page, found.Listing = paging.Cut(w, f.having(v, index.Shown, matches.Shown), paging.NewestFirst)
	found.TotalIsFloor = matches.Partial
	return found
}

func (f *Finder) scan(v *engine.View, w paging.Window) Found {
	var matches []graph.Seq
	total := v.Count(f.Classes)
	start := v.Totals().Versions
	if f.Also == nil {
		// The total is already known, so the scan can start at the page.
		start = graph.Seq(max(0, min(int64(start), paging.NewestFirst(graph.Seq(0))-w.After-1)))
	}
	for s := start; s > 0 && len(matches) < total && (f.Also != nil || len(matches) <= w.Limit); s-- {
		if f.fateOf(v, s) == index.Shown {
			matches = append(matches, s)
		}
	}
	found := Found{Hidden: v.Count(f.Hidden)}
	found.Page, found.Listing = paging.Cut(w, matches, paging.NewestFirst)
	if f.Also == nil {
		found.Total = total
	}
	return found
}

// Matches is what a search for every word has found.
type Matches struct {
	// Shown has the newest first.
	Shown  []graph.Seq
	Hidden int
	// Partial says that older matches were not looked at.
	Partial bool
}

// SearchText finds the versions that hold every word, and the one whose id is the text. It works back from the newest
// until it has counted enough and can fill the page.
func (s *Service) SearchText(
	ctx context.Context, caller memory.Caller, f Finder, w paging.Window,
) (matches Matches, err error) {
	terms := fulltext.Terms(f.Text)
	err = s.search.WithWords(ctx, caller, terms, func(v *engine.View, words *index.Index) {
		matches = Matches{}
		onOrAfterPage := 0
		add := func(version graph.Seq) {
			switch f.fateOf(v, version) {
			case index.Shown:
				matches.Shown = append(matches.Shown, version)
				if paging.NewestFirst(version) > w.After {
					onOrAfterPage++
				}
			case index.Hidden:
				matches.Hidden++
			default:
			}
		}
		named := v.Find(strings.TrimSpace(f.Text), 0)
		for version := range f.holding(v, words, terms) {
			if matches.Partial = len(matches.Shown) >= paging.CountFloor && onOrAfterPage > w.Limit; matches.Partial {
				break
			}
			if version != named {
				add(version)
			}
		}
		add(named)
	})
	slices.SortFunc(matches.Shown, newestFirst)
	return matches, err
}

func newestFirst(a, b graph.Seq) int { return int(b - a) }

// fewAmong is the number of versions up to which each is looked up in the index.
const fewAmong = 2000

// holding yields the versions that hold every one of some terms, newest first.
func (f *Finder) holding(v *engine.View, words *index.Index, terms []string) iter.Seq[graph.Seq] {
	if len(terms) == 0 {
		return slices.Values([]graph.Seq{})
	}
	if f.Among == nil {
		return words.Holding(terms)
	}
	var among []graph.Seq
	for _, list := range f.Among(v) {
		if len(among)+len(list) > fewAmong {
			return words.Holding(terms)
		}
		among = append(among, list...)
	}
	slices.SortFunc(among, newestFirst)
	return slices.Values(slices.DeleteFunc(among, func(s graph.Seq) bool { return !words.Holds(s, terms) }))
}
