// Package ledger is the stored format: the chain of entries, and the contracts of the two stores that hold it.
package ledger

import (
	"context"
	"time"

	"stale/memory"
)

// EventFilter selects entries. Its zero fields select all.
type EventFilter struct {
	Actor string
	// Revisions is in ascending order. It selects none when it is empty but not nil.
	Revisions []int64
	// Since is the first revision that is selected, and Until the first that no longer is.
	Since, Until int64
	// Before and Limit cut a page from those that are selected, and do not change their count.
	Before int64
	Limit  int
	// Uncounted spares a count whose cost grows with the ledger.
	Uncounted bool
	// CountLimit, unless it is zero, is where the count of an actor's entries stops.
	CountLimit int
}

// Store is what the engine needs of Postgres: each workspace's chain of entries, and what is decided with them.
type Store interface {
	Archive

	ItemsByID(ctx context.Context, workspace string, ids []string) ([]memory.ItemRecord, error)
	AddItem(ctx context.Context, workspace string, item memory.ItemRecord) error
	// RaiseItems puts in the queue those of the items that are quiet.
	RaiseItems(ctx context.Context, workspace string, ids []string, revision int64) error
	// SaveItems stores each item's Status, Fact, Closed, Result and Quiet.
	SaveItems(ctx context.Context, workspace string, items []memory.ItemRecord) error
	// Item and PendingItem return nil when there is none.
	Item(ctx context.Context, workspace, id string) (*memory.ItemRecord, error)
	PendingItem(ctx context.Context, workspace, fingerprint string) (*memory.ItemRecord, error)
	Head(ctx context.Context, workspace string) (memory.Head, error)
	// Append locks the head, calls decide and commits the entries it returns. Every call to
	// the store with the context that decide receives joins that transaction.
	Append(
		ctx context.Context, workspace string,
		decide func(context.Context, memory.Head, memory.Settings) ([]Entry, error),
	) error
	// Entries returns the next few entries of those after one revision and up to another.
	Entries(ctx context.Context, workspace string, after, through int64) ([]Entry, error)
	// Events returns matching entries newest first, and how many match in all.
	Events(ctx context.Context, workspace string, filter EventFilter) ([]*memory.Event, int, error)
	// RevisionAt returns the last revision written by a time, or zero.
	RevisionAt(ctx context.Context, workspace string, at time.Time) (int64, error)
	// StageParts keeps the parts of a large write, numbered from zero. An erasure drops all that are staged.
	StageParts(ctx context.Context, workspace, plan string, parts [][]byte) error
	StagedPart(ctx context.Context, workspace, plan string, number int) ([]byte, error)
	DropParts(ctx context.Context, workspace, plan string) error
	// DropAbandonedParts drops those that were staged over a day ago. No write may be unfinished.
	DropAbandonedParts(ctx context.Context, workspace string) error
	// ErasedSince reports whether an entry after a revision is an erasure.
	ErasedSince(ctx context.Context, workspace string, revision int64) (bool, error)
	// Exclusively runs do while no other process is doing so for the workspace.
	Exclusively(ctx context.Context, workspace string, do func() error) error
	Settings(ctx context.Context, workspace string) (memory.Settings, error)
}
