package ingest

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"strings"
	"time"

	"stale/memory"
	"stale/memory/lists"
	"stale/memory/reconcile"
)

// countTo is where the Inbox stops counting all messages.
const countTo = 10000

type Counts struct {
	Total, Waiting, Failed int
	// Attempts and Last only tell whether anything has happened.
	Attempts, Last int64
}

// Summary is a message as a list shows it, with only the start of its text.
type Summary struct {
	*reconcile.MessageRecord

	// Source is nil for a sender's own, until they have written something.
	Source   *memory.Source
	Outcomes map[reconcile.ClaimOutcome]int
}

// CountedQuiet is where a Summary counts the queued claims whose items are quiet.
const CountedQuiet reconcile.ClaimOutcome = "quiet"

type ListQuery struct {
	State reconcile.MessageState `json:"state,omitzero"`
	// Before is the Next of the page before.
	Before int64 `json:"cursor,omitzero"`
}

type List struct {
	memory.Listing

	Messages []*Summary
	Counts   Counts
}

// List returns messages newest first: all of them, those that wait, or those that failed.
func (s *Service) List(ctx context.Context, caller memory.Caller, in ListQuery) (*List, error) {
	if err := memory.MayRead(caller, in); err != nil {
		return nil, err
	}
	counts, err := s.store.CountMessages(ctx, caller.WorkspaceID, countTo)
	if err != nil {
		return nil, err
	}
	list := &List{Counts: counts}
	switch in.State {
	case reconcile.MessageWaiting:
		list.Total = counts.Waiting
	case reconcile.MessageFailed:
		list.Total = counts.Failed
	default:
		in.State = ""
		list.Total = counts.Total
		list.TotalIsFloor = counts.Total == countTo
	}
	list.Messages, err = s.store.Messages(
		ctx, caller.WorkspaceID, in.State, cmp.Or(in.Before, math.MaxInt64), memory.DefaultLimit+1,
	)
	if err != nil {
		return nil, err
	}
	if len(list.Messages) > memory.DefaultLimit {
		list.Messages = list.Messages[:memory.DefaultLimit]
		list.NextCursor = fmt.Sprint(list.Messages[memory.DefaultLimit-1].Number)
	}
	return list, s.nameSources(ctx, caller, list.Messages...)
}

func (s *Service) nameSources(ctx context.Context, caller memory.Caller, messages ...*Summary) error {
	ids := lists.Map(messages, func(message *Summary) string { return message.SourceID })
	sources, err := s.memory.Trust.SourcesByID(ctx, caller, ids)
	for _, message := range messages {
		message.Source = sources[message.SourceID]
	}
	return err
}

// ChangeToken returns a number that changes whenever anything that the Inbox shows does. The revision would not do,
// since a message can arrive or fail without a new one.
func (s *Service) ChangeToken(ctx context.Context, caller memory.Caller, _ struct{}) (int64, error) {
	revision, err := s.memory.Revision(ctx, caller)
	if err != nil {
		return 0, err
	}
	counts, err := s.store.CountMessages(ctx, caller.WorkspaceID, 0)
	return memory.ChangeToken(revision, counts), err
}

type Retry struct {
	// ID is empty for every message that failed.
	ID string `json:"id,omitzero"`
}

// Retry queues failed messages again, and returns how many.
func (s *Service) Retry(ctx context.Context, caller memory.Caller, in Retry) (count int, err error) {
	if err := memory.MayWrite(caller, in); err != nil {
		return 0, err
	}
	err = s.store.InTransaction(ctx, func(ctx context.Context) error {
		jobs, err := s.store.ReopenMessages(ctx, caller.WorkspaceID, in.ID)
		count = len(jobs)
		return cmp.Or(err, s.enqueue(ctx, jobs))
	})
	return count, err
}

// MakeFact settles a passage that a person picked because the reader missed it.
func (s *Service) MakeFact(
	ctx context.Context, caller memory.Caller, in reconcile.Passage,
) (*reconcile.ClaimReport, error) {
	return s.memory.Reconcile.AddPassage(ctx, caller, s.options.Reader, in)
}

// Submit is for a person who pastes or uploads. It waits a moment, so that a short message is done when its page is shown.
func (s *Service) Submit(ctx context.Context, caller memory.Caller, in Message) (Receipt, error) {
	if err := in.checkSubmitted(); err != nil {
		return Receipt{}, err
	}
	receipts, err := s.receive(ctx, caller, []Message{in}, true)
	if err != nil {
		return Receipt{}, err
	}
	// The message is stored, and its page shows its progress.
	_, _ = s.await(ctx, caller.WorkspaceID, receipts[0].ID, min(time.Second, s.options.Patience))
	return receipts[0], nil
}

func (in Message) checkSubmitted() error {
	var noSource, noText error
	if in.SourceID == "" {
		noSource = memory.FieldErrorf(memory.Invalid, "source_id",
			"Choose who says so. For an outsider, type their name and register them.")
	}
	if strings.TrimSpace(in.Text) == "" && len(in.Attachments) == 0 {
		noText = memory.FieldErrorf(memory.Invalid, "text", "Paste some text, or choose a file.")
	}
	return memory.Join(noSource, noText, memory.CheckFields(in))
}
