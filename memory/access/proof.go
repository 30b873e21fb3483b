package access

import (
	"context"
	"errors"
	"slices"

	"stale/memory"
)

// ProofNeeded is how SignInWith says that the address already has an account, which signs in another way.
// Once the same browser has signed in to that account too, AddProvenWay connects the two.
type ProofNeeded struct {
	Email string
	// Password and Issuers are the ways in which the account can be proved.
	Password bool
	Issuers  []string
}

func (p *ProofNeeded) Error() string { return p.Email + " already has an account" }

// Unwrap makes it a refusal to a caller that cannot ask for the proof.
func (p *ProofNeeded) Unwrap() error {
	return memory.Errorf(memory.Forbidden, "%s already has an account. Sign in to it the way you did before.", p.Email)
}

// requireNoAccount lets a newcomer through unless an account has their address and can still be signed in to. Such an
// account does not count if the provider has given the address to someone new, or if its only provider is no longer
// in use.
func (s *Service) requireNoAccount(ctx context.Context, identity Identity, issuers []string) error {
	users, err := s.store.UsersWithEmail(ctx, identity.Email)
	if err != nil {
		return err
	}
	proof := &ProofNeeded{Email: identity.Email}
	for _, user := range users {
		proof.Password = proof.Password || user.PasswordHash != ""
		known, err := s.store.Identities(ctx, user.ID)
		if err != nil {
			return err
		}
		for _, other := range known {
			if other.Issuer != identity.Issuer && slices.Contains(issuers, other.Issuer) {
				proof.Issuers = append(proof.Issuers, other.Issuer)
			}
		}
	}
	if proof.Password || len(proof.Issuers) > 0 {
		return proof
	}
	return nil
}

// SignInWithBoth connects a provider to the account that has its address and this password, and signs in through it.
func (s *Service) SignInWithBoth(ctx context.Context, in Arrival, password string) (SignedIn, error) {
	identity, err := in.Claim.identity()
	if err != nil {
		return SignedIn{}, err
	}
	user, err := s.passwordsOwner(ctx, identity.Email, password, in.Client)
	if memory.Unauthenticated.Is(err) {
		return SignedIn{}, memory.FieldErrorf(memory.Invalid, "password", "That is not this account's password. Try again.")
	}
	if err != nil {
		return SignedIn{}, err
	}
	if err := s.connect(ctx, user, in.Claim); err != nil {
		return SignedIn{}, err
	}
	return s.SignInWith(ctx, in)
}

// AddProvenWay connects a provider to the account that has just signed in, if the provider verified that account's
// address. It reports whether it did.
func (s *Service) AddProvenWay(ctx context.Context, signedIn SignedIn, claim Claim) (bool, error) {
	account, err := s.Account(ctx, signedIn.Token)
	if err != nil || claim.verifiedEmail() != account.User.Email {
		return false, err
	}
	return true, s.connect(ctx, account.User, claim)
}

// userWithEmail prefers the account that has a password, since older versions let an address have several.
func (s *Service) userWithEmail(ctx context.Context, email string) (User, error) {
	users, err := s.store.UsersWithEmail(ctx, email)
	if err != nil {
		return User{}, err
	}
	if len(users) == 0 {
		return User{}, ErrNoRecord
	}
	if len(users) > 1 && users[0].PasswordHash == "" {
		return User{}, memory.Errorf(memory.Conflict,
			"%s has several accounts, each with single sign-on. Send them a link from `stale user invite`.", email)
	}
	return users[0], nil
}

// connect adds a way to sign in. If that way leads to a second account of the same person, the two become one.
func (s *Service) connect(ctx context.Context, user User, claim Claim) error {
	identity, err := claim.identity()
	if err != nil {
		return err
	}
	holder, err := s.store.UserWithIdentity(ctx, identity.Issuer, identity.Subject)
	if err != nil && !errors.Is(err, ErrNoRecord) {
		return err
	}
	if holder.ID == user.ID {
		return nil
	}
	if holder.Email == user.Email && holder.PasswordHash == "" {
		return s.merge(ctx, holder, user)
	}
	identity.UserID = user.ID
	taken := memory.Errorf(memory.Conflict, "That %s account already signs in to a Stale account, or yours is "+
		"connected to another. Use a different one, or disconnect first.", claim.Label)
	return s.changeAccount(
		ctx, user, false, "Connected "+claim.Label+" as a way to sign in.",
		func(ctx context.Context) error {
			return refuseAs(s.store.AddIdentity(ctx, identity), ErrTaken, taken)
		},
	)
}
