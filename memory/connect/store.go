package connect

import (
	"context"
	"time"

	"stale/memory"
	"stale/memory/background"
)

// Record is an integration as it is stored.
type Record struct {
	ID, Workspace, Type, Name string
	Trust                     memory.Trust
	// Settings leave out the secrets, which are in Sealed.
	Settings Values
	Sealed   []byte
	// ListeningUntil is how long a SecretReceiver's secret is taken, and then shown.
	ListeningUntil time.Time
	// Picked says that an admin has picked places at some time, whether or not any is still followed.
	Picked bool
	// Refusal is why the last delivery was refused, unless one has been accepted since or the secret has changed.
	Refusal string
	// RefusedAt is roughly when a delivery was last refused.
	RefusedAt, CreatedAt time.Time
}

// Lane is one of an integration's kinds of work. Across all servers, one run holds it at a time.
type Lane string

const (
	LanePush   Lane = "push"
	LanePull   Lane = "pull"
	LaneImport Lane = "import"
)

// Job asks for a run, which happens only if the lane is due and free. So it is safe to repeat.
type Job struct {
	Integration string `json:"integration"`
	Lane        Lane   `json:"lane"`
}

// Lease is a run's sole right to its lane. It expires unless it is renewed.
type Lease struct {
	Job

	Run      int64
	Failures int
}

// Tally is what a lane has brought in.
type Tally struct {
	Messages, Skipped int
	LastSkipped       string
}

// LaneState is how a lane stands. Failure is the last one, which is over once Failures is zero.
type LaneState struct {
	Job
	Tally

	Running                                 bool
	HeldUntil, DueAt, SucceededAt, FailedAt time.Time
	Failure                                 string
	Failures                                int
}

// Release ends a run. One that was interrupted has neither Succeeded nor a Failure.
type Release struct {
	Succeeded bool
	Failure   string
	// DueAt is zero when there is no need for another run. None starts before HeldUntil, even on demand.
	DueAt, HeldUntil time.Time
}

// Feed is a picked place, and how far it has been read.
type Feed struct {
	Place

	Cursor   string
	Messages int
	// CaughtUpAt is zero until its history has been read to the end.
	PulledAt, CaughtUpAt time.Time
}

type StoredDelivery struct {
	Delivery

	Key    string
	Number int64
}

// Store keeps integrations and their work. A method that reads one record returns nil if there is none.
type Store interface {
	background.Enqueuer

	// InTransaction runs do in a transaction, which every call with do's context joins.
	InTransaction(ctx context.Context, do func(context.Context) error) error

	SaveIntegration(ctx context.Context, record *Record) error
	Integration(ctx context.Context, id string) (*Record, error)
	// LockIntegration makes other writers of the integration wait until the transaction that ctx carries ends.
	LockIntegration(ctx context.Context, workspace, id string) error
	Integrations(ctx context.Context, workspace string) ([]*Record, error)
	DeleteIntegration(ctx context.Context, id string) error
	// ReplaceSealed reports false, and changes nothing, unless the integration still holds old.
	ReplaceSealed(ctx context.Context, id string, old, sealed []byte) (bool, error)
	NoteRefusal(ctx context.Context, id, refusal string, now time.Time) error
	ClearRefusal(ctx context.Context, id string) error
	IntegrationNote(ctx context.Context, id, key string) (string, error)
	SaveIntegrationNotes(ctx context.Context, id string, notes map[string]string) error

	// AddPlaces also sets the integration's Picked.
	AddPlaces(ctx context.Context, id string, places []Place) error
	DeletePlace(ctx context.Context, id, place string) error
	Feeds(ctx context.Context, id string) ([]Feed, error)
	AdvanceFeed(ctx context.Context, id, place string, page Page, stored int, now time.Time) error

	// AddDelivery and AddArchive report false when there is one already.
	AddDelivery(ctx context.Context, id, key string, delivery Delivery) (bool, error)
	NextDelivery(ctx context.Context, id string, after int64) (*StoredDelivery, error)
	CloseDelivery(ctx context.Context, id, key string) error
	ForgetDeliveries(ctx context.Context, before time.Time) error
	AddArchive(ctx context.Context, id string, data []byte) (bool, error)
	Archive(ctx context.Context, id string) (data []byte, cursor string, err error)
	// AdvanceArchive deletes it after its last page.
	AdvanceArchive(ctx context.Context, id string, page Page) error

	WantLane(ctx context.Context, job Job, now time.Time) error
	// RestartLanes ends the leases on an integration's lanes, and makes them due.
	RestartLanes(ctx context.Context, id string, now time.Time) error
	// MarkLanesQueued marks and returns each lane that is due and free, of one integration or, with no id,
	// of all. It passes over those marked since lostBefore.
	MarkLanesQueued(ctx context.Context, id string, now, lostBefore time.Time) ([]Job, error)
	ClaimLane(ctx context.Context, job Job, now, until time.Time) (*Lease, error)
	// AdvanceLane extends a lease and adds to the tally. It reports false if the lease is lost.
	AdvanceLane(ctx context.Context, lease Lease, until time.Time, tally Tally) (bool, error)
	ReleaseLane(ctx context.Context, lease Lease, now time.Time, release Release) error
	Lanes(ctx context.Context, workspace string) ([]LaneState, error)
}
