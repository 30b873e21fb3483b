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
		claim, err := s.store.ClaimTarget(ctx, rand.Text(), s.now(), s.now().Add(Lease))
		if claim == nil {
			return errors.Join(failed, err)
		}
		failed = errors.Join(failed, s.serve(ctx, claim))
	}
}

func (s *Service) serve(ctx context.Context, claim *Claim) (err error) {
	defer memory.RecoverInto(&err)
	wait := Interval
	if claim.Batch.ID == "" {
		err = s.prepare(ctx, claim)
		if claim.Batch.ID != "" {
			if held, err := s.save(ctx, claim, false); !held {
				return err
			}
		}
	}
	if claim.Batch.ID != "" {
		// A shutdown that cut the request short could not tell whether it had arrived.
		wait = claim.record(s.send(context.WithoutCancel(ctx), claim.Target, claim.Batch), s.now())
	}
	claim.DueAt = s.now().Add(wait)
	_, saveErr := s.save(ctx, claim, true)
	return errors.Join(err, saveErr)
}

func (s *Service) save(ctx context.Context, claim *Claim, release bool) (bool, error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), saveTimeout)
	defer cancel()
	return s.store.SaveTargetProgress(ctx, claim, release)
}

// prepare moves the bookmark to the present, and composes a batch if any of the news is wanted.
func (s *Service) prepare(ctx context.Context, claim *Claim) error {
	ctx, cancel := context.WithTimeout(ctx, composeTimeout)
	defer cancel()
	reader := memory.Caller{Actor: memory.Actor{Role: memory.Viewer}, WorkspaceID: claim.WorkspaceID, Slug: claim.Slug}
	bulletin, err := s.memory.Reports.News(ctx, reader, claim.Bookmark)
	if err != nil {
		return err
	}
	bulletin.Sections = slices.DeleteFunc(
		bulletin.Sections, func(h memory.NewsSection) bool { return !slices.Contains(claim.Topics, h.Topic) },
	)
	if len(bulletin.Sections) > 0 {
		claim.Batch, err = compose(claim.Kind, claim.Slug, bulletin)
		if err != nil {
			return err
		}
	}
	claim.Bookmark = bulletin.Through
	claim.NextExpiry = bulletin.NextExpiry
	return nil
}

// record notes how an attempt went, and returns how long to wait before the next turn.
func (p *Progress) record(failed *failure, now time.Time) time.Duration {
	if failed == nil {
		p.Batch = Batch{}
		p.Attempts = 0
		p.Failure = ""
		p.SentAt = now
		return Interval
	}
	wait := max(backoff(Interval, MaxBackoff, p.Attempts), failed.retryAfter)
	p.Attempts = p.Attempts + 1
	p.Failure = failed.reason
	p.Stopped = failed.gone
	return wait
}

// backoff doubles with each earlier failure, less up to a quarter so that servers do not keep step.
func backoff(first, longest time.Duration, failures int) time.Duration {
	const doublings = 10
	wait := min(first<<min(failures, doublings), longest)
	return wait - mathrand.N(wait/4) //nolint:gosec // Jitter is no secret.
}
