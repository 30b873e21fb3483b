package postgres

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"
	"github.com/riverqueue/river/rivertype"

	"stale/memory/background"
	"stale/memory/lists"
)

const (
	// fetchPause and awaitedFetchPoll are short because a request may be waiting for the task.
	fetchPause       = 2 * time.Millisecond
	awaitedFetchPoll = 100 * time.Millisecond
	taskTimeout      = 10 * time.Minute
	// periodicTimeout is long because finishing an erasure may rebuild a large graph.
	periodicTimeout = time.Hour
	stopTimeout     = 5 * time.Second
)

// openJobs runs the migrations that River's tables lack, and returns a client that only inserts.
func (s *Store) openJobs(ctx context.Context) (*river.Client[pgx.Tx], error) {
	driver := riverpgxv5.New(s.pool)
	quiet := slog.New(slog.DiscardHandler)
	migrator, err := rivermigrate.New(driver, &rivermigrate.Config{Logger: quiet})
	if err != nil {
		return nil, err
	}
	state, err := migrator.Validate(ctx, nil)
	if err == nil && !state.OK {
		err = s.Exclusively(ctx, "job migrations", func() error {
			_, err := migrator.Migrate(ctx, rivermigrate.DirectionUp, nil)
			return err
		})
	}
	if err != nil {
		return nil, err
	}
	// It announces new tasks no more often than they are polled for, so that a stream of them is fetched in batches.
	return river.NewClient(driver, &river.Config{Logger: quiet, FetchCooldown: awaitedFetchPoll})
}

// Enqueue stores the tasks, in the transaction that ctx carries if there is one.
func (s *Store) Enqueue(ctx context.Context, tasks []background.Task) error {
	return s.insertJobs(ctx, lists.Map(tasks, insertParams))
}

func insertParams(task background.Task) river.InsertManyParams {
	options := &river.InsertOpts{Queue: task.Queue, Priority: 2}
	if task.Urgent {
		options.Priority = 1
	}
	if task.NoRetry {
		options.MaxAttempts = 1
	}
	return river.InsertManyParams{Args: riverArgs{kind: task.Job, value: task.Args}, InsertOpts: options}
}

func (s *Store) insertJobs(ctx context.Context, jobs []river.InsertManyParams) error {
	if len(jobs) == 0 {
		return nil
	}
	return s.InTransaction(ctx, func(ctx context.Context) error {
		tx, _ := ctx.Value(txKey{}).(pgx.Tx)
		_, err := s.jobs.InsertManyTx(ctx, tx, jobs)
		return err
	})
}

// StartJobs runs the jobs until stop is called. Polls also stop when ctx ends, so that a server which is shutting
// down takes on nothing new. Every server must start the same jobs, since any of them may become River's leader.
func (s *Store) StartJobs(ctx context.Context, log *slog.Logger, jobs []background.Job) (stop func(), err error) {
	var polls, stored []background.Job
	for _, job := range jobs {
		if job.Trigger == background.OnTimer {
			polls = append(polls, job.Logged(log))
		} else {
			stored = append(stored, job.Logged(log))
		}
	}
	stopRiver, err := s.startRiver(ctx, log, stored)
	if err != nil {
		return nil, err
	}
	stopPolls := background.StartPolls(ctx, polls)
	for _, job := range jobs {
		if job.OnStart != nil {
			job.OnStart()
		}
	}
	return sync.OnceFunc(func() {
		stopPolls()
		stopRiver()
	}), nil
}

func (s *Store) startRiver(ctx context.Context, log *slog.Logger, jobs []background.Job) (stop func(), err error) {
	if len(jobs) == 0 {
		return func() {}, nil
	}
	client, err := river.NewClient(riverpgxv5.New(s.pool), riverConfig(log, jobs))
	if err != nil {
		return nil, err
	}
	for _, job := range jobs {
		if err := s.catchUp(ctx, job); err != nil {
			return nil, err
		}
	}
	ctx = context.WithoutCancel(ctx)
	if err := client.Start(ctx); err != nil {
		return nil, err
	}
	return func() {
		ctx, cancel := context.WithTimeout(ctx, stopTimeout)
		defer cancel()
		if err := client.StopAndCancel(ctx); err != nil {
			log.Warn("jobs were still running at shutdown, and will run again", "cause", err)
		}
	}, nil
}

