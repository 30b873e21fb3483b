package engine

import (
	"context"
	"errors"
	"time"

	"stale/memory"
)

// Whatever falls due, such as a fact's expiry, is written to the ledger by the first request that comes after it, before
// that request is answered. So no verdict waits for a job, and all servers agree from then on.

// clock is the actor of those entries.
var clock = memory.Connector("clock", "Stale")

// errDue stops a read or a write until what is due has been written.
var errDue = errors.New("something has fallen due")

// requireNothingDue goes by when the request began, so that it ends even while more keeps falling due.
func (v *View) requireNothingDue(began time.Time) error {
	if next := v.NextDeadline(); next != 0 && next <= began.UnixMicro() {
		return errDue
	}
	return nil
}

// writeDue writes the next of what is due, if another request has not done so.
func (e *Engine) writeDue(ctx context.Context, caller memory.Caller) (memory.Head, error) {
	byClock := memory.Caller{Actor: clock, WorkspaceID: caller.WorkspaceID, Slug: caller.Slug, Urgent: caller.Urgent}
	return e.write(whileWriting(ctx), &command{caller: byClock, decide: e.rules.Due})
}

// catchUpWithClock is for a reader that looks at the ledger, and not at a view.
func (e *Engine) catchUpWithClock(ctx context.Context, caller memory.Caller) error {
	return e.ReadThen(ctx, caller, func(*View) error { return nil }, nil)
}

// seemsDue reports whether a snapshot that is loaded has something due. It loads none.
func (e *Engine) seemsDue(workspaceID string) bool {
	w := e.workspace(workspaceID)
	w.mu.RLock()
	defer w.mu.RUnlock()
	return w.view != nil && (&View{Graph: w.view}).requireNothingDue(e.Now()) != nil
}

type writingKey struct{}

// whileWriting marks the context of work that the write of what is due may wait for, and that so cannot wait for it.
func whileWriting(ctx context.Context) context.Context {
	return context.WithValue(ctx, writingKey{}, true)
}

func isWriting(ctx context.Context) bool { return ctx.Value(writingKey{}) != nil }
