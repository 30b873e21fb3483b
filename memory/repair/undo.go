package repair

import (
	"context"
	"slices"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/ledger"
	"stale/memory/lists"
	"stale/memory/nodes"
)

// VerbRecheckUndone has the ref of the first version that it wrote as its subject.
const VerbRecheckUndone memory.Verb = "node.recheck-undone"

// RecheckUndo names the ledger entry of a recheck, of one node or of many.
type RecheckUndo struct {
	Revision int64 `json:"revision"`
}

// UndoneRecheck says what undoing a recheck did.
type UndoneRecheck struct {
	// First is the first of Count nodes whose recheck was taken back.
	First *memory.Node
	Count int
	// Above counts the other nodes that had come to rest on them, and are now stale too.
	Above int
}

// UndoRecheck writes each rechecked node again as it stood before, on the same outdated grounds.
// That makes it stale, with all that has come to rest on it. It undoes the whole entry or nothing.
func (s *Service) UndoRecheck(ctx context.Context, caller memory.Caller, in RecheckUndo) (*UndoneRecheck, error) {
	op := engine.Op{Who: memory.People("undo a recheck"), Input: in}
	return engine.Write(ctx, s.engine, caller, op, func(tx *engine.Tx) (engine.Answer[*UndoneRecheck], error) {
		rechecked, err := s.recheckedAt(tx, in.Revision)
		if err != nil {
			return nil, err
		}
		effect := tx.EffectOfChanging(rechecked...)
		if err := requireNoneRanSince(tx.View, in.Revision, slices.Concat(rechecked, effect.Ran)); err != nil {
			return nil, err
		}
		for _, version := range rechecked {
			if err := takeBackRecheck(tx, version); err != nil {
				return nil, err
			}
		}
		nodes.RecordVersions(tx, VerbRecheckUndone, "")
		first := tx.Entry.Records.Versions[0].Seq
		if err := tx.FetchTexts(tx.Ctx); err != nil {
			return nil, err
		}
		return func(v *engine.View) *UndoneRecheck {
			return &UndoneRecheck{First: v.ShowNode(first), Count: len(rechecked), Above: len(effect.Affected)}
		}, nil
	})
}

// recheckedAt returns the versions that a recheck wrote.
func (s *Service) recheckedAt(tx *engine.Tx, revision int64) ([]graph.Seq, error) {
	filter := ledger.EventFilter{Revisions: []int64{revision}, Limit: 1}
	events, _, err := s.store.Events(tx.Ctx, tx.Caller.WorkspaceID, filter)
	if err != nil {
		return nil, err
	}
	if len(events) == 0 || events[0].Verb != memory.VerbRechecked {
		return nil, memory.FieldErrorf(
			memory.NotFound, "revision", "Revision %d is not a recheck. Nothing was undone.", revision,
		)
	}
	return tx.VersionsAddedAt(revision), nil
}

func requireNoneRanSince(v *engine.View, revision int64, versions []graph.Seq) error {
	for _, version := range versions {
		if v.Execution(version).Revision > revision {
			const tooLate = "The action %s has run since this recheck, so it is too late to undo it. Nothing was changed."
			return memory.Errorf(memory.Conflict, tooLate, v.ID(version))
		}
	}
	return nil
}

// takeBackRecheck adds a copy of the version that came before a recheck.
func takeBackRecheck(tx *engine.Tx, rechecked graph.Seq) error {
	if refusal := whyNotUndoable(tx.View, rechecked); refusal != nil {
		return refusal
	}
	newest := tx.Version(rechecked)
	before := newest.Supersedes
	relevance := tx.Relevance(before)
	relevance.Rebased = false
	tx.AddCopy(graph.Version{
		ID:         newest.ID,
		Number:     newest.Number + 1,
		Kind:       newest.Kind,
		Supersedes: rechecked,
		Parents:    slices.Clone(tx.Parents(before)),
		Relevance:  relevance.Stored(),
		// A person's recheck made the node theirs alone, so the earlier writers' taint must come back.
		By: nodes.WritersKeeping(tx, before),
	}, before, func(text *memory.NodeText) { text.Note = "The recheck was undone." })
	return nil
}

// whyNotUndoable returns nil if the recheck that wrote a version can be undone.
func whyNotUndoable(v *engine.View, rechecked graph.Seq) *memory.Error {
	version := v.Version(rechecked)
	before := version.Supersedes
	switch {
	case !v.Current(rechecked):
		moved := v.ShowMoves(v.MovesSince(version.Revision, rechecked))
		return memory.Errorf(memory.Conflict, "%s has changed since this recheck, so that cannot be undone.", version.ID).
			With(memory.Details{Moved: moved})
	case v.Erased(before) || v.Erased(rechecked):
		return memory.Errorf(memory.Conflict, "%s has been erased, so its recheck cannot be undone.", version.ID)
	case version.Correction || !onlyRefreshed(v, before, rechecked):
		return memory.Errorf(
			memory.Conflict, "That was an edit of %s, and not a recheck of a stale node. Edit it again.", version.ID,
		)
	default:
		return nil
	}
}

// onlyRefreshed reports whether a stale version was moved to newer versions of the same grounds.
// Going back to other grounds could make a node rest on itself.
func onlyRefreshed(v *engine.View, before, after graph.Seq) bool {
	if v.LastMark(before, graph.Retracted, graph.Rejected).Seq != 0 {
		return false
	}
	was := v.Parents(before)
	now := v.Parents(after)
	sameNodes := slices.Equal(
		lists.SortedSet(lists.Map(was, v.FirstVersion)), lists.SortedSet(lists.Map(now, v.FirstVersion)),
	)
	sameVersions := slices.Equal(lists.SortedSet(was), lists.SortedSet(now))
	return sameNodes && !sameVersions
}
