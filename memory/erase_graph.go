package memory

import (
	"context"
	"errors"
	"time"

	"stale/memory/graph"
	"stale/memory/lists"
)

// erase adds an entry's erasure to the patches. Doing it twice does no harm, so an interrupted one starts again.
func (p *projector) erase(e erasure) error {
	if err := eraseEach(p, e.Sources, &p.patch.Erase.Sources); err != nil {
		return err
	}
	if err := eraseEach(p, e.Versions, &p.patch.Erase.Versions); err != nil {
		return err
	}
	if err := eraseEach(p, e.Things, &p.patch.Erase.Things); err != nil {
		return err
	}
	shortened := lists.Map(e.Reasons, func(left remainder) graph.Seq { return left.Version })
	if err := eraseEach(p, shortened, &p.patch.EraseNotes); err != nil {
		return err
	}
	return eraseEach(p, e.Marks, &p.patch.Erase.Marks)
}

func eraseEach[T any](p *projector, records []T, inPatch *[]T) error {
	for _, record := range records {
		if err := p.makeRoom(0); err != nil {
			return err
		}
		*inPatch = append(*inPatch, record)
	}
	return nil
}

// finishErasures brings the graph to the ledger, and clears what FalkorDB keeps beside the graph.
func (s *Service) finishErasures(ctx context.Context, workspace string) error {
	head, _, err := s.align(ctx, workspace, "")
	if err == nil {
		err = s.graphs.Scrub(ctx, workspace)
	}
	if err != nil {
		return err
	}
	return s.ledger.FinishErasures(ctx, workspace, head.Revision)
}

// ResumeErasures finishes each erasure that a crash or an outage cut short, in any workspace.
func (s *Service) ResumeErasures(ctx context.Context) error {
	workspaces, err := s.ledger.UnfinishedErasures(ctx)
	for _, workspace := range workspaces {
		err = errors.Join(err, s.finishErasures(ctx, workspace))
	}
	return err
}

// WatchErasures resumes erasures now and each minute, until the service is closed.
func (s *Service) WatchErasures() {
	s.watch(time.Minute, s.ResumeErasures, "an erasure may be unfinished")
}
