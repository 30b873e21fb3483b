package review

import (
	"context"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/internal/forecasts"
	"stale/memory/lists"
	"stale/memory/reconcile"
	"stale/memory/trust"
)

// Case is an item with all that a reviewer needs to decide it.
type Case struct {
	*memory.Item
	Assignment

	// Filer is the agent or person who filed it.
	Filer   *memory.Source
	HoldsUp bool
	// OtherChanges counts the other changes that wait on the same fact.
	OtherChanges int
	// Moves says how the fact has changed since the item was filed.
	Moves []*memory.Move
	// Forecast is what approving would do. It is nil once the item is decided.
	Forecast *memory.Forecast
	// Endorsable says that the new fact would be tainted, and that endorsing it would clear that.
	Endorsable bool
	// StaysTainted says that a quarantine would taint the new fact, endorsed or not.
	StaysTainted bool
	// Undoable says that it is decided, and nothing has moved since.
	Undoable bool
	// Choices holds what replacing each of several candidates would do, in their order.
	Choices []*memory.Forecast
	// Message is the one that said it, if it was ingested.
	Message *reconcile.MessageRecord
}

func (s *Service) Case(ctx context.Context, caller memory.Caller, in memory.IDQuery) (*Case, error) {
	if err := memory.Authorize(caller, memory.Viewers, in); err != nil {
		return nil, err
	}
	item, err := s.engine.FindItem(ctx, caller, in.ID)
	if err != nil {
		return nil, err
	}
	openBy, err := s.openByColleagues(ctx, caller)
	if err != nil {
		return nil, err
	}
	var message *reconcile.MessageRecord
	if item.Message != "" {
		message, err = s.store.Message(ctx, caller.WorkspaceID, item.Message)
		if err != nil {
			return nil, err
		}
	}
	return engine.Read(ctx, s.engine, caller, func(v *engine.View) (*Case, error) {
		filed := v.Mark(item.Opened)
		c := &Case{Item: v.ShowItem(item), Assignment: assignmentOf(v, item), Filer: v.ShowSource(filed.By), Message: message}
		if item.Status != memory.ItemPending {
			c.Undoable = whyNotUndoable(v, []memory.ItemRecord{item}, c.Decided.Revision) == nil
			return c, nil
		}
		c.OpenBy = openBy[item.ID]
		c.HoldsUp = holdsUpActions(v, item)
		if item.Kind.AboutSource() {
			kind := sourceMarks[item.Kind].approve
			c.Forecast = forecasts.OfMarking(v, kind, append(trust.CarriedWith(v, kind, item.Source), item.Source)...)
			return c, nil
		}
		c.Forecast = forecasts.OfChanging(v, v.FactsOfItems([]memory.ItemRecord{item})...)
		c.OtherChanges = max(0, v.WaitingOn(item.Fact)-1)
		if len(item.Candidates) > 1 {
			c.Choices = lists.Map(
				item.Candidates, func(s graph.Seq) *memory.Forecast { return forecasts.OfChanging(v, v.Newest(s)) },
			)
		}
		if c.Moved {
			since := max(filed.Revision, v.Version(item.Fact).Revision)
			c.Moves = v.ShowMoves(v.MovesOf(graph.Subject{Versions: []graph.Seq{item.Fact}}, since))
		}
		if item.Kind.WritesFact() {
			c.StaysTainted = v.Quarantined(item.Source) || v.Quarantined(filed.By)
			c.Endorsable = !c.StaysTainted && !v.Trusted(item.Source)
		}
		return c, nil
	})
}