func riverConfig(log *slog.Logger, jobs []background.Job) *river.Config {
	config := &river.Config{
		Logger:                      slog.New(warningsOnly{log.Handler()}),
		Workers:                     river.NewWorkers(),
		Queues:                      map[string]river.QueueConfig{},
		FetchCooldown:               fetchPause,
		JobTimeout:                  taskTimeout,
		RescueStuckJobsAfter:        taskTimeout + time.Minute,
		CompletedJobRetentionPeriod: time.Minute,
	}
	for _, job := range jobs {
		// AddWorker would need a Go type for each job. AddWorkerArgs takes the job's name from a value.
		river.AddWorkerArgs(config.Workers, riverArgs{kind: job.Name}, &riverWorker{job: job})
		for _, queue := range job.Queues {
			settings := river.QueueConfig{MaxWorkers: queue.Workers}
			if queue.Awaited {
				settings.FetchPollInterval = awaitedFetchPoll
			}
			config.Queues[queue.Name] = settings
		}
		if job.Trigger == background.OnSchedule {
			config.PeriodicJobs = append(config.PeriodicJobs, riverSchedule(job))
		}
	}
	return config
}

// riverSchedule also runs the job when a leader is elected, because each new leader starts its clock from zero.
func riverSchedule(job background.Job) *river.PeriodicJob {
	next := func() (river.JobArgs, *river.InsertOpts) {
		params := insertParams(periodicTask(job))
		return params.Args, params.InsertOpts
	}
	return river.NewPeriodicJob(river.PeriodicInterval(job.Every), next, &river.PeriodicJobOpts{RunOnStart: true})
}

// periodicTask is not retried, because the next run takes its place.
func periodicTask(job background.Job) background.Task {
	return background.Task{Job: job.Name, Queue: job.Queues[0].Name, Args: struct{}{}, NoRetry: true}
}

// catchUp enqueues what a killed server may have left undone. River would first wait for the dead leader's term to
// end before it ran a periodic job, and for a running task's timeout before it ran that again.
func (s *Store) catchUp(ctx context.Context, job background.Job) error {
	if job.Trigger == background.OnSchedule {
		return s.Enqueue(ctx, []background.Task{periodicTask(job)})
	}
	const most = 10000
	query := river.NewJobListParams().Kinds(job.Name).States(rivertype.JobStateRunning).First(most)
	running, err := s.jobs.JobList(ctx, query)
	if err != nil {
		return err
	}
	return s.insertJobs(ctx, lists.Map(running.Jobs, copyOfJob))
}

// rerunTag marks the copy of a task that was running when a server started.
const rerunTag = "rerun"

func copyOfJob(row *rivertype.JobRow) river.InsertManyParams {
	return river.InsertManyParams{
		Args: riverArgs{kind: row.Kind, value: jsontext.Value(row.EncodedArgs)},
		InsertOpts: &river.InsertOpts{
			Queue:       row.Queue,
			Priority:    row.Priority,
			MaxAttempts: row.MaxAttempts,
			Tags:        []string{rerunTag},
		},
	}
}

// riverArgs carries any job's arguments into River. A worker reads them back from the row's JSON.
type riverArgs struct {
	kind  string
	value any
}

func (a riverArgs) Kind() string { return a.kind }

func (a riverArgs) MarshalJSON() ([]byte, error) { return json.Marshal(a.value) }

// riverWorker runs the tasks of one job.
type riverWorker struct {
	river.WorkerDefaults[riverArgs]

	job background.Job
}

func (w *riverWorker) Work(ctx context.Context, task *river.Job[riverArgs]) error {
	// River raises Attempt when it rescues a task that was left running, and not when a task asks to run again.
	if task.Attempt > 1 || slices.Contains(task.Tags, rerunTag) {
		ctx = background.AsRerun(ctx)
	}
	again, err := w.job.Run(ctx, task.EncodedArgs)
	if err == nil && again > 0 {
		return river.JobSnooze(again)
	}
	return err
}

func (w *riverWorker) Timeout(*river.Job[riverArgs]) time.Duration {
	if w.job.Trigger == background.OnSchedule {
		return periodicTimeout
	}
	return taskTimeout
}

// warningsOnly keeps River's routine reports out of the log.
type warningsOnly struct{ slog.Handler }

func (w warningsOnly) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && w.Handler.Enabled(ctx, level)
}
