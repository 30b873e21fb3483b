package connect

import (
	"context"
	"time"

	"stale/memory/background"
	"stale/memory/lists"
)

const (
	laneJob = "integration_lane"
	// Deliveries have workers of their own, so that no backfill keeps them waiting.
	deliveryQueue = "deliveries"
	pullQueue     = "pulls"
	laneWorkers   = 4
	// lanePoll is how soon a lane is queued after it falls due.
	lanePoll = 2 * time.Second
)

// Jobs reads deliveries and runs pulls. Until they are started, deliveries are only stored.
// A run that is interrupted is continued by any server, from its last stored page.
func (s *Service) Jobs() []background.Job {
	runLane := func(ctx context.Context, job Job) (time.Duration, error) { return 0, s.Work(ctx, job) }
	queueAll := func(ctx context.Context) error { return s.queueDueLanes(ctx, "") }
	return []background.Job{
		background.Queued(laneJob, runLane,
			background.Queue{Name: deliveryQueue, Workers: laneWorkers},
			background.Queue{Name: pullQueue, Workers: laneWorkers}),
		background.Poll("queue_due_lanes", lanePoll, 1, queueAll),
		background.Periodic("forget_deliveries", time.Hour, s.forgetDeliveries),
	}
}

func (s *Service) forgetDeliveries(ctx context.Context) error {
	return s.store.ForgetDeliveries(ctx, s.memory.Now().Add(-repeatsKnownFor))
}

// requestRun makes a lane due now, and queues it if it is free.
func (s *Service) requestRun(ctx context.Context, job Job) error {
	if err := s.store.WantLane(ctx, job, s.memory.Now()); err != nil {
		return err
	}
	return s.queueDueLanes(ctx, job.Integration)
}

// queueDueLanes enqueues a task for each lane that is due and free, of one integration or, with no id, of all.
func (s *Service) queueDueLanes(ctx context.Context, id string) error {
	return s.store.InTransaction(ctx, func(ctx context.Context) error {
		now := s.memory.Now()
		jobs, err := s.store.MarkLanesQueued(ctx, id, now, now.Add(-leaseTime))
		if err != nil {
			return err
		}
		return s.store.Enqueue(ctx, lists.Map(jobs, Job.task))
	})
}

// task is not retried by the queue, because the lane's own row says when to try again.
func (j Job) task() background.Task {
	task := background.Task{Job: laneJob, Queue: pullQueue, Args: j, NoRetry: true}
	if j.Lane == LanePush {
		task.Queue = deliveryQueue
	}
	return task
}
