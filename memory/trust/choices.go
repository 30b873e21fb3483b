package trust

import (
	"context"
	"slices"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/lists"
)

// ChoicesQuery asks whom a person could name as the source of a fact.
type ChoicesQuery struct {
	Find   string `json:"find,omitzero"`
	Chosen string `json:"source_id,omitzero"`
	// For is the fact that is being replaced, whose source is offered first.
	For string `json:"for,omitzero"`
}

type Choices struct {
	// Self is the id of the caller's own source, which may not exist until they write.
	Self    string
	Offered []*memory.Source
	Matches memory.Listing
}

// suggestedChoices is how many trusted sources are offered before anything is typed.
const suggestedChoices = 3

func (s *Service) Choices(ctx context.Context, caller memory.Caller, in ChoicesQuery) (*Choices, error) {
	if err := memory.Authorize(caller, memory.Editors, in); err != nil {
		return nil, err
	}
	wanted := SourcesQuery{Page: memory.Page{Limit: memory.SampleSize}, Query: in.Find, OnlyOutsiders: true}
	if memory.IsBlank(in.Find) {
		wanted.State = StateTrusted
		wanted.Limit = suggestedChoices
		wanted.Uncounted = true
	}
	found, err := s.Sources(ctx, caller, wanted)
	if err != nil {
		return nil, err
	}
	return engine.Read(ctx, s.engine, caller, func(v *engine.View) (*Choices, error) {
		replaced := v.Find(memory.SplitRef(in.For))
		offered := []graph.SourceSeq{v.From(replaced), v.FindSource(in.Chosen)}
		for _, source := range found.Sources {
			offered = append(offered, v.FindSource(source.ID))
		}
		offered = slices.DeleteFunc(lists.Distinct(offered), func(s graph.SourceSeq) bool {
			return s == 0 || memory.IsReservedID(v.SourceID(s))
		})
		return &Choices{caller.Source, lists.Map(offered, v.ShowSource), found.Listing}, nil
	})
}
