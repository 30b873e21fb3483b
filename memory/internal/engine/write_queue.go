package engine

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"stale/memory"
	"stale/memory/ledger"
)

// maxGroup is how many commands may share one commit.
const maxGroup = 256

// command is a write that waits for its turn.
type command struct {
	caller memory.Caller
	// shared marks a command that only adds. It cannot change what another such command decides, unless both reserve
	// the same key. Such commands are decided on the same view and share a commit.
	shared bool
	decide func(*Tx) error
	// fetched outlasts one attempt.
	fetched *fetchedTexts

	abandoned func() error
	refusal   error
	done      chan written
}

type written struct {
	head memory.Head
	err  error
}

// writeQueue lines writers up in the process, so that only one waits on the head's row lock.
type writeQueue struct {
	mu       sync.Mutex
	waiting  []*command
	draining bool
}

// ErrReserved puts a command off to the next group.
var ErrReserved = errors.New("reserved by an earlier command of the group")

// firstWrite is the error that WriteFirst returns.
type firstWrite struct{ decide func(*Tx) error }

func (*firstWrite) Error() string { return "another write must come first" }

// WriteFirst returns an error that has the engine commit another write, and then decide this one again. It is for a
// step that finds, once a version is drafted, that a parent is missing: a parent must be older than its child.
func WriteFirst(decide func(*Tx) error) error { return &firstWrite{decide} }

// firstRead is the error that ReadFirst returns.
type firstRead struct{ step func(*View) bool }

func (*firstRead) Error() string { return "a long read must come first" }

// ReadFirst is for a write that needs more texts than it should fetch under the lock. Its error has the engine call
// step on a fresh view until that reports that no more is left, and then decide the write again. A preview just reads.
func (tx *Tx) ReadFirst(step func(*View) (more bool)) error {
	if tx.readLock == nil {
		return &firstRead{step}
	}
	return tx.Unlocked(func() error { return tx.engine.readInSteps(tx.Ctx, tx.Caller, step) })
}

func (e *Engine) readInSteps(ctx context.Context, caller memory.Caller, step func(*View) bool) (err error) {
	for more := true; more && err == nil; {
		err = e.ReadThen(ctx, caller, func(v *View) error {
			more = step(v)
			return nil
		}, nil)
	}
	return err
}

// maxFirstWrites ends a command that needs another write first, time after time.
const maxFirstWrites = 20

// write returns once the command's entry is committed, with a head that includes it.
func (e *Engine) write(ctx context.Context, c *command) (memory.Head, error) {
	c.fetched = &fetchedTexts{}
	for attempt := 0; ; attempt++ {
		head, err := e.enqueueOnTime(ctx, c)
		first, needsWrite := errors.AsType[*firstWrite](err)
		many, needsTexts := errors.AsType[*manyTexts](err)
		read, needsRead := errors.AsType[*firstRead](err)
		switch {
		case errors.Is(err, errUnfinished):
			err = e.awaitParts(ctx, e.workspace(c.caller.WorkspaceID))
		case needsWrite && attempt < maxFirstWrites:
			_, err = e.write(ctx, &command{caller: c.caller, decide: first.decide})
		case needsTexts && attempt < maxFirstWrites:
			err = e.fetchFor(ctx, c, many.versions)
		case needsRead && attempt < maxFirstWrites:
			err = e.readInSteps(ctx, c.caller, read.step)
		default:
			return head, err
		}
		if err != nil {
			return head, err
		}
	}
}

// enqueueOnTime first writes whatever has fallen due, so that the command is decided on that.
func (e *Engine) enqueueOnTime(ctx context.Context, c *command) (memory.Head, error) {
	began := e.Now()
	decide := func(tx *Tx) error {
		if err := tx.requireNothingDue(began); err != nil && !isWriting(ctx) {
			return err
		}
		return c.decide(tx)
	}
	for {
		head, err := e.enqueue(ctx, &command{caller: c.caller, shared: c.shared, decide: decide, fetched: c.fetched})
		if !errors.Is(err, errDue) {
			return head, err
		}
		if _, err := e.writeDue(ctx, c.caller); err != nil {
			return head, err
		}
	}
}

func (e *Engine) enqueue(ctx context.Context, c *command) (memory.Head, error) {
	ledger.NoteQuery(ctx)
	c.abandoned = ctx.Err
	c.done = make(chan written, 1)
	w := e.workspace(c.caller.WorkspaceID)
	w.writes.mu.Lock()
	w.writes.waiting = append(w.writes.waiting, c)
	if !w.writes.draining {
		w.writes.draining = true
		e.writers.Go(func() { e.drain(w) })
	}
	w.writes.mu.Unlock()
	select {
	case result := <-c.done:
		return result.head, result.err
	case <-ctx.Done():
		return memory.Head{}, ctx.Err()
	}
}

