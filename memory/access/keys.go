package access

import (
	"cmp"
	"context"
	"time"

	"stale/memory"
)

const (
	keyPrefix       = "sk_"
	shownKeyLength  = len(keyPrefix) + 6
	maxKeyLifeDays  = 3650
	day             = 24 * time.Hour
	maxOverlapHours = 30 * 24
	keyExpiryLayout = "2 January 2006"
)

type NewKey struct {
	Agent string      `json:"agent"`
	Role  memory.Role `json:"role"`
	// Days is how long it lasts. Zero is until it is revoked.
	Days int `json:"days"`
	// Vouch is required for a new agent. For a known one it can only repeat what was chosen then.
	Vouch *bool `json:"vouch"`
}

func (in NewKey) check() error {
	var badRole, badDays error
	if in.Role != memory.Viewer && in.Role != memory.Member {
		badRole = memory.FieldErrorf(
			memory.Invalid, "role", "A key cannot have the role %.40q. Choose viewer or member.", in.Role,
		)
	}
	if in.Days < 0 || in.Days > maxKeyLifeDays {
		badDays = memory.FieldErrorf(
			memory.Invalid, "days", "A key can last from 1 to %d days, or have no expiry.", maxKeyLifeDays,
		)
	}
	return memory.Join(badRole, badDays)
}

// CreatedKey holds the only copy of a key that there will be.
type CreatedKey struct {
	Secret   string
	Caller   memory.Caller
	NewAgent bool
	Vouches  bool
	// Replaced is the key that was rotated, if any.
	Replaced *Key
}

// Works reports whether the key is not revoked, expired or past the overlap of its rotation.
func (k Key) Works(now time.Time) bool {
	end := k.End()
	return k.RevokedAt == nil && (end == nil || now.Before(*end))
}

// End is when the key stops working by itself. It is nil for one that never does.
func (k Key) End() *time.Time {
	if k.ExpiresAt == nil || k.RetiresAt != nil && k.RetiresAt.Before(*k.ExpiresAt) {
		return k.RetiresAt
	}
	return k.ExpiresAt
}

// Bearer checks an API key, in one query.
func (s *Service) Bearer(ctx context.Context, secret string) (memory.Caller, error) {
	bearer, err := s.store.KeyWithHash(ctx, hashOf(secret))
	now := s.Now()
	switch {
	case err != nil:
		return memory.Caller{}, refuseAs(err, ErrNoRecord, errBadKey("is not one that Stale knows"))
	case bearer.RevokedAt != nil:
		return memory.Caller{}, errBadKey("has been revoked")
	case !bearer.Works(now) && bearer.RetiresAt != nil:
		return memory.Caller{}, errBadKey("has been rotated, and no longer works")
	case !bearer.Works(now):
		return memory.Caller{}, errBadKey("has expired")
	case bearer.UsedAt == nil || now.Sub(*bearer.UsedAt) > touchInterval:
		s.warnIf(s.store.TouchKey(ctx, bearer.ID, now), "a key's last use was not saved")
	}
	actor := memory.Agent(bearer.Agent, bearer.Role, bearer.Vouches)
	return memory.Caller{Actor: actor, WorkspaceID: bearer.WorkspaceID, Slug: bearer.Slug, Head: &bearer.Head}, nil
}

func errBadKey(fault string) error {
	return memory.Errorf(memory.Unauthenticated, "This API key %s. Ask an admin of the workspace for a new one.", fault)
}

// CreateKey is IssueKey for the operator. If vouch is not given, a known agent stays as it is and a new one does not
// vouch.
func (s *Service) CreateKey(ctx context.Context, slug, agent string, role memory.Role, vouch bool) (CreatedKey, error) {
	operator, err := s.Operator(ctx, slug)
	if err != nil {
		return CreatedKey{}, err
	}
	in := NewKey{Agent: agent, Role: role}
	if vouch {
		in.Vouch = &vouch
	}
	return s.issueKey(ctx, operator, in, &vouch)
}

func (s *Service) IssueKey(ctx context.Context, caller memory.Caller, in NewKey) (CreatedKey, error) {
	return s.issueKey(ctx, caller, in, in.Vouch)
}

func (s *Service) issueKey(ctx context.Context, caller memory.Caller, in NewKey, vouchIfNew *bool) (CreatedKey, error) {
	var created CreatedKey
	err := s.Manage(ctx, caller, func(ctx context.Context) (none memory.LoggedChange, err error) {
		agent, isNew, err := s.ensureAgent(ctx, caller.WorkspaceID, in.Agent, in.Vouch, vouchIfNew)
		if err := memory.Join(in.check(), err); err != nil {
			return none, err
		}
		var description string
		created, description, err = s.mint(ctx, caller, agent, in.Role, time.Duration(in.Days)*day)
		happening := happened(VerbKeyCreated, created.Caller.Source, "New %s.", description)
		created.NewAgent = isNew
		if isNew {
			happening.Note += " " + agent.introduction()
			happening.NewAgent = &created.Caller.Actor
		}
		return happening, err
	})
	if err != nil {
		return CreatedKey{}, err
	}
	return created, nil
}

