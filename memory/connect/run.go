package connect

import (
	"context"
	"errors"
	"fmt"
	"time"

	"stale/memory"
	"stale/memory/background"
)

const (
	// pullInterval is the pause between two pulls of an integration.
	pullInterval = 5 * time.Minute
	// leaseTime is how long a lane waits for a server that has stopped renewing its lease.
	leaseTime = 30 * time.Second
	// turnTime is how long a run starts new pages before it lets other integrations have its worker.
	turnTime = 4 * time.Minute
	pageTime = 5 * time.Minute
	// shortWait is the longest rate limit that a run waits for, instead of ending.
	shortWait = 20 * time.Second
	// longestWait bounds what a service can ask for.
	longestWait = 6 * time.Hour
	firstRetry  = 5 * time.Second
	lastRetry   = 15 * time.Minute
)

var (
	errLeaseLost = errors.New("another run has taken over")
	errTurnOver  = errors.New("the run's turn is over")
)

// run is one turn at a lane.
type run struct {
	*Service

	in      *integration
	lease   Lease
	session *Session
	feeds   []Feed
	endsAt  time.Time
}

// Work takes one turn at a lane, if that is due and free.
func (s *Service) Work(ctx context.Context, job Job) error {
	now := s.memory.Now()
	lease, err := s.store.ClaimLane(ctx, job, now, now.Add(leaseTime))
	if err != nil || lease == nil {
		return err
	}
	r := &run{Service: s, lease: *lease, endsAt: now.Add(turnTime)}
	r.in, err = s.load(ctx, job.Integration)
	if memory.NotFound.Is(err) {
		return nil
	} else if err != nil {
		return err
	}
	release := r.outcome(ctx, r.workUnderLease(ctx))
	// A server that is shutting down still lets go, so that the next need not wait for the lease to expire.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), leaseTime)
	defer cancel()
	if err := s.store.ReleaseLane(ctx, r.lease, s.memory.Now(), release); err != nil {
		return err
	}
	return s.queueDueLanes(ctx, job.Integration)
}

// workUnderLease does the lane's work, and renews the lease meanwhile.
func (r *run) workUnderLease(ctx context.Context) (err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stopRenewing := background.Go(ctx, func(ctx context.Context) { r.renewLease(ctx, cancel) })
	defer stopRenewing()
	if r.in.locked {
		return errLocked
	}
	r.feeds, err = r.store.Feeds(ctx, r.in.ID)
	if err != nil {
		return memory.AsError(err)
	}
	r.session = r.Service.session(r.in, r.feeds)
	switch r.lease.Lane {
	case LanePush:
		return r.readDeliveries(ctx)
	case LanePull:
		return r.pull(ctx)
	case LaneImport:
		return r.importArchive(ctx)
	default:
		return fmt.Errorf("there is no lane %q", r.lease.Lane)
	}
}

// renewLease extends the lease until ctx ends. It calls onLost if another run has taken the lane.
func (r *run) renewLease(ctx context.Context, onLost func()) {
	for background.Sleep(ctx, leaseTime/3) == nil {
		err := r.advance(ctx, Tally{})
		if errors.Is(err, errLeaseLost) {
			onLost()
		} else if err != nil && ctx.Err() == nil {
			r.options.Log.WarnContext(ctx, "integrations could not be kept going", "cause", err)
		}
	}
}

func (r *run) advance(ctx context.Context, tally Tally) error {
	held, err := r.store.AdvanceLane(ctx, r.lease, r.memory.Now().Add(leaseTime), tally)
	if err == nil && !held {
		return errLeaseLost
	}
	return err
}

// errIdle ends a run that had nothing to do. It counts as a success only if the lane was failing.
var errIdle = errors.New("nothing to do")

// runFailures holds the first failure of a run that went on to other items, and whatever then ended the run.
type runFailures struct{ first, last error }

func (s *runFailures) Error() string { return s.first.Error() }

func (s *runFailures) Unwrap() error { return s.last }

// note records an item's error, and reports whether the run must stop.
func (s *runFailures) note(ctx context.Context, err error) bool {
	if err == nil {
		return false
	}
	_, refused := errors.AsType[*CredentialsError](err)
	stop := endsRun(ctx, err)
	s.last = err
	if refused || s.first == nil && !stop {
		s.first = err
	}
	return stop
}

// endsRun reports whether an error is no fault of the item that met it.
func endsRun(ctx context.Context, err error) bool {
	_, refused := errors.AsType[*CredentialsError](err)
	_, limited := errors.AsType[*RateLimitError](err)
	return refused || limited || errors.Is(err, errTurnOver) || errors.Is(err, errLeaseLost) || ctx.Err() != nil
}

func (s *runFailures) err() error {
	if s.first == nil {
		return s.last
	}
	return s
}

func (r *run) outcome(ctx context.Context, err error) Release {
	now := r.memory.Now()
	release := Release{HeldUntil: now, DueAt: now}
	limit, limited := errors.AsType[*RateLimitError](err)
	if limited {
		release.HeldUntil = now.Add(min(limit.Wait, longestWait))
	}
	failed, hasFailures := errors.AsType[*runFailures](err)
	switch {
	case errors.Is(err, errIdle):
		release.Succeeded = r.lease.Failures > 0
		release.DueAt = time.Time{}
	case err == nil && r.lease.Lane == LanePull:
		release.Succeeded = true
		release.DueAt = now.Add(pullInterval)
	case err == nil:
		release.Succeeded = true
		release.DueAt = time.Time{}
	case ctx.Err() != nil || errors.Is(err, errLeaseLost) || !hasFailures && (limited || errors.Is(err, errTurnOver)):
	// The run was interrupted, which is neither a success nor a failure.
	default:
		if !errors.Is(err, errTurnOver) {
			release.DueAt = now.Add(r.retryAfter())
		}
		if hasFailures {
			err = failed.first
		}
		release.Failure = r.in.explain(err)
		r.options.Log.WarnContext(ctx, "an integration failed",
			"integration", r.in.ID, "lane", r.lease.Lane, "failure", release.Failure, "cause", r.in.cause(err))
		if r.options.Failed != nil {
			r.options.Failed(r.in.Type)
		}
	}
	return release
}

// retryAfter doubles with each failure. One place that keeps failing does not slow the pulls of the others.
func (r *run) retryAfter() time.Duration {
	const mostDoublings = 10
	longest := lastRetry
	if r.lease.Lane == LanePull {
		longest = pullInterval
	}
	return min(firstRetry<<min(r.lease.Failures, mostDoublings), longest)
}

// askConnector makes one call to the connector, and repeats it after a short rate limit.
func askConnector[T any](ctx context.Context, r *run, call func(context.Context) (T, error)) (T, error) {
	for {
		if r.memory.Now().After(r.endsAt) {
			var none T
			return none, errTurnOver
		}
		bounded, cancel := context.WithTimeout(ctx, pageTime)
		result, err := recovering(func() (T, error) { return call(bounded) })
		cancel()
		const leastWait = 100 * time.Millisecond
		limit, limited := errors.AsType[*RateLimitError](err)
		if !limited || limit.Wait > shortWait || background.Sleep(ctx, max(limit.Wait, leastWait)) != nil {
			return result, err
		}
	}
}
