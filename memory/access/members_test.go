package access_test

import (
	"fmt"
	"path"
	"testing"

	"github.com/stretchr/testify/require"

	"stale/memory"
	"stale/memory/access"
)

func TestAddUserRefusesBadInputAndMakesNothing(t *testing.T) {
	s := emptySite(t)
	for field, in := range map[string][4]string{
		"slug": {"Not a slug", ana, password, "admin"}, "email": {"acme", "Ana <ana@example.com>", password, "admin"},
		"password": {"acme", ana, "short", "admin"}, "role": {"acme", ana, password, "owner"},
	} {
		require.Equal(
			t, field,
			s.refused(memory.Invalid, errOf(s.AddUser(t.Context(), in[0], in[1], in[2], memory.Role(in[3])))).Details.Field,
		)
	}
	s.refused(memory.Invalid, errOf(s.AddUser(t.Context(), "acme", "\u212Aim@example.com", password, memory.Admin)))
	s.refused(memory.NotFound, errOf(s.Operator(t.Context(), "acme")))
}

func TestAddUserNeverChangesAPassword(t *testing.T) {
	s := newSite(t)
	require.Equal(t, s.admin, s.add("acme", ana, memory.Admin))
	require.Len(t, s.log(s.admin), 1)
	s.refused(memory.Conflict, errOf(s.AddUser(t.Context(), "beta", ana, other, memory.Admin)))
	require.NoError(t, errOf(s.AddUser(t.Context(), "beta", ana, "", memory.Viewer)))

	account := s.account(s.signIn(ana))
	s.refused(memory.Invalid, errOf(account.In("")))
	s.refused(memory.NotFound, errOf(account.In("gamma")))
	caller, err := account.In("beta")
	require.NoError(t, err)
	require.Equal(t, memory.Viewer, caller.Role)
	require.EqualValues(t, 1, caller.Head.Revision)
}

func TestTheLastAdminCannotGo(t *testing.T) {
	s := newSite(t)
	s.refused(memory.Conflict, s.RemoveMember(t.Context(), s.admin, idOf(s.admin)))
	s.refused(memory.Conflict, s.ChangeRole(t.Context(), s.admin, idOf(s.admin), memory.Member))
	s.refused(memory.Conflict, errOf(s.AddUser(t.Context(), "acme", ana, password, memory.Viewer)))

	for round := range 5 {
		slug := fmt.Sprint("race", round)
		admins := []memory.Caller{s.add(slug, ana, memory.Admin), s.add(slug, ben, memory.Admin)}
		require.Equal(t, 1, s.successes(2, func(server *access.Service, i int) error {
			return server.RemoveMember(t.Context(), admins[i], idOf(admins[(i+round)%2]))
		}))
	}
}

func TestAnInvitationWorksOnceAndExpires(t *testing.T) {
	s := newSite(t)
	accept := func(server *access.Service, token string) error {
		return errOf(
			server.AcceptInvitation(t.Context(), token, access.Joiner{Email: "ignored@example.com", Password: password}),
		)
	}
	replaced, token := s.invite(s.admin, ben, memory.Admin), s.invite(s.admin, ben, memory.Viewer)
	s.refused(memory.NotFound, accept(s.Service, replaced))
	s.refused(memory.NotFound, errOf(s.SignInToDemo(t.Context(), token, home)))
	s.refused(memory.Invalid, errOf(s.AcceptInvitation(t.Context(), token, access.Joiner{Password: "short"})))
	require.Equal(t, 1, s.successes(6, func(server *access.Service, _ int) error { return accept(server, token) }))
	require.Equal(t, memory.Viewer, s.account(s.signIn(ben)).Memberships[0].Role)
	s.refused(memory.Conflict, errOf(s.Invite(t.Context(), s.admin, ben, memory.Admin)))

	withdrawn, late := s.invite(s.admin, "cy@example.com", memory.Member), s.invite(
		s.admin, "di@example.com", memory.Member,
	)
	open, err := s.Invitations(t.Context(), s.admin)
	require.NoError(t, err)
	s.refused(memory.NotFound, s.RevokeInvitation(t.Context(), s.add("beta", ana, memory.Admin), open[0].ID))
	require.NoError(t, s.RevokeInvitation(t.Context(), s.admin, open[0].ID))
	s.refused(memory.NotFound, accept(s.Service, withdrawn))
	s.stores.Advance(access.InvitationLifetime)
	s.refused(memory.NotFound, accept(s.Service, late))
}