func (s *Service) mint(
	ctx context.Context, by memory.Caller, agent Agent, role memory.Role, life time.Duration,
) (created CreatedKey, description string, err error) {
	secret := keyPrefix + newToken()
	key := Key{
		ID: memory.NewID("key"), Hash: hashOf(secret), WorkspaceID: by.WorkspaceID, Agent: agent.Name,
		Prefix: secret[:shownKeyLength], Role: role, CreatedBy: by.Name, CreatedAt: s.Now(),
	}
	description = string(role) + " key " + key.Prefix + "…"
	if life > 0 {
		key.ExpiresAt = new(key.CreatedAt.Add(life))
		description += ", which expires on " + key.ExpiresAt.UTC().Format(keyExpiryLayout)
	}
	return CreatedKey{
		Secret:  secret,
		Caller:  agent.callerBeside(by, role),
		Vouches: agent.Vouches,
	}, description, s.store.AddKey(ctx, key)
}

// Rotation replaces a key.
type Rotation struct {
	Key string `json:"key"`
	// OverlapHours is how long the old key goes on working, so that the new one can be deployed.
	OverlapHours int `json:"overlap_hours"`
}

// RotateKey issues a key with the same agent, role and length of life as an old one, and sets when the old one ends.
func (s *Service) RotateKey(ctx context.Context, caller memory.Caller, in Rotation) (CreatedKey, error) {
	var created CreatedKey
	err := s.Manage(ctx, caller, func(ctx context.Context) (none memory.LoggedChange, err error) {
		old, err := s.retire(ctx, caller, in)
		if err != nil {
			return none, err
		}
		agent, _, err := s.ensureAgent(ctx, caller.WorkspaceID, old.Agent, nil, nil)
		if err != nil {
			return none, err
		}
		var description string
		created, description, err = s.mint(
			ctx, caller, agent, old.Role, cmp.Or(old.ExpiresAt, &old.CreatedAt).Sub(old.CreatedAt),
		)
		created.Replaced = &old
		happening := happened(VerbKeyRotated, created.Caller.Source, "Replaced %s… with the %s.", old.Prefix, description)
		if old.Works(s.Now()) {
			happening.Note += " The old one works until " + old.End().UTC().Format("15:04 UTC on "+keyExpiryLayout) + "."
		}
		return happening, err
	})
	if err != nil {
		return CreatedKey{}, err
	}
	return created, nil
}

func (s *Service) retire(ctx context.Context, caller memory.Caller, in Rotation) (Key, error) {
	if in.OverlapHours < 0 || in.OverlapHours > maxOverlapHours {
		return Key{}, memory.FieldErrorf(
			memory.Invalid, "overlap_hours", "The old key can go on working for 30 days at most.",
		)
	}
	end := s.Now().Add(time.Duration(in.OverlapHours) * time.Hour)
	key, err := s.store.RetireKey(ctx, caller.WorkspaceID, memory.Storable(in.Key, 64), end)
	if err != nil || in.OverlapHours > 0 {
		return key, refuseAs(err, ErrNoRecord, errKeyGone())
	}
	// A revocation holds at once even on a server whose clock is behind.
	return s.revoke(ctx, caller, in.Key)
}

func errKeyGone() error {
	return memory.Errorf(memory.NotFound,
		"That key has already been rotated or revoked. If you did not copy its replacement, rotate that one.")
}

func (s *Service) RevokeKey(ctx context.Context, caller memory.Caller, id string) error {
	return s.Manage(ctx, caller, func(ctx context.Context) (memory.LoggedChange, error) {
		key, err := s.revoke(ctx, caller, id)
		return happened(
			VerbKeyRevoked, memory.AgentPrefix+key.Agent, "The %s key %s… no longer works.", key.Role, key.Prefix,
		), err
	})
}

func (s *Service) revoke(ctx context.Context, caller memory.Caller, id string) (Key, error) {
	key, err := s.store.RevokeKey(ctx, caller.WorkspaceID, memory.Storable(id, 64), s.Now())
	return key, refuseAs(err, ErrNoRecord, errKeyGone())
}

// Keys lists a workspace's keys by agent, newest first, including those that no longer work.
func (s *Service) Keys(ctx context.Context, caller memory.Caller) ([]Key, error) {
	if err := RequireAdmin(caller); err != nil {
		return nil, err
	}
	return s.store.Keys(ctx, caller.WorkspaceID)
}
