package engine

import (
	"context"

	"stale/memory"
)

// Answer builds an operation's result once its change is visible.
type Answer[T any] func(*View) T

// Op tells Write who may make a write, which input to validate, and whether the write may share a commit.
type Op struct {
	Who    memory.Permission
	Input  any
	Shared bool
	// Urgent is for a write that can stop an action, and so must not wait while claims go ahead. A shared one is too.
	Urgent bool
}

// Write authorizes and commits a change, and then builds its answer. decide sees the newest view, and no other write
// that matters to it can happen until its entry is committed. It may do I/O, and may run more than once.
func Write[T any](
	ctx context.Context, e *Engine, caller memory.Caller, op Op, decide func(*Tx) (Answer[T], error),
) (T, error) {
	var none T
	if err := memory.Authorize(caller, op.Who, op.Input); err != nil {
		return none, err
	}
	caller.Urgent = caller.Urgent || op.Urgent || op.Shared
	var build Answer[T]
	var last *Tx
	head, err := e.write(ctx, &command{caller: caller, shared: op.Shared, decide: func(tx *Tx) (err error) {
		last = tx
		build, err = decide(tx)
		if err != nil {
			return err
		}
		return tx.requireApprover()
	}})
	if err != nil {
		return none, err
	}
	ctx, caller = atHead(ctx, caller, head)
	result, err := Read(ctx, e, caller, func(v *View) (T, error) { return build(v), nil })
	if err != nil && last.Entry.Verb != "" {
		return none, recordedButUnread(err)
	}
	return result, err
}

func recordedButUnread(cause error) error {
	return memory.Recorded(
		"The change is recorded and will take effect, but Stale could not read it back. "+
			"Do not send it again; read it once the stores answer.",
		cause,
	)
}

// Commit is a write with no answer, for work that was authorized when it was stored. It checks no permission.
func Commit(ctx context.Context, e *Engine, caller memory.Caller, decide func(*Tx) error) error {
	_, err := e.write(ctx, &command{caller: caller, decide: decide})
	return err
}

// Record runs do, and logs what it returns, in one transaction under the workspace's lock.
// Calls to the store with do's context join that transaction, and an error undoes them.
// Whoever calls Record decides who may: it checks no permission.
func (e *Engine) Record(
	ctx context.Context, caller memory.Caller, do func(context.Context) (memory.LoggedChange, error),
) error {
	return Commit(ctx, e, caller, func(tx *Tx) error {
		tx.Record("pending", "", 1, "")
		tx.OnCommit(func(ctx context.Context) error {
			change, err := do(ctx)
			if err != nil {
				return err
			}
			if change.NewAgent != nil {
				tx.EnsureSource(*change.NewAgent)
			}
			tx.Record(change.Verb, change.Subject, 1, change.Note)
			return memory.CheckFields(change)
		})
		return nil
	})
}
