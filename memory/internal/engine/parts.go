package engine

// A large write takes several ledger entries, so that urgent callers can go between them.
//
// It is decided whole. Its later parts are staged, and it takes effect when its first part commits, together with its
// event and all that it does on commit. From then on nothing can refuse it, and any server that finds it unfinished
// finishes it. Meanwhile everyone but an urgent caller waits, and so does a write that meets one of its records.

import (
	"context"
	"errors"
	"strconv"
	"sync"

	"stale/memory"
	"stale/memory/graph"
)

// errUnfinished has a read or a write wait for the last part of a large write, and then run again.
var errUnfinished = errors.New("a large write has parts to come")

// InParts lets the write take several entries if it is large. The marks that it has added so far go in the first, and
// keep their numbers. Of the other records' numbers, only that of its first mark may be kept, and only if that mark
// names no new version. It must not follow a call of the stores that changes anything, since decide is run again if it
// needs many texts.
func (tx *Tx) InParts() {
	tx.inParts = true
	tx.leadingMarks = len(tx.Entry.Records.Marks)
	tx.fetched = tx.command.fetched
	if len(tx.fetched.texts) == 0 {
		tx.fetched.revision = tx.Revision()
	}
	// Texts are fetched to be copied, so there will be about as many versions.
	tx.ReserveVersions(len(tx.fetched.texts))
}

// Continues reports whether the entry is only the first part of the write. It is known to the work done on commit.
func (tx *Tx) Continues() bool { return tx.continues }

// WriteLarge is Commit for a write that takes long to decide. decide runs as in a Preview, and is run again if another
// write gets in the way. It returns the revision of the first entry, or zero if decide recorded nothing.
func (e *Engine) WriteLarge(ctx context.Context, caller memory.Caller, decide func(*Tx) error) (int64, error) {
	const unlockedAttempts = 3
	checked := func(tx *Tx) error {
		if err := decide(tx); err != nil {
			return err
		}
		return tx.requireApprover()
	}
	revision, err := int64(0), errOvertaken
	for attempt := 0; attempt < unlockedAttempts && errors.Is(err, errOvertaken); attempt++ {
		revision, err = e.draftAndCommit(ctx, caller, checked)
	}
	if errors.Is(err, errOvertaken) {
		revision, err = e.commitOne(ctx, caller, func(tx *Tx) error {
			tx.inParts = true
			return checked(tx)
		})
	}
	if err != nil || revision == 0 {
		return 0, err
	}
	if err := e.ReadThen(ctx, caller, func(*View) error { return nil }, nil); err != nil {
		return 0, recordedButUnread(err)
	}
	return revision, nil
}

// commitOne returns the revision of the entry, or zero if there is none.
func (e *Engine) commitOne(ctx context.Context, caller memory.Caller, decide func(*Tx) error) (int64, error) {
	var last *Tx
	err := Commit(ctx, e, caller, func(tx *Tx) error {
		last = tx
		return decide(tx)
	})
	if err != nil || last.Entry.Verb == "" {
		return 0, err
	}
	return last.Entry.Revision, nil
}

var errOvertaken = errors.New("another write got in the way of a draft")

func (e *Engine) draftAndCommit(ctx context.Context, caller memory.Caller, decide func(*Tx) error) (int64, error) {
	var draft *Tx
	var changed []uint64
	err := e.Preview(ctx, caller, func(tx *Tx) error {
		draft = tx
		if err := decide(tx); err != nil || tx.Entry.Verb == "" {
			return err
		}
		tx.Self()
		changed = tx.changedIDs(tx.Entry.Records)
		tx.mayRelease = tx.MayRelease()
		return tx.beforeCommit()
	})
	if err != nil || draft.Entry.Verb == "" {
		return 0, err
	}
	if err := draft.requireTexts(); err != nil {
		return 0, err
	}
	parts := cut(draft, e.options.PartWeight)
	p := newPlan(draft, len(parts), changed)
	if len(parts) > 1 {
		if err := e.stage(ctx, caller.WorkspaceID, p, parts); err != nil {
			return 0, err
		}
	}
	revision, err := e.commitOne(ctx, caller, func(tx *Tx) error {
		if err := tx.refuseOvertaken(draft, p); err != nil {
			return err
		}
		// A write that began without its other parts could never end.
		if len(parts) > 1 {
			if err := tx.readStaged(p.ID, len(parts)-1, &part{}); err != nil {
				return err
			}
		}
		tx.Record(draft.Entry.Verb, draft.Entry.Subject, draft.Entry.Count, draft.Entry.Note)
		tx.onCommit = draft.onCommit
		draft.Ctx = tx.Ctx
		draft.Entry.Revision = tx.Entry.Revision
		tx.takePart(p, parts[0], nil)
		return nil
	})
	if errors.Is(err, errOvertaken) && len(parts) > 1 {
		err = errors.Join(err, e.ledger.DropParts(ctx, caller.WorkspaceID, p.ID))
	}
	return revision, err
}

