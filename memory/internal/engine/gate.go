package engine

import (
	"context"
	"errors"
	"slices"

	"stale/memory"
	"stale/memory/graph"
)

// Exposure lists the actions that a view has given verdicts on, and says how much of the workspace the view held.
type Exposure struct {
	Actions []graph.Seq
	Seen    graph.Counts
	// Unfinished says that the view held only some parts of a large write.
	Unfinished bool
}

// expose notes actions whose verdict a recall under way could still overturn.
func (v *View) expose(actions ...graph.Seq) {
	if v.HasRecalls() && !v.Past {
		v.exposed = Exposure{append(v.exposed.Actions, actions...), v.Totals().Counts, v.Unfinished().Seq != 0}
	}
}

// errNotAwaited makes CommitGated wait for recalls again.
var errNotAwaited = errors.New("the action or a recall is newer than the wait for recalls")

// requireAwaited refuses an execution if its action was written, or a recall was started or changed, after the wait
// for recalls began.
func (tx *Tx) requireAwaited(awaited Exposure) error {
	marks := tx.Entry.Records.Marks
	if !tx.HasRecalls() || len(marks) == 0 {
		return nil
	}
	if !slices.Contains(awaited.Actions, marks[0].Version) {
		return errNotAwaited
	}
	for m := awaited.Seen.Marks + 1; m <= tx.Totals().Marks; m++ {
		if tx.Mark(m).Kind == graph.Noted {
			return errNotAwaited
		}
	}
	return nil
}

// CommitGated is the write that executes an action. It first waits at the gate for recalls that could block the
// actions. decide builds the answer before the commit, so that no later fault can hide an execution from its caller.
func (e *Engine) CommitGated(
	ctx context.Context, caller memory.Caller, actions func(*View) []graph.Seq, decide func(*Tx) (*memory.Node, error),
) (*memory.Node, error) {
	caller.Urgent = true
	for {
		// The wait comes first, because recalls cannot make progress while a write holds the head's lock.
		var awaited Exposure
		err := e.ReadThen(ctx, caller, func(v *View) error {
			v.expose(actions(v)...)
			awaited = v.exposed
			return nil
		}, nil)
		if err == nil {
			_, err = e.rules.Gate(ctx, caller, awaited)
		}
		if err != nil {
			return nil, err
		}
		var node *memory.Node
		_, err = e.write(ctx, &command{caller: caller, shared: true, decide: func(tx *Tx) (err error) {
			node, err = decide(tx)
			if err != nil {
				return err
			}
			return tx.requireAwaited(awaited)
		}})
		if err == nil {
			return node, nil
		}
		if !errors.Is(err, errNotAwaited) {
			return nil, err
		}
	}
}
