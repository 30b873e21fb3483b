package memory

import (
	"cmp"
	"context"
	"slices"
	"sort"
	"time"

	"stale/memory/graph"
	"stale/memory/lists"
)

type StandingState string

const (
	StandingActive  StandingState = "active"
	StandingExpired               = StandingState(graph.GapExpired)
	StandingRevoked               = StandingState(graph.GapRevoked)
)

func (StandingState) Values() []string {
	return stringsOf(StandingActive, StandingExpired, StandingRevoked)
}

// StandingApproval lets one agent's actions run although untrusted sources of one type taint them.
type StandingApproval struct {
	StandingTerms

	ID         string        `json:"id"`
	Name       string        `json:"name"`
	State      StandingState `json:"state"`
	Signed     *Act          `json:"signed"`
	ExpiresAt  time.Time     `json:"expires_at"`
	Revocation *Act          `json:"revocation,omitzero"`
	// UsedCount and UsedSum are of the last 24 hours, and Runs counts all that ever ran under it.
	UsedCount int    `json:"used_count"`
	UsedSum   Amount `json:"used_sum"`
	Runs      int    `json:"runs"`
	PageURL   string `json:"page_url"`
}

func (r *reading) standingApproval(signed graph.MarkSeq) *StandingApproval {
	mark, now := r.Mark(signed), r.moment.UnixMicro()
	count, sum := r.Spending(signed).Used(now)
	approval := &StandingApproval{
		ID: mark.Item, State: StandingActive, Signed: r.act(mark), ExpiresAt: timeOf(mark.Until),
		UsedCount: int(count), UsedSum: amountOf(sum), Runs: len(r.RunsUnder(signed)),
		PageURL: r.service.PageURL(r.caller, "/standing-approvals/"+mark.Item),
	}
	if lapse := r.Lapse(signed, now); lapse != "" {
		approval.State = StandingState(lapse)
	}
	if cancelled := r.Cancellation(signed); cancelled.Seq != 0 {
		approval.Revocation = r.act(cancelled)
	}
	r.withMarkText(signed, func(text MarkText) {
		// Damaged terms must not keep it from being listed and revoked.
		terms, _ := readTerms(text)
		approval.StandingTerms, approval.Name = terms.StandingTerms, terms.Name
	})
	return approval
}

// Cover is the standing approval under which an action may run or has run, or whose terms it meets in vain.
type Cover struct {
	*StandingApproval

	Applies bool `json:"applies"`
	// Cause says why it does not apply.
	Cause graph.Gap `json:"cause,omitzero"`
	// Amount is what the action counts for against the daily sum.
	Amount Amount `json:"amount,omitzero"`
}

func (r *reading) cover(c graph.Cover) *Cover {
	if c.Under == 0 {
		return nil
	}
	cover := &Cover{StandingApproval: r.standingApproval(c.Under), Applies: c.Gap == "", Cause: c.Gap}
	if c.Amount != 0 {
		cover.Amount = amountOf(c.Amount)
	}
	return cover
}

func (r *reading) findStanding(id string) (graph.MarkSeq, error) {
	if signed := r.FindWaiver(id); signed != 0 {
		return signed, nil
	}
	return 0, FieldErrorf(NotFound, "id", "There is no standing approval %.80q in this workspace. List them to find its id.", id)
}

type StandingList struct {
	Listing

	StandingApprovals []*StandingApproval `json:"standing_approvals"`
}

// StandingApprovals lists those in force and then the rest, each newest first.
func (s *Service) StandingApprovals(ctx context.Context, caller Caller, in Page) (*StandingList, error) {
	return query(ctx, s, caller, in, func(r *reading) (*StandingList, error) {
		window, err := in.window()
		if err != nil {
			return nil, err
		}
		key := func(signed graph.MarkSeq) int64 {
			if r.Lapse(signed, r.moment.UnixMicro()) != "" {
				return 1<<32 + newestFirst(signed)
			}
			return newestFirst(signed)
		}
		all := slices.SortedFunc(slices.Values(r.Waivers()), func(a, b graph.MarkSeq) int { return int(key(a) - key(b)) })
		page, listing := pageOf(window, all, key)
		return &StandingList{listing, lists.Map(page, r.standingApproval)}, nil
	})
}

type StandingQuery struct {
	Page

	ID string `json:"id"`
}

// StandingRun is an action, and what it counts for against the daily sum.
type StandingRun struct {
	Action *Node  `json:"action"`
	Amount Amount `json:"amount"`
}

// StandingRecord is a standing approval, with a page of what ran under it, newest first.
type StandingRecord struct {
	*StandingApproval
	Listing

	Ran []StandingRun `json:"ran"`
}

func (s *Service) StandingApproval(ctx context.Context, caller Caller, in StandingQuery) (*StandingRecord, error) {
	return query(ctx, s, caller, in, func(r *reading) (*StandingRecord, error) {
		window, err := in.window()
		if err != nil {
			return nil, err
		}
		signed, err := r.findStanding(in.ID)
		if err != nil {
			return nil, err
		}
		runs := r.RunsUnder(signed)
		end := sort.Search(len(runs), func(i int) bool { return newestFirst(runs[i]) <= window.after })
		nearest := slices.Clone(runs[max(0, end-window.limit-1):end])
		slices.Reverse(nearest)
		page, listing := pageOf(window, nearest, newestFirst)
		listing.Total = len(runs)
		return &StandingRecord{r.standingApproval(signed), listing, lists.Map(page, func(ran graph.MarkSeq) StandingRun {
			return StandingRun{r.node(r.Mark(ran).Version), amountOf(r.Mark(ran).Amount)}
		})}, nil
	})
}

// StandingChoices is what the terms of a new standing approval can name.
type StandingChoices struct {
	Agents []*Source
	// Samples holds one untrusted source of each type, the latest types first.
	Samples []*Source
}

func (s *Service) StandingChoices(ctx context.Context, caller Caller, _ struct{}) (*StandingChoices, error) {
	if err := admit(caller, signers, nil); err != nil {
		return nil, err
	}
	return read(ctx, s, caller, func(r *reading) (*StandingChoices, error) {
		choices, sampled := &StandingChoices{}, map[int64]bool{0: true}
		for at := r.Totals().Sources; at > 0; at-- {
			switch source := r.Source(at); {
			case isAgent(source.ID):
				choices.Agents = append(choices.Agents, r.source(at))
			case !r.Trusted(at) && !sampled[source.TypeKey] && len(choices.Samples) < DefaultLimit:
				choices.Samples, sampled[source.TypeKey] = append(choices.Samples, r.source(at)), true
			}
		}
		slices.SortFunc(choices.Agents, func(a, b *Source) int { return cmp.Compare(a.ID, b.ID) })
		return choices, nil
	})
}

// standingOf returns the standing approval that a ledger entry is about, or under which its action ran.
func (r *reading) standingOf(event *Event, node graph.Seq) *StandingApproval {
	var signed graph.MarkSeq
	switch {
	case event.Verb == VerbStandingSigned || event.Verb == VerbStandingRevoked:
		signed = r.FindWaiver(event.Subject)
	case event.Verb == VerbExecuted && node != 0:
		signed = r.Execution(node).Under
	}
	if signed == 0 {
		return nil
	}
	return r.standingApproval(signed)
}
