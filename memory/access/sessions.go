package access

import (
	"context"
	"errors"
	"slices"
	"time"

	"stale/memory"
)

const (
	SessionLifetime = 14 * 24 * time.Hour
	// touchInterval is how old a last use must be before a request writes a newer one.
	touchInterval = time.Minute
)

// These say how a session began, when it was not through a provider.
const (
	ByPassword = "password"
	ByDemoLink = "demo"
)

// Client is where a sign-in comes from.
type Client struct {
	// Address is the IP address.
	Address string
	Browser string
	// Device is what an earlier sign-in on this browser returned, if any.
	Device string
}

// SignedIn is what a browser keeps after signing in.
type SignedIn struct {
	Token  string
	Device string
}

// Account is the holder of a session.
type Account struct {
	User        User
	Session     Session
	Memberships []Membership
}

// ErrSignedOut is the refusal for a session that is missing, ended or expired.
func ErrSignedOut() error {
	return memory.Errorf(
		memory.Unauthenticated, "You are not signed in, or your session has ended. Sign in and try again.",
	)
}

// Account checks a session's token, in one query.
func (s *Service) Account(ctx context.Context, token string) (*Account, error) {
	account, err := s.store.SessionWithHash(ctx, hashOf(token))
	if err != nil {
		return nil, refuseAs(err, ErrNoRecord, ErrSignedOut())
	}
	now := s.Now()
	if !now.Before(account.Session.ExpiresAt) {
		return nil, ErrSignedOut()
	}
	if now.Sub(account.Session.SeenAt) > touchInterval {
		s.warnIf(s.store.TouchSession(ctx, account.Session.ID, now), "a session's last use was not saved")
	}
	return account, nil
}

func (s *Service) warnIf(err error, message string) {
	if err != nil && !errors.Is(err, context.Canceled) {
		s.options.Log.Warn(message, "cause", err)
	}
}

// In returns the person as a caller in a workspace. An empty slug means their only one.
// Someone else's workspace gets the same answer as one that does not exist.
func (a *Account) In(slug string) (memory.Caller, error) {
	at := slices.IndexFunc(a.Memberships, func(m Membership) bool { return m.Slug == slug || slug == "" })
	switch {
	case slug == "" && at < 0:
		return memory.Caller{}, memory.Errorf(memory.Forbidden, "You belong to no workspace. Ask an admin for an invitation.")
	case slug == "" && len(a.Memberships) > 1:
		return memory.Caller{}, memory.Errorf(
			memory.Invalid, "You belong to several workspaces. Name one in the X-Stale-Workspace header, such as %s.",
			a.Memberships[0].Slug,
		)
	case at < 0:
		return memory.Caller{}, memory.Errorf(
			memory.NotFound,
			"You belong to no workspace called %.60q. Check the address, or ask one of its admins for an invitation.",
			slug,
		)
	}
	membership := a.Memberships[at]
	caller := membership.caller(a.User.actor(membership.Role))
	caller.Head = membership.Head
	return caller, nil
}

func (s *Service) startSession(ctx context.Context, user User, method string, client Client) (SignedIn, error) {
	now := s.Now()
	token := newToken()
	s.warnIf(s.store.Sweep(ctx, now), "expired sessions were not deleted")
	err := s.store.AddSession(ctx, Session{
		ID:        memory.NewID("ses"),
		Hash:      hashOf(token),
		UserID:    user.ID,
		Method:    method,
		CreatedAt: now,
		ExpiresAt: now.Add(SessionLifetime),
		Address:   memory.Storable(client.Address, 64),
		Browser:   memory.Storable(client.Browser, 400),
	}, user.PasswordHash)
	if err != nil {
		return SignedIn{}, refuseAs(err, ErrNoRecord, errWrongPassword())
	}
	signedIn := SignedIn{Token: token}
	if method == ByPassword {
		signedIn.Device = s.deviceToken(user, newToken())
	}
	return signedIn, nil
}

// Sessions lists the person's own, the most recently used first.
func (s *Service) Sessions(ctx context.Context, account *Account) ([]Session, error) {
	return s.store.Sessions(ctx, account.User.ID, s.Now())
}

func (s *Service) EndSession(ctx context.Context, account *Account, id string) error {
	err := s.store.EndSession(ctx, account.User.ID, memory.Storable(id, 64))
	return refuseAs(err, ErrNoRecord, memory.Errorf(memory.NotFound, "That session has already ended."))
}

func (s *Service) EndOtherSessions(ctx context.Context, account *Account) error {
	return s.store.EndSessions(ctx, account.User.ID, account.Session.ID)
}

// SignOut does nothing for a session that has already ended.
func (s *Service) SignOut(ctx context.Context, token string) error {
	account, err := s.store.SessionWithHash(ctx, hashOf(token))
	if err == nil {
		err = s.store.EndSession(ctx, account.User.ID, account.Session.ID)
	}
	return refuseAs(err, ErrNoRecord, nil)
}
