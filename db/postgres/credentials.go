package postgres

import (
	"context"
	"time"

	"stale/db/postgres/queries"
	"stale/memory"
	"stale/memory/access"
	"stale/memory/lists"
)

func (s *Store) AddSession(ctx context.Context, session access.Session, passwordHash string) error {
	return matched(s.queries(ctx).AddSession(ctx, queries.AddSessionParams{
		ID: session.ID, Hash: session.Hash, UserID: session.UserID, PasswordHash: passwordHash, Method: session.Method,
		Address: session.Address, Browser: session.Browser, CreatedAt: session.CreatedAt, ExpiresAt: session.ExpiresAt,
	}))
}

func (s *Store) SessionWithHash(ctx context.Context, hash []byte) (*access.Account, error) {
	askedAt := time.Now()
	rows, err := s.queries(ctx).SessionWithHash(ctx, hash)
	if err := matched(int64(len(rows)), err); err != nil {
		return nil, err
	}
	account := &access.Account{User: access.User(rows[0].User), Session: access.Session(rows[0].Session)}
	for _, row := range rows {
		if row.WorkspaceID == "" {
			continue
		}
		head := headOf(queries.Workspace{
			Revision: row.Revision,
			Hash:     row.HeadHash,
			Sources:  row.Sources,
			Things:   row.Things,
			Versions: row.Versions,
			Marks:    row.Marks,
			Checksum: row.Checksum,
		}, askedAt)
		account.Memberships = append(account.Memberships, access.Membership{
			Workspace: access.Workspace{
				ID:   row.WorkspaceID,
				Slug: row.Slug,
				Name: row.Name,
			},
			Role:     memory.Role(row.MemberRole),
			Head:     &head,
			TimeZone: row.TimeZone,
		})
	}
	return account, nil
}

func (s *Store) Sessions(ctx context.Context, user string, now time.Time) ([]access.Session, error) {
	rows, err := s.queries(ctx).Sessions(ctx, queries.SessionsParams{UserID: user, ExpiresAt: now})
	return lists.Map(rows, func(row queries.Session) access.Session { return access.Session(row) }), err
}

func (s *Store) TouchSession(ctx context.Context, id string, at time.Time) error {
	return s.queries(ctx).TouchSession(ctx, queries.TouchSessionParams{ID: id, SeenAt: at})
}

func (s *Store) EndSession(ctx context.Context, user, id string) error {
	return matched(s.queries(ctx).EndSession(ctx, queries.EndSessionParams{UserID: user, ID: id}))
}

func (s *Store) EndSessions(ctx context.Context, user, kept string) error {
	return s.queries(ctx).EndSessions(ctx, queries.EndSessionsParams{UserID: user, Kept: kept})
}

func (s *Store) AddAgent(ctx context.Context, workspace string, agent access.Agent) error {
	q := s.queries(ctx)
	return q.AddAgent(ctx, queries.AddAgentParams{WorkspaceID: workspace, Name: agent.Name, Vouches: agent.Vouches})
}

func (s *Store) Agents(ctx context.Context, workspace string) ([]access.Agent, error) {
	rows, err := s.queries(ctx).Agents(ctx, workspace)
	return lists.Map(rows, func(row queries.AgentsRow) access.Agent { return access.Agent(row) }), err
}

func (s *Store) AddKey(ctx context.Context, key access.Key) error {
	return s.queries(ctx).AddKey(ctx, queries.AddKeyParams{
		ID: key.ID, Hash: key.Hash, WorkspaceID: key.WorkspaceID, Agent: key.Agent, Prefix: key.Prefix, Role: key.Role,
		CreatedBy: key.CreatedBy, CreatedAt: key.CreatedAt, ExpiresAt: key.ExpiresAt,
	})
}

func (s *Store) KeyWithHash(ctx context.Context, hash []byte) (access.Bearer, error) {
	askedAt := time.Now()
	row, err := s.queries(ctx).KeyWithHash(ctx, hash)
	return access.Bearer{
		Key:     access.Key(row.Key),
		Vouches: row.Vouches,
		Slug:    row.Workspace.Slug,
		Head:    headOf(row.Workspace, askedAt),
	}, orNoRecord(err)
}

