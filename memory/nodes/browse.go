package nodes

import (
	"context"
	"slices"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/lists"
)

// BrowseQuery is a person's search, which can also single out taint or a source.
type BrowseQuery struct {
	memory.Page

	Query  string       `json:"query,omitzero"`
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
}

// Browse lists matching versions, newest first.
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
	finder := Finder{Text: in.Query, Page: in.Page, Classes: graph.Select(func(c graph.Class) bool {
		return ofKindAndStatus(c, in.Kind, in.Status) && (in.Tainted == nil || c.Tainted == *in.Tainted) &&
			(!in.Open || !c.HasRun)
	})}
	if source != 0 {
		finder.Also = func(v *engine.View, s graph.Seq) bool { return v.From(s) == source || slices.Contains(v.By(s), source) }
	}
	return Find(ctx, s, caller, finder, func(v *engine.View, page []graph.Seq, listing memory.Listing) *BrowseResult {
		shelf := &BrowseResult{
			NodeList: memory.NodeList{Listing: listing, Nodes: lists.Map(page, v.ShowNode)},
			Unused:   v.Totals().Versions == 0,
			MayEdit:  MayEdit(v),
		}
		if source != 0 {
			shelf.Source = v.ShowSource(source)
		}
		return shelf
	})
}

// GroundsQuery asks what a node could rest on.
type GroundsQuery struct {
	Find   string   `json:"find,omitzero"`
	Chosen []string `json:"depends_on,omitzero" max:"10000"`
	// For is the node whose grounds are being changed. Unless Started is set, its present ones are chosen.
	For     string `json:"for,omitzero"`
	Started bool   `json:"started,omitzero"`
}

// Grounds holds what has been chosen, and the valid nodes that could be added.
type Grounds struct {
	// Chosen holds the newest versions of the first few, led by those that cannot be kept.
	// AlsoChosen holds the refs of the rest.
	Chosen     []*memory.Node
	AlsoChosen []string
	Offered    []*memory.Node
}

const choicesAtOnce = 8

// soundGrounds leaves out the actions that have not run, which are only intentions.
var soundGrounds = graph.Select(
	func(c graph.Class) bool { return c.Status == graph.StatusValid && (c.Kind != graph.Action || c.HasRun) },
)

func (s *Service) Grounds(ctx context.Context, caller memory.Caller, in GroundsQuery) (*Grounds, error) {
	if err := memory.Authorize(caller, memory.Editors, in); err != nil {
		return nil, err
	}
	finder := Finder{
		Text:    in.Find,
		Classes: soundGrounds,
		Page:    memory.Page{Limit: min(choicesAtOnce+len(in.Chosen)+1, memory.MaxLimit)},
	}
	return Find(ctx, s, caller, finder, func(v *engine.View, found []graph.Seq, _ memory.Listing) *Grounds {
		subject := v.Find(memory.SplitRef(in.For))
		chosen := lists.Map(in.Chosen, func(ref string) graph.Seq { return v.Find(memory.SplitRef(ref)) })
		if subject != 0 && !in.Started {
			chosen = slices.Clone(v.Parents(subject))
		}
		chosen = slices.DeleteFunc(chosen, func(s graph.Seq) bool { return s == 0 })
		chosen = v.FaultsFirst(lists.Distinct(lists.Map(chosen, v.Newest)))
		var offered []graph.Seq
		for _, s := range found {
			if len(offered) < choicesAtOnce && !slices.Contains(chosen, s) &&
				(subject == 0 || !v.RestsOn([]graph.Seq{s}, subject)) {
				offered = append(offered, s)
			}
		}
		shown := min(len(chosen), memory.DefaultLimit)
		return &Grounds{
			Chosen: lists.Map(chosen[:shown], v.ShowNode), AlsoChosen: lists.Map(chosen[shown:], v.Ref),
			Offered: lists.Map(offered, v.ShowNode),
		}
	})
}