// split leaves only its first part in a write that was decided under the lock, and stages the rest with it.
func (tx *Tx) split() {
	tx.Self()
	parts := cut(tx, tx.engine.options.PartWeight)
	if len(parts) == 1 {
		return
	}
	p := newPlan(tx, len(parts), tx.changedIDs(tx.Entry.Records))
	tx.OnCommit(func(ctx context.Context) error { return tx.engine.stage(ctx, tx.Caller.WorkspaceID, p, parts) })
	tx.takePart(p, parts[0], nil)
}

// takePart makes a part the entry's only records. earlier holds the revisions of the parts before it.
func (tx *Tx) takePart(p *plan, next part, earlier []int64) {
	tx.isPart = true
	tx.continues = len(earlier)+1 < p.Parts
	tx.Next = tx.Totals().Counts
	tx.Entry.Records = graph.Records{}
	tx.Entry.Sources = nil
	tx.Entry.Things = nil
	tx.Entry.Versions = nil
	tx.Draft = tx.View.Draft(&tx.Entry.Records)
	renumbered := tx.Renumbering(p.Base, earlier)
	for i, source := range next.Records.Sources {
		tx.AddSource(renumbered.Source(source), next.Sources[i])
	}
	for i, thing := range next.Records.Things {
		tx.AddThing(renumbered.Thing(thing), next.Things[i])
	}
	for i, version := range next.Records.Versions {
		tx.AddVersion(renumbered.Version(version), next.Versions[i])
	}
	for _, mark := range next.Records.Marks {
		tx.AddMark(renumbered.Mark(mark))
	}
	switch {
	case tx.continues:
		tx.AddMark(graph.Mark{Kind: graph.Continued, Item: p.ID})
	case p.Parts > 1:
		tx.AddMark(graph.Mark{Kind: graph.Completed, Item: p.ID})
	}
}

// writeNextPart does nothing if no write is unfinished.
func writeNextPart(tx *Tx) error {
	last := tx.Unfinished()
	if last.Seq == 0 {
		return nil
	}
	p, err := tx.unfinishedPlan()
	if err != nil {
		return err
	}
	earlier := tx.PartsOf(last.Revision)
	var next part
	if err := tx.readStaged(p.ID, len(earlier), &next); err != nil {
		return err
	}
	tx.Caller.Source = tx.SourceID(last.By)
	tx.takePart(p, next, earlier)
	tx.Record(memory.VerbContinued, strconv.FormatInt(earlier[0], 10), 1, "")
	tx.Entry.ActorName = p.ActorName
	if tx.continues {
		return nil
	}
	*p = plan{}
	tx.OnCommit(func(ctx context.Context) error {
		return tx.engine.ledger.DropAbandonedParts(ctx, tx.Caller.WorkspaceID)
	})
	return nil
}

// unfinishedPlan reads the plan once, since the ids of a large one take megabytes.
func (tx *Tx) unfinishedPlan() (*plan, error) {
	p := Cached[plan](tx)
	id := tx.Unfinished().Item
	if p.ID == id {
		return p, nil
	}
	var read plan
	err := tx.readStaged(id, 0, &read)
	if err == nil {
		*p = read
	}
	return p, err
}

// finisher is this process's attempt to finish a workspace's large write.
type finisher struct {
	done chan struct{}
	err  error
}

type finishers struct {
	mu      sync.Mutex
	running *finisher
}

// finishParts starts to write the parts that are left, unless this process is doing so.
func (e *Engine) finishParts(w *workspace) *finisher {
	w.finishers.mu.Lock()
	defer w.finishers.mu.Unlock()
	if w.finishers.running != nil {
		return w.finishers.running
	}
	f := &finisher{done: make(chan struct{})}
	w.finishers.running = f
	e.Go(func(ctx context.Context) {
		// The lock keeps each server from queueing a part of its own in front of a claim.
		f.err = e.ledger.Exclusively(ctx, "parts "+w.id, func() error { return e.writeParts(whileWriting(ctx), w.id) })
		w.finishers.mu.Lock()
		w.finishers.running = nil
		w.finishers.mu.Unlock()
		close(f.done)
	})
	return f
}

func (e *Engine) writeParts(ctx context.Context, workspace string) error {
	for {
		var last graph.Mark
		var more bool
		err := Commit(ctx, e, memory.Caller{WorkspaceID: workspace, Urgent: true}, func(tx *Tx) error {
			last = tx.Unfinished()
			err := writeNextPart(tx)
			more = tx.continues
			return err
		})
		if err != nil || last.Seq == 0 {
			return err
		}
		if !more {
			return e.ledger.DropParts(ctx, workspace, last.Item)
		}
	}
}

// awaitParts returns once the write that was unfinished has had its last part.
func (e *Engine) awaitParts(ctx context.Context, w *workspace) error {
	f := e.finishParts(w)
	select {
	case <-f.done:
		return f.err
	case <-e.life.Done():
		return e.life.Err()
	case <-ctx.Done():
		return ctx.Err()
	}
}
