package memory

import (
	"context"
	"slices"

	"stale/memory/graph"
	"stale/memory/lists"
)

// BrowseQuery is a person's search, which can also single out taint or a source.
type BrowseQuery struct {
	Page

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

type Shelf struct {
	NodeList

	// Source is the one that was asked for.
	Source *Source
	// Unused says that nothing was ever stored in the workspace.
	Unused  bool
	MayEdit bool
}

// Browse lists matching versions, newest first.
func (s *Service) Browse(ctx context.Context, caller Caller, in BrowseQuery) (*Shelf, error) {
	source, err := query(ctx, s, caller, in, func(r *reading) (graph.SourceSeq, error) {
		if in.Source == "" {
			return 0, nil
		}
		return r.findSource("source", in.Source)
	})
	if err != nil {
		return nil, err
	}
	finder := nodeFinder{text: in.Query, page: in.Page, classes: graph.Select(func(c graph.Class) bool {
		return ofKindAndStatus(c, in.Kind, in.Status) && (in.Tainted == nil || c.Tainted == *in.Tainted) && (!in.Open || !c.HasRun)
	})}
	if source != 0 {
		finder.also = func(r *reading, s graph.Seq) bool { return r.From(s) == source || slices.Contains(r.By(s), source) }
	}
	return findNodes(ctx, s, caller, finder, func(r *reading, page []graph.Seq, listing Listing) *Shelf {
		shelf := &Shelf{NodeList: NodeList{listing, lists.Map(page, r.node)}, Unused: r.Totals().Versions == 0, MayEdit: r.mayEdit()}
		if source != 0 {
			shelf.Source = r.source(source)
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
	Chosen     []*Node
	AlsoChosen []string
	Offered    []*Node
}

const choicesAtOnce = 8

// soundGrounds leaves out the actions that have not run, which are only intentions.
var soundGrounds = graph.Select(func(c graph.Class) bool { return c.Status == graph.StatusValid && (c.Kind != graph.Action || c.HasRun) })

func (s *Service) Grounds(ctx context.Context, caller Caller, in GroundsQuery) (*Grounds, error) {
	if err := admit(caller, editors, in); err != nil {
		return nil, err
	}
	finder := nodeFinder{text: in.Find, classes: soundGrounds, page: Page{Limit: min(choicesAtOnce+len(in.Chosen)+1, MaxLimit)}}
	return findNodes(ctx, s, caller, finder, func(r *reading, found []graph.Seq, _ Listing) *Grounds {
		subject := r.Find(splitRef(in.For))
		chosen := lists.Map(in.Chosen, func(ref string) graph.Seq { return r.Find(splitRef(ref)) })
		if subject != 0 && !in.Started {
			chosen = slices.Clone(r.Parents(subject))
		}
		chosen = slices.DeleteFunc(chosen, func(s graph.Seq) bool { return s == 0 })
		chosen = r.FaultsFirst(distinct(lists.Map(chosen, r.Newest)))
		var offered []graph.Seq
		for _, s := range found {
			if len(offered) < choicesAtOnce && !slices.Contains(chosen, s) && (subject == 0 || !r.RestsOn([]graph.Seq{s}, subject)) {
				offered = append(offered, s)
			}
		}
		shown := min(len(chosen), DefaultLimit)
		return &Grounds{
			Chosen: lists.Map(chosen[:shown], r.node), AlsoChosen: lists.Map(chosen[shown:], r.Ref),
			Offered: lists.Map(offered, r.node),
		}
	})
}

// SpeakersQuery asks whom a person could name as the source of a fact.
type SpeakersQuery struct {
	Find   string `json:"find,omitzero"`
	Chosen string `json:"source_id,omitzero"`
	// For is the fact that is being replaced, whose source is offered first.
	For string `json:"for,omitzero"`
}

type Speakers struct {
	// Self is the id of the caller's own source, which may not exist until they write.
	Self    string
	Offered []*Source
	Matches Listing
}

// suggestedSpeakers is how many trusted sources are offered before anything is typed.
const suggestedSpeakers = 3

func (s *Service) Speakers(ctx context.Context, caller Caller, in SpeakersQuery) (*Speakers, error) {
	if err := admit(caller, editors, in); err != nil {
		return nil, err
	}
	wanted := SourcesQuery{Page: Page{Limit: sampleSize}, Query: in.Find, outsiders: true}
	if blank(in.Find) {
		wanted.Standing, wanted.Limit = StandingTrusted, suggestedSpeakers
	}
	found, err := s.Sources(ctx, caller, wanted)
	if err != nil {
		return nil, err
	}
	return read(ctx, s, caller, func(r *reading) (*Speakers, error) {
		offered := append([]graph.SourceSeq{r.From(r.Find(splitRef(in.For))), r.FindSource(in.Chosen)},
			lists.Map(found.Sources, func(source *Source) graph.SourceSeq { return r.FindSource(source.ID) })...)
		offered = slices.DeleteFunc(distinct(offered), func(s graph.SourceSeq) bool { return s == 0 || reserved(r.sourceID(s)) })
		return &Speakers{caller.Source, lists.Map(offered, r.source), found.Listing}, nil
	})
}
