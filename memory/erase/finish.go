package erase

import "context"
import "errors"
import "time"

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

// Watch resumes erasures now and each minute, until the service is closed.
func (s *Service) Watch() {
	s.engine.Watch(time.Minute, s.Resume, "an erasure may be unfinished")
}
