package postgres

import (
	"context"
	"time"

	"stale/db/postgres/queries"
	"stale/memory"
	"stale/memory/access"
	"stale/memory/lists"
)

var _ access.Store = (*Store)(nil)

func userOf(row queries.User, err error) (access.User, error) {
	return access.User(row), orNoRecord(err)
}

func (s *Store) AddUser(ctx context.Context, user access.User) error {
	return inserted(s.queries(ctx).AddUser(ctx, queries.AddUserParams(user)))
}

func (s *Store) UserWithPassword(ctx context.Context, email string) (access.User, error) {
	return userOf(s.queries(ctx).UserWithPassword(ctx, email))
}

func (s *Store) UserWithIdentity(ctx context.Context, issuer, subject string) (access.User, error) {
	return userOf(s.queries(ctx).UserWithIdentity(ctx, queries.UserWithIdentityParams{Issuer: issuer, Subject: subject}))
}

func (s *Store) UsersWithEmail(ctx context.Context, email string) ([]access.User, error) {
	rows, err := s.queries(ctx).UsersWithEmail(ctx, email)
	return lists.Map(rows, func(row queries.User) access.User { return access.User(row) }), err
}

func (s *Store) MergeUser(ctx context.Context, from access.User, into string) error {
	q := s.queries(ctx)
	if err := q.MoveIdentities(ctx, queries.MoveIdentitiesParams{FromUser: from.ID, ToUser: into}); err != nil {
		return err
	}
	if from.Founder {
		if err := s.MakeFounder(ctx, into); err != nil {
			return err
		}
	}
	return s.queries(ctx).DeleteUser(ctx, from.ID)
}

func (s *Store) DemoUser(ctx context.Context) (access.User, error) {
	return userOf(s.queries(ctx).DemoUser(ctx))
}

func (s *Store) ReplacePassword(ctx context.Context, user access.User, newHash string) error {
	return matched(s.queries(ctx).ReplacePassword(ctx, queries.ReplacePasswordParams{
		ID: user.ID, OldHash: user.PasswordHash, NewHash: newHash, Confirmed: user.Confirmed,
	}))
}

func (s *Store) MakeFounder(ctx context.Context, user string) error {
	return s.queries(ctx).MakeFounder(ctx, user)
}

func (s *Store) AddIdentity(ctx context.Context, identity access.Identity) error {
	return inserted(s.queries(ctx).AddIdentity(ctx, queries.AddIdentityParams(identity)))
}

func (s *Store) Identities(ctx context.Context, user string) ([]access.Identity, error) {
	rows, err := s.queries(ctx).Identities(ctx, user)
	return lists.Map(rows, func(row queries.Identity) access.Identity { return access.Identity(row) }), err
}

func (s *Store) RemoveIdentities(ctx context.Context, user, issuer string) error {
	return s.queries(ctx).RemoveIdentities(ctx, queries.RemoveIdentitiesParams{UserID: user, Issuer: issuer})
}

func (s *Store) AnyRealMember(ctx context.Context) (bool, error) {
	return s.queries(ctx).AnyRealMember(ctx)
}

func (s *Store) Members(ctx context.Context, workspace string) ([]access.Member, error) {
	rows, err := s.queries(ctx).Members(ctx, workspace)
	return lists.Map(rows, func(row queries.MembersRow) access.Member { return access.Member(row) }), err
}

func (s *Store) Memberships(ctx context.Context, user string) ([]access.Membership, error) {
	rows, err := s.queries(ctx).Memberships(ctx, user)
	return lists.Map(rows, func(row queries.MembershipsRow) access.Membership {
		return access.Membership{Workspace: access.Workspace{ID: row.ID, Slug: row.Slug, Name: row.Name}, Role: row.Role}
	}), err
}

func (s *Store) SaveMember(ctx context.Context, workspace, user string, role memory.Role, at time.Time) error {
	q := s.queries(ctx)
	return q.SaveMember(ctx, queries.SaveMemberParams{WorkspaceID: workspace, UserID: user, Role: role, JoinedAt: at})
}

func (s *Store) RemoveMember(ctx context.Context, workspace, user string) error {
	return s.queries(ctx).RemoveMember(ctx, queries.RemoveMemberParams{WorkspaceID: workspace, UserID: user})
}

func (s *Store) MoveMember(ctx context.Context, workspace, from, to string) error {
	return s.queries(ctx).MoveMember(ctx, queries.MoveMemberParams{WorkspaceID: workspace, FromUser: from, ToUser: to})
}

func (s *Store) WasRemoved(ctx context.Context, workspace, email string) (bool, error) {
	return s.queries(ctx).WasRemoved(ctx, queries.WasRemovedParams{WorkspaceID: workspace, Email: email})
}

func (s *Store) WorkspaceWithSlug(ctx context.Context, slug string) (access.Workspace, error) {
	row, err := s.queries(ctx).WorkspaceWithSlug(ctx, slug)
	return access.Workspace(row), orNoRecord(err)
}

func (s *Store) ClaimWorkspace(ctx context.Context, workspace access.Workspace) error {
	return inserted(s.queries(ctx).ClaimWorkspace(ctx, queries.ClaimWorkspaceParams(workspace)))
}

func (s *Store) RenameWorkspace(ctx context.Context, workspace, name string) error {
	return matched(s.queries(ctx).RenameWorkspace(ctx, queries.RenameWorkspaceParams{ID: workspace, Name: name}))
}

func (s *Store) DeleteWorkspace(ctx context.Context, workspace string) error {
	return s.queries(ctx).DeleteWorkspace(ctx, workspace)
}

func (s *Store) DeleteUnusedWorkspace(ctx context.Context, workspace string) error {
	return s.queries(ctx).DeleteUnusedWorkspace(ctx, workspace)
}

func (s *Store) SaveDemo(ctx context.Context, workspace string, sealedKey []byte) error {
	return s.queries(ctx).SaveDemo(ctx, queries.SaveDemoParams{WorkspaceID: workspace, SealedKey: sealedKey})
}

func (s *Store) DemoKey(ctx context.Context, workspace string) ([]byte, error) {
	sealed, err := s.queries(ctx).DemoKey(ctx, workspace)
	return sealed, orNoRecord(err)
}
