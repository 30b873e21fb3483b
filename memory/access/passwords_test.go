package access_test

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/crypto/argon2"

	"stale/memory"
	"stale/memory/access"
)

func TestSignInSaysTheSameOfAnyWrongPair(t *testing.T) {
	s := newSite(t)
	wrong := s.refused(memory.Unauthenticated, errOf(s.SignIn(t.Context(), ana, other, home)))
	for _, pair := range [][2]string{{ben, password}, {"", ""}, {"a\x00@\xff", password}, {ana, ""}, {ana, strings.Repeat("x", 5000)}} {
		require.Equal(t, wrong, s.refused(memory.Unauthenticated, errOf(s.SignIn(t.Context(), pair[0], pair[1], home))))
	}
	require.Equal(t, ana, s.account(s.signIn(" Ana@Example.COM ")).User.Email)
}

func TestPasswordsAreStoredWithArgon2id(t *testing.T) {
	s := emptySite(t)
	costly := access.New(s.stores.Ledger, s.memory, access.Options{})
	require.NoError(t, errOf(costly.AddUser(t.Context(), "acme", ana, "caf\u00e9 au lait", memory.Admin)))
	signedIn, err := s.SignIn(t.Context(), ana, "cafe\u0301 au lait", home)
	require.NoError(t, err, "either spelling of an accent works, at the cost that the hash names")
	require.Regexp(t, `^\$argon2id\$v=19\$m=65536,t=3,p=1\$[^$]{22,}\$[^$]{43}$`, s.account(signedIn).User.PasswordHash)
}

func TestGuessingIsLimitedAcrossServers(t *testing.T) {
	s := newSite(t)
	guesser := access.Client{Address: "198.51.100.7"}
	for _, email := range []string{ana, "nobody@example.com"} {
		checked := s.successes(3*access.AttemptsPerClient, func(server *access.Service, _ int) error {
			if _, err := server.SignIn(t.Context(), email, other, guesser); !memory.Unauthenticated.Is(err) {
				return err
			}
			return nil
		})
		require.Equal(t, access.AttemptsPerClient, checked, email)
	}
	s.refused(memory.TooMany, errOf(s.SignIn(t.Context(), ana, password, guesser)))
	for range 2 * access.AttemptsPerClient {
		s.signIn(ana)
	}
	s.stores.Advance(access.AttemptWindow)
	require.NoError(t, errOf(s.SignIn(t.Context(), ana, password, guesser)))
}

func TestOneNetworkCannotTryEveryAddress(t *testing.T) {
	s := newSite(t)
	for i := range access.AttemptsPerNetwork {
		client := access.Client{Address: fmt.Sprintf("2001:db8::%x", i+1)}
		s.refused(memory.Unauthenticated, errOf(s.SignIn(t.Context(), fmt.Sprintf("p%d@example.com", i), other, client)))
	}
	s.refused(memory.TooMany, errOf(s.SignIn(t.Context(), ana, password, access.Client{Address: "2001:db8::ffff"})))
	require.NoError(t, errOf(s.SignIn(t.Context(), ana, password, access.Client{Address: "2001:db8:1::1"})))
}

func TestAKnownBrowserGetsInWhileManyNetworksGuess(t *testing.T) {
	s := newSite(t)
	s.add("acme", ben, memory.Member)
	own, bens := s.signIn(ana).Device, s.signIn(ben).Device
	for i := range access.AttemptsPerAddress {
		s.refused(
			memory.Unauthenticated,
			errOf(s.SignIn(t.Context(), ana, other, access.Client{Address: fmt.Sprintf("198.51.100.%d", i)})),
		)
	}
	for _, device := range []string{"", bens, own + "0"} {
		s.refused(
			memory.TooMany,
			errOf(s.SignIn(t.Context(), ana, password, access.Client{Address: home.Address, Device: device})),
		)
	}
	require.NoError(
		t, errOf(s.second.SignIn(t.Context(), ana, password, access.Client{Address: home.Address, Device: own})),
	)
}

