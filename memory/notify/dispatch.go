package notify

import (
	"context"
	"crypto/rand"
	"errors"
	mathrand "math/rand/v2"
	"slices"
	"time"

	"stale/memory"
	"stale/memory/background"
)

const (
	// Interval is the least time between two messages to a target. What happens within it goes out as one.
	Interval = 30 * time.Second
	// Lease is how long a target waits for a server that died while working on it.
	Lease = 2 * time.Minute
	// MaxBackoff is the longest wait between attempts, unless the receiver asks for more.
	MaxBackoff = time.Hour

	pollPause = 5 * time.Second
	senders   = 4
	// A turn ends well inside its lease, so two servers never send at once.
	composeTimeout = time.Minute
	sendTimeout    = 10 * time.Second
	saveTimeout    = 10 * time.Second
)

// Jobs sends notifications and recall notices. Stopping them waits for the messages in flight.
func (s *Service) Jobs() []background.Job {
	return []background.Job{
		background.Poll("send_notifications", pollPause, senders, s.Dispatch),
		background.Poll("send_notices", noticePause, senders, s.SendNotices),
	}
}

// Dispatch gives a turn to each target that is due. A receiver's failure is recorded on its target, not returned.
func (s *Service) Dispatch(ctx context.Context) (failed error) {
	for {
		target, err := s.store.ClaimTarget(ctx, rand.Text(), s.now(), s.now().Add(Lease))
		if target == nil {
			return errors.Join(failed, err)
		}
		failed = errors.Join(failed, s.sendDue(ctx, target))
	}
}

func (s *Service) sendDue(ctx context.Context, target *LeasedTarget) (err error) {
	defer memory.RecoverInto(&err)
	wait := Interval
	if target.Batch.ID == "" {
		err = s.prepare(ctx, target)
		if target.Batch.ID != "" {
			if held, err := s.save(ctx, target, false); !held {
				return err
			}
		}
	}
	if target.Batch.ID != "" {
		// A shutdown that cut the request short could not tell whether it had arrived.
		wait = target.record(s.send(context.WithoutCancel(ctx), target.Target, target.Batch), s.now())
	}
	target.DueAt = s.now().Add(wait)
	_, saveErr := s.save(ctx, target, true)
	return errors.Join(err, saveErr)
}

func (s *Service) save(ctx context.Context, target *LeasedTarget, release bool) (bool, error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), saveTimeout)
	defer cancel()
	return s.store.SaveTargetProgress(ctx, target, release)
}

// prepare moves the bookmark to the present, and composes a batch if any of the news is wanted.
func (s *Service) prepare(ctx context.Context, target *LeasedTarget) error {
	ctx, cancel := context.WithTimeout(ctx, composeTimeout)
	defer cancel()
	reader := memory.Caller{Actor: memory.Actor{Role: memory.Viewer}, WorkspaceID: target.WorkspaceID, Slug: target.Slug}
	news, err := s.memory.Reports.News(ctx, reader, target.Bookmark)
	if err != nil {
		return err
	}
	news.Sections = slices.DeleteFunc(
		news.Sections, func(section memory.NewsSection) bool { return !slices.Contains(target.Topics, section.Topic) },
	)
	if len(news.Sections) > 0 {
		target.Batch, err = s.compose(target.Kind, target.Slug, news)
		if err != nil {
			return err
		}
	}
	target.Bookmark = news.Through
	target.NextExpiry = news.NextExpiry
	return nil
}

// record notes how an attempt went, and returns how long to wait before the next turn.
func (t *Target) record(failed *failure, now time.Time) time.Duration {
	if failed == nil {
		t.Batch = Batch{}
		t.Attempts = 0
		t.Failure = ""
		t.SentAt = now
		return t.Pace.Pause()
	}
	wait := max(backoff(Interval, MaxBackoff, t.Attempts), failed.retryAfter)
	t.Attempts++
	t.Failure = failed.reason
	t.Stopped = failed.gone
	return wait
}

// backoff doubles with each earlier failure, less up to a quarter so that servers do not all retry at once.
func backoff(first, longest time.Duration, failures int) time.Duration {
	const doublings = 10
	wait := min(first<<min(failures, doublings), longest)
	return wait - mathrand.N(wait/4) //nolint:gosec // Jitter is no secret.
}
