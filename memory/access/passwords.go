package access

import (
	"context"
	"crypto/hmac"
	"encoding/hex"
	"errors"
	"net/netip"
	"strings"
	"time"

	"stale/memory"
)

// These are the numbers of wrong passwords allowed in one AttemptWindow.
const (
	AttemptWindow = 15 * time.Minute
	// AttemptsPerClient is for one address from one network, or from one known browser.
	AttemptsPerClient  = 10
	AttemptsPerNetwork = 100
	AttemptsPerAddress = 50
)

func errWrongPassword() error {
	return memory.Errorf(memory.Unauthenticated, "That email address and password do not match. Check both and try again.")
}

func (s *Service) SignIn(ctx context.Context, email, password string, client Client) (SignedIn, error) {
	user, err := s.passwordsOwner(ctx, email, password, client)
	if err != nil {
		return SignedIn{}, err
	}
	return s.startSession(ctx, user, ByPassword, client)
}

// passwordsOwner finds the account that has an address and a password. It gives the same answer, just as slowly, for
// an unknown address and a wrong password.
func (s *Service) passwordsOwner(ctx context.Context, email, password string, client Client) (User, error) {
	// A malformed address becomes the empty one, which nobody has.
	email, _ = cleanEmail(email)
	user, err := s.store.UserWithPassword(ctx, email)
	if err != nil && !errors.Is(err, ErrNoRecord) {
		return User{}, err
	}
	user.Email = email
	return user, s.tryPassword(ctx, user, password, s.limits(user, client))
}

type limit struct {
	bucket string
	most   int
}

// limits keeps a guesser from locking the owner out. One network cannot use up an address's
// allowance, and a browser that has signed in before has an allowance of its own.
func (s *Service) limits(user User, client Client) []limit {
	nonce, _, _ := strings.Cut(client.Device, ".")
	if hmac.Equal([]byte(client.Device), []byte(s.deviceToken(user, nonce))) {
		return []limit{{"device " + nonce, AttemptsPerClient}}
	}
	network := NetworkOf(client.Address)
	// Guesses count against the password that they were aimed at, so a new one starts with no lock-out.
	target := user.Email + " " + user.PasswordHash
	return []limit{
		{"network " + network, AttemptsPerNetwork},
		{"client " + network + " " + target, AttemptsPerClient},
		{"address " + target, AttemptsPerAddress},
	}
}

// deviceToken returns the token that marks a known browser. It stops being valid once the password changes.
func (s *Service) deviceToken(user User, nonce string) string {
	return nonce + "." + hex.EncodeToString(keyedHash(s.DerivedKey("devices"), user.ID+" "+user.PasswordHash+" "+nonce))
}

// NetworkOf treats an IPv6 /64 as one client, since a single machine is often given all of it.
func NetworkOf(address string) string {
	ip, err := netip.ParseAddr(address)
	ip = ip.Unmap()
	if err != nil || ip.Is4() {
		return ip.String()
	}
	return netip.PrefixFrom(ip, 64).Masked().String()
}

func (s *Service) bucketOf(l limit) []byte { return keyedHash(s.DerivedKey("attempts"), l.bucket) }

// countAttempt reports whether this attempt is still within the limit.
func (s *Service) countAttempt(ctx context.Context, l limit) (bool, error) {
	now := s.Now()
	count, err := s.store.CountAttempt(ctx, s.bucketOf(l), now, now.Add(AttemptWindow))
	return count <= l.most, err
}

// tryPassword counts the attempt first and gives it back if it was right, so that guesses sent at once are all counted.
func (s *Service) tryPassword(ctx context.Context, user User, password string, limits []limit) error {
	for _, l := range limits {
		within, err := s.countAttempt(ctx, l)
		if err != nil {
			return err
		}
		if !within {
			return memory.Errorf(
				memory.TooMany,
				"There have been too many wrong passwords. Wait %.0f minutes, or use a browser on which you have signed in before.",
				AttemptWindow.Minutes(),
			)
		}
	}
	if right, err := s.passwords.matches(ctx, password, user.PasswordHash); err != nil {
		return err
	} else if !right {
		return errWrongPassword()
	}
	for _, l := range limits {
		s.warnIf(s.store.RefundAttempt(ctx, s.bucketOf(l)), "a right password was counted as a wrong one")
	}
	return nil
}

