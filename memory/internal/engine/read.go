package engine

import (
	"context"
	"errors"
	"time"

	"stale/memory"
	"stale/memory/ledger"
)

// Query checks that the caller may view the workspace and that the input is valid, and then calls Read.
func Query[T any](
	ctx context.Context, e *Engine, caller memory.Caller, input any, answer func(*View) (T, error),
) (T, error) {
	if err := memory.Authorize(caller, memory.Viewers, input); err != nil {
		var none T
		return none, err
	}
	return Read(ctx, e, caller, answer)
}

// Read answers from a snapshot that holds every change acknowledged before the request began. If the answer has a
// verdict, Read waits for the recalls that could overturn it. answer runs under the snapshot's lock, so it must do no
// I/O, and it may run more than once.
func Read[T any](ctx context.Context, e *Engine, caller memory.Caller, answer func(*View) (T, error)) (T, error) {
	var result, none T
	var exposed Exposure
	build := func(v *View) (err error) {
		result, err = answer(v)
		exposed = v.exposed
		return err
	}
	if err := e.ReadThen(ctx, caller, build, nil); err != nil {
		return none, err
	}
	readAgain, err := e.rules.Gate(ctx, caller, exposed)
	if readAgain {
		err = e.ReadThen(ctx, caller, build, nil)
	}
	if err != nil {
		return none, err
	}
	return result, nil
}

// ReadThen reads in two steps, and does not wait for recalls. locked runs under the snapshot's lock. unlocked, which
// may be nil, runs after it and may query the graph store, but must not touch the snapshot.
func (e *Engine) ReadThen(ctx context.Context, caller memory.Caller, locked, unlocked func(*View) error) error {
	head, err := e.head(ctx, caller)
	if err != nil {
		return err
	}
	w := e.workspace(caller.WorkspaceID)
	began := e.Now()
	onTime := func(v *View) error {
		if err := v.requireNothingDue(began); err != nil && !isWriting(ctx) {
			return err
		}
		return locked(v)
	}
	for attempt := 0; ; attempt++ {
		v, err := e.underLock(ctx, w, caller, head, onTime)
		for errors.Is(err, errUnfinished) || errors.Is(err, errDue) {
			if errors.Is(err, errDue) {
				head, err = e.writeDue(ctx, caller)
			} else {
				err = e.awaitParts(ctx, w)
			}
			if err != nil {
				return err
			}
			v, err = e.underLock(ctx, w, caller, head, onTime)
		}
		if v == nil {
			return err
		}
		if err == nil && unlocked != nil {
			err = unlocked(v)
		}
		err = v.finish(ctx, err)
		if !isGraphFault(err) || attempt == 2 {
			return err
		}
		if err := w.inTurn(ctx, func() error { return e.heal(e.life, w, v.position, err) }); err != nil {
			return err
		}
	}
}

// underLock calls use on a snapshot that covers head. The view is nil if no such snapshot could be loaded.
func (e *Engine) underLock(
	ctx context.Context, w *workspace, caller memory.Caller, head memory.Head, use func(*View) error,
) (*View, error) {
	w.mu.RLock()
	if !w.covers(head) {
		w.mu.RUnlock()
		err := w.inTurn(ctx, func() error {
			if !w.covers(head) {
				if err := e.sync(e.life, w, ""); err != nil {
					return err
				}
			}
			// The lock is taken before the turn is given up, so that the snapshot cannot be dropped in between.
			w.mu.RLock()
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	defer w.mu.RUnlock()
	if w.view.Unfinished().Seq != 0 {
		e.finishParts(w)
		if !caller.Urgent {
			return nil, errUnfinished
		}
	}
	v := e.newView(caller, &w.snapshot)
	return v, use(v)
}

// headLifetime is how long a Caller's head may be reused. Without a limit, a slow upload would read the past.
const headLifetime = 250 * time.Millisecond

func (e *Engine) head(ctx context.Context, caller memory.Caller) (memory.Head, error) {
	if caller.Head != nil && !ledger.MayHaveQueried(ctx) && time.Since(caller.Head.AskedAt) < headLifetime {
		return *caller.Head, nil
	}
	return e.ledger.Head(ctx, caller.WorkspaceID)
}

// Revision returns the workspace's newest revision, which changes whenever anything in it does.
func (e *Engine) Revision(ctx context.Context, caller memory.Caller) (int64, error) {
	if err := memory.Viewers.Check(caller.Actor); err != nil {
		return 0, err
	}
	if e.seemsDue(caller.WorkspaceID) {
		if err := e.catchUpWithClock(ctx, caller); err != nil {
			return 0, err
		}
	}
	head, err := e.head(ctx, caller)
	return head.Revision, err
}

// askGraph queries a graph that holds every change acknowledged before the request began.
func (e *Engine) askGraph(ctx context.Context, caller memory.Caller, ask func(at ledger.Position) error) error {
	return e.ReadThen(ctx, caller, func(*View) error { return nil }, func(v *View) error { return ask(v.position) })
}

// atHead returns a context and a caller whose next reads need not ask for the head, which has just been read.
func atHead(ctx context.Context, caller memory.Caller, head memory.Head) (context.Context, memory.Caller) {
	caller.Head = &head
	return ledger.WatchQueries(ctx), caller
}
