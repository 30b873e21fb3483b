package reconcile

import (
	"context"
	"errors"
	"slices"
	"time"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/ingest/claims"
	"stale/memory/internal/engine"
	"stale/memory/internal/fulltext"
)

// A ledger entry with one of these verbs has a message's id as its subject, and counts the messages in it.
const (
	VerbIngested memory.Verb = "message.ingested"
	// VerbWithdrawn ends what a message said before it was edited or deleted.
	VerbWithdrawn memory.Verb = "message.withdrawn"
)

// ErrOvertaken means that someone else has settled claims of the message, so it must be read from the store again.
var ErrOvertaken = errors.New("the message has moved on since it was read")

// Reconciliation is a stored message whose claims are being settled, in order.
type Reconciliation struct {
	Message *MessageRecord
	// Err is why it cannot go on.
	Err error

	left []*claimCase
	// picked marks a passage that a reviewer chose from a message that is done.
	picked bool
	// prepared says that what the message said before has been read.
	prepared bool
	// origins holds the facts that the message says, and those that only its earlier versions did.
	origins map[graph.Seq]claims.Origin
}

// claimCase is a claim with all that is learned while it is settled: its candidates from the search index, and
// the judgement of the reader.
type claimCase struct {
	ClaimRecord
	judgement

	reconciliation *Reconciliation
	searches       [][]string
	trusted        bool
	candidates     []*candidate
	answers        map[string]claims.Match
	// subject holds the search terms of the names that it gives a figure of, if it does no more than that.
	subject []string
	// nearest holds the facts that were found by the claim's meaning.
	nearest []graph.Seq
	// extraOutcomes are those that an edit carried over with the claim.
	extraOutcomes []ClaimRecord
}

// Begin starts to reconcile a message. left holds its claims that are not settled yet.
func Begin(message *MessageRecord, left []claims.Claim) *Reconciliation {
	rec := &Reconciliation{Message: message, origins: map[graph.Seq]claims.Origin{}}
	for i, claim := range left {
		claim.Today = message.ReceivedAt
		rec.left = append(rec.left, &claimCase{
			ClaimRecord: ClaimRecord{
				Claim:    claim,
				Message:  message.ID,
				Position: message.ClaimsDone + i,
				SaidAt:   message.SaidAt(),
				Author:   message.Author,
				URL:      message.URL,
			},
			reconciliation: rec, searches: searchesFor(claim), answers: map[string]claims.Match{},
			subject: fulltext.Terms(claims.SubjectOfFigure(claim)),
		})
	}
	return rec
}

// Over reports whether there is nothing more for Reconcile to do.
func (rec *Reconciliation) Over() bool { return rec.Err != nil || len(rec.left) == 0 }

// Reconcile settles up to limit claims of messages that have one sender, in one ledger entry, and
// returns how many. The reader is asked before the workspace is locked, so a claim whose
// judgement is out of date by then is left for the next call. Whoever stored the messages
// checked the sender's role.
func (s *Service) Reconcile(
	ctx context.Context, workspace string, reader claims.Reader, reconciliations []*Reconciliation, limit int,
) (int, error) {
	return s.reconcile(ctx, reconciliations[0].Message.Sender.in(workspace), reader, reconciliations, limit)
}

func (s *Service) reconcile(
	ctx context.Context, caller memory.Caller, reader claims.Reader, reconciliations []*Reconciliation, limit int,
) (int, error) {
	var parts []messageClaims
	var open []*claimCase
	for _, rec := range reconciliations {
		if err := s.prepare(ctx, caller, rec); err != nil {
			return 0, err
		}
		// Each message gets a share, so that a long document does not hold up the short ones.
		next := rec.left[:min(len(rec.left), max(1, limit/len(reconciliations)))]
		parts = append(parts, messageClaims{rec, next})
		open = append(open, slices.DeleteFunc(slices.Clone(next), func(c *claimCase) bool { return c.Outcome != "" })...)
	}
	through, err := s.findCandidates(ctx, caller, open)
	if err != nil {
		return 0, err
	}
	judgeAll(ctx, reader, open)
	var decided *batch
	err = engine.Commit(ctx, s.engine, caller, func(tx *engine.Tx) error {
		decided = &batch{Tx: tx, service: s, reader: reader}
		return decided.run(parts, through)
	})
	if err != nil {
		return 0, err
	}
	return decided.advance(), nil
}

// messageClaims holds the claims of one message that a batch takes up.
type messageClaims struct {
	*Reconciliation

	cases []*claimCase
}

func (s *Service) prepare(ctx context.Context, caller memory.Caller, rec *Reconciliation) error {
	if rec.prepared {
		return nil
	}
	if err := s.carryOver(ctx, caller, rec); err != nil {
		return err
	}
	err := s.recallOwnFacts(ctx, caller, rec)
	rec.prepared = err == nil
	return err
}

// carryOver gives each claim that an edit left as it was the outcome that it had, a rejection included.
func (s *Service) carryOver(ctx context.Context, caller memory.Caller, rec *Reconciliation) error {
	if rec.picked || rec.Message.Revision == 1 {
		return nil
	}
	earlier, err := s.store.EarlierClaims(ctx, caller.WorkspaceID, rec.Message)
	if err != nil {
		return err
	}
	said := make(map[string]ClaimRecord, len(earlier))
	extras := map[claimPlace][]ClaimRecord{}
	var last time.Time
	for _, claim := range earlier {
		if claim.Position < 0 {
			extras[claim.mainOutcome()] = append(extras[claim.mainOutcome()], claim)
		} else {
			said[claim.Content] = claim
		}
		if rec.Message.FileName != "" && claim.Outcome != ClaimConfirmed {
			rec.origins[claim.supports()] = claims.EarlierVersion
		}
		if claim.SaidAt.After(last) {
			last = claim.SaidAt
		}
	}
	for _, c := range rec.left {
		if was, same := said[c.Content]; same && c.Confidence == was.Confidence {
			rec.origins[was.supports()] = claims.SameMessage
			c.Outcome = was.Outcome
			c.Fact = was.Fact
			c.Item = was.Item
			c.Source = was.Source
			c.SaidAt = was.SaidAt
			c.Firm = was.Firm
			for i, extra := range extras[claimPlace{was.Message, was.Position}] {
				c.extraOutcomes = append(c.extraOutcomes, c.extraOutcome(i+1, extra))
			}
		} else if c.SaidAt.Before(last) {
			// The original may count from when it arrived, and its own edit cannot be older.
			c.SaidAt = last
		}
	}
	return nil
}
