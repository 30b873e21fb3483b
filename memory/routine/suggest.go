package routine

import (
	"context"
	"slices"
	"time"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/lists"
	"stale/memory/oddity"
)

const (
	// SuggestionDays is how far back approvals count towards a suggestion.
	SuggestionDays = 30
	// leastApprovals is how many it takes, and how many there must be for each rejection.
	leastApprovals = 5

	decisionsRead  = 2000
	maxSuggestions = 3
	examplesTried  = 3
)

// Suggestion is a kind of call that people keep approving.
type Suggestion struct {
	// Agent is a source id.
	Agent, Tool        string
	Approved, Rejected int
	// Example is the id of an approved action to draft from.
	Example string
}

// kind is one agent's calls of one tool.
type kind struct{ agent, tool string }

// decided is a person's last decision on an action.
type decided struct {
	oddity.Decision

	agent, id string
}

// Suggestions returns the few kinds of call that people have approved most since a standing approval for them was last
// signed. It returns none to a caller who could not sign one.
func (s *Service) Suggestions(ctx context.Context, caller memory.Caller, _ struct{}) ([]Suggestion, error) {
	settings, err := s.engine.ReadSettings(ctx, caller)
	if err != nil || !settings.MaySign(caller.Actor) {
		return nil, err
	}
	decisions, err := s.oddity.LastDecisions(ctx, caller, decisionsRead)
	if err != nil || len(decisions) < leastApprovals {
		return nil, err
	}
	var recent []decided
	standing, err := engine.Read(ctx, s.engine, caller, func(v *engine.View) ([]*memory.StandingApproval, error) {
		recent = recentDecisions(v, decisions)
		return inForce(v), nil
	})
	if err != nil {
		return nil, err
	}
	candidates, examples := tally(recent, standing)
	var suggestions []Suggestion
	for _, suggestion := range lists.First(candidates, maxSuggestions) {
		suggestion.Example, err = s.ordinary(ctx, caller, examples[kind{suggestion.Agent, suggestion.Tool}])
		if err != nil {
			return nil, err
		}
		if suggestion.Example != "" {
			suggestions = append(suggestions, *suggestion)
		}
	}
	return suggestions, nil
}

// recentDecisions returns, newest first, the last decision on each action. It leaves out approvals that no standing
// approval could have given.
func recentDecisions(v *engine.View, all []oddity.Decision) (recent []decided) {
	since := v.Now.AddDate(0, 0, -SuggestionDays)
	seen := map[graph.Seq]bool{}
	for _, d := range slices.Backward(all) {
		first := v.FirstVersion(d.Action)
		agent := v.SourceID(v.Owner(first))
		counts := d.At.After(since) && d.Tool != "" && memory.IsAgentID(agent) && !seen[first]
		seen[first] = true
		if counts && (!d.Approved || isOnlyTainted(v.Rules().Reasons(d.Action))) {
			recent = append(recent, decided{d, agent, v.Ref(d.Action)})
		}
	}
	return recent
}

func inForce(v *engine.View) (standing []*memory.StandingApproval) {
	for _, signed := range v.StandingApprovals() {
		if v.Lapse(signed, v.Now.UnixMicro()) == "" {
			standing = append(standing, v.ShowStandingApproval(signed))
		}
	}
	return standing
}

// tally returns the kinds that are approved often enough, the most approved first, and the approved actions of each.
func tally(recent []decided, standing []*memory.StandingApproval) (often []*Suggestion, examples map[kind][]string) {
	signedAt := map[kind]time.Time{}
	for _, approval := range standing {
		signedAt[kind{approval.Agent, approval.Tool}] = approval.Signed.At
	}
	examples = map[kind][]string{}
	byKind := map[kind]*Suggestion{}
	for _, d := range recent {
		of := kind{d.agent, d.Tool}
		if d.At.Before(signedAt[of]) {
			continue
		}
		if byKind[of] == nil {
			byKind[of] = &Suggestion{Agent: d.agent, Tool: d.Tool}
			often = append(often, byKind[of])
		}
		if d.Approved {
			byKind[of].Approved++
			examples[of] = append(examples[of], d.id)
		} else {
			byKind[of].Rejected++
		}
	}
	often = slices.DeleteFunc(often, func(s *Suggestion) bool { return s.Approved < leastApprovals*max(1, s.Rejected) })
	slices.SortStableFunc(often, func(a, b *Suggestion) int { return b.Approved - a.Approved })
	return often, examples
}

// ordinary returns the first of a few actions that has nothing odd about it, or "".
func (s *Service) ordinary(ctx context.Context, caller memory.Caller, refs []string) (string, error) {
	for _, ref := range lists.First(refs, examplesTried) {
		report, err := s.oddity.Examine(ctx, caller, memory.IDQuery{ID: ref})
		if err != nil {
			return "", err
		}
		if len(report.Findings) == 0 {
			return ref, nil
		}
	}
	return "", nil
}
