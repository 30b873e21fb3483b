package postgres

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"
	"github.com/riverqueue/river/rivertype"

	"stale/memory/ingest"
	"stale/memory/lists"
)

const (
	lightQueue = "messages"
	heavyQueue = "documents"
	// fetchPause is short because a request may be waiting for the job.
	fetchPause = 2 * time.Millisecond
	fetchPoll  = 100 * time.Millisecond
	jobTimeout = 10 * time.Minute
)

// messageJob holds ids alone, so that erasing a message leaves none of its text behind.
type messageJob struct {
	Workspace string `json:"workspace"`
	Message   string `json:"message"`
}

func (messageJob) Kind() string { return "ingest_message" }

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
	// It announces new jobs no more often than they are polled for, so that a stream of them is fetched in batches.
	return river.NewClient(driver, &river.Config{Logger: quiet, FetchCooldown: fetchPoll})
}

// Enqueue joins the transaction that ctx carries.
func (s *Store) Enqueue(ctx context.Context, jobs []ingest.Job) error {
	if len(jobs) == 0 {
		return nil
	}
	return s.insertJobs(ctx, lists.Map(jobs, func(job ingest.Job) river.InsertManyParams {
		options := &river.InsertOpts{Queue: lightQueue, Priority: 2}
		if job.Heavy {
			options.Queue = heavyQueue
		}
		if job.Urgent {
			options.Priority = 1
		}
		return river.InsertManyParams{Args: messageJob{job.Workspace, job.Message}, InsertOpts: options}
	}))
}

func (s *Store) insertJobs(ctx context.Context, jobs []river.InsertManyParams) error {
	return s.InTransaction(ctx, func(ctx context.Context) error {
		tx, _ := ctx.Value(txKey{}).(pgx.Tx)
		_, err := s.jobs.InsertManyTx(ctx, tx, jobs)
		return err
	})
}

// Work runs jobs until stop is called.
func (s *Store) Work(ctx context.Context, crew ingest.Crew) (stop func(), err error) {
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(func(ctx context.Context, job *river.Job[messageJob]) error {
		again, err := crew.Process(ctx, ingest.Job{Workspace: job.Args.Workspace, Message: job.Args.Message})
		if err == nil && again > 0 {
			return river.JobSnooze(again)
		}
		return err
	}))
	if err := s.resumeJobs(ctx); err != nil {
		return nil, err
	}
	return s.runJobs(ctx, crew.Log, &river.Config{
		Workers: workers, FetchPollInterval: fetchPoll,
		Queues: map[string]river.QueueConfig{lightQueue: {MaxWorkers: crew.Light}, heavyQueue: {MaxWorkers: crew.Heavy}},
	})
}

func (s *Store) runJobs(ctx context.Context, log *slog.Logger, config *river.Config) (stop func(), err error) {
	config.Logger = slog.New(warnings{log.Handler()})
	config.FetchCooldown = fetchPause
	config.JobTimeout = jobTimeout
	config.RescueStuckJobsAfter = jobTimeout + time.Minute
	config.CompletedJobRetentionPeriod = time.Minute
	client, err := river.NewClient(riverpgxv5.New(s.pool), config)
	if err != nil {
		return nil, err
	}
	if err := client.Start(context.WithoutCancel(ctx)); err != nil {
		return nil, err
	}
	return func() {
		const patience = 5 * time.Second
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), patience)
		defer cancel()
		if err := client.StopAndCancel(ctx); err != nil {
			log.Warn("jobs were still running at shutdown, and will run again", "cause", err)
		}
	}, nil
}

// resumeJobs doubles each running job, since its server may have been killed and River would
// wait out the job's timeout. A message that two jobs hold is still settled once.
func (s *Store) resumeJobs(ctx context.Context) error {
	const most = 10000
	running, err := s.jobs.JobList(
		ctx, river.NewJobListParams().Kinds(messageJob{}.Kind()).States(rivertype.JobStateRunning).First(most),
	)
	if err != nil || len(running.Jobs) == 0 {
		return err
	}
	jobs := lists.Map(running.Jobs, func(job *rivertype.JobRow) river.InsertManyParams {
		var args messageJob
		err = errors.Join(err, json.Unmarshal(job.EncodedArgs, &args))
		return river.InsertManyParams{Args: args, InsertOpts: &river.InsertOpts{Queue: job.Queue, Priority: job.Priority}}
	})
	if err != nil {
		return err
	}
	return s.insertJobs(ctx, jobs)
}

// warnings keeps River's routine reports out of the log.
type warnings struct{ slog.Handler }

func (w warnings) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && w.Handler.Enabled(ctx, level)
}