func TestAnInvitationTakesOverNoAccount(t *testing.T) {
	s := newSite(t)
	outsider := s.add("beta", ben, memory.Admin)
	token := s.invite(outsider, ana, memory.Member)
	s.refused(memory.Conflict, errOf(s.AcceptInvitation(t.Context(), token, access.Joiner{Password: other})))
	s.refused(memory.Unauthenticated, errOf(s.SignIn(t.Context(), ana, other, home)))
	s.refused(
		memory.Forbidden,
		errOf(s.AcceptInvitation(t.Context(), token, access.Joiner{Account: s.account(s.signIn(ben))})),
	)

	owner := s.signIn(ana)
	joined, err := s.AcceptInvitation(t.Context(), token, access.Joiner{Account: s.account(owner)})
	require.NoError(t, err)
	require.Empty(t, joined.Token)
	require.Len(t, s.account(owner).Memberships, 2)
}

func TestAnAddressClaimedEarlyInheritsNothing(t *testing.T) {
	s := newSite(t)
	const cfo = "cfo@example.com"
	squatter, err := s.AcceptInvitation(
		t.Context(), s.invite(s.add("beta", ben, memory.Admin), cfo, memory.Member), access.Joiner{Password: other},
	)
	require.NoError(t, err)
	require.NoError(t, s.Connect(t.Context(), s.account(squatter.SignedIn), claim("squatter", ben)))

	for _, given := range []string{password, ""} {
		s.refused(memory.Conflict, errOf(s.AddUser(t.Context(), "acme", cfo, given, memory.Admin)))
	}
	owner := access.Arrival{Claim: claim("cfo", cfo), Domains: allowed}
	var needed *access.ProofNeeded
	require.ErrorAs(t, errOf(s.SignInWith(t.Context(), owner)), &needed)
	s.refused(memory.NotFound, errOf(s.account(squatter.SignedIn).In("acme")))

	require.NoError(t, s.ResetPassword(t.Context(), cfo, password))
	s.requireEnded(squatter.SignedIn)
	s.refused(memory.Forbidden, errOf(s.SignInWith(t.Context(), access.Arrival{Claim: claim("squatter", ben)})))
	s.refused(memory.Invalid, errOf(s.SignInWithBoth(t.Context(), owner, other)))
	signedIn, err := s.SignInWithBoth(t.Context(), owner, password)
	require.NoError(t, err)
	require.NoError(t, errOf(s.account(signedIn).In("acme")))
}

func TestAFormerAdminKeepsNoWayBackIn(t *testing.T) {
	s := newSite(t)
	former := s.add("acme", ben, memory.Admin)
	theirs, kept := s.invite(former, "alias@example.com", memory.Admin), s.invite(s.admin, "cy@example.com", memory.Member)
	require.NoError(t, s.ChangeRole(t.Context(), s.admin, idOf(former), memory.Member))
	s.refused(memory.NotFound, errOf(s.Link(t.Context(), access.InvitationLink, theirs)))
	require.NoError(t, errOf(s.Link(t.Context(), access.InvitationLink, kept)))
	s.refused(memory.Forbidden, errOf(s.Invite(t.Context(), former, "alias@example.com", memory.Admin)))
}

