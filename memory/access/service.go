// Package access decides who a caller is, and who may manage people, keys and workspaces.
package access

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"stale/memory"
	"stale/memory/mailer"
	"stale/memory/services"
)

// These are the verbs that this package adds to the activity log. The subject is an address, an agent's source id or
// a workspace's name.
const (
	VerbWorkspaceCreated  memory.Verb = "workspace.created"
	VerbWorkspaceRenamed  memory.Verb = "workspace.renamed"
	VerbMemberAdded       memory.Verb = "member.added"
	VerbMemberChanged     memory.Verb = "member.changed"
	VerbMemberRemoved     memory.Verb = "member.removed"
	VerbInvitationCreated memory.Verb = "invitation.created"
	VerbInvitationRevoked memory.Verb = "invitation.revoked"
	VerbAgentAdded        memory.Verb = "agent.added"
	VerbKeyCreated        memory.Verb = "key.created"
	VerbKeyRotated        memory.Verb = "key.rotated"
	VerbKeyRevoked        memory.Verb = "key.revoked"
)

type Options struct {
	// Secret comes from LoadSecret. Every server of one installation needs the same.
	Secret []byte
	// BaseURL is where people reach the pages, with no slash at the end.
	BaseURL string
	// Mailer is nil if the operator has named no mail server.
	Mailer *mailer.Server
	Now    func() time.Time
	Log    *slog.Logger
	// CheapPasswords makes hashing fast and weak, for tests.
	CheapPasswords bool
}

// Service is safe for concurrent use, and any number of them may share a store.
type Service struct {
	store     Store
	memory    *services.Services
	options   Options
	passwords *hasher
}

func New(store Store, mem *services.Services, options Options) *Service {
	options.Log = cmp.Or(options.Log, slog.Default())
	if options.Now == nil {
		options.Now = time.Now
	}
	if len(options.Secret) == 0 {
		// An empty key would be the same everywhere. This one lasts as long as the process.
		options.Secret = []byte(newToken())
	}
	return &Service{store: store, memory: mem, options: options, passwords: newHasher(options.CheapPasswords)}
}

// Now is the clock by which sessions, keys and links expire.
func (s *Service) Now() time.Time { return s.options.Now() }

// newToken has 200 random bits, so a fast hash is enough to store it by.
func newToken() string { return strings.ToLower(rand.Text()[:20] + rand.Text()[:20]) }

func hashOf(token string) []byte {
	sum := sha256.Sum256([]byte(token))
	return sum[:]
}

// refuseAs replaces one of the store's sentinel errors with a refusal.
func refuseAs(err, sentinel, refusal error) error {
	if errors.Is(err, sentinel) {
		return refusal
	}
	return err
}

func happened(verb memory.Verb, subject, note string, args ...any) memory.LoggedChange {
	return memory.LoggedChange{Verb: verb, Subject: subject, Note: fmt.Sprintf(note, args...)}
}

// step is a change to the store, and what the activity log should say of it.
type step func(context.Context) (memory.LoggedChange, error)

// ErrUnchanged is how a step says that there was nothing to do.
var ErrUnchanged = errors.New("unchanged")

func (s *Service) record(ctx context.Context, caller memory.Caller, do step) error {
	return refuseAs(s.memory.Record(ctx, caller, do), ErrUnchanged, nil)
}

// RequireAdmin refuses all but a signed-in admin and the operator.
func RequireAdmin(caller memory.Caller) error {
	if caller.Actor == memory.Operator() || caller.IsPerson() && caller.Role == memory.Admin {
		return nil
	}
	return errNotAdmin()
}

func errNotAdmin() error {
	return memory.Errorf(
		memory.Forbidden, "Only an admin of the workspace can manage its people, keys and settings. Ask one of them.",
	)
}

func requirePerson(caller memory.Caller) error {
	if !caller.IsPerson() {
		return memory.Errorf(memory.Forbidden, "Only a signed-in person can do this; no API key can.")
	}
	return nil
}

// Manage records a step for an admin. The role is checked again under the workspace's lock,
// so that someone who is being removed cannot slip in one last invitation.
func (s *Service) Manage(ctx context.Context, caller memory.Caller, do step) error {
	if err := RequireAdmin(caller); err != nil {
		return err
	}
	return s.record(ctx, caller, func(ctx context.Context) (memory.LoggedChange, error) {
		if caller.IsPerson() {
			members, err := s.roster(ctx, caller.WorkspaceID)
			if err != nil {
				return memory.LoggedChange{}, err
			}
			if self, _ := members.withID(UserID(caller)); self.Role != memory.Admin {
				return memory.LoggedChange{}, errNotAdmin()
			}
		}
		return do(ctx)
	})
}

// UserID returns the id of the account behind a signed-in caller.
func UserID(caller memory.Caller) string {
	return strings.TrimPrefix(caller.Source, memory.PersonPrefix)
}

func (w Workspace) caller(actor memory.Actor) memory.Caller {
	return memory.Caller{Actor: actor, WorkspaceID: w.ID, Slug: w.Slug}
}

// actor names a person in the log by their address, since a name of their own choosing could pass for a colleague's.
func (u User) actor(role memory.Role) memory.Actor { return memory.Person(u.ID, u.Email, role) }
