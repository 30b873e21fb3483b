// Package forecasts works out what a change would do, before anyone decides on it.
package forecasts

import (
	"maps"
	"slices"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/lists"
)

// OfChanging forecasts the replacement or retraction of facts.
func OfChanging(v *engine.View, facts ...graph.Seq) *memory.Forecast {
	effect := v.EffectOfChanging(facts...)
	forecast := ofActions(v, effect, nil, func(graph.Seq) bool { return false })
	forecast.Stale = v.ShowSample(goingStale(v, effect))
	return forecast
}

// OfMarking forecasts a change of trust or quarantine. It asks the firewall itself, on a view with the change made.
func OfMarking(v *engine.View, kind graph.MarkKind, sources ...graph.SourceSeq) *memory.Forecast {
	return OfTaint(v, v.Rules().EffectOfMarking(kind, sources...), v.Supposing(kind, sources...))
}

// OfTaint forecasts a change that adds or clears taint, given what it reaches and the view as it would then be.
func OfTaint(v *engine.View, effect graph.Effect, then *graph.View) *memory.Forecast {
	var tainted, cleared []graph.Seq
	for _, s := range effect.Affected {
		switch {
		case v.Kind(s) == graph.Action || then.Tainted(s) == v.Tainted(s):
		case then.Tainted(s):
			tainted = append(tainted, s)
		default:
			cleared = append(cleared, s)
		}
	}
	firewall := then.Firewall(v.Now.UnixMicro()).Unpaused()
	allowedThen := func(action graph.Seq) bool { return firewall.State(action).Allowed() }
	forecast := ofActions(v, effect, twinsOf(v, slices.Concat(effect.Affected, effect.Ran)), allowedThen)
	forecast.Tainted = v.ShowSample(tainted)
	forecast.Cleared = v.ShowSample(cleared)
	return forecast
}

// OfStates forecasts the end of a version of an action, given the states in which that leaves it and its twins.
func OfStates(v *engine.View, action graph.Seq, states map[graph.Seq]graph.State) *memory.Forecast {
	effect := v.EffectOfChanging(action)
	stale := goingStale(v, effect)
	if states[action].Stopped() {
		effect.Affected = slices.Insert(effect.Affected, 0, action)
	}
	allowedThen := func(s graph.Seq) bool { return states[s].Allowed() }
	forecast := ofActions(v, effect, slices.Sorted(maps.Keys(states)), allowedThen)
	forecast.Stale = v.ShowSample(stale)
	return forecast
}

// ofActions sorts the affected actions by what would happen to their verdicts. The others are actions that the change
// does not reach, and are listed only if their verdict would change.
func ofActions(
	v *engine.View, effect graph.Effect, others []graph.Seq, allowedThen func(graph.Seq) bool,
) *memory.Forecast {
	turning := slices.DeleteFunc(others, func(s graph.Seq) bool {
		return v.Rules().Unpaused().State(s).Allowed() == allowedThen(s)
	})
	var blocked, unblocked, still []graph.Seq
	for _, s := range lists.Distinct(slices.Concat(effect.Affected, turning)) {
		if v.Kind(s) != graph.Action {
			continue
		}
		now := v.Rules().Unpaused().State(s).Allowed()
		then := allowedThen(s)
		switch {
		case now && !then:
			blocked = append(blocked, s)
		case !now && then:
			unblocked = append(unblocked, s)
		case !now:
			still = append(still, s)
		}
	}
	return &memory.Forecast{
		Blocked:      v.ShowSample(blocked),
		Unblocked:    v.ShowSample(unblocked),
		StillBlocked: v.ShowSample(still),
		Ran:          v.ShowSample(effect.Ran),
	}
}

func goingStale(v *engine.View, effect graph.Effect) []graph.Seq {
	var stale []graph.Seq
	for _, s := range effect.Affected {
		if v.Kind(s) != graph.Action && v.Status(s) == graph.StatusValid {
			stale = append(stale, s)
		}
	}
	return stale
}

// twinsOf returns the actions that make a call which any of these has ever made, and so may repeat it.
func twinsOf(v *engine.View, nodes []graph.Seq) []graph.Seq {
	var versions []graph.Seq
	for _, s := range nodes {
		if v.Kind(s) == graph.Action {
			versions = append(versions, v.History(s)...)
		}
	}
	return lists.Distinct(v.WithTwins(versions)[len(versions):])
}