// ChangePassword ends every session of the account, and starts a new one for this browser.
func (s *Service) ChangePassword(
	ctx context.Context, account *Account, current, password string, client Client,
) (SignedIn, error) {
	user := account.User
	if err := s.ConfirmPassword(ctx, account, current); err != nil {
		return SignedIn{}, memory.Join(err, checkPassword(password, user.Email))
	}
	hash, err := s.passwords.hash(ctx, password, user.Email)
	if err != nil {
		return SignedIn{}, err
	}
	err = s.changeAccount(
		ctx, user, false, "Changed their password.",
		func(ctx context.Context) error { return s.replacePassword(ctx, user, hash) },
	)
	if err != nil {
		return SignedIn{}, err
	}
	user.PasswordHash = hash
	return s.startSession(ctx, user, ByPassword, client)
}

// ConfirmPassword asks for the password before a change that would let whoever stole a session keep access after that
// session ends.
func (s *Service) ConfirmPassword(ctx context.Context, account *Account, current string) error {
	if account.User.PasswordHash == "" {
		return memory.Errorf(memory.Conflict, "This account has no password. Keep signing in the way you do now.")
	}
	err := s.tryPassword(ctx, account.User, current, []limit{{"session " + account.Session.ID, AttemptsPerClient}})
	if memory.Unauthenticated.Is(err) {
		return memory.FieldErrorf(memory.Invalid, "current", "That is not your current password. Try again.")
	}
	return err
}

// ResetPassword is the operator's way to give an account back to the owner of its address.
func (s *Service) ResetPassword(ctx context.Context, email, password string) error {
	email, err := cleanEmail(email)
	if err != nil {
		return err
	}
	user, err := s.userWithEmail(ctx, email)
	if err != nil {
		return refuseAs(
			err, ErrNoRecord,
			memory.Errorf(memory.NotFound, "Nobody signs in as %s. Check the address, or use `stale user add`.", email),
		)
	}
	hash, err := s.passwords.hash(ctx, password, email)
	if err != nil {
		return err
	}
	return s.changeAccount(ctx, user, true, "Password reset, and all sessions ended.", func(ctx context.Context) error {
		return s.handBack(ctx, user, hash)
	})
}

// handBack gives an account to the owner of its address. It ends the sessions and disconnects the providers, since
// whoever held the account may have added one.
func (s *Service) handBack(ctx context.Context, user User, hash string) error {
	user.Confirmed = true
	if err := s.replacePassword(ctx, user, hash); err != nil {
		return err
	}
	return s.store.RemoveIdentities(ctx, user.ID, "")
}

func (s *Service) replacePassword(ctx context.Context, user User, hash string) error {
	if err := s.store.ReplacePassword(ctx, user, hash); err != nil {
		return refuseAs(
			err, ErrNoRecord,
			memory.Errorf(memory.Conflict, "The password was changed a moment ago by another request. Try again."),
		)
	}
	if err := s.store.RemoveLinksTo(ctx, ResetLink, user.Email); err != nil {
		return err
	}
	return s.store.EndSessions(ctx, user.ID, "")
}

// changeAccount makes a change that belongs to no one workspace, then logs it in each of the person's.
// The change comes first, so that a stolen password can be replaced even while a ledger cannot be written.
func (s *Service) changeAccount(
	ctx context.Context, user User, byOperator bool, note string, do func(context.Context) error,
) error {
	memberships, err := s.store.Memberships(ctx, user.ID)
	if err != nil {
		return err
	}
	if err := s.store.InTransaction(ctx, do); err != nil {
		return err
	}
	for _, m := range memberships {
		actor := user.actor(m.Role)
		if byOperator {
			actor = memory.Operator()
		}
		s.warnIf(s.record(context.WithoutCancel(ctx), m.caller(actor), func(context.Context) (memory.LoggedChange, error) {
			return happened(VerbMemberChanged, user.Email, "%s", note), nil
		}), "a change to an account is missing from an activity log")
	}
	return nil
}
