package memory

import (
	"context"
	"sync"
	"time"
)

const (
	// MaxWait, in seconds, stays under the minute after which hosts and proxies give up on a call.
	MaxWait = 50
	// pollInterval is how soon a wait learns of a change, whichever server made it.
	pollInterval = 200 * time.Millisecond
)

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
	patience, cancel := context.WithTimeout(s.waits, time.Duration(in.Wait)*time.Second)
	defer cancel()
	verdict, err := s.Check(ctx, caller, in.NodeQuery)
	for err == nil && verdict.State.Stopped() {
		p := s.nextPoll(caller.WorkspaceID)
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-patience.Done():
			return s.Check(ctx, caller.afterQuery(), in.NodeQuery)
		case <-p.done:
			if p.head == nil || p.head.Revision != verdict.Revision {
				caller.Head = p.head
				verdict, err = s.Check(ctx, caller, in.NodeQuery)
			}
		}
	}
	return verdict, err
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
