package oddity

import (
	"cmp"
	"context"
	"slices"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/lists"
)

// MaxQueue is how many of the newest waiting actions are examined for lists. Any other is examined on its own page.
const MaxQueue = 1000

// Summary is what a list needs of a report.
type Summary struct {
	Tool string
	// Sharpest is the sentence of the first finding, if there is one. Findings counts them all.
	Sharpest string
	Kind     Kind
	Findings int
	// Sender is the first of the call's senders, or zero.
	Sender graph.SourceSeq
}

// Queue holds a summary of each waiting action that has a payload. Nobody may change it.
type Queue map[graph.Seq]Summary

const ranksPerKind = 16

// OrdinaryRank is the rank of an action with no findings.
const OrdinaryRank = int32(NewSender+1) * ranksPerKind

// Rank is positive, and smallest for the oddest action: by its sharpest finding, and then by how many it has.
func (q Queue) Rank(action graph.Seq) int32 {
	summary := q[action]
	if summary.Findings == 0 {
		return OrdinaryRank
	}
	return int32(summary.Kind)*ranksPerKind - int32(min(summary.Findings, ranksPerKind-1))
}

// Odd returns the actions that have findings and still wait, the oddest first, and then the oldest.
func (q Queue) Odd(v *engine.View) (odd []graph.Seq) {
	for action, summary := range q {
		if summary.Findings > 0 && v.Rules().State(action).Stopped() {
			odd = append(odd, action)
		}
	}
	slices.SortFunc(odd, func(a, b graph.Seq) int { return cmp.Or(cmp.Compare(q.Rank(a), q.Rank(b)), cmp.Compare(a, b)) })
	return odd
}

// examinedQueue is the queue at one revision, with the readings that a later one can use again.
type examinedQueue struct {
	revision int64
	actions  []graph.Seq
	queue    Queue
	readings map[graph.Seq]*reading
	size     int64
}

// NewestWaiting returns up to MaxQueue of the actions that wait for a person, oldest first.
func NewestWaiting(v *engine.View) (waiting []graph.Seq) {
	for state, actions := range v.ActionsByState(v.Now.UnixMicro()) {
		if state.Stopped() {
			waiting = append(waiting, actions[max(0, len(actions)-MaxQueue):]...)
		}
	}
	slices.SortFunc(waiting, func(a, b graph.Seq) int { return cmp.Compare(v.FirstVersion(a), v.FirstVersion(b)) })
	return waiting[max(0, len(waiting)-MaxQueue):]
}

// Waiting examines the actions that wait for a person.
func (s *Service) Waiting(ctx context.Context, caller memory.Caller) (Queue, error) {
	if err := memory.Viewers.Check(caller.Actor); err != nil {
		return nil, err
	}
	var last, next *examinedQueue
	var subjects []subject
	err := s.onIndex(ctx, caller, func(v *engine.View) (bool, error) {
		actions := slices.DeleteFunc(NewestWaiting(v), func(action graph.Seq) bool { return !hasPayload(v, action) })
		last = cmp.Or(engine.Beside[index](v).queue.Load(), &examinedQueue{})
		if last.revision == v.Revision() && slices.Equal(last.actions, actions) {
			next = last
			return false, nil
		}
		next = &examinedQueue{revision: v.Revision(), actions: actions, queue: Queue{}}
		subjects = lists.MapWith(v, actions, subjectOf)
		return len(actions) > 0, nil
	}, func(x *index) (err error) {
		if next.readings, err = s.readAll(ctx, caller, x, subjects, last.readings); err != nil {
			return err
		}
		compared, err := s.compareAll(ctx, caller, x, subjects, next.readings)
		if err != nil {
			return err
		}
		for i, c := range compared {
			next.queue[subjects[i].action] = c.summary()
			next.size += c.bytes()
		}
		x.queue.Store(next)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return next.queue, nil
}

func (c *comparison) summary() Summary {
	summary := Summary{Tool: c.tool, Findings: len(c.report.Findings)}
	if summary.Findings > 0 {
		summary.Sharpest = c.report.Findings[0].Sentence
		summary.Kind = c.report.Findings[0].Kind
	}
	if len(c.senders) > 0 {
		summary.Sender = c.senders[0].source
	}
	return summary
}
