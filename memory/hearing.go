package memory

import (
	"context"
	"errors"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"stale/memory/calendar"
	"stale/memory/graph"
	"stale/memory/ingest/claims"
	"stale/memory/lists"
)

// The subject of these is a message's id. Count is that of the messages in the entry.
const (
	VerbIngested Verb = "message.ingested"
	// VerbWithdrawn ends what a message said before it was edited or deleted.
	VerbWithdrawn Verb = "message.withdrawn"
)

// ErrOvertaken means that someone else has settled claims of the message, so it must be read from the store again.
var ErrOvertaken = errors.New("the message has moved on since it was read")

// Hearing is a stored message whose claims are being settled, in order.
type Hearing struct {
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

	hearing    *Hearing
	searches   [][]string
	trusted    bool
	candidates []*candidate
	answers    map[string]claims.Match
	// echoes are those that an edit carried over with the claim.
	echoes []ClaimRecord
}

// NewHearing takes the claims that follow those already settled.
func NewHearing(message *MessageRecord, left []claims.Claim) *Hearing {
	h := &Hearing{Message: message}
	for i, claim := range left {
		h.left = append(h.left, &claimCase{
			ClaimRecord: ClaimRecord{
				Claim: claim, Message: message.ID, Position: message.ClaimsDone + i, SaidAt: message.SaidAt(), Author: message.Author, URL: message.URL,
			},
			hearing: h, searches: searchesFor(claim), answers: map[string]claims.Match{},
		})
	}
	return h
}

// Over reports whether there is nothing more for Hear to do.
func (h *Hearing) Over() bool { return h.Err != nil || len(h.left) == 0 }

// readersAtOnce bounds the calls that one round makes to a model at a time.
const readersAtOnce = 4

// Hear settles up to limit claims of messages that have one sender, in one ledger entry, and
// returns how many. The reader is asked before the workspace is locked, so a claim whose
// judgement is out of date by then is left for the next call. Whoever stored the messages
// checked the sender's role.
func (s *Service) Hear(ctx context.Context, workspace string, reader claims.Reader, hearings []*Hearing, limit int) (int, error) {
	return s.hear(ctx, hearings[0].Message.Sender.in(workspace), reader, hearings, limit)
}

func (s *Service) hear(ctx context.Context, caller Caller, reader claims.Reader, hearings []*Hearing, limit int) (int, error) {
	var sitting []docket
	var open []*claimCase
	for _, h := range hearings {
		if err := s.carryOver(ctx, caller, h); err != nil {
			return 0, err
		}
		// Each message gets a share, so that a long document does not hold up the short ones.
		next := h.left[:min(len(h.left), max(1, limit/len(hearings)))]
		sitting = append(sitting, docket{h, next})
		open = append(open, slices.DeleteFunc(slices.Clone(next), func(c *claimCase) bool { return c.Outcome != "" })...)
	}
	through, err := s.findCandidates(ctx, caller, open)
	if err != nil {
		return 0, err
	}
	judgeAll(ctx, reader, open)
	var decided *round
	_, err = s.write(ctx, &command{caller: caller, decide: func(d *draft) error {
		decided = &round{draft: d, reader: reader}
		return decided.run(sitting, through)
	}})
	if err != nil {
		return 0, err
	}
	return decided.advance(), nil
}

// docket is the part of a hearing that one round takes up.
type docket struct {
	*Hearing

	cases []*claimCase
}

// carryOver gives each claim that an edit left as it was the outcome that it had, a rejection included.
func (s *Service) carryOver(ctx context.Context, caller Caller, h *Hearing) error {
	if h.carried || h.picked || h.Message.Revision == 1 {
		return nil
	}
	earlier, err := s.ledger.EarlierClaims(ctx, caller.WorkspaceID, h.Message)
	if err != nil {
		return err
	}
	said, echoes := make(map[string]ClaimRecord, len(earlier)), map[claimPlace][]ClaimRecord{}
	var last time.Time
	for _, claim := range earlier {
		if claim.Position < 0 {
			echoes[claim.echoed()] = append(echoes[claim.echoed()], claim)
		} else {
			said[claim.Content] = claim
		}
		if claim.SaidAt.After(last) {
			last = claim.SaidAt
		}
	}
	for _, c := range h.left {
		if was, same := said[c.Content]; same && c.Confidence == was.Confidence {
			c.Outcome, c.Fact, c.Item, c.Source, c.SaidAt, c.Firm = was.Outcome, was.Fact, was.Item, was.Source, was.SaidAt, was.Firm
			for i, echo := range echoes[claimPlace{was.Message, was.Position}] {
				c.echoes = append(c.echoes, c.echo(i+1, echo))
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
			defer RecoverInto(&failures[i])
			failures[i] = c.judge(ctx, reader)
			return nil
		})
	}
	_ = group.Wait() // Each failure is its own message's.
	for i, c := range cases {
		if failures[i] != nil {
			c.hearing.Err = failures[i]
		}
	}
}

// FindMessage reads one stored revision of a message.
func (s *Service) FindMessage(ctx context.Context, caller Caller, id string) (*MessageRecord, error) {
	if err := admit(caller, anyone, ItemQuery{ID: id}); err != nil {
		return nil, err
	}
	message, err := s.ledger.Message(ctx, caller.WorkspaceID, id)
	if err == nil && message == nil {
		return nil, FieldErrorf(NotFound, "id", "There is no message %.80q in this workspace. The Inbox lists them all.", id)
	}
	return message, err
}

func (t NodeText) saidAt(written int64) int64 {
	if observed, _, err := calendar.ParsePeriod(t.ObservedAt); err == nil {
		return observed.UnixMicro()
	}
	return written
}

func seqsOf(facts []*candidate) []graph.Seq {
	return lists.Map(facts, func(fact *candidate) graph.Seq { return fact.seq })
}