func (s *Store) Keys(ctx context.Context, workspace string) ([]access.Key, error) {
	rows, err := s.queries(ctx).Keys(ctx, workspace)
	return lists.Map(rows, func(row queries.Key) access.Key { return access.Key(row) }), err
}

func (s *Store) TouchKey(ctx context.Context, id string, at time.Time) error {
	return s.queries(ctx).TouchKey(ctx, queries.TouchKeyParams{ID: id, UsedAt: &at})
}

func (s *Store) RevokeKey(ctx context.Context, workspace, id string, at time.Time) (access.Key, error) {
	row, err := s.queries(ctx).RevokeKey(ctx, queries.RevokeKeyParams{WorkspaceID: workspace, ID: id, RevokedAt: &at})
	return access.Key(row), orNoRecord(err)
}

func (s *Store) RetireKey(ctx context.Context, workspace, id string, at time.Time) (access.Key, error) {
	row, err := s.queries(ctx).RetireKey(ctx, queries.RetireKeyParams{WorkspaceID: workspace, ID: id, RetiresAt: &at})
	return access.Key(row), orNoRecord(err)
}

func linkOf(row queries.Link) access.Link {
	return access.Link{
		ID: row.ID, Kind: access.LinkKind(row.Kind), Workspace: access.Workspace{ID: row.WorkspaceID.String},
		Email: row.Email, Role: row.Role, CreatedBy: row.CreatedBy, ExpiresAt: row.ExpiresAt,
	}
}

func (s *Store) AddLink(ctx context.Context, link access.Link, hash []byte) error {
	return s.queries(ctx).AddLink(ctx, queries.AddLinkParams{
		ID: link.ID, Hash: hash, Kind: string(link.Kind), WorkspaceID: link.Workspace.ID,
		Email: link.Email, Role: link.Role, CreatedBy: link.CreatedBy, ExpiresAt: link.ExpiresAt,
	})
}

func (s *Store) LinkWithHash(ctx context.Context, hash []byte) (access.Link, error) {
	row, err := s.queries(ctx).LinkWithHash(ctx, hash)
	link := linkOf(row.Link)
	link.Workspace.Slug = row.Slug
	link.Workspace.Name = row.Name
	return link, orNoRecord(err)
}

func (s *Store) Links(
	ctx context.Context, workspace string, kind access.LinkKind, now time.Time,
) ([]access.Link, error) {
	rows, err := s.queries(ctx).Links(ctx, queries.LinksParams{WorkspaceID: workspace, Kind: string(kind), Now: now})
	return lists.Map(rows, linkOf), err
}

func (s *Store) RemoveLink(ctx context.Context, id string) error {
	return matched(s.queries(ctx).RemoveLink(ctx, id))
}

func (s *Store) RemoveLinksTo(ctx context.Context, kind access.LinkKind, email string) error {
	return s.queries(ctx).RemoveLinksTo(ctx, queries.RemoveLinksToParams{Kind: string(kind), Email: email})
}

func (s *Store) RemoveLinksOfKind(ctx context.Context, kind access.LinkKind) ([]string, error) {
	return s.queries(ctx).RemoveLinksOfKind(ctx, string(kind))
}

func (s *Store) CountAttempt(ctx context.Context, bucket []byte, now, resetsAt time.Time) (int, error) {
	q := s.queries(ctx)
	count, err := q.CountAttempt(ctx, queries.CountAttemptParams{Bucket: bucket, Now: now, ResetsAt: resetsAt})
	return int(count), err
}

func (s *Store) RefundAttempt(ctx context.Context, bucket []byte) error {
	return s.queries(ctx).RefundAttempt(ctx, bucket)
}

func (s *Store) Sweep(ctx context.Context, now time.Time) error {
	return s.queries(ctx).Sweep(ctx, now)
}
