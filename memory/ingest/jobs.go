package ingest

import (
	"context"

	"stale/memory/background"
	"stale/memory/ingest/claims"
	"stale/memory/lists"
)

const (
	messageJob = "ingest_message"
	lightQueue = "messages"
	heavyQueue = "documents"
)

// Jobs processes the stored messages. Until they are started, messages are only stored.
func (s *Service) Jobs() []background.Job {
	// Each of a model's workers holds a request to its server, so there are few.
	light := background.Queue{Name: lightQueue, Workers: 8, Awaited: true}
	heavy := background.Queue{Name: heavyQueue, Workers: 2, Awaited: true}
	_, usesRules := s.options.Reader.(claims.Rules)
	if usesRules {
		// The rules' workers mostly wait for a shared commit, so there can be many.
		light.Workers = 2 * maxBatch
	}
	job := background.Queued(messageJob, s.Process, light, heavy)
	job.OnStart = func() { s.hurries.Store(usesRules) }
	return []background.Job{job}
}

func (s *Service) enqueue(ctx context.Context, jobs []Job) error {
	return s.store.Enqueue(ctx, lists.Map(jobs, Job.task))
}

func (j Job) task() background.Task {
	task := background.Task{Job: messageJob, Queue: lightQueue, Args: j, Urgent: j.Urgent}
	if j.Heavy {
		task.Queue = heavyQueue
	}
	return task
}
