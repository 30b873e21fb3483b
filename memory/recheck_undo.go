package memory

import (
	"context"
	"slices"

	"stale/memory/graph"
	"stale/memory/lists"
)

// VerbRecheckUndone has the ref of the first version that it wrote as its subject.
const VerbRecheckUndone Verb = "node.recheck-undone"

// RecheckUndo names the ledger entry of a recheck, of one node or of many.
type RecheckUndo struct {
	Revision int64 `json:"revision"`
}

// UndoneRecheck says what undoing a recheck did.
type UndoneRecheck struct {
	// First is the first of Count nodes whose recheck was taken back.
	First *Node
	Count int
	// Above counts the other nodes that had come to rest on them, and are now stale too.
	Above int
}

// UndoRecheck writes each rechecked node again as it stood before, on the same outdated grounds.
// That makes it stale, with all that has come to rest on it. It undoes the whole entry or nothing.
func (s *Service) UndoRecheck(ctx context.Context, caller Caller, in RecheckUndo) (*UndoneRecheck, error) {
	op := operation{who: people("undo a recheck"), input: in}
	return change(ctx, s, caller, op, func(d *draft) (answer[*UndoneRecheck], error) {
		rechecked, err := d.recheckedAt(in.Revision)
		if err != nil {
			return nil, err
		}
		effect := d.EffectOfChanging(rechecked...)
		if err := d.requireNoneRanSince(in.Revision, slices.Concat(rechecked, effect.Ran)); err != nil {
			return nil, err
		}
		for _, version := range rechecked {
			if err := d.takeBackRecheck(version); err != nil {
				return nil, err
			}
		}
		d.recordVersions(VerbRecheckUndone, "")
		first := d.entry.records.Versions[0].Seq
		return func(r *reading) *UndoneRecheck {
			return &UndoneRecheck{First: r.node(first), Count: len(rechecked), Above: len(effect.Affected)}
		}, d.fill(d.ctx)
	})
}

// recheckedAt returns the versions that a recheck wrote.
func (d *draft) recheckedAt(revision int64) ([]graph.Seq, error) {
	filter := EventFilter{Revisions: []int64{revision}, Limit: 1}
	events, _, err := d.service.ledger.Events(d.ctx, d.caller.WorkspaceID, filter)
	if err != nil {
		return nil, err
	}
	if len(events) == 0 || events[0].Verb != VerbRechecked {
		return nil, FieldErrorf(NotFound, "revision", "Revision %d is not a recheck. Nothing was undone.", revision)
	}
	return d.VersionsAddedAt(revision), nil
}

func (r *reading) requireNoneRanSince(revision int64, versions []graph.Seq) error {
	for _, version := range versions {
		if r.Execution(version).Revision > revision {
			const tooLate = "The action %s has run since this recheck, so it is too late to undo it. Nothing was changed."
			return Errorf(Conflict, tooLate, r.ID(version))
		}
	}
	return nil
}

// takeBackRecheck drafts a copy of the version that came before a recheck.
func (d *draft) takeBackRecheck(rechecked graph.Seq) error {
	if refusal := d.whyRecheckStands(rechecked); refusal != nil {
		return refusal
	}
	newest := d.Version(rechecked)
	before := newest.Supersedes
	bearing := d.Bearing(before)
	bearing.Rebased = false
	d.addCopy(graph.Version{
		ID:         newest.ID,
		Number:     newest.Number + 1,
		Kind:       newest.Kind,
		Supersedes: rechecked,
		Parents:    slices.Clone(d.Parents(before)),
		Bearing:    bearing.Stored(),
		// A person's recheck made the node theirs alone, so the earlier writers' taint must come back.
		By: d.writersKeeping(before),
	}, before, func(text *NodeText) { text.Note = "The recheck was undone." })
	return nil
}

// whyRecheckStands returns nil if the recheck that wrote a version can be undone.
func (r *reading) whyRecheckStands(rechecked graph.Seq) *Error {
	version := r.Version(rechecked)
	before := version.Supersedes
	switch {
	case !r.Current(rechecked):
		moved := r.moves(r.MovesSince(version.Revision, rechecked))
		return Errorf(Conflict, "%s has changed since this recheck, so that cannot be undone.", version.ID).
			with(Details{Moved: moved})
	case r.Erased(before) || r.Erased(rechecked):
		return Errorf(Conflict, "%s has been erased, so its recheck cannot be undone.", version.ID)
	case version.Correction || !r.onlyRefreshed(before, rechecked):
		return Errorf(Conflict, "That was an edit of %s, and not a recheck of a stale node. Edit it again.", version.ID)
	default:
		return nil
	}
}

// onlyRefreshed reports whether a stale version was moved to newer versions of the same grounds.
// Going back to other grounds could make a node rest on itself.
func (r *reading) onlyRefreshed(before, after graph.Seq) bool {
	if r.LastMark(before, graph.Retracted, graph.Rejected).Seq != 0 {
		return false
	}
	was := r.Parents(before)
	now := r.Parents(after)
	sameNodes := slices.Equal(sortedSet(lists.Map(was, r.Line)), sortedSet(lists.Map(now, r.Line)))
	sameVersions := slices.Equal(sortedSet(was), sortedSet(now))
	return sameNodes && !sameVersions
}

// undidRecheck reports whether a version rests on an older version of some ground than the one before it did.
// Every other change rests a node on newer grounds, or leaves them as they are.
func (r *reading) undidRecheck(s graph.Seq) bool {
	previous := r.Version(s).Supersedes
	if previous == 0 {
		return false
	}
	restedOn := map[graph.Seq]graph.Seq{}
	for _, ground := range r.Parents(previous) {
		restedOn[r.Line(ground)] = ground
	}
	return slices.ContainsFunc(r.Parents(s), func(ground graph.Seq) bool { return ground < restedOn[r.Line(ground)] })
}
