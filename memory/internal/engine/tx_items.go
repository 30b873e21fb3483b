package engine

import (
	"context"
	"slices"

	"stale/memory"
	"stale/memory/lists"
)

// LoadItem reads one review item.
func (tx *Tx) LoadItem(id string) (memory.ItemRecord, error) {
	return tx.engine.FindItem(tx.Ctx, tx.Caller, id)
}

// LoadItems reads review items, in the order of ids and without repeats.
func (tx *Tx) LoadItems(ids []string) ([]memory.ItemRecord, error) {
	return tx.engine.FindItems(tx.Ctx, tx.Caller, ids)
}

// WaitingItemID returns the id of the waiting item that has a fingerprint, or "" if there is none.
// It also finds an item that this write has added.
func (tx *Tx) WaitingItemID(fingerprint string) (string, error) {
	if id := tx.newItems[fingerprint]; id != "" {
		return id, nil
	}
	stored, err := tx.engine.ledger.PendingItem(tx.Ctx, tx.Caller.WorkspaceID, fingerprint)
	if err != nil || stored == nil {
		return "", err
	}
	return stored.ID, nil
}

// AddItem stores a new review item when the write commits.
func (tx *Tx) AddItem(item memory.ItemRecord) {
	if tx.newItems == nil {
		tx.newItems = map[string]string{}
	}
	tx.newItems[item.Fingerprint] = item.ID
	tx.OnCommit(func(ctx context.Context) error {
		return tx.engine.ledger.AddItem(ctx, tx.Caller.WorkspaceID, item)
	})
}

// SaveItems stores the new status of review items when the write commits.
func (tx *Tx) SaveItems(items ...memory.ItemRecord) {
	tx.OnCommit(func(ctx context.Context) error {
		return tx.engine.ledger.SaveItems(ctx, tx.Caller.WorkspaceID, items)
	})
}

// RaiseItems puts quiet items in the queue when the write commits. Doing so twice changes nothing, so commands that
// share a commit may each do it.
func (tx *Tx) RaiseItems(ids []string) {
	tx.OnCommit(func(ctx context.Context) error {
		return tx.engine.ledger.RaiseItems(ctx, tx.Caller.WorkspaceID, ids, tx.Entry.Revision)
	})
}

// FindItem reads one review item, and returns a not-found error if there is none.
func (e *Engine) FindItem(ctx context.Context, caller memory.Caller, id string) (memory.ItemRecord, error) {
	record, err := e.ledger.Item(ctx, caller.WorkspaceID, id)
	if err != nil {
		return memory.ItemRecord{}, err
	}
	if record == nil {
		return memory.ItemRecord{}, noSuchItem(id)
	}
	return *record, nil
}

// FindItems reads review items, in the order of ids and without repeats.
func (e *Engine) FindItems(ctx context.Context, caller memory.Caller, ids []string) ([]memory.ItemRecord, error) {
	ids = lists.Distinct(slices.Clone(ids))
	found, err := e.ledger.ItemsByID(ctx, caller.WorkspaceID, ids)
	if err != nil {
		return nil, err
	}
	byID := make(map[string]int, len(found))
	for i, item := range found {
		byID[item.ID] = i
	}
	items := make([]memory.ItemRecord, len(ids))
	for i, id := range ids {
		at, known := byID[id]
		if !known {
			return nil, noSuchItem(id)
		}
		items[i] = found[at]
	}
	return items, nil
}

func noSuchItem(id string) error {
	return memory.FieldErrorf(
		memory.NotFound, "id",
		"There is no review item %.80q in this workspace. List the review queue to find its id.", id,
	)
}
