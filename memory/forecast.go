package memory

import (
	"context"
	"slices"

	"stale/memory/graph"
	"stale/memory/lists"
)

// Forecast is what a change would do, shown before it is decided.
type Forecast struct {
	// Stale, Tainted and Cleared hold what would become so, apart from actions.
	Stale, Tainted, Cleared Sample
	// Blocked holds the actions that may run now and would not, and Unblocked the reverse.
	Blocked, Unblocked Sample
	// StillBlocked holds the actions that it reaches, which are blocked now and would stay so.
	StillBlocked Sample
	// Ran holds the actions that have already run on what would change.
	Ran Sample
}

// forecastChanging is for replacing or retracting facts.
func (r *reading) forecastChanging(facts ...graph.Seq) *Forecast {
	effect := r.EffectOfChanging(facts...)
	forecast := r.forecastActions(effect, nil, func(graph.Seq) bool { return false })
	forecast.Stale = r.sample(r.goingStale(effect))
	return forecast
}

func (r *reading) goingStale(effect graph.Effect) []graph.Seq {
	var stale []graph.Seq
	for _, s := range effect.Affected {
		if r.Kind(s) != graph.Action && r.Status(s) == graph.StatusValid {
			stale = append(stale, s)
		}
	}
	return stale
}

// forecastMarking is for a change of trust or quarantine. It asks the firewall itself, on a view with the change made.
func (r *reading) forecastMarking(kind graph.MarkKind, sources ...graph.SourceSeq) *Forecast {
	return r.forecastTaint(r.firewall().EffectOfMarking(kind, sources...), r.Supposing(kind, sources...))
}

func (r *reading) forecastTaint(effect graph.Effect, then *graph.View) *Forecast {
	var tainted, cleared []graph.Seq
	for _, s := range effect.Affected {
		switch {
		case r.Kind(s) == graph.Action || then.Tainted(s) == r.Tainted(s):
		case then.Tainted(s):
			tainted = append(tainted, s)
		default:
			cleared = append(cleared, s)
		}
	}
	firewall := then.Firewall(r.moment.UnixMicro())
	allowedThen := func(action graph.Seq) bool { return firewall.State(action).Allowed() }
	forecast := r.forecastActions(effect, r.twinsOf(slices.Concat(effect.Affected, effect.Ran)), allowedThen)
	forecast.Tainted, forecast.Cleared = r.sample(tainted), r.sample(cleared)
	return forecast
}

// twinsOf returns the actions that make a call which any of these has ever made, and so may repeat it.
func (r *reading) twinsOf(nodes []graph.Seq) []graph.Seq {
	var versions []graph.Seq
	for _, s := range nodes {
		if r.Kind(s) == graph.Action {
			versions = append(versions, r.History(s)...)
		}
	}
	return distinct(r.WithTwins(versions)[len(versions):])
}

// forecastActions names one of the others, which the change does not reach, only if its verdict would turn.
func (r *reading) forecastActions(effect graph.Effect, others []graph.Seq, allowedThen func(graph.Seq) bool) *Forecast {
	turning := slices.DeleteFunc(others, func(s graph.Seq) bool {
		return r.firewall().State(s).Allowed() == allowedThen(s)
	})
	var blocked, unblocked, still []graph.Seq
	for _, s := range distinct(slices.Concat(effect.Affected, turning)) {
		if r.Kind(s) != graph.Action {
			continue
		}
		switch now, then := r.firewall().State(s).Allowed(), allowedThen(s); {
		case now && !then:
			blocked = append(blocked, s)
		case !now && then:
			unblocked = append(unblocked, s)
		case !now:
			still = append(still, s)
		}
	}
	return &Forecast{Blocked: r.sample(blocked), Unblocked: r.sample(unblocked), StillBlocked: r.sample(still), Ran: r.sample(effect.Ran)}
}

// Case is an item with all that a reviewer needs to decide it.
type Case struct {
	*Item
	Custody

	// Filer is the agent or person who filed it.
	Filer   *Source
	HoldsUp bool
	// Rivals counts the other changes that wait on the same fact.
	Rivals int
	// Moves says how the fact has changed since the item was filed.
	Moves []*Move
	// Forecast is what approving would do. It is nil once the item is decided.
	Forecast *Forecast
	// Endorsable says that the new fact would be tainted, and that endorsing it would clear that.
	Endorsable bool
	// StaysTainted says that a quarantine would taint the new fact, endorsed or not.
	StaysTainted bool
	// Undoable says that it is decided, and nothing has moved since.
	Undoable bool
	// Choices holds what replacing each of several candidates would do, in their order.
	Choices []*Forecast
	// Message is the one that said it, if it was ingested.
	Message *MessageRecord
}

func (s *Service) ReviewCase(ctx context.Context, caller Caller, in ItemQuery) (*Case, error) {
	if err := admit(caller, anyone, in); err != nil {
		return nil, err
	}
	item, err := s.findItem(ctx, caller, in.ID)
	if err != nil {
		return nil, err
	}
	openBy, err := s.openByColleagues(ctx, caller)
	if err != nil {
		return nil, err
	}
	var message *MessageRecord
	if item.Message != "" {
		if message, err = s.ledger.Message(ctx, caller.WorkspaceID, item.Message); err != nil {
			return nil, err
		}
	}
	return read(ctx, s, caller, func(r *reading) (*Case, error) {
		filed := r.Mark(item.Opened)
		c := &Case{Item: r.item(item), Custody: r.custody(item), Filer: r.source(filed.By), Message: message}
		if item.Status != ItemPending {
			c.Undoable = r.whyNotUndoable([]ItemRecord{item}, c.Decided.Revision) == nil
			return c, nil
		}
		c.OpenBy, c.HoldsUp = openBy[item.ID], r.holdsUp(item)
		if item.Kind.AboutSource() {
			kind := opposites[item.Kind][0]
			c.Forecast = r.forecastMarking(kind, append(r.carriedWith(kind, item.Source), item.Source)...)
			return c, nil
		}
		c.Forecast, c.Rivals = r.forecastChanging(r.factsOf([]ItemRecord{item})...), max(0, r.WaitingOn(item.Fact)-1)
		if len(item.Candidates) > 1 {
			c.Choices = lists.Map(item.Candidates, func(s graph.Seq) *Forecast { return r.forecastChanging(r.Newest(s)) })
		}
		if c.Moved {
			c.Moves = r.moves(r.MovesOf(graph.Subject{Versions: []graph.Seq{item.Fact}}, max(filed.Revision, r.Version(item.Fact).Revision)))
		}
		if item.Kind.WritesFact() {
			c.StaysTainted = r.Quarantined(item.Source) || r.Quarantined(filed.By)
			c.Endorsable = !c.StaysTainted && !r.Trusted(item.Source)
		}
		return c, nil
	})
}
