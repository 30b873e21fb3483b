package access_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"stale/memory"
	"stale/memory/access"
	"stale/memory/graph"
	"stale/memory/nodes"
	"stale/memory/trust"
)

func TestAProviderReachesAPasswordAccountOnlyWithItsPassword(t *testing.T) {
	s := newSite(t)
	ctx := t.Context()
	invitation := access.InvitationLink.Path(s.invite(s.add("beta", ben, memory.Admin), ana, memory.Member))
	in := access.Arrival{Claim: claim("1", ana), Next: invitation}
	var needed *access.ProofNeeded
	require.ErrorAs(t, errOf(s.SignInWith(ctx, in)), &needed)
	require.Equal(t, access.ProofNeeded{Email: ana, Password: true}, *needed)

	s.refused(memory.Invalid, errOf(s.SignInWithBoth(ctx, in, other)))
	unverified := in
	unverified.Claim.Verified = false
	s.refused(memory.Invalid, errOf(s.SignInWithBoth(ctx, unverified, password)))
	require.ErrorAs(t, errOf(s.SignInWith(ctx, in)), &needed)

	require.NoError(t, errOf(s.SignInWithBoth(ctx, in, password)))
	require.Equal(t, idOf(s.admin), s.arrive(in).User.ID)

	for range access.AttemptsPerClient {
		s.refused(memory.Invalid, errOf(s.SignInWithBoth(ctx, access.Arrival{Claim: claim("2", ben)}, other)))
	}
	s.refused(memory.TooMany, errOf(s.SignInWithBoth(ctx, access.Arrival{Claim: claim("2", ben)}, password)))
}

func TestAPasswordMakesNoSecondAccount(t *testing.T) {
	s := newSite(t)
	ctx := t.Context()
	first := s.arrive(access.Arrival{Claim: claim("1", ben), Domains: allowed}).User
	token := s.invite(s.add("beta", ana, memory.Admin), ben, memory.Member)
	s.refused(memory.Conflict, errOf(s.AcceptInvitation(ctx, token, access.Joiner{Password: password})))
	s.refused(memory.Conflict, errOf(s.AddUser(ctx, "beta", ben, password, memory.Member)))

	added, err := s.AddUser(ctx, "beta", ben, "", memory.Member)
	require.NoError(t, err)
	require.Equal(t, first.ID, idOf(added))
	require.NoError(t, s.ResetPassword(ctx, ben, password))
	require.Equal(t, first.ID, s.account(s.signIn(ben)).User.ID)
}

func TestTwoAccountsFromAnOlderVersionAreJoined(t *testing.T) {
	s := newSite(t)
	ctx := t.Context()
	beta := s.add("beta", ben, memory.Admin)
	require.NoError(t, s.stores.Ledger.AddUser(ctx, access.User{ID: "u_twin", Email: ana, Confirmed: true}))
	require.NoError(
		t,
		s.stores.Ledger.AddIdentity(ctx, access.Identity{Issuer: "https://id.example", Subject: "1", UserID: "u_twin"}),
	)
	require.NoError(t, s.stores.Ledger.SaveMember(ctx, beta.WorkspaceID, "u_twin", memory.Member, s.Now()))
	in := access.Arrival{Claim: claim("1", ana)}
	twin, err := s.arrive(in).In("beta")
	require.NoError(t, err)
	s.chooseApprovers(beta, twin.Source)
	require.NoError(
		t,
		errOf(
			s.memory.Nodes.Remember(ctx, twin, nodes.Statement{Kind: graph.Fact, Content: "It is so.", SourceID: twin.Source}),
		),
	)

	account := s.account(s.signIn(ana))
	s.refused(memory.Conflict, s.Connect(ctx, s.account(s.signIn(ben)), in.Claim))
	require.NoError(t, errOf(s.memory.Trust.Quarantine(ctx, beta, trust.SourceChange{ID: twin.Source})))
	require.Contains(t, s.refused(memory.Conflict, s.Connect(ctx, account, in.Claim)).Message, "quarantined")
	require.NoError(t, errOf(s.memory.Trust.Restore(ctx, beta, trust.SourceChange{ID: twin.Source})))
	require.NoError(t, s.Connect(ctx, account, in.Claim))

	joined := s.arrive(in)
	require.Equal(t, account.User.ID, joined.User.ID)
	require.Len(t, joined.Memberships, 2)
	moved, err := joined.In("beta")
	require.NoError(t, err)
	require.Equal(t, memory.Member, moved.Role)
	require.True(t, s.mayApprove(moved))
	require.False(t, s.mayApprove(beta))
}