func TestSessionsEndAtOnceOnEveryServer(t *testing.T) {
	s := newSite(t)
	member := s.add("acme", ben, memory.Member)
	first, second, third, bens := s.signIn(ana), s.signIn(ana), s.signIn(ana), s.signIn(ben)
	listed, err := s.Sessions(t.Context(), s.account(first))
	require.NoError(t, err)
	require.Len(t, listed, 3)

	s.refused(memory.NotFound, s.EndSession(t.Context(), s.account(bens), s.account(first).Session.ID))
	require.NoError(t, s.SignOut(t.Context(), third.Token))
	s.requireEnded(third)
	require.NoError(t, s.EndOtherSessions(t.Context(), s.account(first)))
	s.requireEnded(second)
	require.NoError(t, s.RemoveMember(t.Context(), s.admin, idOf(member)))
	s.requireEnded(bens)

	s.account(first)
	s.stores.Advance(access.SessionLifetime)
	s.requireEnded(first)
}

func TestANewPasswordEndsEverySession(t *testing.T) {
	s := newSite(t)
	here, elsewhere := s.signIn(ana), s.signIn(ana)
	before := s.account(here)
	require.Equal(
		t, "current",
		s.refused(memory.Invalid, errOf(s.ChangePassword(t.Context(), before, other, other, home))).Details.Field,
	)
	require.Equal(
		t, "password",
		s.refused(memory.Invalid, errOf(s.ChangePassword(t.Context(), before, password, "short", home))).Details.Field,
	)

	renewed, err := s.ChangePassword(t.Context(), before, password, other, home)
	require.NoError(t, err)
	s.requireEnded(here)
	s.requireEnded(elsewhere)
	s.account(renewed)
	s.refused(memory.Unauthenticated, errOf(s.SignIn(t.Context(), ana, password, home)))
	late := access.Session{ID: "late", Hash: []byte("late"), UserID: before.User.ID}
	require.ErrorIs(
		t, s.stores.Ledger.AddSession(t.Context(), late, before.User.PasswordHash), access.ErrNoRecord,
		"a sign-in that checked the old password",
	)

	require.NoError(t, s.ResetPassword(t.Context(), ana, password))
	s.requireEnded(renewed)
	s.signIn(ana)
	s.refused(memory.NotFound, s.ResetPassword(t.Context(), ben, password))
	require.Equal(t, []string{
		"ana@example.com member.changed ana@example.com: Changed their password.",
		"Command line member.changed ana@example.com: Password reset, and all sessions ended.",
	}, s.log(s.admin)[1:])
}

func TestAResetEndsTheLockOut(t *testing.T) {
	s := newSite(t)
	for i := range access.AttemptsPerAddress + access.AttemptsPerClient {
		client := access.Client{Address: fmt.Sprintf("198.51.100.%d", i/access.AttemptsPerClient)}
		require.Error(t, errOf(s.SignIn(t.Context(), ana, "a guess", client)))
	}
	forgetful := access.Client{Address: "198.51.100.0"}
	s.refused(memory.TooMany, errOf(s.SignIn(t.Context(), ana, password, forgetful)))
	require.NoError(t, s.ResetPassword(t.Context(), ana, other))
	require.NoError(t, errOf(s.second.SignIn(t.Context(), ana, other, forgetful)))
}

func TestAGuessablePasswordCannotBeChosenButAStoredOneWorks(t *testing.T) {
	s := newSite(t)
	ctx := t.Context()
	for _, weak := range []string{"password", "ｐａｓｓｗｏｒｄ", "Example2027!"} {
		for _, err := range []error{
			errOf(s.AddUser(ctx, "acme", ben, weak, memory.Member)),
			errOf(s.AcceptInvitation(ctx, s.invite(s.admin, ben, memory.Member), access.Joiner{Password: weak})),
			errOf(s.ChangePassword(ctx, s.account(s.signIn(ana)), password, weak, home)),
			s.ResetPassword(ctx, ana, weak),
		} {
			require.Contains(t, s.refused(memory.Invalid, err).Message, "too easy to guess")
		}
	}

	encode := base64.RawStdEncoding.EncodeToString
	salt := []byte("sixteen bytes ok")
	hash := "$argon2id$v=19$m=8,t=1,p=1$" + encode(salt) + "$" + encode(
		argon2.IDKey([]byte("password"), salt, 1, 8, 1, 32),
	)
	require.NoError(t, s.stores.Ledger.AddUser(ctx, access.User{ID: "u_old", Email: ben, PasswordHash: hash}))
	require.NoError(t, errOf(s.SignIn(ctx, ben, "password", home)))
	require.NoError(t, errOf(s.AddUser(ctx, "acme", ben, "password", memory.Member)))
}
