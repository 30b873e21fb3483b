package access_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"stale/memory"
	"stale/memory/access"
	"stale/memory/graph"
	"stale/memory/nodes"
	"stale/memory/review"
)

func TestAnEarlierInvitationDoesNotBringBackSomeoneWhoWasRemoved(t *testing.T) {
	s := newSite(t)
	token, kept := s.invite(s.admin, ben, memory.Admin), s.invite(s.admin, "cy@example.com", memory.Member)
	require.NoError(t, s.RemoveMember(t.Context(), s.admin, idOf(s.add("acme", ben, memory.Viewer))))

	who := access.Joiner{Account: s.account(s.signIn(ben))}
	s.refused(memory.NotFound, errOf(s.AcceptInvitation(t.Context(), token, who)))
	require.NoError(t, errOf(s.Link(t.Context(), access.InvitationLink, kept)))
	require.NoError(t, errOf(s.AcceptInvitation(t.Context(), s.invite(s.admin, ben, memory.Viewer), who)))
}

func TestAnAllowedDomainDoesNotForestallAnInvitation(t *testing.T) {
	s := newSite(t)
	s.add("beta", ana, memory.Admin)
	token := s.invite(s.admin, ben, memory.Admin)
	in := access.Arrival{
		Claim: claim("1", ben), Next: access.InvitationLink.Path(token),
		Domains: append([]access.Domain{{Name: "example.com", Slug: "beta", Role: memory.Viewer}}, allowed...),
	}
	require.NoError(t, errOf(s.AcceptInvitation(t.Context(), token, access.Joiner{Account: s.arrive(in)})))
	roles := map[string]memory.Role{}
	for _, m := range s.arrive(in).Memberships {
		roles[m.Slug] = m.Role
	}
	require.Equal(t, map[string]memory.Role{"acme": memory.Admin, "beta": memory.Viewer}, roles)

	in.Claim, in.Next = claim("2", "cy@example.com"), access.InvitationLink.Path(
		s.invite(s.admin, "di@example.com", memory.Admin),
	)
	require.Len(t, s.arrive(in).Memberships, 2, "someone else's invitation changes nothing")
}

func TestItemsReturnToEveryoneWhenTheirReviewerCanNoLongerDecide(t *testing.T) {
	s := newSite(t)
	ctx := t.Context()
	agent, err := s.EnrolAgent(ctx, s.admin, "scout", false)
	require.NoError(t, err)
	require.NoError(
		t,
		errOf(
			s.memory.Nodes.Remember(
				ctx, agent,
				nodes.Statement{ID: "price", Kind: graph.Fact, Content: "It costs $9.", SourceID: agent.Source},
			),
		),
	)
	assigned := func(email string) memory.Caller {
		person := s.add("acme", email, memory.Member)
		change, err := s.memory.Nodes.Update(ctx, agent, nodes.Update{ID: "price", NewContent: "Ask " + email})
		require.NoError(t, err)
		require.NoError(
			t,
			errOf(s.memory.Review.Assign(ctx, s.admin, review.AssignRequest{IDs: []string{change.ReviewID}, To: person.Source})),
		)
		return person
	}
	removed, left, demoted, promoted := assigned(ben), assigned(
		"cy@example.com",
	), assigned("di@example.com"), assigned(
		"ed@example.com",
	)

	require.NoError(t, s.RemoveMember(ctx, s.admin, idOf(removed)))
	require.NoError(t, s.RemoveMember(ctx, left, idOf(left)))
	require.NoError(t, s.ChangeRole(ctx, s.admin, idOf(demoted), memory.Viewer))
	require.NoError(t, s.ChangeRole(ctx, s.admin, idOf(promoted), memory.Admin))
	queue, err := s.memory.Review.Triage(ctx, s.admin, review.TriageQuery{})
	require.NoError(t, err)
	require.Equal(t, map[review.Tray]int{review.TrayOpen: 3, review.TrayColleagues: 1}, queue.Trays)
}

func (s *site) chooseApprovers(in memory.Caller, people ...string) {
	s.t.Helper()
	require.NoError(s.t, errOf(s.memory.Settings.Change(s.t.Context(), in, memory.SettingsChange{Approvers: people})))
}

func (s *site) mayApprove(person memory.Caller) bool {
	s.t.Helper()
	settings, err := s.memory.Settings.Get(s.t.Context(), person, struct{}{})
	require.NoError(s.t, err)
	return settings.MayApprove(person.Actor)
}

func TestAnApproverWhoGoesAndReturnsIsNoApprover(t *testing.T) {
	s := newSite(t)
	ctx := t.Context()
	approver := s.add("acme", ben, memory.Member)
	id, workspace := idOf(approver), approver.WorkspaceID
	for name, goes := range map[string]func() error{
		"removed":                     func() error { return s.RemoveMember(ctx, s.admin, id) },
		"left":                        func() error { return s.RemoveMember(ctx, approver, id) },
		"made a viewer":               func() error { return s.ChangeRole(ctx, s.admin, id, memory.Viewer) },
		"removed by an older version": func() error { return s.stores.Ledger.RemoveMember(ctx, workspace, id) },
		"demoted by an older version": func() error { return s.stores.Ledger.SaveMember(ctx, workspace, id, memory.Viewer, s.Now()) },
	} {
		s.chooseApprovers(s.admin, approver.Source)
		require.True(t, s.mayApprove(approver), name)
		require.NoError(t, goes(), name)
		require.False(t, s.mayApprove(s.admin), "%s: approving must not open to everyone", name)
		require.False(t, s.mayApprove(s.add("acme", ben, memory.Member)), name)
		require.False(t, s.mayApprove(s.admin), name)
	}

	s.chooseApprovers(s.admin, approver.Source, s.admin.Source)
	require.NoError(t, s.RemoveMember(ctx, s.admin, id))
	require.Contains(
		t, s.log(s.admin), "ana@example.com member.removed ben@example.com: Was a member. No longer an approver.",
	)
	who := access.Joiner{Account: s.account(s.signIn(ben))}
	require.NoError(t, errOf(s.AcceptInvitation(ctx, s.invite(s.admin, ben, memory.Member), who)))
	require.False(t, s.mayApprove(approver))
	require.True(t, s.mayApprove(s.admin))
}
