package background

import (
	"context"
	"time"

	"github.com/go-json-experiment/json"
)

// Job declares work that runs without a request. A feature makes its jobs with Queued, Periodic or Poll, and returns
// them from its Jobs method. Every job must be safe to run twice, and on several servers at once.
type Job struct {
	// Name appears in the log, and is stored with each task. A queued job must keep its name.
	Name    string
	Trigger Trigger
	// Every is the time between runs of a periodic job or a poll.
	Every time.Duration
	// Queues says how many runs a server may have going at once.
	Queues []Queue
	// Run is given a task's arguments as JSON. If it returns a pause and no error, the task runs again after it.
	Run func(ctx context.Context, args []byte) (again time.Duration, err error)
	// OnStart, if set, is called once this server has begun to run the job.
	OnStart func()
}

// Trigger is what makes a job run.
type Trigger int

const (
	// OnTask runs the job once for each Task that is enqueued, on any server.
	OnTask Trigger = iota
	// OnSchedule runs the job at intervals, on one of the servers.
	OnSchedule
	// OnTimer runs the job at intervals on every server, and stores nothing.
	OnTimer
)

// Queue is a group of workers. A task waits only for the workers of its own queue.
type Queue struct {
	Name    string
	Workers int
	// Awaited says that requests wait for its tasks, so the server looks for new ones more often.
	Awaited bool
}

// Task asks for one run of a queued job.
type Task struct {
	Job, Queue string
	// Args is stored as JSON. It must hold ids and no user's text, because an erasure does not reach it.
	Args any
	// Urgent tasks go before the others in their queue.
	Urgent bool
	// NoRetry drops the task if its run fails. Otherwise it is tried again after ever longer pauses.
	NoRetry bool
}

// Enqueuer stores tasks.
type Enqueuer interface {
	// Enqueue joins the transaction that ctx carries, so the tasks run only if that commits.
	Enqueue(ctx context.Context, tasks []Task) error
}

// Queued declares a job that runs once for each of its tasks. If run returns a pause, the task runs again after it.
func Queued[Args any](name string, run func(context.Context, Args) (time.Duration, error), queues ...Queue) Job {
	decodeAndRun := func(ctx context.Context, encoded []byte) (time.Duration, error) {
		var args Args
		if err := json.Unmarshal(encoded, &args); err != nil {
			return 0, err
		}
		return run(ctx, args)
	}
	return Job{Name: name, Trigger: OnTask, Queues: queues, Run: decodeAndRun}
}

// Periodic declares a job that runs whenever a server starts, and then at each interval on one of the servers.
// It suits work that recurs every minute or less often.
func Periodic(name string, every time.Duration, run func(context.Context) error) Job {
	queues := []Queue{{Name: name, Workers: 1}}
	return Job{Name: name, Trigger: OnSchedule, Every: every, Queues: queues, Run: withoutArgs(run)}
}

// Poll declares a job that looks every few seconds for rows that are due, and leases or locks each one that it takes.
// Its workers share one timer, so an idle server looks once in each interval.
//
// A poll is the only kind of job that does not go through the job queue, River, where it would be slower to recover:
//   - Only River's leader schedules periodic jobs, and a leader that dies is replaced after up to 20 seconds.
//   - Each tick would insert, update and delete a row, even on an idle server.
//   - A unique job that a dead server was running keeps out its duplicates until the job's timeout has passed.
func Poll(name string, every time.Duration, workers int, run func(context.Context) error) Job {
	queues := []Queue{{Name: name, Workers: workers}}
	return Job{Name: name, Trigger: OnTimer, Every: every, Queues: queues, Run: withoutArgs(run)}
}

func withoutArgs(run func(context.Context) error) func(context.Context, []byte) (time.Duration, error) {
	return func(ctx context.Context, _ []byte) (time.Duration, error) { return 0, run(ctx) }
}

type rerunKey struct{}

// AsRerun marks the context of a task whose last run never ended, as when its server died.
func AsRerun(ctx context.Context) context.Context { return context.WithValue(ctx, rerunKey{}, true) }

func IsRerun(ctx context.Context) bool { return ctx.Value(rerunKey{}) != nil }
