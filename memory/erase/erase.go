package erase

import (
	"context"
	"slices"

	"stale/memory"
	"stale/memory/firewall"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/internal/filing"
	"stale/memory/lists"
)

// Request names what to erase, and says why.
type Request struct {
	ID     string `json:"id"`
	Reason string `json:"reason"         jsonschema:"Why. It is kept for good, so it must not repeat the text." max:"2048"`
	Basis  string `json:"basis,omitzero" jsonschema:"The basis of the node or source as you saw it. If it has moved since, nothing is erased."`
}

// Extent counts the records whose text an erasure removes.
type Extent struct {
	Versions     int `json:"versions"`
	ReviewItems  int `json:"review_items"`
	Messages     int `json:"messages"`
	Names        int `json:"source_names"`
	Things       int `json:"things"`
	Observations int `json:"observations"`
	// Notes counts the notes that are erased while the text that they are on stays, such as a replacement's reason.
	Notes int `json:"notes"`
}

// Result says what an erasure removed, and where the text may still be repeated.
type Result struct {
	memory.Change

	Erased Extent `json:"erased"`
	// MayRepeat holds the first few nodes that keep their text, though made from the erased text or beside it.
	MayRepeat      []*memory.Node `json:"may_repeat"`
	MayRepeatTotal int            `json:"may_repeat_total"`
}

// Node removes the text of every version of an id for good, with each copy that Stale made or read it from.
func (s *Service) Node(ctx context.Context, caller memory.Caller, in Request) (*Result, error) {
	return s.erase(ctx, caller, in, scopeOfNode)
}

// Source removes all that a source said or wrote, and its name.
func (s *Service) Source(ctx context.Context, caller memory.Caller, in Request) (*Result, error) {
	return s.erase(ctx, caller, in, scopeOfSource)
}

// Thing removes a thing's name and address, and what recalls noted about it.
func (s *Service) Thing(ctx context.Context, caller memory.Caller, in Request) (*Result, error) {
	return s.erase(ctx, caller, in, scopeOfThing)
}

// Recall removes all that people wrote in a recall. Its findings and holds stay.
func (s *Service) Recall(ctx context.Context, caller memory.Caller, in Request) (*Result, error) {
	return s.erase(ctx, caller, in, scopeOfRecall)
}

func (s *Service) erase(ctx context.Context, caller memory.Caller, in Request, scopeOf scopeFinder) (*Result, error) {
	op := engine.Op{Who: memory.Erasers, Input: in}
	erased, err := engine.Write(ctx, s.engine, caller, op, func(tx *engine.Tx) (engine.Answer[*Result], error) {
		plan, err := s.planErasure(tx.Ctx, caller.WorkspaceID, in.ID, scopeOf, inspectorOf(tx))
		if err != nil {
			return nil, err
		}
		if err := tx.RequireBasis(subjectOf(tx.View, plan.Scope), in.Basis); err != nil {
			return nil, err
		}
		extent := extentOf(tx.View, plan)
		result := engine.Decided{Node: plan.node, Source: plan.source}
		result.Change = memory.Change{Outcome: memory.Unchanged, Message: "It is already erased."}
		if extent != (Extent{}) {
			effect := tx.EffectOfChanging(unerased(tx.View, plan.Versions)...)
			result.Change = memory.Change{Outcome: memory.Applied, Reach: tx.ShowReach(effect)}
			s.writeErasure(tx, plan, in.Reason)
		}
		return func(v *engine.View) *Result {
			repeats := mayRepeat(v, plan)
			first := lists.First(repeats, memory.DefaultLimit)
			return &Result{
				Change:         *result.Answer(v),
				Erased:         extent,
				MayRepeat:      lists.Map(first, v.ShowNode),
				MayRepeatTotal: len(repeats),
			}
		}, nil
	})
	if err != nil {
		return nil, err
	}
	if err := s.finishErasures(ctx, caller.WorkspaceID); err != nil {
		const message = "The text is erased from Postgres, but FalkorDB's saved file may still hold it. " +
			"Stale tries again each minute; send this again to learn when it is done."
		return nil, memory.Recorded(message, err)
	}
	return erased, nil
}

// writeErasure adds the erasure to the transaction. An action that was blocked because of the text stays blocked.
func (s *Service) writeErasure(tx *engine.Tx, plan *erasurePlan, reason string) {
	versions := unerased(tx.View, plan.Versions)
	takenOver := s.takeOver(tx, plan.takeovers)
	for _, version := range versions {
		if tx.Current(version) && !takenOver(version) {
			tx.AddMark(graph.Mark{Kind: graph.Retracted, Version: version})
		}
		tx.AddMark(graph.Mark{Kind: graph.Erased, Version: version})
	}
	firewall.KeepTwinsStopped(tx, versions)
	inScope := lists.Contains(plan.Versions)
	survives := func(fact graph.Seq) bool {
		newest := tx.Newest(fact)
		return tx.Current(newest) && (!inScope(newest) || takenOver(newest))
	}
	withdrawErasedItems(tx, plan.Items, survives)
	tx.Self()
	tx.Record(plan.verb, plan.subject, 1, reason)
	tx.OnCommit(func(ctx context.Context) (err error) {
		if tx.Entry.Erases, err = s.eraseFromLedger(ctx, tx, plan); err != nil {
			return err
		}
		return s.store.EraseFromArchive(ctx, tx.Caller.WorkspaceID, tx.Entry.Erases)
	})
	tx.OnCommit(func(ctx context.Context) error { return s.store.EraseEmbeddings(ctx, tx.Caller.WorkspaceID, versions) })
	tx.OnCommit(func(ctx context.Context) error {
		recalls := recallsTouchedBy(tx.View, plan)
		return s.recalls.ReopenNotices(ctx, tx.Caller.WorkspaceID, recalls, plan.things, plan.recallNotes)
	})
	tx.OnCommit(func(ctx context.Context) error { return s.store.EraseFromRuns(ctx, tx.Caller.WorkspaceID, plan.inRuns) })
	tx.OnCommit(func(ctx context.Context) error {
		ids := lists.Distinct(slices.Concat(lists.Map(versions, tx.ID), recallsTouchedBy(tx.View, plan)))
		return s.store.EraseCopies(ctx, tx.Caller.WorkspaceID, tx.Entry.Revision, plan.Copies, ids)
	})
}

// withdrawErasedItems withdraws the pending review items that lose their text. An item that disputes a surviving
// fact stays pending, because only a person may end a dispute.
func withdrawErasedItems(tx *engine.Tx, items []memory.ItemRecord, survives func(graph.Seq) bool) {
	var closed []memory.ItemRecord
	for _, item := range items {
		if item.Status != memory.ItemPending {
			continue
		}
		if item.Disputes() && slices.ContainsFunc(item.About(), survives) {
			continue
		}
		closed = append(closed, filing.Close(tx, item, memory.ItemWithdrawn, 0))
	}
	tx.SaveItems(closed...)
}
