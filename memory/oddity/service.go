// Package oddity answers "is this call odd?" with what a careful clerk would look up: where each value came from, what
// trusted records have in its place, and how it compares with the calls that ran before. It counts and compares, gives
// no score, and decides nothing.
//
// Its index lies beside the snapshot. Readers extend it, so no write waits for it, and an erasure drops it.
package oddity

import (
	"context"
	"errors"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
)

// Service holds the operations. It is safe for concurrent use.
type Service struct {
	engine *engine.Engine
	// recent is how many of the newest calls and decisions, and of the newest senders, an index starts with.
	recent int
}

func New(e *engine.Engine) *Service { return &Service{engine: e, recent: 50_000} }

// index is all that a server has worked out about one workspace.
type index struct {
	// turn is held by whoever extends the history or the directory.
	turn      sync.Mutex
	history   history
	directory directory
	queue     atomic.Pointer[examinedQueue]
	// began is how many records the workspace had when the index was started.
	began atomic.Int64
}

// indexBeside starts the index again once the workspace has grown by much, so that it does not grow with history.
func (s *Service) indexBeside(v *engine.View) *index {
	const recordsForACall = 8
	records := int64(v.Totals().Total())
	x := engine.Beside[index](v)
	if began := x.began.Load(); began != 0 && records > began+recordsForACall*int64(s.recent) {
		engine.DropBeside(v, x)
		x = engine.Beside[index](v)
	}
	x.began.CompareAndSwap(0, records)
	return x
}

func (x *index) Bytes() int64 {
	size := x.history.size.Load() + x.directory.size.Load()
	if queue := x.queue.Load(); queue != nil {
		size += queue.size
	}
	return size
}

// errDropped means that an index was dropped while it was in use.
var errDropped = errors.New("the index of calls was dropped while it was read")

// readBeside reads the snapshot that an index lies beside, and fetches the texts that ask asks for.
func (s *Service) readBeside(ctx context.Context, caller memory.Caller, x *index, ask func(*engine.View)) error {
	return s.engine.ReadThen(ctx, caller, func(v *engine.View) error {
		if engine.Beside[index](v) != x {
			return errDropped
		}
		ask(v)
		return nil
	}, nil)
}

// onIndex calls pick on the snapshot, and then use on its index, which is at least as new. If pick reports false, it
// leaves the index alone. It starts again if the index is dropped meanwhile.
func (s *Service) onIndex(
	ctx context.Context, caller memory.Caller, pick func(*engine.View) (bool, error), use func(*index) error,
) (err error) {
	const attempts = 5
	for range attempts {
		var x *index
		var counts graph.Counts
		var needed bool
		err = s.engine.ReadThen(ctx, caller, func(v *engine.View) (err error) {
			x = s.indexBeside(v)
			counts = v.Totals().Counts
			needed, err = pick(v)
			return err
		}, nil)
		if err != nil || !needed {
			return err
		}
		if err = s.extend(ctx, caller, x, counts); err == nil {
			err = use(x)
		}
		if !errors.Is(err, errDropped) {
			break
		}
	}
	return err
}

func (s *Service) extend(ctx context.Context, caller memory.Caller, x *index, to graph.Counts) error {
	x.turn.Lock()
	defer x.turn.Unlock()
	if err := s.extendHistory(ctx, caller, x, to.Marks); err != nil {
		return err
	}
	return s.extendDirectory(ctx, caller, x, to.Sources)
}

// subject is an action to examine, as the snapshot has it.
type subject struct {
	action graph.Seq
	// decided is the mark that ran or rejected it. Only what happened before that is held against it.
	decided graph.MarkSeq
	states  []groundState
}

func subjectOf(v *engine.View, action graph.Seq) subject {
	s := subject{action: action, decided: math.MaxInt32, states: groundStates(v, action)}
	for _, mark := range []graph.Mark{v.LastMark(action, graph.Rejected), v.Execution(action)} {
		if mark.Seq != 0 {
			s.decided = mark.Seq
		}
	}
	return s
}

// subjectsAtOnce bounds the text that is held while many actions are read.
const subjectsAtOnce = 100

// readAll returns a reading of each subject. It reuses those of the known ones that are still good.
func (s *Service) readAll(
	ctx context.Context, caller memory.Caller, x *index, subjects []subject, known map[graph.Seq]*reading,
) (map[graph.Seq]*reading, error) {
	readings := map[graph.Seq]*reading{}
	var unread []subject
	for _, sub := range subjects {
		if r := known[sub.action]; r != nil && slices.Equal(r.states, sub.states) {
			readings[sub.action] = r
		} else {
			unread = append(unread, sub)
		}
	}
	for chunk := range slices.Chunk(unread, subjectsAtOnce) {
		texts := make([]memory.NodeText, len(chunk))
		grounds := make([][]ground, len(chunk))
		err := s.readBeside(ctx, caller, x, func(v *engine.View) {
			asked := map[graph.Seq]*fact{}
			for i, sub := range chunk {
				v.WithNodeText(sub.action, func(text memory.NodeText) { texts[i] = text })
				grounds[i] = askForGrounds(v, sub.states, asked)
			}
		})
		if err != nil {
			return nil, err
		}
		for i, sub := range chunk {
			readings[sub.action] = read(texts[i], sub.states, grounds[i])
		}
	}
	return readings, nil
}

// compareAll holds each subject's reading against the history, and answers in their order.
func (s *Service) compareAll(
	ctx context.Context, caller memory.Caller, x *index, subjects []subject, readings map[graph.Seq]*reading,
) ([]*comparison, error) {
	all := make([]*comparison, len(subjects))
	x.history.mu.RLock()
	for i, sub := range subjects {
		all[i] = compare(readings[sub.action], past{&x.history, sub.decided})
	}
	x.history.mu.RUnlock()
	if err := s.findLookAlikes(ctx, caller, x, all); err != nil {
		return nil, err
	}
	for _, c := range all {
		c.sortFindings()
	}
	return all, nil
}
