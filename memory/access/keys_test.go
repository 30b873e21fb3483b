package access_test

import (
	"context"
	"path"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"stale/memory"
	"stale/memory/access"
	"stale/memory/graph"
	"stale/memory/nodes"
)

func (s *site) key(agent string, vouch bool) access.CreatedKey {
	s.t.Helper()
	key, err := s.CreateKey(s.t.Context(), "acme", agent, memory.Member, vouch)
	require.NoError(s.t, err)
	return key
}

func (s *site) keys(admin memory.Caller) []access.Key {
	s.t.Helper()
	keys, err := s.Keys(s.t.Context(), admin)
	require.NoError(s.t, err)
	return keys
}

func TestVouchingBelongsToTheAgent(t *testing.T) {
	s := newSite(t)
	for agent, vouches := range map[string]bool{"billing": true, "reader": false} {
		first, second := s.key(agent, vouches), s.key(agent, false)
		require.Equal(
			t, []bool{true, false, vouches, vouches},
			[]bool{first.NewAgent, second.NewAgent, first.Vouches, second.Vouches},
		)
		caller, err := s.second.Bearer(t.Context(), second.Secret)
		require.NoError(t, err)
		fact, err := s.memory.Nodes.Remember(
			t.Context(), caller, nodes.Statement{Kind: graph.Fact, Content: "It rained.", SourceID: caller.Source},
		)
		require.NoError(t, err)
		require.Equal(t, !vouches, fact.Tainted)
	}
	require.Contains(
		t, s.refused(memory.Conflict, errOf(s.CreateKey(t.Context(), "acme", "reader", memory.Member, true))).Message,
		"Use a new name",
	)
	s.refused(
		memory.Conflict,
		errOf(s.IssueKey(t.Context(), s.admin, access.NewKey{Agent: "billing", Role: memory.Member, Vouch: new(false)})),
	)
}

func TestBadKeyRequestsChangeNothing(t *testing.T) {
	s := newSite(t)
	for field, in := range map[string]access.NewKey{
		"vouch": {Agent: "billing", Role: memory.Member},
		"role":  {Agent: "billing", Role: memory.Admin, Vouch: new(true)},
		"days":  {Agent: "billing", Role: memory.Member, Vouch: new(true), Days: -1},
		"agent": {Agent: "../billing", Role: memory.Member, Vouch: new(true)},
	} {
		require.Equal(t, field, s.refused(memory.Invalid, errOf(s.IssueKey(t.Context(), s.admin, in))).Details.Field)
	}
	s.refused(memory.NotFound, errOf(s.CreateKey(t.Context(), "acne", "billing", memory.Member, false)))
	require.Len(t, s.log(s.admin), 1)
	require.Empty(t, s.keys(s.admin))

	agent := s.key("billing", true).Caller
	agent.Role = memory.Admin
	s.refused(
		memory.Forbidden, errOf(s.IssueKey(t.Context(), agent, access.NewKey{Agent: "billing", Role: memory.Member})),
	)
}

func TestKeysRotateExpireAndAreRevoked(t *testing.T) {
	s := newSite(t)
	stops := func(key access.CreatedKey, why string) {
		t.Helper()
		require.Contains(t, s.refused(memory.Unauthenticated, errOf(s.second.Bearer(t.Context(), key.Secret))).Message, why)
	}
	old, err := s.IssueKey(
		t.Context(), s.admin, access.NewKey{Agent: "billing", Role: memory.Viewer, Days: 30, Vouch: new(false)},
	)
	require.NoError(t, err)
	id := s.keys(s.admin)[0].ID
	s.refused(memory.NotFound, s.RevokeKey(t.Context(), s.add("beta", ben, memory.Admin), id))
	require.NoError(t, errOf(s.second.Bearer(t.Context(), old.Secret)))

	s.stores.Advance(20 * 24 * time.Hour)
	rotated, err := s.RotateKey(t.Context(), s.admin, access.Rotation{Key: id})
	require.NoError(t, err)
	stops(old, "revoked")
	s.refused(memory.NotFound, errOf(s.RotateKey(t.Context(), s.admin, access.Rotation{Key: id})))
	s.stores.Advance(29 * 24 * time.Hour)
	caller, err := s.second.Bearer(t.Context(), rotated.Secret)
	require.NoError(t, err)
	require.Equal(t, old.Caller.Actor, caller.Actor)
	s.stores.Advance(24 * time.Hour)
	stops(rotated, "expired")

	last := s.key("billing", false)
	require.NoError(t, s.RevokeKey(t.Context(), s.admin, s.keys(s.admin)[0].ID))
	stops(last, "revoked")
	log := strings.Join(s.log(s.admin), "\n")
	require.Regexp(
		t,
		`(?s)key.created agent:billing: New viewer key sk_\w{6}…, which expires.*may not vouch.*key.rotated.*key.created.*key.revoked`,
		log,
	)
	require.NotRegexp(t, `sk_\w{7}`, log)
}

