package access

import (
	"context"
	"slices"
	"time"

	"stale/memory"
)

// LinkKind is also the first part of a link's path.
type LinkKind string

const (
	InvitationLink LinkKind = "invitations"
	SetupLink      LinkKind = "setup"
	DemoLink       LinkKind = "demo"
	ResetLink      LinkKind = "reset"
)

const (
	InvitationLifetime = 7 * day
	// PrintedLinkLifetime is for the links that a starting server prints.
	PrintedLinkLifetime = day
)

func (kind LinkKind) Path(token string) string { return "/" + string(kind) + "/" + token }

func (kind LinkKind) errSpent() error {
	advice := map[LinkKind]string{
		InvitationLink: "Ask an admin of the workspace for a new invitation.",
		SetupLink:      "If Stale is set up, sign in. If not, start it again to get a new link.",
		ResetLink:      "Ask for a new one from the sign-in page.",
		DemoLink:       "Start `stale serve --demo` again to get a new one.",
	}
	return memory.Errorf(memory.NotFound, "This link has been used, has expired or was withdrawn. %s", advice[kind])
}

func (s *Service) issueLink(ctx context.Context, link Link, life time.Duration) (url string, err error) {
	token := newToken()
	link.ID = memory.NewID("link")
	link.ExpiresAt = s.Now().Add(life)
	return s.options.BaseURL + link.Kind.Path(token), s.store.AddLink(ctx, link, hashOf(token))
}

// Link looks at a link without using it up.
func (s *Service) Link(ctx context.Context, kind LinkKind, token string) (Link, error) {
	link, err := s.store.LinkWithHash(ctx, hashOf(token))
	if err != nil {
		return Link{}, refuseAs(err, ErrNoRecord, kind.errSpent())
	}
	setUp := false
	if kind == SetupLink {
		setUp, err = s.store.AnyRealMember(ctx)
		if err != nil {
			return Link{}, err
		}
	}
	if link.Kind != kind || !s.Now().Before(link.ExpiresAt) || setUp {
		return Link{}, kind.errSpent()
	}
	return link, nil
}

func (s *Service) useUp(ctx context.Context, link Link) error {
	return refuseAs(s.store.RemoveLink(ctx, link.ID), ErrNoRecord, link.Kind.errSpent())
}

// SetupURL returns a one-time link for creating the first admin and workspace, or nothing once
// a workspace has a person other than the demo's.
func (s *Service) SetupURL(ctx context.Context) (string, error) {
	if setUp, err := s.store.AnyRealMember(ctx); err != nil || setUp {
		return "", err
	}
	return s.issueLink(ctx, Link{Kind: SetupLink}, PrintedLinkLifetime)
}

// Joiner is who uses a link: the holder of a session, or else someone new who chooses a password.
type Joiner struct {
	Account         *Account
	Email, Password string
	Client          Client
}

// Joined is the result of using a link. It has no session token for someone who was already signed in.
type Joined struct {
	SignedIn

	Workspace Workspace
}

func (s *Service) userOf(ctx context.Context, who Joiner, confirmed bool) (User, error) {
	if who.Account != nil {
		return who.Account.User, nil
	}
	email, err := cleanEmail(who.Email)
	if err != nil {
		return User{}, memory.Join(err, checkPassword(who.Password, who.Email))
	}
	return s.newUser(ctx, email, who.Password, confirmed)
}

func (s *Service) joined(ctx context.Context, who Joiner, user User, workspace Workspace) (joined Joined, err error) {
	joined.Workspace = workspace
	if who.Account == nil {
		joined.SignedIn, err = s.startSession(ctx, user, ByPassword, who.Client)
	}
	return joined, err
}

// SetUp creates the first admin and workspace. It uses up every set-up link, since each start of each server printed
// one.
func (s *Service) SetUp(ctx context.Context, token string, who Joiner, in NewWorkspace) (Joined, error) {
	link, err := s.Link(ctx, SetupLink, token)
	if err != nil {
		return Joined{}, err
	}
	user, err := s.userOf(ctx, who, true)
	if err != nil {
		_, badWorkspace := in.workspace()
		return Joined{}, memory.Join(err, badWorkspace)
	}
	workspace, err := s.createWithAdmin(ctx, user, in, func(ctx context.Context) error {
		switch removed, err := s.store.RemoveLinksOfKind(ctx, SetupLink); {
		case err != nil:
			return err
		case !slices.Contains(removed, link.ID):
			return SetupLink.errSpent()
		case who.Account != nil:
			return nil
		}
		return s.addUser(ctx, user)
	})
	if err != nil {
		return Joined{}, err
	}
	return s.joined(ctx, who, user, workspace)
}