// drain commits the workspace's waiting commands, a group at a time, until none is left.
func (e *Engine) drain(w *workspace) {
	for group := w.writes.next(nil); len(group) > 0; {
		var head memory.Head
		err := w.inTurn(e.life, func() (err error) {
			head, err = e.commit(w, group)
			return err
		})
		var deferred []*command
		for _, c := range group {
			switch {
			case errors.Is(c.refusal, ErrReserved):
				c.refusal = nil
				deferred = append(deferred, c)
			case err != nil:
				c.done <- written{err: err}
			default:
				c.done <- written{head, c.refusal}
			}
		}
		group = w.writes.next(deferred)
	}
}

// next takes the commands that go into one commit, after putting deferred back at the front.
func (q *writeQueue) next(deferred []*command) []*command {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.waiting = slices.Insert(q.waiting, 0, deferred...)
	size := min(1, len(q.waiting))
	for size < min(maxGroup, len(q.waiting)) && q.waiting[0].shared && q.waiting[size].shared {
		size++
	}
	group := slices.Clone(q.waiting[:size])
	q.waiting = slices.Delete(q.waiting, 0, size)
	q.draining = size > 0
	return group
}

// commit decides a group under the head's lock and appends what it decided.
func (e *Engine) commit(w *workspace, group []*command) (head memory.Head, err error) {
	// A long load must not hold the head's lock against other servers.
	if w.view == nil {
		if err := e.sync(e.life, w, ""); err != nil {
			return head, err
		}
	}
	var decided []*ledger.OpenEntry
	decideGroup := func(ctx context.Context, locked memory.Head, settings memory.Settings) ([]ledger.Entry, error) {
		head = locked
		if w.view == nil || w.hash != head.Hash {
			if err := e.sync(ctx, w, ""); err != nil {
				return nil, err
			}
		}
		var entries []ledger.Entry
		reserved := map[string]bool{}
		for _, c := range group {
			var tx *Tx
			tx, c.refusal = e.decide(ctx, w, c, head, settings, reserved)
			if c.refusal != nil || tx.Entry.Verb == "" {
				continue
			}
			entry, err := tx.seal(ctx, head)
			if err != nil {
				return nil, err
			}
			entries = append(entries, entry)
			decided = append(decided, &tx.Entry)
			head = tx.Entry.Head()
			for _, key := range tx.reserved {
				reserved[key] = true
			}
		}
		head.AskedAt = time.Now()
		return entries, nil
	}
	err = e.ledger.Append(whileWriting(e.life), w.id, decideGroup)
	if err == nil && len(decided) > 0 {
		// The commit is the acknowledgement. If this fails, the next reader does it instead.
		if err := e.publish(w, decided, head); err != nil {
			e.options.Log.Warn("the graph is behind the ledger", "workspace", w.id, "cause", err)
		}
	}
	if w.view != nil && w.view.Unfinished().Seq != 0 {
		e.finishParts(w)
	}
	return head, err
}

// decide runs one command on a new transaction. If the graph was at fault, it heals the graph and tries again.
func (e *Engine) decide(
	ctx context.Context, w *workspace, c *command, head memory.Head, settings memory.Settings, reserved map[string]bool,
) (tx *Tx, err error) {
	// This runs outside any request's goroutine, where a panic would end the process.
	defer memory.RecoverInto(&err)
	for attempt := 0; ; attempt++ {
		if err := c.abandoned(); err != nil {
			return nil, err
		}
		tx = newTx(ctx, e.newView(c.caller, &w.snapshot), head, settings, reserved)
		tx.command = c
		err = tx.decide()
		if !isGraphFault(err) || attempt == 2 {
			return tx, err
		}
		if err := e.heal(ctx, w, tx.position, err); err != nil {
			return nil, err
		}
	}
}

// publish applies committed entries to the graph, and extends the snapshot from it.
func (e *Engine) publish(w *workspace, entries []*ledger.OpenEntry, head memory.Head) error {
	feed := func(add func(*ledger.OpenEntry) error) error {
		for _, entry := range entries {
			if err := add(entry); err != nil {
				return err
			}
		}
		return nil
	}
	before := w.position
	apply := func(patch ledger.Patch) error { return e.graphs.Apply(e.life, w.id, patch) }
	at, err := newProjector(before, apply).project(feed)
	if err == nil {
		err = e.load(e.life, w, head, at)
	}
	if err == nil {
		// Checks wait for the snapshot, so this comes after it.
		err = e.graphs.Settle(e.life, w.id, before, at)
	}
	if isGraphFault(err) {
		return e.sync(e.life, w, "")
	}
	return err
}
