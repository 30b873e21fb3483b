package memory

import (
	"context"
	"sync"
	"time"
)

// MaxWait, in seconds, stays under the minute after which hosts and proxies give up on a call.
const MaxWait = 50

// pollInterval is how soon a wait learns of a change, whichever server made it.
const pollInterval = 200 * time.Millisecond

type CheckQuery struct {
	NodeQuery

	Wait int `json:"wait,omitzero" jsonschema:"If it is blocked, wait up to this many seconds (50 at most), and answer as soon as it is let through or rejected."`
}

// Await is Check, but waits a while for a blocked action to be decided.
func (s *Service) Await(ctx context.Context, caller Caller, in CheckQuery) (*Verdict, error) {
	switch {
	case in.Wait < 0 || in.Wait > MaxWait:
		return nil, FieldErrorf(Invalid, "wait", "wait cannot be %d. Give 0 to %d seconds, and ask again if it is still blocked.", in.Wait, MaxWait)
	case in.Wait > 0 && in.AsOf != "":
		return nil, FieldErrorf(Invalid, "wait", "The past does not change. Give wait or as_of, not both.")
	case in.Wait == 0:
		return s.Check(ctx, caller, in.NodeQuery)
	}
	patience, cancel := s.patience(time.Duration(in.Wait) * time.Second)
	defer cancel()
	for {
		verdict, err := s.Check(ctx, caller, in.NodeQuery)
		if err != nil || !verdict.State.Stopped() || patience.Err() != nil {
			return verdict, err
		}
		ctx, caller, err = s.awaitChange(ctx, patience, caller, verdict.Revision)
		if err != nil {
			return nil, err
		}
	}
}

// EndWaits makes every Await answer at once, now and from now on, so that a server can stop.
func (s *Service) EndWaits() { s.endWaits() }

// WaitsEnded is closed by EndWaits.
func (s *Service) WaitsEnded() <-chan struct{} { return s.waits.Done() }

// poll is one look at the ledger's head, shared by all who wait on a workspace.
type poll struct {
	done chan struct{}
	// head is nil if the ledger did not answer.
	head *Head
}

type polls struct {
	mu   sync.Mutex
	next *poll
}

// nextPoll returns a poll that has not begun. Nothing runs while nobody waits.
func (s *Service) nextPoll(workspace string) *poll {
	shared := &s.workspace(workspace).polls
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
		if head, err := s.ledger.Head(s.waits, workspace); err == nil {
			p.head = &head
		}
	})
	return p
}

// patience returns a context that ends after a while, or as soon as the server begins to stop.
func (s *Service) patience(longest time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeout(s.waits, longest)
}

// awaitChange returns once the workspace may have moved on from a revision, or patience has run out.
// A read with the context and the caller that it returns sees the change.
func (s *Service) awaitChange(
	ctx, patience context.Context, caller Caller, revision int64,
) (context.Context, Caller, error) {
	NoteQuery(ctx)
	for {
		p := s.nextPoll(caller.WorkspaceID)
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