func TestARotatedKeyWorksUntilItsOverlapEnds(t *testing.T) {
	s := newSite(t)
	works := func(key access.CreatedKey) bool { return errOf(s.second.Bearer(t.Context(), key.Secret)) == nil }
	rotate := func(hours int) access.CreatedKey {
		s.stores.Advance(time.Second)
		created, err := s.RotateKey(t.Context(), s.admin, access.Rotation{Key: s.keys(s.admin)[0].ID, OverlapHours: hours})
		require.NoError(t, err)
		return created
	}
	first, err := s.IssueKey(
		t.Context(), s.admin, access.NewKey{Agent: "billing", Role: memory.Member, Days: 2, Vouch: new(false)},
	)
	require.NoError(t, err)
	for _, hours := range []int{-1, 721} {
		s.refused(
			memory.Invalid,
			errOf(s.RotateKey(t.Context(), s.admin, access.Rotation{Key: s.keys(s.admin)[0].ID, OverlapHours: hours})),
		)
	}

	second := rotate(1)
	require.True(t, works(first) && works(second))
	again := access.Rotation{Key: second.Replaced.ID, OverlapHours: 720}
	s.refused(memory.NotFound, errOf(s.RotateKey(t.Context(), s.admin, again)))
	s.stores.Advance(time.Hour)
	require.False(t, works(first))

	third := rotate(24)
	require.NoError(t, s.RevokeKey(t.Context(), s.admin, third.Replaced.ID))
	require.False(t, works(second), "an overlap can be ended at once")

	rotate(720)
	s.stores.Advance(48 * time.Hour)
	require.False(t, works(third), "an overlap does not outlast the key's own expiry")
}

// checkingStore panics on any call but those with which a request is checked.
type checkingStore struct {
	access.Store

	inner access.Store
	calls []string
}

func (c *checkingStore) KeyWithHash(ctx context.Context, hash []byte) (access.Bearer, error) {
	c.calls = append(c.calls, "key")
	return c.inner.KeyWithHash(ctx, hash)
}

func (c *checkingStore) SessionWithHash(ctx context.Context, hash []byte) (*access.Account, error) {
	c.calls = append(c.calls, "session")
	return c.inner.SessionWithHash(ctx, hash)
}

func (c *checkingStore) TouchKey(ctx context.Context, id string, at time.Time) error {
	c.calls = append(c.calls, "touch")
	return c.inner.TouchKey(ctx, id, at)
}

func TestACheckIsOneReadThatBringsTheHead(t *testing.T) {
	s := newSite(t)
	key, session := s.key("billing", true), s.signIn(ana)
	head, err := s.stores.Ledger.Head(t.Context(), s.admin.WorkspaceID)
	require.NoError(t, err)
	store := &checkingStore{inner: s.stores.Ledger}
	server := s.server(store, "secret")
	requireHead := func(caller memory.Caller, err error) {
		require.NoError(t, err)
		head.AskedAt = caller.Head.AskedAt
		require.Equal(t, head, *caller.Head)
	}
	account, err := server.Account(t.Context(), session.Token)
	require.NoError(t, err)
	requireHead(account.In("acme"))
	for range 3 {
		requireHead(server.Bearer(t.Context(), key.Secret))
	}
	s.stores.Advance(2 * time.Minute)
	requireHead(server.Bearer(t.Context(), key.Secret))
	require.Equal(t, []string{"session", "key", "touch", "key", "key", "key", "touch"}, store.calls)
	require.WithinDuration(t, s.stores.Now(), *s.keys(s.admin)[0].UsedAt, time.Minute)
}

func TestASecondDemoStartChangesNothing(t *testing.T) {
	s := emptySite(t)
	start := func(server *access.Service) access.Demo {
		demo, err := server.Demo(t.Context(), "assistant")
		require.NoError(t, err)
		require.NoError(t, errOf(server.EnrolAgent(t.Context(), demo.Reviewer, "scout", false)))
		return demo
	}
	first := start(s.Service)
	log, second := s.log(first.Reviewer), start(s.second)
	require.Equal(t, log, s.log(first.Reviewer))
	require.Equal(t, first.Key, second.Key)
	s.refused(memory.Unauthenticated, errOf(s.SignIn(t.Context(), first.Reviewer.Name, "", home)))

	require.Equal(t, 1, s.successes(4, func(server *access.Service, _ int) error {
		return errOf(server.SignInToDemo(t.Context(), path.Base(second.SignInURL), home))
	}))
	s.stores.Advance(access.PrintedLinkLifetime)
	s.refused(memory.NotFound, errOf(s.SignInToDemo(t.Context(), path.Base(first.SignInURL), home)))

	require.NoError(t, s.RevokeKey(t.Context(), first.Reviewer, s.keys(first.Reviewer)[0].ID))
	renewed := start(s.Service)
	require.NoError(t, errOf(s.Bearer(t.Context(), renewed.Key)))
	require.NotEqual(t, renewed.Key, start(s.server(s.stores.Ledger, "another secret")).Key)
}

func TestTheDemoAdoptsNothing(t *testing.T) {
	s := emptySite(t)
	namesake := s.add("acme", "reviewer@harborandpine.example", memory.Admin)
	demo, err := s.Demo(t.Context(), "assistant")
	require.NoError(t, err)
	require.Equal(t, namesake.Name, demo.Reviewer.Name)
	require.NotEqual(t, namesake.Source, demo.Reviewer.Source)

	require.NoError(t, s.DeleteWorkspace(t.Context(), demo.Reviewer, "Harbor & Pine"))
	own := s.add(access.DemoSlug, ana, memory.Admin)
	s.refused(memory.Conflict, errOf(s.Demo(t.Context(), "assistant")))
	require.Len(t, s.log(own), 1)
}
