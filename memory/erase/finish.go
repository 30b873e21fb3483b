package erase

import (
	"context"
	"errors"
	"time"

	"stale/memory/background"
)

// finishErasures brings the graph to the ledger, and clears what FalkorDB keeps beside the graph.
func (s *Service) finishErasures(ctx context.Context, workspace string) error {
	head, err := s.engine.Scrub(ctx, workspace)
	if err != nil {
		return err
	}
	return s.store.FinishErasures(ctx, workspace, head.Revision)
}

// Resume finishes each erasure that a crash or an outage cut short, in any workspace.
func (s *Service) Resume(ctx context.Context) error {
	workspaces, err := s.store.UnfinishedErasures(ctx)
	for _, workspace := range workspaces {
		err = errors.Join(err, s.finishErasures(ctx, workspace))
	}
	return err
}

// Jobs resumes unfinished erasures when a server starts, and then every minute. It erases old text hourly.
func (s *Service) Jobs() []background.Job {
	return []background.Job{
		background.Periodic("resume_erasures", time.Minute, s.Resume),
		background.Periodic("expire_text", time.Hour, s.Expire),
	}
}
