package access

import (
	"context"
	"slices"

	"stale/memory"
	"stale/memory/reports"
)

// merge gives one account the workspaces and providers of another, and deletes the other. The workspaces move
// first, one at a time, so that after a failure the person can prove both accounts again and finish.
func (s *Service) merge(ctx context.Context, from, into User) error {
	memberships, err := s.store.Memberships(ctx, from.ID)
	if err != nil {
		return err
	}
	if err := s.requireDistinctProviders(ctx, from, into); err != nil {
		return err
	}
	for _, membership := range memberships {
		if err := s.requireNoQuarantine(ctx, membership, from); err != nil {
			return err
		}
	}
	for _, membership := range memberships {
		err := s.record(
			ctx, membership.caller(from.actor(membership.Role)),
			func(ctx context.Context) (memory.LoggedChange, error) {
				return s.moveMember(ctx, membership.ID, from, into)
			},
		)
		if err != nil {
			return err
		}
	}
	return s.changeAccount(ctx, into, false, "Joined their two accounts into one.", func(ctx context.Context) error {
		return s.store.MergeUser(ctx, from, into.ID)
	})
}

func (s *Service) requireDistinctProviders(ctx context.Context, from, into User) error {
	moving, err := s.store.Identities(ctx, from.ID)
	if err != nil {
		return err
	}
	kept, err := s.store.Identities(ctx, into.ID)
	if err != nil {
		return err
	}
	for _, identity := range moving {
		if slices.ContainsFunc(kept, func(other Identity) bool { return other.Issuer == identity.Issuer }) {
			return memory.Errorf(memory.Conflict,
				"Each of your two accounts is connected to %s. Disconnect it under Account, then try again.", identity.Label)
		}
	}
	return nil
}

// requireNoQuarantine keeps someone from leaving a quarantine behind with their old account.
func (s *Service) requireNoQuarantine(ctx context.Context, membership Membership, user User) error {
	caller := membership.caller(user.actor(membership.Role))
	profile, err := s.memory.Reports.SourceProfile(ctx, caller, reports.ProfileQuery{ID: caller.Source})
	if memory.NotFound.Is(err) {
		return nil
	}
	if err == nil && profile.Quarantined {
		return memory.Errorf(memory.Conflict,
			"Your other account is quarantined in %s, so the two cannot be joined until it is restored.", membership.Name)
	}
	return err
}

func (s *Service) moveMember(
	ctx context.Context, workspace string, from, into User,
) (none memory.LoggedChange, err error) {
	members, err := s.roster(ctx, workspace)
	if err != nil {
		return none, err
	}
	member, in := members.withID(from.ID)
	if !in {
		return none, ErrUnchanged
	}
	successor := into.actor(member.Role).Source
	if _, err := s.dropApprover(ctx, workspace, successor); err != nil {
		return none, err
	}
	if _, err := s.memory.Settings.ReplaceApprover(ctx, workspace, member.Source(), successor); err != nil {
		return none, err
	}
	if err := s.memory.Review.ReleaseItems(ctx, workspace, member.Source()); err != nil {
		return none, err
	}
	// Stepping down withdraws an admin's invitations, and would not find those of the old account.
	err = s.withdrawInvitations(ctx, workspace, func(link Link) bool { return link.CreatedBy == member.Source() })
	if err != nil {
		return none, err
	}
	happening := happened(VerbMemberChanged, member.Email, "Was %s, and is now %s.", member.Source(), successor)
	return happening, s.store.MoveMember(ctx, workspace, from.ID, into.ID)
}
