package engine

import (
	"context"
	"sync"
	"time"

	"stale/memory"
	"stale/memory/ledger"
)

// pollInterval is how soon a wait learns of a change, whichever server made it.
const pollInterval = 200 * time.Millisecond

// EndWaits ends every wait at once, now and from now on, so that a server can stop.
func (e *Engine) EndWaits() { e.endWaits() }

// WaitsEnded returns a channel that EndWaits closes.
func (e *Engine) WaitsEnded() <-chan struct{} { return e.waits.Done() }

// poll is one look at the ledger's head, shared by all who wait on a workspace.
type poll struct {
	done chan struct{}
	// head is nil if the ledger did not answer.
	head *memory.Head
}

type polls struct {
	mu   sync.Mutex
	next *poll
}

// nextPoll returns a poll that has not begun. Nothing runs while nobody waits.
func (e *Engine) nextPoll(workspace string) *poll {
	shared := &e.workspace(workspace).polls
	shared.mu.Lock()
	defer shared.mu.Unlock()
	if shared.next != nil {
		return shared.next
	}
	p := &poll{done: make(chan struct{})}
	shared.next = p
	time.AfterFunc(pollInterval, func() {
		defer close(p.done)
		shared.mu.Lock()
		shared.next = nil
		shared.mu.Unlock()
		if head, err := e.ledger.Head(e.waits, workspace); err == nil {
			p.head = &head
		}
	})
	return p
}

// Patience returns a context that ends after a while, or as soon as the server begins to stop.
func (e *Engine) Patience(longest time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeout(e.waits, longest)
}

// AwaitChange returns once the workspace may have moved on from a revision, or patience has run out.
// A read with the context and the caller that it returns sees the change.
func (e *Engine) AwaitChange(
	ctx, patience context.Context, caller memory.Caller, revision int64,
) (context.Context, memory.Caller, error) {
	ledger.NoteQuery(ctx)
	for {
		p := e.nextPoll(caller.WorkspaceID)
		select {
		case <-ctx.Done():
			return ctx, caller, ctx.Err()
		case <-patience.Done():
			return ctx, caller, nil
		case <-p.done:
		}
		if p.head == nil {
			return ctx, caller, nil
		}
		if p.head.Revision != revision {
			ctx, caller = atHead(ctx, caller, *p.head)
			return ctx, caller, nil
		}
	}
}
