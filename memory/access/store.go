package access

import (
	"context"
	"errors"
	"time"

	"stale/memory"
	"stale/memory/background"
)

// A Store returns these errors when nothing matches, and when something that must be unique already exists.
var (
	ErrNoRecord = errors.New("no such record")
	ErrTaken    = errors.New("already taken")
)

// Store keeps people and their credentials. Tokens reach it only as hashes.
type Store interface {
	background.Enqueuer

	InTransaction(ctx context.Context, do func(context.Context) error) error

	AddUser(ctx context.Context, user User) error
	UserWithPassword(ctx context.Context, email string) (User, error)
	UserWithIdentity(ctx context.Context, issuer, subject string) (User, error)
	// UsersWithEmail puts the one with a password first.
	UsersWithEmail(ctx context.Context, email string) ([]User, error)
	// MergeUser hands a user's providers to another, and deletes the user. It needs a transaction.
	MergeUser(ctx context.Context, from User, into string) error
	DemoUser(ctx context.Context) (User, error)
	// ReplacePassword also saves user.Confirmed. It matches nothing if the password has changed since user was read.
	ReplacePassword(ctx context.Context, user User, newHash string) error
	MakeFounder(ctx context.Context, user string) error
	AddIdentity(ctx context.Context, identity Identity) error
	Identities(ctx context.Context, user string) ([]Identity, error)
	// RemoveIdentities removes them all if issuer is empty.
	RemoveIdentities(ctx context.Context, user, issuer string) error

	WorkspaceWithSlug(ctx context.Context, slug string) (Workspace, error)
	ClaimWorkspace(ctx context.Context, workspace Workspace) error
	// RenameWorkspace matches nothing if that is the name already.
	RenameWorkspace(ctx context.Context, workspace, name string) error
	DeleteWorkspace(ctx context.Context, workspace string) error
	DeleteUnusedWorkspace(ctx context.Context, workspace string) error
	SaveDemo(ctx context.Context, workspace string, sealedKey []byte) error
	DemoKey(ctx context.Context, workspace string) ([]byte, error)

	AnyRealMember(ctx context.Context) (bool, error)
	Members(ctx context.Context, workspace string) ([]Member, error)
	Memberships(ctx context.Context, user string) ([]Membership, error)
	SaveMember(ctx context.Context, workspace, user string, role memory.Role, at time.Time) error
	RemoveMember(ctx context.Context, workspace, user string) error
	MoveMember(ctx context.Context, workspace, from, to string) error
	WasRemoved(ctx context.Context, workspace, email string) (bool, error)

	// AddSession matches nothing unless the user still has this password.
	AddSession(ctx context.Context, session Session, passwordHash string) error
	SessionWithHash(ctx context.Context, hash []byte) (*Account, error)
	Sessions(ctx context.Context, user string, now time.Time) ([]Session, error)
	TouchSession(ctx context.Context, id string, at time.Time) error
	EndSession(ctx context.Context, user, id string) error
	EndSessions(ctx context.Context, user, kept string) error

	AddAgent(ctx context.Context, workspace string, agent Agent) error
	Agents(ctx context.Context, workspace string) ([]Agent, error)
	AddKey(ctx context.Context, key Key) error
	KeyWithHash(ctx context.Context, hash []byte) (Bearer, error)
	Keys(ctx context.Context, workspace string) ([]Key, error)
	TouchKey(ctx context.Context, id string, at time.Time) error
	RevokeKey(ctx context.Context, workspace, id string, at time.Time) (Key, error)
	// RetireKey matches nothing if the key is revoked, or has been rotated already.
	RetireKey(ctx context.Context, workspace, id string, at time.Time) (Key, error)

	AddLink(ctx context.Context, link Link, hash []byte) error
	LinkWithHash(ctx context.Context, hash []byte) (Link, error)
	Links(ctx context.Context, workspace string, kind LinkKind, now time.Time) ([]Link, error)
	RemoveLink(ctx context.Context, id string) error
	RemoveLinksTo(ctx context.Context, kind LinkKind, email string) error
	RemoveLinksOfKind(ctx context.Context, kind LinkKind) (ids []string, err error)

	// CountAttempt returns how many the bucket now holds. A bucket past its time starts again.
	CountAttempt(ctx context.Context, bucket []byte, now, resetsAt time.Time) (int, error)
	RefundAttempt(ctx context.Context, bucket []byte) error
	// Sweep deletes expired sessions, links, attempts and uploads.
	Sweep(ctx context.Context, now time.Time) error
}

type User struct {
	ID    string
	Email string
	// PasswordHash is empty for someone who signs in only through a provider.
	PasswordHash string
	// Confirmed means that the operator or a provider stands behind the address. An invitation
	// does not confirm it, since whoever made the link can also use it.
	Confirmed bool
	Demo      bool
	// Founder may create a workspace without being an admin of one.
	Founder bool
}

// Identity is an account at a provider.
type Identity struct {
	Issuer  string
	Subject string
	UserID  string
	// Label is the provider's name.
	Label string
	// Email is empty if the provider had verified none.
	Email string
}

type Workspace struct{ ID, Slug, Name string }

type Membership struct {
	Workspace

	Role memory.Role
	// Head and TimeZone are set when the membership was read with a session.
	Head     *memory.Head
	TimeZone string
}

type Member struct {
	UserID      string
	Email       string
	Role        memory.Role
	JoinedAt    time.Time
	HasPassword bool
	Providers   []string
}

type Session struct {
	ID     string
	Hash   []byte
	UserID string
	// Method is ByPassword, ByDemoLink or a provider's issuer.
	Method    string
	Address   string
	Browser   string
	CreatedAt time.Time
	SeenAt    time.Time
	ExpiresAt time.Time
}

type Agent struct {
	Name    string
	Vouches bool
}

type Key struct {
	ID          string
	Hash        []byte
	WorkspaceID string
	Agent       string
	Prefix      string
	Role        memory.Role
	CreatedBy   string
	CreatedAt   time.Time
	ExpiresAt   *time.Time
	UsedAt      *time.Time
	RevokedAt   *time.Time
	// RetiresAt is when a key that has been rotated stops working.
	RetiresAt *time.Time
}

// Bearer is a key with all that a request needs to know about it.
type Bearer struct {
	Key

	Vouches bool
	Slug    string
	Head    memory.Head
}

// Link is a one-time link. An invitation has a workspace, an address and a role, and a reset has an address.
type Link struct {
	ID        string
	Kind      LinkKind
	Workspace Workspace
	Email     string
	Role      memory.Role
	// CreatedBy is a source id.
	CreatedBy string
	ExpiresAt time.Time
}
