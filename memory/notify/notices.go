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
	"stale/memory/mailer"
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

// delivery is one place that a notice must reach.
type delivery struct {
	id   string
	send func(context.Context) *failure
}

// deliveries lists those that have yet to accept a notice. body is what a webhook gets.
func (s *Service) deliveries(targets []Target, out *recall.OutgoingNotice, body []byte) (all []delivery) {
	for _, target := range targets {
		if target.Kind == Recipients {
			all = append(all, s.noticeMails(target, out)...)
		} else if slices.Contains(target.Topics, memory.TopicNotice) {
			post := func(ctx context.Context) *failure { return s.send(ctx, target, Batch{out.MessageID, body}) }
			all = append(all, delivery{target.ID, post})
		}
	}
	return slices.DeleteFunc(all, func(d delivery) bool { return slices.Contains(out.AcceptedBy, d.id) })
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
	ctx, cancel := context.WithTimeout(ctx, mailer.Timeout+saveTimeout)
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
	deliveries := s.deliveries(targets, out, body)
	failures := make([]*failure, len(deliveries))
	var sending sync.WaitGroup
	for i, d := range deliveries {
		sending.Go(func() { failures[i] = d.send(ctx) })
	}
	sending.Wait()

	var attempt recall.NoticeAttempt
	wait := backoff(NoticeRetry, MaxNoticeRetry, out.Attempts-1)
	for i, failed := range failures {
		if failed == nil {
			attempt.AcceptedBy = append(attempt.AcceptedBy, deliveries[i].id)
		} else {
			attempt.Failure = failed.reason
			wait = max(wait, failed.retryAfter)
		}
	}
	if len(deliveries)+len(out.AcceptedBy) == 0 {
		attempt.Failure = "The notification that took notices was removed."
	}
	if attempt.Failure != "" {
		attempt.RetryAt = s.now().Add(wait)
	}
	return s.memory.Recalls.SettleNotice(ctx, out, attempt)
}
