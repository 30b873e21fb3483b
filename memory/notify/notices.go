package notify

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/go-json-experiment/json"

	"stale/memory"
	"stale/memory/recall"
)

const (
	// NoticeRetry is the first wait between attempts at a notice, and MaxNoticeRetry the longest, unless the receiver asks for more.
	NoticeRetry    = 5 * time.Second
	MaxNoticeRetry = 10 * time.Minute

	noticePause = time.Second
)

type noticeData struct {
	Workspace  string    `json:"workspace"`
	Recall     string    `json:"recall"`
	Recipient  recipient `json:"recipient"`
	Units      []string  `json:"units"`
	Subject    string    `json:"subject"`
	Body       string    `json:"body"`
	ApprovedBy string    `json:"approved_by"`
}

type recipient struct {
	ID    string `json:"id"`
	Name  string `json:"name"`
	Email string `json:"email,omitzero"`
}

func (t Target) takesNotices() bool {
	return t.Kind == Webhook && slices.Contains(t.Topics, memory.TopicNotice)
}

// SendNotices makes one attempt at each approved notice that is due. A receiver's failure is recorded on the notice, not returned.
func (s *Service) SendNotices(ctx context.Context) (failed error) {
	for {
		out, err := s.memory.Recalls.TakeNotice(ctx, Lease)
		if out == nil {
			return errors.Join(failed, err)
		}
		// A shutdown that cut the request short could not tell whether it had arrived.
		failed = errors.Join(failed, s.sendNotice(context.WithoutCancel(ctx), out))
	}
}

func (s *Service) sendNotice(ctx context.Context, out *recall.OutgoingNotice) (err error) {
	defer memory.RecoverInto(&err)
	ctx, cancel := context.WithTimeout(ctx, sendTimeout+saveTimeout)
	defer cancel()
	n := out.Notice
	body, err := json.Marshal(event[noticeData]{
		Type:      "stale.notice",
		Timestamp: n.Approved.At.UTC(),
		Data: noticeData{
			Workspace:  out.Slug,
			Recall:     out.Recall,
			Recipient:  recipient{ID: n.Recipient, Name: n.Name, Email: n.Email},
			Units:      n.Units,
			Subject:    n.Wording.Subject,
			Body:       n.Wording.Body,
			ApprovedBy: n.Approved.By,
		},
	})
	targets, listErr := s.store.Targets(ctx, out.Workspace)
	if err := cmp.Or(err, listErr); err != nil {
		return err
	}
	targets = slices.DeleteFunc(
		targets, func(t Target) bool { return !t.takesNotices() || slices.Contains(out.AcceptedBy, t.ID) },
	)
	failures := make([]*failure, len(targets))
	var sending sync.WaitGroup
	for i, target := range targets {
		sending.Go(func() { failures[i] = s.send(ctx, target, Batch{out.MessageID, body}) })
	}
	sending.Wait()

	var attempt recall.NoticeAttempt
	wait := backoff(NoticeRetry, MaxNoticeRetry, out.Attempts-1)
	for i, failed := range failures {
		if failed == nil {
			attempt.AcceptedBy = append(attempt.AcceptedBy, targets[i].ID)
		} else {
			attempt.Failure = failed.reason
			wait = max(wait, failed.retryAfter)
		}
	}
	if len(targets)+len(out.AcceptedBy) == 0 {
		attempt.Failure = "The webhook was removed."
	}
	if attempt.Failure != "" {
		attempt.RetryAt = s.now().Add(wait)
	}
	return s.memory.Recalls.SettleNotice(ctx, out, attempt)
}
