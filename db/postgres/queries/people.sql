-- name: AddUser :execrows
INSERT INTO users (id, email, password_hash, confirmed, demo, founder) VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT DO NOTHING;

-- name: UserWithPassword :one
SELECT * FROM users WHERE email = $1 AND password_hash <> '';

-- name: UserWithIdentity :one
SELECT users.* FROM users JOIN identities ON identities.user_id = users.id WHERE issuer = $1 AND subject = $2;

-- name: DemoUser :one
SELECT * FROM users WHERE demo;

-- name: ReplacePassword :execrows
UPDATE users SET password_hash = @new_hash, confirmed = @confirmed WHERE id = @id AND password_hash = @old_hash;

-- name: MakeFounder :exec
UPDATE users SET founder = true WHERE id = $1;

-- name: AddIdentity :execrows
INSERT INTO identities (issuer, subject, user_id, label, email) VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING;

-- name: Identities :many
SELECT * FROM identities WHERE user_id = $1 ORDER BY label;

-- name: RemoveIdentities :exec
DELETE FROM identities WHERE user_id = @user_id AND (@issuer::text = '' OR issuer = @issuer);

-- name: AnyRealMember :one
SELECT EXISTS (SELECT FROM members JOIN users ON users.id = members.user_id WHERE NOT demo);

-- name: Members :many
SELECT user_id, email, role, joined_at, (password_hash <> '')::boolean AS has_password,
       ARRAY(SELECT label FROM identities WHERE identities.user_id = users.id ORDER BY label)::text[] AS providers
FROM members JOIN users ON users.id = members.user_id WHERE workspace_id = $1 ORDER BY email, joined_at;

-- name: Memberships :many
SELECT id, slug, name, role FROM members JOIN workspaces ON workspaces.id = members.workspace_id WHERE user_id = $1 ORDER BY slug;

-- name: SaveMember :exec
INSERT INTO members (workspace_id, user_id, role, joined_at) VALUES ($1, $2, $3, $4)
ON CONFLICT (workspace_id, user_id) DO UPDATE SET role = excluded.role;

-- name: RemoveMember :exec
WITH gone AS (DELETE FROM members WHERE members.workspace_id = @workspace_id AND members.user_id = @user_id)
INSERT INTO removals (workspace_id, email) SELECT @workspace_id, users.email FROM users WHERE users.id = @user_id ON CONFLICT DO NOTHING;

-- name: WasRemoved :one
SELECT EXISTS (SELECT FROM removals WHERE workspace_id = $1 AND email = $2);

-- name: WorkspaceWithSlug :one
SELECT id, slug, name FROM workspaces WHERE slug = $1;

-- name: ClaimWorkspace :execrows
INSERT INTO workspaces (id, slug, name) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING;

-- name: RenameWorkspace :execrows
UPDATE workspaces SET name = $2 WHERE id = $1 AND name <> $2;

-- name: DeleteWorkspace :exec
DELETE FROM workspaces WHERE id = $1;

-- name: DeleteUnusedWorkspace :exec
DELETE FROM workspaces WHERE id = $1 AND revision = 0;

-- name: SaveDemo :exec
INSERT INTO demos (workspace_id, sealed_key) VALUES ($1, $2) ON CONFLICT (workspace_id) DO UPDATE SET sealed_key = excluded.sealed_key;

-- name: DemoKey :one
SELECT sealed_key FROM demos WHERE workspace_id = $1;

-- name: UsersWithEmail :many
SELECT * FROM users WHERE email = $1 AND NOT demo ORDER BY password_hash = '', id;

-- name: MoveMember :exec
UPDATE members SET user_id = @to_user WHERE workspace_id = @workspace_id AND user_id = @from_user;

-- name: MoveIdentities :exec
UPDATE identities SET user_id = @to_user WHERE user_id = @from_user;

-- name: DeleteUser :exec
DELETE FROM users WHERE id = $1;
