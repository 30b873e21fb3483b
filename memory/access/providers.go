package access

import (
	"context"
	"errors"
	"slices"
	"strings"

	"stale/memory"
	"stale/memory/lists"
)

// Claim is what a provider has proved about someone.
type Claim struct {
	Issuer, Subject string
	// Label is the provider's name.
	Label    string
	Email    string
	Verified bool
	// Personal is set when the provider says that the address's domain does not manage the account.
	Personal bool
}

func (c Claim) identity() (Identity, error) {
	if c.Subject == "" || c.Subject != memory.Storable(c.Subject, 255) {
		return Identity{}, memory.Errorf(
			memory.Forbidden, "%s did not say which account signed in. Tell whoever runs Stale.", c.Label,
		)
	}
	return Identity{Issuer: c.Issuer, Subject: c.Subject, Label: c.Label, Email: c.verifiedEmail()}, nil
}

// verifiedEmail is empty unless the provider stands behind an address that Stale can use.
func (c Claim) verifiedEmail() string {
	if !c.Verified {
		return ""
	}
	email, _ := cleanEmail(c.Email)
	return email
}

// errNoAddress refuses a newcomer with no verifiedEmail, who could otherwise use anybody's invitation or domain.
func (c Claim) errNoAddress() error {
	if c.Verified && c.Email != "" {
		_, err := cleanEmail(c.Email)
		return err
	}
	return memory.Errorf(memory.Forbidden, "%s has not verified your email address, so Stale cannot rely on it. "+
		"Verify it there, or sign in with a password and connect %[1]s under Account. "+
		"With Microsoft Entra, whoever runs Stale must add the claims email and xms_edov to its ID token.", c.Label)
}

// Domain lets anyone with a verified address in it join a workspace.
type Domain struct {
	Name, Slug string
	Role       memory.Role
}

// UnmarshalText reads DOMAIN=WORKSPACE or DOMAIN=WORKSPACE:ROLE.
func (d *Domain) UnmarshalText(text []byte) error {
	name, grant, _ := strings.Cut(strings.ToLower(strings.TrimSpace(string(text))), "=")
	slug, role, hasRole := strings.Cut(grant, ":")
	*d = (Domain{name, slug, memory.Role(role)})
	if !hasRole {
		d.Role = memory.Viewer
	}
	_, err := cleanEmail("someone@" + name)
	if err != nil || strings.Contains(name, "*") || checkSlug(slug) != nil ||
		d.Role != memory.Viewer && d.Role != memory.Member {
		return memory.Errorf(
			memory.Invalid,
			"%.80q is not an allowed domain. Write example.com=WORKSPACE for viewers, or example.com=WORKSPACE:member",
			text,
		)
	}
	return nil
}

// Arrival is a sign-in through a provider.
type Arrival struct {
	Claim   Claim
	Client  Client
	Domains []Domain
	// Issuers are those of all the providers in use.
	Issuers []string
	// Next is the page that they asked for. An invitation or a set-up link there earns a newcomer an account.
	Next string
}

// SignInWith finds the account by issuer and subject, and never by address. Only a newcomer needs a verified one.
func (s *Service) SignInWith(ctx context.Context, in Arrival) (SignedIn, error) {
	identity, err := in.Claim.identity()
	if err != nil {
		return SignedIn{}, err
	}
	domains := slices.DeleteFunc(slices.Clone(in.Domains), func(d Domain) bool {
		return in.Claim.Personal || !strings.HasSuffix(identity.Email, "@"+d.Name)
	})
	user, err := s.store.UserWithIdentity(ctx, identity.Issuer, identity.Subject)
	if errors.Is(err, ErrNoRecord) {
		user, err = s.welcome(ctx, in, identity, domains)
	}
	if err != nil {
		return SignedIn{}, err
	}
	invitedTo, err := s.invitedTo(ctx, user, in.Next)
	if err != nil {
		return SignedIn{}, err
	}
	for _, domain := range domains {
		// The log would show the account's address, so that must be the one that the domain vouches for.
		// A member can accept no invitation, so the domain's role would take the place of the one offered.
		if user.Email != identity.Email || domain.Slug == invitedTo {
			continue
		}
		if err := s.joinByDomain(ctx, user, domain); err != nil {
			return SignedIn{}, err
		}
	}
	return s.startSession(ctx, user, identity.Issuer, in.Client)
}

// invitedTo returns the slug of the workspace whose invitation someone is on their way to accept, if any.
func (s *Service) invitedTo(ctx context.Context, user User, next string) (string, error) {
	token, found := strings.CutPrefix(next, InvitationLink.Path(""))
	if !found {
		return "", nil
	}
	link, err := s.Link(ctx, InvitationLink, token)
	if memory.NotFound.Is(err) || err == nil && link.Email != user.Email {
		return "", nil
	}
	return link.Workspace.Slug, err
}

