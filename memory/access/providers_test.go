package access_test

import (
	"path"
	"testing"

	"github.com/stretchr/testify/require"

	"stale/memory"
	"stale/memory/access"
)

var allowed = []access.Domain{{Name: "example.com", Slug: "acme", Role: memory.Member}}

func claim(subject, email string) access.Claim {
	return access.Claim{Issuer: "https://id.example", Label: "Okta", Subject: subject, Email: email, Verified: true}
}

func (s *site) arrive(in access.Arrival) *access.Account {
	s.t.Helper()
	signedIn, err := s.SignInWith(s.t.Context(), in)
	require.NoError(s.t, err)
	return s.account(signedIn)
}

func TestAProviderAloneGivesNothing(t *testing.T) {
	s := newSite(t)
	unverified, personal := claim("1", ben), claim("1", ben)
	unverified.Verified, personal.Personal = false, true
	invitation := access.InvitationLink.Path(s.invite(s.admin, ben, memory.Admin))
	for name, in := range map[string]access.Arrival{
		"no invitation":                {Claim: claim("1", ben)},
		"unverified, in the domain":    {Claim: unverified, Domains: allowed},
		"unverified, invited":          {Claim: unverified, Next: invitation},
		"a personal account":           {Claim: personal, Domains: allowed},
		"no subject":                   {Claim: claim("", ben), Domains: allowed},
		"a longer domain":              {Claim: claim("1", "ben@notexample.com"), Domains: allowed},
		"a subdomain":                  {Claim: claim("1", "ben@mail.example.com"), Domains: allowed},
		"someone else's invitation":    {Claim: claim("1", "cy@example.com"), Next: invitation},
		"a password account's address": {Claim: claim("1", ana), Domains: allowed},
	} {
		_, err := s.SignInWith(t.Context(), in)
		require.True(t, memory.Forbidden.Is(err), "%s: %v", name, err)
	}
	_, err := s.stores.Ledger.UserWithIdentity(t.Context(), "https://id.example", "1")
	require.ErrorIs(t, err, access.ErrNoRecord)

	invited := s.arrive(access.Arrival{Claim: claim("1", ben), Next: invitation})
	require.Empty(t, invited.Memberships)
	require.False(t, invited.MayCreateWorkspace())
	require.NoError(t, errOf(s.AcceptInvitation(t.Context(), path.Base(invitation), access.Joiner{Account: invited})))
}

func TestAnAllowedDomainAdmitsOnce(t *testing.T) {
	s := newSite(t)
	account := s.arrive(access.Arrival{Claim: claim("1", "Ben@Example.com"), Domains: allowed})
	require.Equal(t, memory.Member, account.Memberships[0].Role)
	require.Equal(
		t, account.User, s.arrive(access.Arrival{Claim: claim("1", "renamed@example.com"), Domains: allowed}).User,
		"the subject names the account",
	)
	s.refused(memory.Forbidden, errOf(s.SignInWith(t.Context(), access.Arrival{Claim: claim("2", ben), Domains: allowed})))

	require.NoError(t, s.RemoveMember(t.Context(), s.admin, account.User.ID))
	require.Empty(t, s.arrive(access.Arrival{Claim: claim("1", ben), Domains: allowed}).Memberships)
	elsewhere := claim("1", ben)
	elsewhere.Issuer = "https://other.example"
	s.refused(memory.Forbidden, errOf(s.SignInWith(t.Context(), access.Arrival{Claim: elsewhere, Domains: allowed})))
}

func TestAProviderIsConnectedOnlyByTheAccountsHolder(t *testing.T) {
	s := newSite(t)
	s.add("acme", ben, memory.Member)
	account := s.account(s.signIn(ana))
	require.NoError(t, s.Connect(t.Context(), account, claim("1", "ana@home.example")))
	s.refused(memory.Conflict, s.Connect(t.Context(), s.account(s.signIn(ben)), claim("1", "ana@home.example")))
	through, err := s.SignInWith(t.Context(), access.Arrival{Claim: claim("1", "ana@home.example")})
	require.NoError(t, err)
	require.Equal(t, account.User, s.account(through).User)

	s.refused(memory.Invalid, s.Disconnect(t.Context(), account, "https://id.example", other))
	require.NoError(t, s.Disconnect(t.Context(), account, "https://id.example", password))
	s.requireEnded(through)
	s.refused(memory.Forbidden, errOf(s.SignInWith(t.Context(), access.Arrival{Claim: claim("1", "ana@home.example")})))
}

func TestDomainsAreReadStrictly(t *testing.T) {
	var domain access.Domain
	require.NoError(t, domain.UnmarshalText([]byte("Example.com=acme")))
	require.Equal(t, access.Domain{Name: "example.com", Slug: "acme", Role: memory.Viewer}, domain)
	for _, text := range []string{"", "example.com", "=acme", "@example.com=acme", "*.example.com=acme", "example.com=acme:admin", "example.com=acme:"} {
		require.Error(t, domain.UnmarshalText([]byte(text)), text)
	}
}
