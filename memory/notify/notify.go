// Package notify tells a Slack channel or a webhook what has come to need a person, and hands approved
// recall notices to the webhooks that take them.
//
// Each target has a bookmark in its workspace's ledger. One server at a time claims the target,
// stores a message together with the bookmark that it ends at, and sends it until it is accepted.
package notify

import (
	"cmp"
	"context"
	"log/slog"
	"net/http"
	"time"

	"stale/memory"
	"stale/memory/access"
	"stale/memory/connect"
	"stale/memory/reports"
	"stale/memory/services"
)

type Kind string

const (
	Slack   Kind = "slack"
	Webhook Kind = "webhook"
)

func (Kind) Values() []string { return []string{string(Slack), string(Webhook)} }

// Target is a place that is told of news.
type Target struct {
	Progress

	ID, WorkspaceID string
	Kind            Kind
	Name            string
	// Host is all of the address that is ever shown again.
	Host                        string
	SealedAddress, SealedSecret []byte
	Topics                      []memory.Topic
}

// Progress records what has been sent to a target, and what is still to send.
type Progress struct {
	Bookmark   reports.Bookmark
	NextExpiry time.Time
	// Batch ends at Bookmark, and is zero once it has been accepted.
	Batch    Batch
	Attempts int
	DueAt    time.Time
	// Stopped is set when the receiver says that the address is gone.
	Stopped bool
	SentAt  time.Time
	Failure string
}

// Batch is one message. Its ID and Body are the same on every attempt.
type Batch struct {
	ID   string
	Body []byte
}

// LeasedTarget is a target that only this server may work on, until its DueAt.
type LeasedTarget struct {
	Target

	Token string
	Slug  string
}

type Store interface {
	// AddTarget sets the bookmark to the head of the ledger, at now.
	AddTarget(ctx context.Context, target Target, now time.Time) error
	Targets(ctx context.Context, workspace string) ([]Target, error)
	RemoveTarget(ctx context.Context, workspace, id string) error
	// ResumeTarget forgets a target's failures and makes it due, unless it is claimed.
	ResumeTarget(ctx context.Context, workspace, id string, now time.Time) error
	// ClaimTarget returns a target that is due and may have news, or nil.
	ClaimTarget(ctx context.Context, token string, now, until time.Time) (*LeasedTarget, error)
	// SaveTargetProgress reports false, and saves nothing, if the claim has been lost.
	SaveTargetProgress(ctx context.Context, target *LeasedTarget, release bool) (bool, error)
}

type Options struct {
	// Network defaults to one that reaches only public addresses.
	Network *connect.Network
	Log     *slog.Logger
}

// Service is safe for concurrent use, and any number of them may share the store.
type Service struct {
	memory *services.Services
	access *access.Service
	store  Store
	client *http.Client
	log    *slog.Logger
}

func New(service *services.Services, people *access.Service, store Store, options Options) *Service {
	return &Service{
		memory: service,
		access: people,
		store:  store,
		client: cmp.Or(options.Network, connect.NewNetwork()).Client(),
		log:    cmp.Or(options.Log, slog.Default()),
	}
}

func (s *Service) now() time.Time { return s.access.Now() }
