// Package ingest takes in raw messages and files. It stores each one, reads it in a job, and has package reconcile
// settle its claims.
package ingest

import (
	"cmp"
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/singleflight"

	"stale/memory/background"
	"stale/memory/ingest/claims"
	"stale/memory/ingest/files"
	"stale/memory/reconcile"
	"stale/memory/services"
)

// Job asks for a stored message to be processed. It is safe to run any number of times.
type Job struct {
	Workspace string `json:"workspace"`
	Message   string `json:"message"`
	// Heavy jobs have workers of their own, and Urgent ones go before a backfill.
	Heavy, Urgent bool `json:"-"`
}

// Tombstone is what remains of an erased message, so that it can be recognised if it comes again.
type Tombstone struct{ ID, Key, Sender string }

// Store keeps messages, their files and their jobs.
type Store interface {
	background.Enqueuer

	// InTransaction runs do in a transaction, which every call with do's context joins.
	InTransaction(ctx context.Context, do func(context.Context) error) error
	// AddMessage reports false if the key already has that revision.
	AddMessage(ctx context.Context, workspace string, message *reconcile.MessageRecord, file []byte) (bool, error)
	// Message, LatestMessage, MessageFile and MessageRevision return nil when there is none.
	Message(ctx context.Context, workspace, id string) (*reconcile.MessageRecord, error)
	LatestMessage(ctx context.Context, workspace, key string) (*reconcile.MessageRecord, error)
	MessageFile(ctx context.Context, workspace, id string) ([]byte, error)
	MessageRevision(ctx context.Context, workspace, key string, revision int32) (*reconcile.MessageRecord, error)
	// EarlierUploads returns, newest first, the latest revisions of those with the upload's file name and source.
	EarlierUploads(
		ctx context.Context, workspace string, upload *reconcile.MessageRecord, limit int,
	) ([]*reconcile.MessageRecord, error)
	// SaveMessageKey stores Key and Revision.
	SaveMessageKey(ctx context.Context, workspace string, message *reconcile.MessageRecord) error
	// ErasedMessages returns those that were sent at a moment, apart from attachments.
	ErasedMessages(ctx context.Context, workspace string, sentAt time.Time) ([]Tombstone, error)
	AttachedKeys(ctx context.Context, workspace, parent string) ([]string, error)
	// SaveMessageText stores what was read from a file. It reports false if that has been done already.
	SaveMessageText(ctx context.Context, workspace string, message *reconcile.MessageRecord) (bool, error)
	// SaveMessageState stores State, Failure and Attempts, if the message still waits and has not moved on.
	SaveMessageState(ctx context.Context, workspace string, message *reconcile.MessageRecord) error
	// CountCrash returns how many have now been counted, or zero if the message no longer waits.
	CountCrash(ctx context.Context, workspace, message string) (int, error)
	ForgetCrashes(ctx context.Context, workspace, message string) error
	// ReopenMessages makes a failed message wait again, or all of them if id is empty.
	ReopenMessages(ctx context.Context, workspace, id string) ([]Job, error)
	MessageClaims(ctx context.Context, workspace, message string, from, limit int) ([]reconcile.ClaimRecord, error)
	// Messages lists them newest first, with only the start of their text. An empty state means any.
	Messages(
		ctx context.Context, workspace string, state reconcile.MessageState, before int64, limit int,
	) ([]*Summary, error)
	CountMessages(ctx context.Context, workspace string, countTo int) (Counts, error)
}

type Options struct {
	// Reader defaults to the rules, which use the server's local models.
	Reader claims.Reader
	Files  files.Reader
	Log    *slog.Logger
	// Patience is how long Ingest waits for a message to be done.
	Patience time.Duration
	// Backoff is the pause after a first failure. Each later one is twice as long.
	Backoff time.Duration
}

// Service is safe for concurrent use, and any number of them may share the stores.
type Service struct {
	memory  *services.Services
	store   Store
	options Options

	// life is a context that outlasts any one job, for batches that several jobs share.
	life    context.Context
	end     context.CancelFunc
	running sync.WaitGroup

	hurries    atomic.Bool
	processing singleflight.Group

	mu       sync.Mutex
	lanes    map[laneKey]*lane
	watchers map[string]map[chan struct{}]bool
}

func New(service *services.Services, store Store, options Options) *Service {
	options.Reader = claims.WithMeaning(options.Reader, service.Meaning)
	options.Log = cmp.Or(options.Log, slog.Default())
	options.Patience = cmp.Or(options.Patience, 10*time.Second)
	options.Backoff = cmp.Or(options.Backoff, time.Second)
	s := &Service{
		memory: service, store: store, options: options,
		lanes: map[laneKey]*lane{}, watchers: map[string]map[chan struct{}]bool{},
	}
	s.life, s.end = context.WithCancel(context.Background())
	return s
}

// Close abandons unfinished work, which the next server to start takes up.
func (s *Service) Close() {
	s.hurries.Store(false)
	s.end()
	s.running.Wait()
}
