package firewall

import (
	"cmp"
	"context"
	"slices"
	"sort"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/internal/paging"
	"stale/memory/lists"
)

type StandingList struct {
	memory.Listing

	StandingApprovals []*memory.StandingApproval `json:"standing_approvals"`
}

// StandingApprovals lists the standing approvals in force and then the lapsed ones, each newest first.
func (s *Service) StandingApprovals(ctx context.Context, caller memory.Caller, in memory.Page) (*StandingList, error) {
	return engine.Query(ctx, s.engine, caller, in, func(v *engine.View) (*StandingList, error) {
		window, err := paging.WindowOf(in)
		if err != nil {
			return nil, err
		}
		key := func(signed graph.MarkSeq) int64 {
			if v.Lapse(signed, v.Now.UnixMicro()) != "" {
				return 1<<32 + paging.NewestFirst(signed)
			}
			return paging.NewestFirst(signed)
		}
		all := slices.Clone(v.StandingApprovals())
		slices.SortFunc(all, func(a, b graph.MarkSeq) int { return cmp.Compare(key(a), key(b)) })
		page, listing := paging.Cut(window, all, key)
		return &StandingList{listing, lists.Map(page, v.ShowStandingApproval)}, nil
	})
}

type StandingQuery struct {
	memory.Page

	ID string `json:"id"`
}

// StandingRun is an action, and what it counts for against the daily sum.
type StandingRun struct {
	Action *memory.Node  `json:"action"`
	Amount memory.Amount `json:"amount"`
}

// StandingRecord is a standing approval, with a page of what ran under it, newest first.
type StandingRecord struct {
	*memory.StandingApproval
	memory.Listing

	Ran []StandingRun `json:"ran"`
}

func (s *Service) StandingApproval(
	ctx context.Context, caller memory.Caller, in StandingQuery,
) (*StandingRecord, error) {
	return engine.Query(ctx, s.engine, caller, in, func(v *engine.View) (*StandingRecord, error) {
		window, err := paging.WindowOf(in.Page)
		if err != nil {
			return nil, err
		}
		signed, err := findStanding(v, in.ID)
		if err != nil {
			return nil, err
		}
		// There can be very many runs, so only those of this page are copied and reversed.
		runs := v.RunsUnder(signed)
		end := sort.Search(len(runs), func(i int) bool { return paging.NewestFirst(runs[i]) <= window.After })
		nearest := slices.Clone(runs[max(0, end-window.Limit-1):end])
		slices.Reverse(nearest)
		page, listing := paging.Cut(window, nearest, paging.NewestFirst)
		listing.Total = len(runs)
		ran := lists.Map(page, func(execution graph.MarkSeq) StandingRun {
			mark := v.Mark(execution)
			return StandingRun{Action: v.ShowNode(mark.Version), Amount: memory.AmountOf(mark.Amount)}
		})
		return &StandingRecord{StandingApproval: v.ShowStandingApproval(signed), Listing: listing, Ran: ran}, nil
	})
}

// StandingChoices is what the terms of a new standing approval can name.
type StandingChoices struct {
	Agents []*memory.Source
	// Samples holds one untrusted source of each type, the latest types first.
	Samples []*memory.Source
}

func (s *Service) StandingChoices(ctx context.Context, caller memory.Caller, _ struct{}) (*StandingChoices, error) {
	if err := memory.Authorize(caller, memory.Signers, nil); err != nil {
		return nil, err
	}
	return engine.Read(ctx, s.engine, caller, func(v *engine.View) (*StandingChoices, error) {
		choices := &StandingChoices{}
		sampled := map[int64]bool{0: true}
		for at := v.Totals().Sources; at > 0; at-- {
			switch source := v.Source(at); {
			case memory.IsAgentID(source.ID):
				choices.Agents = append(choices.Agents, v.ShowSource(at))
			case !v.Trusted(at) && !sampled[source.TypeKey] && len(choices.Samples) < memory.DefaultLimit:
				choices.Samples = append(choices.Samples, v.ShowSource(at))
				sampled[source.TypeKey] = true
			}
		}
		slices.SortFunc(choices.Agents, func(a, b *memory.Source) int { return cmp.Compare(a.ID, b.ID) })
		return choices, nil
	})
}

// StandingOf returns the standing approval that a ledger entry is about, or under which its action ran.
func StandingOf(v *engine.View, event *memory.Event, node graph.Seq) *memory.StandingApproval {
	var signed graph.MarkSeq
	switch {
	case event.Verb.Noun() == VerbStandingSigned.Noun():
		signed = v.FindStandingApproval(event.Subject)
	case event.Verb == memory.VerbExecuted && node != 0:
		signed = v.Execution(node).Under
	}
	if signed == 0 {
		return nil
	}
	return v.ShowStandingApproval(signed)
}

func findStanding(v *engine.View, id string) (graph.MarkSeq, error) {
	if signed := v.FindStandingApproval(id); signed != 0 {
		return signed, nil
	}
	return 0, memory.FieldErrorf(
		memory.NotFound, "id", "There is no standing approval %.80q in this workspace. List them to find its id.", id,
	)
}
