package access

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"stale/memory"
)

// NewWorkspace takes its slug from its name, unless given one.
type NewWorkspace struct{ Name, Slug string }

// workspace returns the workspace to create, which is not yet stored.
func (in NewWorkspace) workspace() (Workspace, error) {
	name, badName := cleanName(in.Name)
	slug := cmp.Or(strings.TrimSpace(in.Slug), slugOf(name))
	if badName != nil && slug == "" {
		return Workspace{}, badName
	}
	return Workspace{ID: memory.NewID("ws"), Slug: slug, Name: name}, memory.Join(badName, checkSlug(slug))
}

// MayCreateWorkspace allows only admins, since a new workspace can invite anyone, and so make accounts.
func (a *Account) MayCreateWorkspace() bool {
	return a.User.Founder || slices.ContainsFunc(a.Memberships, func(m Membership) bool { return m.Role == memory.Admin })
}

func (s *Service) CreateWorkspace(ctx context.Context, account *Account, in NewWorkspace) (Workspace, error) {
	if !account.MayCreateWorkspace() {
		return Workspace{}, memory.Errorf(
			memory.Forbidden, "Only an admin of a workspace can create another. Ask one, or whoever runs Stale.",
		)
	}
	return s.createWithAdmin(ctx, account.User, in, func(context.Context) error { return nil })
}

// createWithAdmin makes a workspace with its first admin. The function first runs in the same transaction as the
// ledger's first entry.
func (s *Service) createWithAdmin(
	ctx context.Context, admin User, in NewWorkspace, first func(context.Context) error,
) (Workspace, error) {
	workspace, err := in.workspace()
	if err != nil {
		return Workspace{}, err
	}
	if err := s.store.ClaimWorkspace(ctx, workspace); err != nil {
		return Workspace{}, refuseAs(
			err, ErrTaken,
			memory.FieldErrorf(memory.Conflict, "slug", "The short name %s is taken. Choose another.", workspace.Slug),
		)
	}
	err = s.record(
		ctx, workspace.caller(admin.actor(memory.Admin)),
		func(ctx context.Context) (memory.LoggedChange, error) {
			if err := first(ctx); err != nil {
				return memory.LoggedChange{}, err
			}
			logged := happened(VerbWorkspaceCreated, workspace.Name, "%s is its first admin.", admin.Email)
			return logged, s.store.SaveMember(ctx, workspace.ID, admin.ID, memory.Admin, s.Now())
		},
	)
	if err != nil {
		// The ledger needs the workspace's row to exist first, so the two cannot share a transaction.
		s.warnIf(
			s.store.DeleteUnusedWorkspace(context.WithoutCancel(ctx), workspace.ID),
			"an empty workspace was left behind",
		)
		return Workspace{}, err
	}
	return workspace, nil
}

func (s *Service) ensureWorkspace(ctx context.Context, slug string) (Workspace, error) {
	if err := checkSlug(slug); err != nil {
		return Workspace{}, err
	}
	err := s.store.ClaimWorkspace(ctx, Workspace{ID: memory.NewID("ws"), Slug: slug, Name: slug})
	if err != nil && !errors.Is(err, ErrTaken) {
		return Workspace{}, err
	}
	return s.store.WorkspaceWithSlug(ctx, slug)
}

// Operator returns the command line's caller in a workspace that exists.
func (s *Service) Operator(ctx context.Context, slug string) (memory.Caller, error) {
	if err := checkSlug(slug); err != nil {
		return memory.Caller{}, err
	}
	workspace, err := s.store.WorkspaceWithSlug(ctx, slug)
	if err != nil {
		return memory.Caller{}, refuseAs(
			err, ErrNoRecord,
			memory.Errorf(
				memory.NotFound,
				"There is no workspace called %s. Check the name, or create it with `stale user add`.", slug,
			),
		)
	}
	return workspace.caller(memory.Operator()), nil
}

// RenameWorkspace keeps the slug, which is in links and scripts.
func (s *Service) RenameWorkspace(ctx context.Context, caller memory.Caller, name string) error {
	return s.Manage(ctx, caller, func(ctx context.Context) (none memory.LoggedChange, err error) {
		name, err := cleanName(name)
		if err != nil {
			return none, err
		}
		old, err := s.store.WorkspaceWithSlug(ctx, caller.Slug)
		if err != nil {
			return none, err
		}
		logged := happened(VerbWorkspaceRenamed, name, "Was called %s.", old.Name)
		return logged, refuseAs(s.store.RenameWorkspace(ctx, caller.WorkspaceID, name), ErrNoRecord, ErrUnchanged)
	})
}

// DeleteWorkspace destroys its ledger, graph, keys and memberships. typedName must be its name.
func (s *Service) DeleteWorkspace(ctx context.Context, caller memory.Caller, typedName string) error {
	if err := RequireAdmin(caller); err != nil {
		return err
	}
	workspace, err := s.store.WorkspaceWithSlug(ctx, caller.Slug)
	if err != nil {
		return refuseAs(err, ErrNoRecord, memory.Errorf(memory.NotFound, "This workspace no longer exists."))
	}
	if strings.TrimSpace(typedName) != workspace.Name {
		return memory.FieldErrorf(
			memory.Invalid, "confirm", "That is not the workspace's name, so nothing was deleted. Type %s exactly.",
			workspace.Name,
		)
	}
	// A graph is rebuilt from its ledger, so dropping it first loses nothing, and shows that it can be dropped.
	if err := s.memory.Forget(ctx, caller.WorkspaceID); err != nil {
		return err
	}
	ctx = context.WithoutCancel(ctx)
	err = s.store.InTransaction(ctx, func(ctx context.Context) error {
		// Someone who deletes their only workspace must be able to start again.
		if err := s.store.MakeFounder(ctx, UserID(caller)); err != nil {
			return err
		}
		return s.store.DeleteWorkspace(ctx, caller.WorkspaceID)
	})
	if err != nil {
		return err
	}
	s.options.Log.Info("workspace deleted", "workspace", caller.Slug, "by", caller.Name)
	// A reader may have rebuilt the graph in between.
	s.warnIf(s.memory.Forget(ctx, caller.WorkspaceID), "the graph of a deleted workspace may remain")
	return nil
}
