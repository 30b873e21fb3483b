package reports

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/lists"
)

// AgentDays is how far back an agent's counts go.
const AgentDays = 30

// AgentWork is what an agent's actions of the last AgentDays came to.
type AgentWork struct {
	*memory.Source

	// Ran is the sum of Clean, Covered and Approved, which say what let each run. Failed is among them.
	Ran, Clean, Covered, Approved, Failed int
	Rejected                              int
	// Waiting counts all its actions that wait now, of any age. WaitingSince is when the oldest was proposed.
	Waiting      int
	WaitingSince time.Time
	Waits        Waits
	// LastProposed is zero if it proposed nothing in that time.
	LastProposed time.Time
}

// Waits is how long some actions waited, from their proposal to a person's first decision.
type Waits struct {
	Count           int
	Median, Longest time.Duration
}

type AgentQuery struct {
	// Name is the agent's name, or the id of its source.
	Name string `json:"name"`
}

// Agents lists every agent, those with most waiting first.
func (s *Service) Agents(ctx context.Context, caller memory.Caller, _ struct{}) ([]*AgentWork, error) {
	return engine.Query(ctx, s.engine, caller, nil, func(v *engine.View) ([]*AgentWork, error) {
		agents := v.SourcesWhere(func(source graph.SourceSeq) bool { return memory.IsAgentID(v.SourceID(source)) })
		all := workOf(v, agents...)
		slices.SortFunc(all, func(a, b *AgentWork) int {
			return cmp.Or(b.Waiting-a.Waiting, b.Ran-a.Ran, strings.Compare(a.ID, b.ID))
		})
		return all, nil
	})
}

func (s *Service) Agent(ctx context.Context, caller memory.Caller, in AgentQuery) (*AgentWork, error) {
	return engine.Query(ctx, s.engine, caller, in, func(v *engine.View) (*AgentWork, error) {
		agent := v.FindSource(memory.AgentPrefix + strings.TrimPrefix(in.Name, memory.AgentPrefix))
		if agent == 0 {
			return nil, memory.FieldErrorf(memory.NotFound, "name", "There is no agent %.80q in this workspace.", in.Name)
		}
		return workOf(v, agent)[0], nil
	})
}

// workOf counts the work of some agents in one pass over the recent actions.
func workOf(v *engine.View, agents ...graph.SourceSeq) []*AgentWork {
	works := map[graph.SourceSeq]*AgentWork{}
	for _, agent := range agents {
		works[agent] = &AgentWork{Source: v.ShowSource(agent)}
	}
	waits := map[*AgentWork][]time.Duration{}
	since := v.Now.AddDate(0, 0, -AgentDays).UnixMicro()
	for _, first := range slices.Backward(v.Actions()) {
		if v.WrittenAt(first) < since {
			break
		}
		work := works[v.Owner(first)]
		if work == nil {
			continue
		}
		work.count(v, first)
		if decided := v.FirstMark(first, graph.Approved, graph.Rejected); decided.Seq != 0 {
			waits[work] = append(waits[work], time.Duration(decided.At-v.WrittenAt(first))*time.Microsecond)
		}
	}
	for work, all := range waits {
		slices.Sort(all)
		work.Waits = Waits{Count: len(all), Median: all[len(all)/2], Longest: all[len(all)-1]}
	}
	for _, action := range slices.Concat(actionsIn(v, BlockedActions)...) {
		if work := works[v.Owner(action)]; work != nil {
			work.addWaiting(memory.TimeOf(v.WrittenAt(v.FirstVersion(action))))
		}
	}
	return lists.Map(agents, func(agent graph.SourceSeq) *AgentWork { return works[agent] })
}

// count takes actions newest first.
func (w *AgentWork) count(v *engine.View, first graph.Seq) {
	if w.LastProposed.IsZero() {
		w.LastProposed = memory.TimeOf(v.WrittenAt(first))
	}
	ran := v.Execution(first)
	if ran.Seq == 0 {
		if v.LastMark(v.Newest(first), graph.Rejected).Seq != 0 {
			w.Rejected++
		}
		return
	}
	w.Ran++
	switch {
	case ran.Under != 0:
		w.Covered++
	case v.LastMark(ran.Version, graph.Approved).Seq != 0:
		w.Approved++
	default:
		w.Clean++
	}
	if v.Outcome(ran.Version).Kind == graph.Failed {
		w.Failed++
	}
}

func (w *AgentWork) addWaiting(proposed time.Time) {
	w.Waiting++
	if w.WaitingSince.IsZero() || proposed.Before(w.WaitingSince) {
		w.WaitingSince = proposed
	}
}
