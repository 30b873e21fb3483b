package reconcile

import (
	"context"
	"errors"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/ingest/claims"
	"stale/memory/internal/engine"
	"stale/memory/lists"
)

// The subject of these is a message's id. Count is that of the messages in the entry.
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
	picked  bool
	carried bool
}

// claimCase is a claim on its way from the index, past the reader, to the ledger.
type claimCase struct {
	ClaimRecord
	judgement

	reconciliation *Reconciliation
	searches       [][]string
	trusted        bool
	candidates     []*candidate
	answers        map[string]claims.Match
	// extraOutcomes are those that an edit carried over with the claim.
	extraOutcomes []ClaimRecord
}

// Begin takes the claims that follow those already settled.
func Begin(message *MessageRecord, left []claims.Claim) *Reconciliation {
	h := &Reconciliation{Message: message}
	for i, claim := range left {
		h.left = append(h.left, &claimCase{
			ClaimRecord: ClaimRecord{
				Claim:    claim,
				Message:  message.ID,
				Position: message.ClaimsDone + i,
				SaidAt:   message.SaidAt(),
				Author:   message.Author,
				URL:      message.URL,
			},
			reconciliation: h, searches: searchesFor(claim), answers: map[string]claims.Match{},
		})
	}
	return h
}

// Over reports whether there is nothing more for Hear to do.
func (h *Reconciliation) Over() bool { return h.Err != nil || len(h.left) == 0 }

// readersAtOnce bounds the calls that one round makes to a model at a time.
const readersAtOnce = 4

// Reconcile settles up to limit claims of messages that have one sender, in one ledger entry, and
// returns how many. The reader is asked before the workspace is locked, so a claim whose
// judgement is out of date by then is left for the next call. Whoever stored the messages
// checked the sender's role.
func (s *Service) Reconcile(
	ctx context.Context, workspace string, reader claims.Reader, hearings []*Reconciliation, limit int,
) (int, error) {
	return s.reconcile(ctx, hearings[0].Message.Sender.in(workspace), reader, hearings, limit)
}

func (s *Service) reconcile(
	ctx context.Context, caller memory.Caller, reader claims.Reader, hearings []*Reconciliation, limit int,
) (int, error) {
	var sitting []messageClaims
	var open []*claimCase
	for _, h := range hearings {
		if err := s.carryOver(ctx, caller, h); err != nil {
			return 0, err
		}
		// Each message gets a share, so that a long document does not hold up the short ones.
		next := h.left[:min(len(h.left), max(1, limit/len(hearings)))]
		sitting = append(sitting, messageClaims{h, next})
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
		return decided.run(sitting, through)
	})
	if err != nil {
		return 0, err
	}
	return decided.advance(), nil
}

// messageClaims is the part of a hearing that one round takes up.
type messageClaims struct {
	*Reconciliation

	cases []*claimCase
}

// carryOver gives each claim that an edit left as it was the outcome that it had, a rejection included.
func (s *Service) carryOver(ctx context.Context, caller memory.Caller, h *Reconciliation) error {
	if h.carried || h.picked || h.Message.Revision == 1 {
		return nil
	}
	earlier, err := s.store.EarlierClaims(ctx, caller.WorkspaceID, h.Message)
	if err != nil {
		return err
	}
	said := make(map[string]ClaimRecord, len(earlier))
	echoes := map[claimPlace][]ClaimRecord{}
	var last time.Time
	for _, claim := range earlier {
		if claim.Position < 0 {
			echoes[claim.mainOutcome()] = append(echoes[claim.mainOutcome()], claim)
		} else {
			said[claim.Content] = claim
		}
		if claim.SaidAt.After(last) {
			last = claim.SaidAt
		}
	}
	for _, c := range h.left {
		if was, same := said[c.Content]; same && c.Confidence == was.Confidence {
			c.Outcome = was.Outcome
			c.Fact = was.Fact
			c.Item = was.Item
			c.Source = was.Source
			c.SaidAt = was.SaidAt
			c.Firm = was.Firm
			for i, echo := range echoes[claimPlace{was.Message, was.Position}] {
				c.extraOutcomes = append(c.extraOutcomes, c.extraOutcome(i+1, echo))
			}
		} else if c.SaidAt.Before(last) {
			// The original may count from when it arrived, and its own edit cannot be older.
			c.SaidAt = last
		}
	}
	h.carried = true
	return nil
}

func judgeAll(ctx context.Context, reader claims.Reader, cases []*claimCase) {
	failures := make([]error, len(cases))
	var group errgroup.Group
	group.SetLimit(readersAtOnce)
	for i, c := range cases {
		group.Go(func() error {
			defer memory.RecoverInto(&failures[i])
			failures[i] = c.judge(ctx, reader)
			return nil
		})
	}
	_ = group.Wait() // Each failure is its own message's.
	for i, c := range cases {
		if failures[i] != nil {
			c.reconciliation.Err = failures[i]
		}
	}
}

// FindMessage reads one stored revision of a message.
func (s *Service) FindMessage(ctx context.Context, caller memory.Caller, id string) (*MessageRecord, error) {
	if err := memory.Authorize(caller, memory.Viewers, memory.IDQuery{ID: id}); err != nil {
		return nil, err
	}
	message, err := s.store.Message(ctx, caller.WorkspaceID, id)
	if err == nil && message == nil {
		return nil, memory.FieldErrorf(
			memory.NotFound, "id", "There is no message %.80q in this workspace. The Inbox lists them all.", id,
		)
	}
	return message, err
}

func seqsOf(facts []*candidate) []graph.Seq {
	return lists.Map(facts, func(fact *candidate) graph.Seq { return fact.seq })
}
