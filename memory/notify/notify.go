// Package notify tells a Slack channel, a webhook or a member's mailbox what has come to need a person, and sends
// approved recall notices by webhook or by mail.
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
	// Person mails news to one member, and Recipients mails each recall notice to its recipient.
	Person     Kind = "person"
	Recipients Kind = "recipients"
)

// Values lists the kinds that Add takes.
func (Kind) Values() []string { return []string{string(Slack), string(Webhook)} }

// Target is a place that is told of news.
type Target struct {
	Progress

	ID, WorkspaceID string
	Kind            Kind
	Name            string
	// Host is all of the address that is ever shown again. For a Person it is their mail address, and for
	// Recipients the one that replies go to.
	Host                        string
	SealedAddress, SealedSecret []byte
	Topics                      []memory.Topic
	// UserID and Pace are set for a Person.
	UserID string
	Pace   Pace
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
	// SaveTarget adds a target, with its bookmark at the head of the ledger, at now. If the person has one already,
	// that only takes the topics and the pace.
	SaveTarget(ctx context.Context, target Target, now time.Time) error
	// Targets leaves out people's own.
	Targets(ctx context.Context, workspace string) ([]Target, error)
	// PersonsTarget returns nil for someone who has none.
	PersonsTarget(ctx context.Context, workspace, user string) (*Target, error)
	RemovePersonsTarget(ctx context.Context, workspace, user string) error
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
