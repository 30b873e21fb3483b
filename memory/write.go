package memory

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"
)

// maxGroup is how many commands may share one commit.
const maxGroup = 256

// command is a write that waits for its turn.
type command struct {
	caller Caller
	// shares marks a command that only adds: it cannot change what another such command
	// decides, unless both claim the same thing. These are decided side by side and share a commit.
	shares bool
	decide func(*draft) error

	abandoned func() error
	refusal   error
	done      chan written
}

type written struct {
	head Head
	err  error
}

// writeQueue lines writers up in the process, so that only one waits on the head's row lock.
type writeQueue struct {
	mu       sync.Mutex
	waiting  []*command
	draining bool
}

// errClaimed puts a command off to the next group.
var errClaimed = errors.New("claimed by an earlier command of the group")

// write returns once the command's entry is committed, with a head that includes it.
func (s *Service) write(ctx context.Context, c *command) (Head, error) {
	NoteQuery(ctx)
	c.abandoned, c.done = ctx.Err, make(chan written, 1)
	w := s.workspace(c.caller.WorkspaceID)
	w.writes.mu.Lock()
	w.writes.waiting = append(w.writes.waiting, c)
	if !w.writes.draining {
		w.writes.draining = true
		s.writers.Go(func() { s.drain(w) })
	}
	w.writes.mu.Unlock()
	select {
	case result := <-c.done:
		return result.head, result.err
	case <-ctx.Done():
		return Head{}, ctx.Err()
	}
}

func (s *Service) drain(w *workspace) {
	for group := w.writes.next(nil); len(group) > 0; {
		var head Head
		err := w.inTurn(s.life, func() (err error) {
			head, err = s.commit(w, group)
			return err
		})
		var deferred []*command
		for _, c := range group {
			switch {
			case errors.Is(c.refusal, errClaimed):
				c.refusal, deferred = nil, append(deferred, c)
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
	for size < min(maxGroup, len(q.waiting)) && q.waiting[0].shares && q.waiting[size].shares {
		size++
	}
	group := slices.Clone(q.waiting[:size])
	q.waiting = slices.Delete(q.waiting, 0, size)
	q.draining = size > 0
	return group
}

// commit decides a group under the head's lock and appends what it decided.
func (s *Service) commit(w *workspace, group []*command) (head Head, err error) {
	var decided []*contents
	err = s.ledger.Append(s.life, w.id, func(ctx context.Context, locked Head, settings Settings) ([]Entry, error) {
		if head = locked; w.view == nil || w.hash != head.Hash {
			if err := s.sync(ctx, w, ""); err != nil {
				return nil, err
			}
		}
		var entries []Entry
		claims := map[string]bool{}
		for _, c := range group {
			var d *draft
			if d, c.refusal = s.decide(ctx, w, c, head, settings, claims); c.refusal != nil || d.entry.Verb == "" {
				continue
			}
			entry, err := d.seal(ctx, head)
			if err != nil {
				return nil, err
			}
			entries, decided, head = append(entries, entry), append(decided, &d.entry), d.entry.head()
			for _, claim := range d.claims {
				claims[claim] = true
			}
		}
		head.AskedAt = time.Now()
		return entries, nil
	})
	if err == nil && len(decided) > 0 {
		// The commit is the acknowledgement. If this fails, the next reader does it instead.
		if err := s.publish(w, decided, head); err != nil {
			s.options.Log.Warn("the graph is behind the ledger", "workspace", w.id, "cause", err)
		}
	}
	return head, err
}

func (s *Service) decide(ctx context.Context, w *workspace, c *command, head Head, settings Settings, claimed map[string]bool) (d *draft, err error) {
	// This runs outside any request's goroutine, where a panic would end the process.
	defer RecoverInto(&err)
	for attempt := 0; ; attempt++ {
		if err := c.abandoned(); err != nil {
			return nil, err
		}
		d = newDraft(ctx, s.newReading(c.caller, &w.snapshot), head, settings, claimed)
		if err = c.decide(d); err == nil {
			err = d.matchNewActions()
		}
		if err == nil {
			err = d.quarantineNamesakes()
		}
		if err = d.finish(ctx, err); err == nil {
			err = d.requireTexts()
		}
		if !graphFault(err) || attempt == 2 {
			return d, err
		}
		if err := s.heal(ctx, w, d.position, err); err != nil {
			return nil, err
		}
	}
}

// publish applies committed entries to the graph, and extends the snapshot from it.
func (s *Service) publish(w *workspace, entries []*contents, head Head) error {
	at, err := s.projector(s.life, w.id, w.position).project(func(add func(*contents) error) (err error) {
		for i := 0; i < len(entries) && err == nil; i++ {
			err = add(entries[i])
		}
		return err
	})
	if err == nil {
		err = s.load(s.life, w, head, at)
	}
	if graphFault(err) {
		return s.sync(s.life, w, "")
	}
	return err
}

// answer builds an operation's result once its change is visible.
type answer[T any] func(*reading) T

// operation describes a write to change.
type operation struct {
	who    permission
	input  any
	shares bool
}

// change is an operation that may write. decide sees the newest view, and no other write
// that matters to it can happen until its entry is committed. It may do I/O, and may run more
// than once.
func change[T any](ctx context.Context, s *Service, caller Caller, op operation, decide func(*draft) (answer[T], error)) (T, error) {
	var none T
	if err := admit(caller, op.who, op.input); err != nil {
		return none, err
	}
	var build answer[T]
	var last *draft
	head, err := s.write(ctx, &command{caller: caller, shares: op.shares, decide: func(d *draft) (err error) {
		last = d
		build, err = decide(d)
		if err != nil {
			return err
		}
		return d.requireApprover()
	}})
	if err != nil {
		return none, err
	}
	ctx, caller = atHead(ctx, caller, head)
	result, err := read(ctx, s, caller, func(r *reading) (T, error) { return build(r), nil })
	if err != nil && last.entry.Verb != "" {
		return none, Recorded("The change is recorded and will take effect, but Stale could not read it back. Do not send it again; read it once the stores answer.", err)
	}
	return result, err
}