// welcome makes an account for a newcomer who has somewhere to go.
func (s *Service) welcome(ctx context.Context, in Arrival, identity Identity, domains []Domain) (User, error) {
	if identity.Email == "" {
		return User{}, in.Claim.errNoAddress()
	}
	if err := s.requireNoAccount(ctx, identity, in.Issuers); err != nil {
		return User{}, err
	}
	user := User{ID: memory.NewID("u"), Email: identity.Email, Confirmed: true}
	if expected, err := s.expects(ctx, user, domains, in.Next); err != nil {
		return User{}, err
	} else if !expected {
		return User{}, memory.Errorf(
			memory.Forbidden,
			"%s has no access to Stale through %s. If you already sign in under another address, do that and connect %[2]s under Account. If not, ask an admin to invite this address, and open the link.",
			user.Email,
			identity.Label,
		)
	}
	identity.UserID = user.ID
	err := s.store.InTransaction(ctx, func(ctx context.Context) error {
		if err := s.store.AddUser(ctx, user); err != nil {
			return err
		}
		return s.store.AddIdentity(ctx, identity)
	})
	if errors.Is(err, ErrTaken) {
		return s.store.UserWithIdentity(ctx, identity.Issuer, identity.Subject)
	}
	return user, err
}

func (s *Service) expects(ctx context.Context, user User, domains []Domain, next string) (bool, error) {
	for _, domain := range domains {
		if _, open, err := s.openTo(ctx, user, domain); open || err != nil {
			return open, err
		}
	}
	for _, kind := range []LinkKind{InvitationLink, SetupLink} {
		if token, found := strings.CutPrefix(next, kind.Path("")); found {
			link, err := s.Link(ctx, kind, token)
			if err == nil {
				err = link.admits(user)
			}
			return err == nil, err
		}
	}
	return false, nil
}

// openTo reports whether someone may join a workspace through its domain. It is false for someone who was removed,
// and for an address that a member already has.
func (s *Service) openTo(ctx context.Context, user User, domain Domain) (workspace Workspace, open bool, err error) {
	workspace, err = s.store.WorkspaceWithSlug(ctx, domain.Slug)
	if err != nil {
		s.warnIf(err, "an allowed domain's workspace could not be found: "+domain.Slug)
		return workspace, false, refuseAs(err, ErrNoRecord, nil)
	}
	members, err := s.roster(ctx, workspace.ID)
	if err != nil || members.hasAddress(user.Email) {
		return workspace, false, err
	}
	removed, err := s.store.WasRemoved(ctx, workspace.ID, user.Email)
	return workspace, err == nil && !removed, err
}

func (s *Service) joinByDomain(ctx context.Context, user User, domain Domain) error {
	workspace, open, err := s.openTo(ctx, user, domain)
	if !open {
		return err
	}
	return s.record(
		ctx, workspace.caller(user.actor(domain.Role)),
		func(ctx context.Context) (none memory.LoggedChange, err error) {
			if _, open, err := s.openTo(ctx, user, domain); err != nil {
				return none, err
			} else if !open {
				return none, ErrUnchanged
			}
			return s.admit(
				ctx, workspace.ID, user, false, domain.Role,
				"Joined as %s, with a verified address in an allowed domain.",
			)
		},
	)
}

func (s *Service) Identities(ctx context.Context, account *Account) ([]Identity, error) {
	return s.store.Identities(ctx, account.User.ID)
}

// Connect adds a way to sign in to an account. Call ConfirmPassword before sending its holder to the provider.
func (s *Service) Connect(ctx context.Context, account *Account, claim Claim) error {
	return s.connect(ctx, account.User, claim)
}

// Disconnect also ends the account's other sessions, any of which may have come through that provider.
func (s *Service) Disconnect(ctx context.Context, account *Account, issuer, password string) error {
	if err := s.ConfirmPassword(ctx, account, password); err != nil {
		return err
	}
	identities, err := s.Identities(ctx, account)
	if err != nil {
		return err
	}
	identity, connected := lists.Find(identities, func(i Identity) bool { return i.Issuer == issuer })
	if !connected {
		return memory.Errorf(memory.NotFound, "That provider is not connected to your account.")
	}
	return s.changeAccount(
		ctx, account.User, false, "Disconnected "+identity.Label+" as a way to sign in.",
		func(ctx context.Context) error {
			if err := s.store.RemoveIdentities(ctx, account.User.ID, issuer); err != nil {
				return err
			}
			return s.EndOtherSessions(ctx, account)
		},
	)
}
