package access

import (
	"context"

	"stale/memory"
	"stale/memory/lists"
)

// Invite returns the only copy of a link that lets one address join. It replaces any earlier one for that address.
func (s *Service) Invite(ctx context.Context, caller memory.Caller, email string, role memory.Role) (string, error) {
	var url string
	err := s.Manage(ctx, caller, func(ctx context.Context) (none memory.LoggedChange, err error) {
		email, err := cleanEmail(email)
		if err := memory.Join(err, checkRole(role)); err != nil {
			return none, err
		}
		members, err := s.roster(ctx, caller.WorkspaceID)
		if err != nil {
			return none, err
		}
		if members.hasAddress(email) {
			return none, errAlreadyMember(email)
		}
		err = s.withdrawInvitations(ctx, caller.WorkspaceID, func(link Link) bool { return link.Email == email })
		if err != nil {
			return none, err
		}
		link := Link{
			Kind:      InvitationLink,
			Workspace: Workspace{ID: caller.WorkspaceID},
			Email:     email,
			Role:      role,
			CreatedBy: caller.Source,
		}
		url, err = s.issueLink(ctx, link, InvitationLifetime)
		return happened(VerbInvitationCreated, email, "Invited as %s.", withArticle(role)), err
	})
	if err != nil {
		return "", err
	}
	return url, nil
}

// Invitations lists those that can still be used.
func (s *Service) Invitations(ctx context.Context, caller memory.Caller) ([]Link, error) {
	if err := RequireAdmin(caller); err != nil {
		return nil, err
	}
	return s.store.Links(ctx, caller.WorkspaceID, InvitationLink, s.Now())
}

func (s *Service) RevokeInvitation(ctx context.Context, caller memory.Caller, id string) error {
	return s.Manage(ctx, caller, func(ctx context.Context) (none memory.LoggedChange, err error) {
		open, err := s.Invitations(ctx, caller)
		if err != nil {
			return none, err
		}
		link, found := lists.Find(open, func(link Link) bool { return link.ID == id })
		if !found {
			return none, memory.Errorf(memory.NotFound, "That invitation has already been used or withdrawn, or has expired.")
		}
		return happened(VerbInvitationRevoked, link.Email, "Its link no longer works."), s.useUp(ctx, link)
	})
}

func (s *Service) withdrawInvitations(ctx context.Context, workspace string, which func(Link) bool) error {
	open, err := s.store.Links(ctx, workspace, InvitationLink, s.Now())
	for _, link := range open {
		if err == nil && which(link) {
			err = refuseAs(s.store.RemoveLink(ctx, link.ID), ErrNoRecord, nil)
		}
	}
	return err
}

// AcceptInvitation never signs in to an existing account or sets its password: the admin who made the link holds it too.
func (s *Service) AcceptInvitation(ctx context.Context, token string, who Joiner) (Joined, error) {
	link, err := s.Link(ctx, InvitationLink, token)
	if err != nil {
		return Joined{}, err
	}
	who.Email = link.Email
	user, err := s.userOf(ctx, who, false)
	if err != nil {
		return Joined{}, err
	}
	if err := link.admits(user); err != nil {
		return Joined{}, err
	}
	err = s.record(
		ctx, link.Workspace.caller(user.actor(link.Role)),
		func(ctx context.Context) (memory.LoggedChange, error) {
			if err := s.useUp(ctx, link); err != nil {
				return memory.LoggedChange{}, err
			}
			return s.admit(ctx, link.Workspace.ID, user, who.Account == nil, link.Role, "Accepted an invitation to be %s.")
		},
	)
	if err != nil {
		return Joined{}, err
	}
	return s.joined(ctx, who, user, link.Workspace)
}

func (link Link) admits(user User) error {
	if link.Email != "" && link.Email != user.Email {
		return memory.Errorf(
			memory.Forbidden,
			"This invitation is for %s, and you signed in as %s. Use the invited address, or ask for an invitation to your own.",
			link.Email, user.Email,
		)
	}
	return nil
}
