package review

import (
	"context"
	"errors"
	"time"

	"stale/memory"
	"stale/memory/background"
	"stale/memory/internal/engine"
	"stale/memory/internal/filing"
)

// Jobs finishes the upgrade from the first release when a server starts. If that fails, it tries again every hour.
func (s *Service) Jobs() []background.Job {
	return []background.Job{background.Periodic("quiet_old_items", time.Hour, s.QuietOldItems)}
}

// QuietOldItems takes out of the queue the first release's items that would be quiet if they were filed today.
func (s *Service) QuietOldItems(ctx context.Context) error {
	workspaces, err := s.store.WorkspacesToQuiet(ctx)
	for _, workspace := range workspaces {
		// It adds nothing to the ledger. The workspace's lock keeps anything from being built on a fact meanwhile.
		err = errors.Join(err, engine.Commit(ctx, s.engine, memory.Caller{WorkspaceID: workspace}, s.quietOldItems))
	}
	return err
}

func (s *Service) quietOldItems(tx *engine.Tx) error {
	items, err := s.store.WaitingItems(tx.Ctx, tx.Caller.WorkspaceID, "", false)
	if err != nil {
		return err
	}
	var quiet []string
	for _, item := range items {
		if item.Assignee == "" && filing.IsQuiet(tx.View, item.record()) {
			quiet = append(quiet, item.ID)
		}
	}
	return s.store.QuietItems(tx.Ctx, tx.Caller.WorkspaceID, quiet)
}
