package nodes

import (
	"context"
	"slices"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
)

// BrowseQuery is a person's search, which can also single out taint or a source.
type BrowseQuery struct {
	memory.Page

	Query  string       `json:"query,omitzero"`
	Match  Match        `json:"match,omitzero"`
	Kind   graph.Kind   `json:"kind,omitzero"`
	Status graph.Status `json:"status,omitzero"`
	// Tainted keeps only what is tainted, or only what is not.
	Tainted *bool `json:"tainted,omitzero"`
	// Source keeps what this source said or wrote.
	Source string `json:"source,omitzero"`
	// Open leaves out actions that have run, as the overview's counts do.
	Open bool `json:"open,omitzero"`
}

type BrowseResult struct {
	memory.NodeList

	// Source is the one that was asked for.
	Source *memory.Source
	// Unused says that nothing was ever stored in the workspace.
	Unused  bool
	MayEdit bool
	// Unembedded counts those of all Versions that can so far be found only by their words.
	Versions, Unembedded int
}

// Browse lists the versions that answer a query, best first. With no query the newest come first.
func (s *Service) Browse(ctx context.Context, caller memory.Caller, in BrowseQuery) (*BrowseResult, error) {
	source, err := engine.Query(ctx, s.engine, caller, in, func(v *engine.View) (graph.SourceSeq, error) {
		if in.Source == "" {
			return 0, nil
		}
		return v.SourceNamed("source", in.Source)
	})
	if err != nil {
		return nil, err
	}
	classes := graph.Select(func(c graph.Class) bool {
		taintFits := in.Tainted == nil || c.Tainted == *in.Tainted
		hidden := in.Open && c.HasRun
		return ofKindAndStatus(c, in.Kind, in.Status) && taintFits && !hidden
	})
	finder := Finder{Text: in.Query, Ranked: in.Match != MatchAll, Page: in.Page, Classes: classes}
	if source != 0 {
		finder.Also = func(v *engine.View, s graph.Seq) bool { return v.From(s) == source || slices.Contains(v.By(s), source) }
	}
	return Find(ctx, s, caller, finder, func(v *engine.View, found Found) *BrowseResult {
		result := &BrowseResult{
			NodeList:   found.Show(v),
			Versions:   int(v.Totals().Versions),
			Unembedded: found.Unembedded,
			Unused:     v.Totals().Versions == 0,
			MayEdit:    MayEdit(v),
		}
		if source != 0 {
			result.Source = v.ShowSource(source)
		}
		return result
	})
}
