package dossier

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/internal/paging"
	"stale/memory/lists"
	"stale/memory/recall"
)

// Changes is what has happened to a recall's records since its findings were fixed. It is empty for an open recall,
// which takes changes in.
type Changes struct {
	// Newest holds the last few, newest first.
	Newest []*Change `json:"changes"`
	Total  int       `json:"total"`
	// LateFacts holds the first ids of the facts that were recorded since, and that its scope would take in.
	LateFacts memory.IDList `json:"late_facts"`
}

type Change struct {
	*memory.Act

	What string `json:"what"`
}

// Changes tells what a closed or mock recall has not taken in.
func (s *Service) Changes(ctx context.Context, caller memory.Caller, in memory.IDQuery) (*Changes, error) {
	var inScope *[]graph.Seq
	changes, err := recall.Read(ctx, s.recalls, caller, in, in.ID, func(r recall.View) (*Changes, error) {
		inScope = new([]graph.Seq)
		if r.Record.State != recall.Closed && r.Record.State != recall.Mock {
			return &Changes{}, nil
		}
		inScope = r.LateFacts()
		all := slices.Concat(changedThings(r), changedNodes(r))
		slices.SortStableFunc(all, func(a, b change) int { return cmp.Compare(b.by.Revision, a.by.Revision) })
		show := func(c change) *Change { return &Change{Act: r.ShowAct(c.by), What: c.what} }
		return &Changes{Newest: lists.Map(lists.First(all, memory.DefaultLimit), show), Total: len(all)}, nil
	})
	if err != nil || len(*inScope) == 0 {
		return changes, err
	}
	return engine.Read(ctx, s.engine, caller, func(v *engine.View) (*Changes, error) {
		changes.LateFacts = paging.FirstIDs(*inScope, memory.SampleSize, v.ID)
		return changes, nil
	})
}

type change struct {
	what string
	by   graph.Mark
}

func changedThings(r recall.View) []change {
	var changes []change
	wasReached := func(s graph.ThingSeq) bool {
		return r.File.Thing(s) != nil || slices.Contains(r.HeldBy(s), r.Record.ID)
	}
	for at := r.Record.Seen.Marks + 1; at <= r.Totals().Marks; at++ {
		mark := r.Mark(at)
		thing := r.ThingID(mark.Thing)
		var what string
		switch {
		case mark.Thing == 0 || !wasReached(mark.Thing):
		case mark.Kind == graph.Flowed:
			what = fmt.Sprintf("A flow from %s to %s was added.", thing, r.ThingID(mark.Into))
		case mark.Kind == graph.FlowRemoved:
			what = fmt.Sprintf("The flow from %s to %s was removed.", thing, r.ThingID(mark.Into))
		case mark.Kind == graph.Edited:
			what = thing + " was edited."
		case mark.Kind == graph.Removed:
			what = thing + " was removed."
		}
		if what != "" {
			changes = append(changes, change{what, mark})
		}
	}
	return changes
}

func changedNodes(r recall.View) []change {
	var changes []change
	wasWeighed := func(s graph.Seq) bool {
		return slices.ContainsFunc(r.History(s), func(version graph.Seq) bool { return r.File.Node(version) != nil })
	}
	for s := r.Record.Seen.Versions + 1; s <= r.Totals().Versions; s++ {
		version := r.Version(s)
		if version.Supersedes == 0 || r.Relevance(s).Rebased || !wasWeighed(s) {
			continue
		}
		what := fmt.Sprintf("The %s %s was changed.", version.Kind, r.ID(version.Supersedes))
		if version.Correction {
			what = fmt.Sprintf("The %s %s was corrected.", version.Kind, r.ID(version.Supersedes))
		}
		changes = append(changes, change{what, graph.Mark{Stamp: version.Stamp, By: version.By[len(version.By)-1]}})
	}
	// The write that closed the recall retracted its suspect facts, which is no news.
	closing := r.Mark(r.Record.Ended).Revision
	for at := r.Record.Seen.Marks + 1; at <= r.Totals().Marks; at++ {
		if mark := r.Mark(
			at,
		); mark.Kind == graph.Retracted && r.WriteOf(mark.Revision) != closing &&
			wasWeighed(mark.Version) {
			what := fmt.Sprintf("The %s %s was retracted.", r.Kind(mark.Version), r.ID(mark.Version))
			changes = append(changes, change{what, mark})
		}
	}
	return changes
}
