package ingest

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"stale/memory"
	"stale/memory/ingest/claims"
	"stale/memory/ingest/confine"
	"stale/memory/ingest/files"
	"stale/memory/ingest/model"
	"stale/memory/ledger"
	"stale/memory/lists"
	"stale/memory/reconcile"
)

// maxAttempts is how often a message is tried before a person must retry it: for about a quarter of an hour.
const maxAttempts = 10

// Process takes a message as far as it can go, and records a failure with the message. It
// returns how long to wait before trying again, and an error only if it could not record that.
// If the message is being processed here already, it waits for that to end first.
func (s *Service) Process(ctx context.Context, job Job) (again time.Duration, err error) {
	for done := false; !done; {
		_, _, _ = s.processing.Do(job.Message, func() (any, error) {
			again, err = s.processWarily(ctx, job)
			done = true
			return nil, nil
		})
	}
	return again, err
}

// hurry starts on a short message at once, without waiting for its job to be announced and fetched. The job remains,
// in case this fails. It does so only for the built-in rules, since jobs are what limits the calls to a model.
func (s *Service) hurry(job Job) {
	if s.hurries.Load() && job.Urgent && !job.Heavy {
		s.running.Go(func() { _, _ = s.Process(s.life, job) })
	}
}

func (s *Service) process(ctx context.Context, job Job) (time.Duration, error) {
	defer s.wake(job.Message)
	for {
		message, err := s.store.Message(ctx, job.Workspace, job.Message)
		if err != nil || message == nil || message.State != reconcile.MessageWaiting {
			return 0, err
		}
		err = s.work(ctx, job.Workspace, message)
		switch {
		case err == nil:
			return 0, nil
		case errors.Is(ctx.Err(), context.Canceled):
			return s.options.Backoff, nil
		case !errors.Is(err, reconcile.ErrOvertaken):
			return s.fail(context.WithoutCancel(ctx), job, err)
		}
	}
}

func (s *Service) work(ctx context.Context, workspace string, message *reconcile.MessageRecord) (err error) {
	// One bad file must not end the process.
	defer memory.RecoverInto(&err)
	var left []claims.Claim
	if !message.Replaced {
		left, err = s.claimsLeft(ctx, workspace, message)
		if err != nil {
			return err
		}
	}
	if len(left) > 0 {
		err := s.settle(ctx, workspace, reconcile.Begin(message, left))
		if err != nil || message.State == reconcile.MessageDone {
			return err
		}
	}
	if message.Revision > 1 && !message.Replaced {
		return s.memory.Reconcile.Withdraw(ctx, workspace, message)
	}
	message.State = reconcile.MessageDone
	message.Failure = ""
	return s.store.SaveMessageState(ctx, workspace, message)
}

// claimsLeft reads the message, unless an earlier attempt got as far as storing its claims.
func (s *Service) claimsLeft(
	ctx context.Context, workspace string, message *reconcile.MessageRecord,
) ([]claims.Claim, error) {
	if message.ClaimsFound > 0 {
		stored, err := s.store.MessageClaims(ctx, workspace, message.ID, message.ClaimsDone, message.ClaimsFound)
		return lists.Map(stored, func(record reconcile.ClaimRecord) claims.Claim { return record.Claim }), err
	}
	if message.FileName != "" && message.Text == "" {
		if err := s.readFile(ctx, workspace, message); err != nil {
			return nil, err
		}
	}
	if strings.TrimSpace(message.Text) == "" {
		return nil, nil
	}
	found, err := s.options.Reader.Extract(ctx, wordsOf(message))
	if err != nil {
		return nil, err
	}
	found = slices.DeleteFunc(found, func(claim claims.Claim) bool { return !sound(claim, message.Text) })
	return s.memory.Reconcile.Sift(ctx, workspace, s.options.Reader, message, found)
}

func wordsOf(message *reconcile.MessageRecord) claims.Message {
	return claims.Message{
		Text:     message.Text,
		Author:   message.Author,
		FileName: message.FileName,
		SentAt:   cmp.Or(message.SentAt, message.ReceivedAt),
	}
}

