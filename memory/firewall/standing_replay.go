package firewall

import (
	"context"
	"maps"
	"slices"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/conditions"
	"stale/memory/internal/engine"
	"stale/memory/lists"
)

const (
	// ReplayDays is how far back a replay looks.
	ReplayDays     = 30
	replayExamples = 5
)

// Tally counts actions, and shows the newest few.
type Tally struct {
	Total    int            `json:"total"`
	Examples []*memory.Node `json:"examples"`
}

// Replay is what terms would have done to the agent's tainted actions of the last 30 days, had each run as
// soon as it was covered. It treats no action as a repeat, so it errs towards covering more.
type Replay struct {
	// Tainted is the sum of the six tallies that follow.
	Tainted int   `json:"tainted"`
	Covered Tally `json:"covered"`
	OverCap Tally `json:"over_cap"`
	// Outside and Unreadable hold the payloads that are not within the terms, and those on which the terms
	// fail to evaluate.
	Outside    Tally `json:"outside_terms"`
	Unreadable Tally `json:"unreadable"`
	OtherTaint Tally `json:"other_taint"`
	// OtherBlockers holds those that were also stale or disputed, or had an approval withdrawn.
	OtherBlockers Tally `json:"other_blockers"`

	// Regretted holds the covered actions that a person went on to reject, or whose grounds later failed.
	Regretted Tally `json:"regretted"`
	// Released holds the actions of any age that are blocked now and, caps aside, could run once it is signed.
	Released Tally `json:"released"`

	CoveredSum memory.Amount `json:"covered_sum"`
	// PeakCount and PeakSum are the most of each cap that would have been in use.
	PeakCount int           `json:"peak_count"`
	PeakSum   memory.Amount `json:"peak_sum"`
	Basis     string        `json:"basis"`
}

// replayer computes a Replay in three steps: it picks actions from the snapshot, tests their payloads outside
// the lock, and then tallies them on the snapshot.
type replayer struct {
	fields     graph.StandingFields
	capsOfEach graph.StandingFields
	candidates []graph.ReplayedAction
	releasable []graph.Seq
	tested     map[graph.Seq]testedPayload
}

// ReplayStanding shows what a standing approval would have done, and changes nothing.
func (s *Service) ReplayStanding(ctx context.Context, caller memory.Caller, in ProposedTerms) (*Replay, error) {
	if err := memory.Authorize(caller, memory.Signers, in); err != nil {
		return nil, err
	}
	rule, err := compileTerms(in.StandingTerms)
	if err != nil {
		return nil, err
	}
	r := replayer{capsOfEach: rule.capsOfEach(), tested: map[graph.Seq]testedPayload{}}
	var untested []storedAction
	err = s.engine.ReadThen(ctx, caller, func(v *engine.View) (err error) {
		r.fields, err = standingFieldsOf(v, rule)
		if err != nil {
			return err
		}
		r.candidates = v.ReplayStanding(r.fields, v.Now.AddDate(0, 0, -ReplayDays).UnixMicro())
		r.releasable = v.Rules().Releasable(r.fields)
		actions := lists.Map(r.candidates, func(c graph.ReplayedAction) graph.Seq { return c.Action })
		untested = rule.withFactsBeneath(v, lists.Distinct(append(actions, r.releasable...)))
		return nil
	}, func(v *engine.View) error {
		return testPayloads(ctx, v, rule, untested, func(action graph.Seq, tested testedPayload) {
			r.tested[action] = tested
		})
	})
	if err != nil {
		return nil, err
	}
	return engine.Read(ctx, s.engine, caller, func(v *engine.View) (*Replay, error) {
		replay := r.replay(v)
		replay.Basis = rule.terms.Basis()
		return replay, nil
	})
}

func (r replayer) replay(v *engine.View) *Replay {
	type outcome struct {
		action graph.Seq
		tally  *Tally
	}
	replay := &Replay{}
	// An action is counted once: by its first version that is covered, or else by its last.
	outcomes := map[graph.Seq]outcome{}
	var spending graph.Spending
	byValue := map[int64]graph.Spending{}
	var total memory.ExactSum
	var peakSum int64
	for _, c := range r.candidates {
		if outcomes[c.Line].tally == &replay.Covered {
			continue
		}
		value := r.tested[c.Action].value
		tally := r.tallyFor(replay, c, spending, byValue[value])
		outcomes[c.Line] = outcome{c.Action, tally}
		if tally == &replay.Covered {
			amount := r.tested[c.Action].amount
			spending = spending.Plus(c.At, amount)
			byValue[value] = byValue[value].Plus(c.At, amount)
			total.Add(amount)
			count, sum := spending.Used(c.At)
			replay.PeakCount = max(replay.PeakCount, int(count))
			peakSum = max(peakSum, sum)
		}
	}
	replay.Tainted = len(outcomes)
	replay.CoveredSum = total.Amount()
	replay.PeakSum = memory.AmountOf(peakSum)
	for _, firstVersion := range slices.Backward(slices.Sorted(maps.Keys(outcomes))) {
		o := outcomes[firstVersion]
		o.tally.Add(v, o.action)
		if o.tally == &replay.Covered && v.Regretted(o.action) {
			replay.Regretted.Add(v, o.action)
		}
	}
	for _, action := range slices.Backward(r.releasable) {
		if r.tested[action].fit == conditions.Met {
			replay.Released.Add(v, action)
		}
	}
	return replay
}

// tallyFor returns the tally of the replay in which an action is counted.
func (r replayer) tallyFor(into *Replay, c graph.ReplayedAction, spent, spentOnValue graph.Spending) *Tally {
	switch payload := r.tested[c.Action]; {
	case payload.fit == conditions.Unmet:
		return &into.Outside
	case payload.fit == conditions.Unreadable:
		return &into.Unreadable
	case c.Obstacle == graph.ObstacleTaint:
		return &into.OtherTaint
	case c.Obstacle != "":
		return &into.OtherBlockers
	case !spent.Fits(r.fields, c.At, payload.amount), !spentOnValue.Fits(r.capsOfEach, c.At, payload.amount):
		return &into.OverCap
	default:
		return &into.Covered
	}
}

// Add counts an action. The newest must come first.
func (t *Tally) Add(v *engine.View, action graph.Seq) {
	t.Total++
	if t.Total <= replayExamples {
		t.Examples = append(t.Examples, v.ShowNode(action))
	}
}
