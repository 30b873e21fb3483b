package engine

import (
	"context"
	"slices"

	"stale/memory"
)

// Preview decides a write and stores nothing. It does not lock the workspace, so other writes go on, and decide does
// not see them. decide holds the snapshot's read lock: it must do its I/O inside Tx.Unlocked, and call Tx.Yield often.
// It may run more than once.
func (e *Engine) Preview(ctx context.Context, caller memory.Caller, decide func(*Tx) error) error {
	settings, err := e.ledger.Settings(ctx, caller.WorkspaceID)
	if err != nil {
		return err
	}
	return e.ReadThen(ctx, caller, func(v *View) error {
		v.Graph = v.Pinned()
		tx := newTx(ctx, v, memory.Head{Revision: v.Revision(), Totals: v.Totals()}, settings, nil)
		tx.readLock = e.workspace(caller.WorkspaceID).mu.RLocker()
		return decide(tx)
	}, nil)
}

// Unlocked runs work that does not touch the snapshot. In a preview, other writes can finish meanwhile.
func (tx *Tx) Unlocked(work func() error) error {
	if tx.readLock != nil {
		tx.readLock.Unlock()
		defer tx.readLock.Lock()
	}
	return work()
}

// Yield lets a write that is waiting for a preview go ahead, and meanwhile makes room for more records. It costs next
// to nothing if neither is needed.
func (tx *Tx) Yield() {
	_ = tx.Unlocked(func() error {
		// Moving a long list takes tens of milliseconds, which is better spent without the lock.
		makeRoom(&tx.Entry.Records.Marks)
		makeRoom(&tx.Entry.Records.Versions)
		makeRoom(&tx.Entry.Versions)
		return nil
	})
}

// spareRoom is how many more records Yield keeps room for. A reservation includes it, or Yield would copy the whole
// list just as it fills.
const spareRoom = 64

func makeRoom[T any](list *[]T) {
	const long = 4096
	if len(*list) >= long {
		*list = slices.Grow(*list, spareRoom)
	}
}

// ReserveVersions makes room for so many more versions at once, which saves copying the lists as they grow.
func (tx *Tx) ReserveVersions(count int) {
	tx.Entry.Records.Versions = slices.Grow(tx.Entry.Records.Versions, count+spareRoom)
	tx.Entry.Versions = slices.Grow(tx.Entry.Versions, count+spareRoom)
}

// ReserveMarks does the same for marks.
func (tx *Tx) ReserveMarks(count int) {
	tx.Entry.Records.Marks = slices.Grow(tx.Entry.Records.Marks, count+spareRoom)
}
