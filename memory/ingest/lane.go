package ingest

import (
	"cmp"
	"context"
	"slices"

	"stale/memory"
	"stale/memory/lists"
	"stale/memory/reconcile"
)

// A batch is the claims that share one ledger entry. These bound its size.
const (
	minBatch = 4
	maxBatch = 128
)

// laneKey includes the sender, because a ledger entry has only one actor.
type laneKey struct {
	workspace string
	sender    reconcile.Sender
}

// lane gathers the messages that arrive while a batch is being committed, for the next batch.
type lane struct{ waiting []*ticket }

type ticket struct {
	reconciliation *reconcile.Reconciliation
	abandoned      func() error
	done           chan error
}

// settle queues a message's claims in its sender's lane, and returns once they are all settled.
func (s *Service) settle(ctx context.Context, workspace string, reconciliation *reconcile.Reconciliation) error {
	t := &ticket{reconciliation, ctx.Err, make(chan error, 1)}
	key := laneKey{workspace, reconciliation.Message.Sender}
	s.mu.Lock()
	if s.lanes[key] == nil {
		s.lanes[key] = &lane{}
		s.running.Go(func() { s.drain(key) })
	}
	s.lanes[key].waiting = append(s.lanes[key].waiting, t)
	s.mu.Unlock()
	select {
	case err := <-t.done:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (s *Service) drain(key laneKey) {
	size := maxBatch
	for tickets := s.nextBatch(key, nil, size); len(tickets) > 0; tickets = s.nextBatch(key, tickets, size) {
		settled, err := s.runBatch(key.workspace, tickets, size)
		// Claims about one thing are settled one after another, so judging many more than were settled would be wasted.
		size = min(maxBatch, max(minBatch, size/2, 2*settled))
		tickets = slices.DeleteFunc(tickets, func(t *ticket) bool {
			over := err != nil || t.reconciliation.Over() || t.abandoned() != nil
			if over {
				t.done <- cmp.Or(err, t.reconciliation.Err, t.abandoned())
			}
			return over
		})
	}
}

func (s *Service) runBatch(workspace string, tickets []*ticket, size int) (settled int, err error) {
	defer memory.RecoverInto(&err)
	reconciliations := lists.Map(tickets, func(t *ticket) *reconcile.Reconciliation { return t.reconciliation })
	return s.memory.Reconcile.Reconcile(s.life, workspace, s.options.Reader, reconciliations, size)
}

// nextBatch puts the unfinished tickets back at the front of the queue, and takes the next ones. It ends the lane if
// there are none.
func (s *Service) nextBatch(key laneKey, unfinished []*ticket, size int) []*ticket {
	s.mu.Lock()
	defer s.mu.Unlock()
	queue := slices.Concat(unfinished, s.lanes[key].waiting)
	if len(queue) == 0 {
		delete(s.lanes, key)
		return nil
	}
	size = min(size, len(queue))
	s.lanes[key].waiting = queue[size:]
	return queue[:size:size]
}