func TestChangesToPeopleAreLogged(t *testing.T) {
	s := newSite(t)
	joined, err := s.AcceptInvitation(
		t.Context(), s.invite(s.admin, ben, memory.Viewer), access.Joiner{Password: password},
	)
	require.NoError(t, err)
	id := s.account(joined.SignedIn).User.ID
	for range 2 {
		require.NoError(t, s.ChangeRole(t.Context(), s.admin, id, memory.Admin))
		require.NoError(t, s.RenameWorkspace(t.Context(), s.admin, " Acme  100% "))
	}
	require.NoError(t, s.RemoveMember(t.Context(), s.admin, id))
	require.Equal(t, []string{
		"Command line member.added ana@example.com: Added as an admin.",
		"ana@example.com invitation.created ben@example.com: Invited as a viewer.",
		"ben@example.com member.added ben@example.com: Accepted an invitation to be a viewer.",
		"ana@example.com member.changed ben@example.com: Was a viewer, and is now an admin.",
		"ana@example.com workspace.renamed Acme 100%: Was called acme.",
		"ana@example.com member.removed ben@example.com: Was an admin.",
	}, s.log(s.admin))
	require.NoError(t, errOf(s.memory.Verify(t.Context(), s.admin.WorkspaceID)))
}

func TestOnlyOneSetUpLinkIsEverUsed(t *testing.T) {
	s := emptySite(t)
	require.NoError(t, errOf(s.Demo(t.Context(), "assistant")))
	var tokens []string
	for range 4 {
		link, err := s.SetupURL(t.Context())
		require.NoError(t, err)
		require.Contains(t, link, "https://stale.example/setup/")
		tokens = append(tokens, path.Base(link))
	}
	s.refused(
		memory.Conflict,
		errOf(
			s.SetUp(t.Context(), tokens[0], access.Joiner{Email: ana, Password: password}, access.NewWorkspace{Name: "Demo"}),
		),
	)
	require.Equal(t, 1, s.successes(len(tokens), func(server *access.Service, i int) error {
		who := access.Joiner{Email: fmt.Sprintf("p%d@example.com", i), Password: password}
		return errOf(server.SetUp(t.Context(), tokens[i], who, access.NewWorkspace{Name: fmt.Sprint("Team ", i)}))
	}))
	workspaces := 0
	require.NoError(t, s.stores.Ledger.EachWorkspace(t.Context(), func(_, _ string) { workspaces++ }))
	require.Equal(t, 2, workspaces, "the demo's and the winner's")
	link, err := s.SetupURL(t.Context())
	require.NoError(t, err)
	require.Empty(t, link)
}

func TestDeletingAWorkspaceTakesItsGraphAndKeys(t *testing.T) {
	s := newSite(t)
	s.add("acme", ben, memory.Member)
	s.refused(
		memory.Forbidden,
		errOf(s.CreateWorkspace(t.Context(), s.account(s.signIn(ben)), access.NewWorkspace{Name: "Mine"})),
	)
	key := s.key("billing", true)
	require.NoError(t, errOf(s.memory.Reports.Overview(t.Context(), s.admin, struct{}{})))
	built, err := s.stores.Graphs.Position(t.Context(), s.admin.WorkspaceID)
	require.NoError(t, err)
	require.NotZero(t, built)

	s.refused(memory.Invalid, s.DeleteWorkspace(t.Context(), s.admin, "Acme"))
	require.NoError(t, errOf(s.Bearer(t.Context(), key.Secret)))
	require.NoError(t, s.DeleteWorkspace(t.Context(), s.admin, "acme"))
	s.refused(memory.Unauthenticated, errOf(s.Bearer(t.Context(), key.Secret)))
	left, _ := s.stores.Graphs.Position(t.Context(), s.admin.WorkspaceID)
	require.Zero(t, left)

	again, err := s.CreateWorkspace(t.Context(), s.account(s.signIn(ana)), access.NewWorkspace{Name: "Acme"})
	require.NoError(t, err)
	require.Equal(t, "acme", again.Slug)
	require.Empty(t, s.account(s.signIn(ben)).Memberships)
}
