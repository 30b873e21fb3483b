package ingest

import (
	"cmp"
	"context"
	"slices"

	"stale/memory"
	"stale/memory/lists"
	"stale/memory/reconcile"
)

// A round is the claims that share one ledger entry.
const (
	minRound = 4
	maxRound = 128
)

// laneKey has the sender, because a ledger entry has one actor.
type laneKey struct {
	workspace string
	sender    reconcile.Sender
}

// lane gathers the messages that arrive while a round is being committed, for the next one.
type lane struct{ waiting []*ticket }

type ticket struct {
	hearing   *reconcile.Reconciliation
	abandoned func() error
	done      chan error
}

// hear returns once all the hearing's claims are settled.
func (s *Service) hear(ctx context.Context, workspace string, hearing *reconcile.Reconciliation) error {
	t := &ticket{hearing, ctx.Err, make(chan error, 1)}
	key := laneKey{workspace, hearing.Message.Sender}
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
	size := maxRound
	for tickets := s.nextRound(key, nil, size); len(tickets) > 0; tickets = s.nextRound(key, tickets, size) {
		settled, err := s.round(key.workspace, tickets, size)
		// Claims about one thing are settled one after another, so judging many more than were settled would be wasted.
		size = min(maxRound, max(minRound, size/2, 2*settled))
		tickets = slices.DeleteFunc(tickets, func(t *ticket) bool {
			over := err != nil || t.hearing.Over() || t.abandoned() != nil
			if over {
				t.done <- cmp.Or(err, t.hearing.Err, t.abandoned())
			}
			return over
		})
	}
}

func (s *Service) round(workspace string, tickets []*ticket, size int) (settled int, err error) {
	defer memory.RecoverInto(&err)
	hearings := lists.Map(tickets, func(t *ticket) *reconcile.Reconciliation { return t.hearing })
	return s.memory.Reconcile.Reconcile(s.life, workspace, s.options.Reader, hearings, size)
}

// nextRound puts the unfinished back in line, and takes the next tickets. It ends the lane if there are none.
func (s *Service) nextRound(key laneKey, unfinished []*ticket, size int) []*ticket {
	s.mu.Lock()
	defer s.mu.Unlock()
	line := slices.Concat(unfinished, s.lanes[key].waiting)
	if len(line) == 0 {
		delete(s.lanes, key)
		return nil
	}
	size = min(size, len(line))
	s.lanes[key].waiting = line[size:]
	return line[:size:size]
}