// sound holds any reader to the limits of a fact, and to a quote that is really there.
func sound(claim claims.Claim, text string) bool {
	return memory.CheckFields(reconcile.Passage{ID: "claim", Quote: claim.Quote, Content: claim.Content}) == nil &&
		strings.TrimSpace(
			claim.Content,
		) != "" && strings.Contains(text, claim.Quote) && claim.Confidence >= 0 && claim.Confidence <= 1
}

func (s *Service) readFile(ctx context.Context, workspace string, message *reconcile.MessageRecord) error {
	data, err := s.store.MessageFile(ctx, workspace, message.ID)
	if err != nil {
		return err
	}
	document, err := s.options.Files.Read(ctx, message.FileName, data)
	if err != nil {
		return err
	}
	if len(document.Attachments) > 0 && strings.Count(message.Key, "/") >= maxNesting {
		return memory.Errorf(
			memory.Invalid, "This mail is nested too deep inside other mail. Download it, and upload it by itself.",
		)
	}
	message.Text = memory.Storable(document.Text, len(document.Text))
	message.SentAt = cmp.Or(message.SentAt, document.SentAt.Truncate(time.Microsecond))
	message.Author = cmp.Or(memory.Storable(document.Author, maxName), message.Author)
	message.URL = cmp.Or(message.URL, memory.Storable(document.URL, maxURL))
	earlier, err := s.earlierVersion(ctx, workspace, message, document)
	if err != nil {
		return err
	}
	return s.store.InTransaction(ctx, func(ctx context.Context) error {
		if saved, err := s.store.SaveMessageText(ctx, workspace, message); err != nil || !saved {
			return cmp.Or(err, reconcile.ErrOvertaken)
		}
		// An edit or a deletion that came while it was read could not reach what is attached to it.
		latest, err := s.store.LatestMessage(ctx, workspace, message.Key)
		if err != nil || latest == nil || latest.ID != message.ID {
			return cmp.Or(err, reconcile.ErrOvertaken)
		}
		if earlier != nil {
			message.Key, message.Revision = earlier.Key, earlier.Revision+1
			return s.store.SaveMessageKey(ctx, workspace, message)
		}
		in := &intake{Service: s, workspace: workspace}
		if _, err := in.attach(ctx, *message, document.Attachments); err != nil {
			return err
		}
		if message.Revision > 1 {
			if _, err := in.detach(ctx, *message, document.Attachments); err != nil {
				return err
			}
		}
		return s.enqueue(ctx, in.jobs)
	})
}

// fail records a failure. It reads the message again, since a batch that was abandoned may still hold the job's copy.
func (s *Service) fail(ctx context.Context, job Job, cause error) (time.Duration, error) {
	message, err := s.store.Message(ctx, job.Workspace, job.Message)
	if err != nil || message == nil {
		return 0, err
	}
	again := s.options.Backoff << message.Attempts
	setup, needsSetup := errors.AsType[*files.SetupError](cause)
	failure, fromModel := errors.AsType[*model.Error](cause)
	switch refusal := memory.AsError(cause); {
	case needsSetup:
		message.Failure = setup.Message
		again = 0
	case fromModel && failure.Retry:
		message.Failure = failure.Message
		again = max(again, failure.After)
	case fromModel:
		message.Failure = failure.Message
		again = 0
	case errors.Is(cause, confine.ErrCrashed):
		message.Failure = "The program that was reading the file crashed."
		s.options.Log.WarnContext(ctx, "a file could not be read", "message", job.Message, "cause", cause)
	case refusal.Code != memory.Unavailable:
		message.Failure = refusal.Message
		again = 0
	default:
		message.Failure = "Stale could not finish reading it: a store did not answer, or it took too long. The server's log has the cause."
		s.options.Log.WarnContext(
			ctx, "a message could not be processed", "workspace", job.Workspace, "message", job.Message, "cause",
			cause,
		)
	}
	if errors.Is(cause, ledger.ErrGraphDown) {
		// An outage never takes the last attempt, so that no message needs a person afterwards.
		message.Attempts = min(message.Attempts, maxAttempts-2)
	}
	message.Attempts++
	if again == 0 || message.Attempts >= maxAttempts {
		message.State = reconcile.MessageFailed
		again = 0
	}
	message.Failure = memory.Storable(message.Failure, maxURL)
	return again, s.store.SaveMessageState(ctx, job.Workspace, message)
}
