package runs

import (
	"context"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/runs/index"
)

// state is what a run's steps add up to. It is only a cache: any server can work it out from the steps.
type state struct {
	// steps counts those that have been applied, and lastStep is the id of the last.
	steps    int
	lastStep string

	exposure exposure
	// actions holds the step that last wrote an action, by the digest of its payload.
	actions map[int64]Step
	// asked holds the reads that the guard has asked for, and that have not succeeded since.
	asked map[int64]bool
	// shownAt holds, for each call, the number of the last step in which the model was shown its result.
	shownAt map[int64]int
	// memoryShownAt is the same for answers from memory, and shownNodes holds the nodes in them.
	memoryShownAt int
	shownNodes    map[graph.Seq]bool

	// texts holds all that values can come from, oldest first. The first indexed of them are in the index, under the
	// same numbers.
	texts   []text
	indexed int
	index   index.Index
	// unindexed holds the texts that come next in the index, if they were at hand when they were stored.
	unindexed []observed
	// current holds the positions in texts of each call's results that still count.
	current map[int64][]int
}

// text is a result, a message from the user, or a node from memory.
type text struct {
	step   int
	digest string
	// source is the id of the tool's or the user's source. node is set in its place for a node.
	source string
	node   graph.Seq
	// failed marks an error, which gives no trust. outdated marks a result whose call has a newer one.
	failed, outdated bool
}

func newState() state {
	return state{
		actions:    map[int64]Step{},
		asked:      map[int64]bool{},
		shownAt:    map[int64]int{},
		shownNodes: map[graph.Seq]bool{},
		current:    map[int64][]int{},
	}
}

func (s *state) apply(step Step) {
	s.steps = step.Number
	s.lastStep = step.ID
	s.exposure.add(step.Exposes...)
	switch step.Kind {
	case StepResult, StepUser:
		s.applyResult(step)
	case StepMemory:
		s.memoryShownAt = step.Number
		for _, node := range step.Versions {
			s.shownNodes[node] = true
			s.texts = append(s.texts, text{step: step.Number, node: node})
		}
	case StepAction:
		s.actions[step.Payload] = step
	case StepReread:
		for _, call := range step.Calls {
			s.asked[call] = true
		}
	case StepLost:
	}
}

func (s *state) applyResult(step Step) {
	delete(s.asked, step.Call)
	if step.Hidden {
		return
	}
	added := text{step: step.Number, digest: step.Digest, source: step.Reading.Own, failed: step.Failed}
	if step.Call == 0 {
		s.texts = append(s.texts, added)
		return
	}
	// The model may not have seen a result that the guard asked for, so it may still act on the one before.
	if !step.Reread {
		s.shownAt[step.Call] = step.Number
	}
	var current []int
	isRepeat := false
	for _, at := range s.current[step.Call] {
		earlier := &s.texts[at]
		if earlier.digest == step.Digest {
			isRepeat = true
			earlier.step = step.Number
		} else if !step.Reread {
			earlier.outdated = true
			continue
		}
		current = append(current, at)
	}
	if !isRepeat {
		current = append(current, len(s.texts))
		s.texts = append(s.texts, added)
	}
	s.current[step.Call] = current
}

func (s *state) bytes() int {
	const fixed, perStep = 1024, 300
	return fixed + perStep*s.steps + s.index.Bytes()
}

// stepsAtOnce bounds the steps that are read in one query.
const stepsAtOnce = 2000

// catchUp applies the steps that a run has, and the state lacks.
func (s *state) catchUp(ctx context.Context, store Store, run Stored) error {
	for s.lastStep != run.LastStep {
		// The last known step is read again, since a restored database may have another in its place.
		steps, err := store.RunSteps(ctx, run.ID, max(0, s.steps-1), stepsAtOnce)
		if err != nil {
			return err
		}
		if s.steps > 0 && (len(steps) == 0 || steps[0].ID != s.lastStep) {
			*s = newState()
			continue
		}
		if s.steps > 0 {
			steps = steps[1:]
		}
		for _, step := range steps {
			s.apply(step)
		}
		// Another request may have brought the state past the run as it was read.
		if s.steps >= run.Steps {
			return nil
		}
		if len(steps) == 0 {
			return memory.Internalf("run %s lacks step %d", run.ID, s.steps+1)
		}
	}
	return nil
}

const (
	// stateBudget is the memory, in bytes, that states may hold before those of idle runs are dropped.
	stateBudget = 128 << 20
	// Only past stateCeiling is a run dropped that is not idle. A long one takes seconds to read again, and one that
	// fills the budget by itself would pay that after every call of another run.
	stateCeiling = 4 * stateBudget
	idleAfter    = 10 * time.Minute
)

// states holds the states of the runs that were used last.
type states struct {
	mu    sync.Mutex
	byRun *simplelru.LRU[string, *cachedState]
	bytes int
}

type cachedState struct {
	mu sync.Mutex
	state

	// counted is its share of states.bytes. states.mu guards it, and usedAt.
	counted int
	usedAt  time.Time
}

func newStates() *states {
	all := &states{}
	const maxRuns = 100_000
	// NewLRU fails only for a size below 1.
	all.byRun, _ = simplelru.NewLRU(maxRuns, func(_ string, dropped *cachedState) { all.bytes -= dropped.counted })
	return all
}

// use calls do with a run's state, which nobody else uses meanwhile. do must not wait for a write, since a write may be
// waiting for the state.
func (all *states) use(run string, do func(*state) error) error {
	all.mu.Lock()
	cached, known := all.byRun.Get(run)
	if !known {
		cached = &cachedState{state: newState()}
		all.byRun.Add(run, cached)
	}
	cached.usedAt = time.Now()
	all.mu.Unlock()

	cached.mu.Lock()
	defer cached.mu.Unlock()
	err := do(&cached.state)
	all.keepToBudget(run, cached)
	return err
}

func (all *states) keepToBudget(run string, used *cachedState) {
	all.mu.Lock()
	defer all.mu.Unlock()
	if kept, _ := all.byRun.Get(run); kept != used {
		return
	}
	all.bytes += used.bytes() - used.counted
	used.counted = used.bytes()
	for all.bytes > stateBudget && all.byRun.Len() > 1 {
		if _, oldest, _ := all.byRun.GetOldest(); all.bytes <= stateCeiling && time.Since(oldest.usedAt) < idleAfter {
			return
		}
		all.byRun.RemoveOldest()
	}
}

// withRun reads one of the caller's runs, which need not have started, and calls do with its state.
func (s *Service) withRun(ctx context.Context, caller memory.Caller, name string, do func(Stored, *state) error) error {
	id := runID(caller.WorkspaceID, caller.Source, name)
	run, err := s.store.Run(ctx, caller.WorkspaceID, id)
	if err != nil {
		return err
	}
	run.ID = id
	run.Agent = caller.Source
	run.Name = name
	return s.states.use(id, func(known *state) error {
		if err := known.catchUp(ctx, s.store, run); err != nil {
			return err
		}
		return do(run, known)
	})
}
