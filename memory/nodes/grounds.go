package nodes

import (
	"context"
	"slices"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/lists"
)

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

// soundGrounds selects what a node may rest on: the valid nodes, apart from actions that have not run.
var soundGrounds = graph.Select(func(c graph.Class) bool {
	return c.Status == graph.StatusValid && (c.Kind != graph.Action || c.HasRun)
})

// Grounds lists what a form can offer as the parents of a node.
func (s *Service) Grounds(ctx context.Context, caller memory.Caller, in GroundsQuery) (*Grounds, error) {
	if err := memory.Authorize(caller, memory.Editors, in); err != nil {
		return nil, err
	}
	finder := Finder{
		Text:    in.Find,
		Ranked:  true,
		Classes: soundGrounds,
		Page:    memory.Page{Limit: min(choicesAtOnce+len(in.Chosen)+1, memory.MaxLimit)},
	}
	return Find(ctx, s, caller, finder, func(v *engine.View, found Found) *Grounds {
		subject := v.Find(memory.SplitRef(in.For))
		chosen := lists.Map(in.Chosen, func(ref string) graph.Seq { return v.Find(memory.SplitRef(ref)) })
		if subject != 0 && !in.Started {
			chosen = slices.Clone(v.Parents(subject))
		}
		chosen = slices.DeleteFunc(chosen, func(s graph.Seq) bool { return s == 0 })
		chosen = v.FaultsFirst(lists.Distinct(lists.Map(chosen, v.Newest)))
		var offered []graph.Seq
		for _, s := range found.Page {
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
