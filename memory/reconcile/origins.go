package reconcile

import (
	"context"
	"slices"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/ingest/claims"
	"stale/memory/internal/engine"
)

// originOf says where a fact was said, as seen from this message.
func (rec *Reconciliation) originOf(v *engine.View, fact graph.Seq) claims.Origin {
	origin, known := rec.origins[fact]
	switch {
	case known:
		return origin
	case v.From(fact) == v.FindSource(rec.Message.SourceID) && !rec.Message.standsApart():
		return claims.SameThread
	}
	return claims.Elsewhere
}

// standsApart reports whether a message is a file or has a subject line. Such a one does not carry on from whatever its
// source said last, as a line of chat does.
func (m *MessageRecord) standsApart() bool { return m.FileName != "" || claims.HasSubjectLine(m.Text) }

// recallOwnFacts finds the facts of a message that an earlier attempt left half settled.
func (s *Service) recallOwnFacts(ctx context.Context, caller memory.Caller, rec *Reconciliation) error {
	if rec.picked || rec.Message.ClaimsDone == 0 {
		return nil
	}
	settled, err := s.store.MessageClaims(ctx, caller.WorkspaceID, rec.Message.ID, 0, rec.Message.ClaimsDone)
	for _, claim := range settled {
		rec.origins[claim.supports()] = claims.SameMessage
	}
	return err
}

// siftedAtOnce bounds the claims that are looked up together.
const siftedAtOnce = 128

// Sift leaves out the claims that were said in passing and bear on no fact.
func (s *Service) Sift(
	ctx context.Context, workspace string, reader claims.Reader, message *MessageRecord, found []claims.Claim,
) ([]claims.Claim, error) {
	rec := Begin(message, found)
	passing := slices.DeleteFunc(slices.Clone(rec.left), func(c *claimCase) bool { return !c.InPassing })
	for cases := range slices.Chunk(passing, siftedAtOnce) {
		if _, err := s.findCandidates(ctx, message.Sender.in(workspace), cases); err != nil {
			return nil, err
		}
		judgeAll(ctx, reader, cases)
	}
	var kept []claims.Claim
	for _, c := range rec.left {
		if !c.InPassing || c.relation != claims.Add {
			kept = append(kept, c.Claim)
		}
	}
	return kept, rec.Err
}
