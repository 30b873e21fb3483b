package access

import (
	"context"
	"errors"
	"slices"

	"stale/memory"
	"stale/memory/lists"
)

type roster []Member

func (s *Service) roster(ctx context.Context, workspace string) (roster, error) {
	return s.store.Members(ctx, workspace)
}

func (r roster) withID(user string) (Member, bool) {
	return lists.Find(r, func(m Member) bool { return m.UserID == user })
}

func (r roster) hasAddress(email string) bool {
	return slices.ContainsFunc(r, func(m Member) bool { return m.Email == email })
}

// Source is the id by which memory knows the member.
func (m Member) Source() string { return memory.PersonPrefix + m.UserID }

// Members lists a workspace's people. Every person in the workspace may call it.
func (s *Service) Members(ctx context.Context, caller memory.Caller) ([]Member, error) {
	if err := requirePerson(caller); err != nil {
		return nil, err
	}
	return s.store.Members(ctx, caller.WorkspaceID)
}

// AddUser is how the operator adds a person. It creates the workspace if that is new, and sets the role of someone
// who is in it already. It never changes a password: to add an existing account, give that account's password, or
// give none if its address is confirmed.
func (s *Service) AddUser(ctx context.Context, slug, email, password string, role memory.Role) (memory.Caller, error) {
	email, err := cleanEmail(email)
	if err != nil {
		return memory.Caller{}, err
	}
	if err := checkRole(role); err != nil {
		return memory.Caller{}, err
	}
	user, isNew, err := s.operatorsUser(ctx, email, password)
	if err != nil {
		return memory.Caller{}, err
	}
	workspace, err := s.ensureWorkspace(ctx, slug)
	if err != nil {
		return memory.Caller{}, err
	}
	err = s.record(ctx, workspace.caller(memory.Operator()), func(ctx context.Context) (memory.LoggedChange, error) {
		return s.place(ctx, workspace.ID, user, isNew, role)
	})
	if err != nil {
		return memory.Caller{}, err
	}
	return workspace.caller(user.actor(role)), nil
}

// place gives someone a role, whether or not they are a member yet.
func (s *Service) place(
	ctx context.Context, workspace string, user User, isNew bool, role memory.Role,
) (memory.LoggedChange, error) {
	happening, err := s.setRole(ctx, workspace, user.ID, role)
	if memory.NotFound.Is(err) {
		return s.admit(ctx, workspace, user, isNew, role, "Added as %s.")
	}
	return happening, err
}

func (s *Service) operatorsUser(ctx context.Context, email, password string) (user User, isNew bool, err error) {
	user, err = s.userWithEmail(ctx, email)
	if errors.Is(err, ErrNoRecord) {
		user, err = s.newUser(ctx, email, password, true)
		return user, true, err
	}
	if err != nil || password == "" && user.Confirmed {
		return user, false, err
	}
	switch right, err := s.passwords.matches(ctx, password, user.PasswordHash); {
	case err != nil || right:
		return user, false, err
	case user.PasswordHash == "":
		return user, false, memory.Errorf(memory.Conflict,
			"%s already has an account, which uses single sign-on. Give an empty password to add it as it is.", email)
	case user.Confirmed:
		return user, false, memory.Errorf(
			memory.Conflict,
			"%s already has an account, with another password. Give an empty password to add it as it is, or use `stale user reset-password` first.",
			email,
		)
	default:
		return user, false, memory.Errorf(
			memory.Conflict,
			"%s already has an account, made through an invitation, so nothing shows that it belongs to the owner of that address. Send them a link from `stale user invite`, or use `stale user reset-password` first.",
			email,
		)
	}
}

// newUser returns a user who is not yet stored.
func (s *Service) newUser(ctx context.Context, email, password string, confirmed bool) (User, error) {
	hash, err := s.passwords.hash(ctx, password, email)
	return User{ID: memory.NewID("u"), Email: email, PasswordHash: hash, Confirmed: confirmed}, err
}

// addUser stores someone who chose a password, unless their address has an account of any kind.
func (s *Service) addUser(ctx context.Context, user User) error {
	taken := memory.Errorf(memory.Conflict, "%s already has an account. Sign in to it first, the way you did before, "+
		"or ask whoever runs Stale to reset its password.", user.Email)
	others, err := s.store.UsersWithEmail(ctx, user.Email)
	if err != nil {
		return err
	}
	if len(others) > 0 {
		return taken
	}
	return refuseAs(s.store.AddUser(ctx, user), ErrTaken, taken)
}

// admit makes someone a member, storing them first if they are new. The note takes the role.
func (s *Service) admit(
	ctx context.Context, workspace string, user User, isNew bool, role memory.Role, note string,
) (none memory.LoggedChange, err error) {
	members, err := s.roster(ctx, workspace)
	if err != nil {
		return none, err
	}
	if members.hasAddress(user.Email) {
		return none, errAlreadyMember(user.Email)
	}
	if isNew {
		if err := s.addUser(ctx, user); err != nil {
			return none, err
		}
	}
	// Older versions left a removed person among the approvers, and so may a program that sends back an old list.
	dropped, err := s.dropApprover(ctx, workspace, user.actor(role).Source)
	if err != nil {
		return none, err
	}
	happening := happened(VerbMemberAdded, user.Email, note+"%s", withArticle(role), dropped)
	return happening, s.store.SaveMember(ctx, workspace, user.ID, role, s.Now())
}

// dropApprover returns a sentence for the log if the person was one of the chosen approvers.
func (s *Service) dropApprover(ctx context.Context, workspace, person string) (note string, err error) {
	dropped, err := s.memory.Settings.ReplaceApprover(ctx, workspace, person, "")
	if dropped {
		note = " No longer an approver."
	}
	return note, err
}

func errAlreadyMember(email string) error {
	return memory.FieldErrorf(
		memory.Conflict, "email",
		"%s is already in this workspace. An admin can change their role on the People page.", email,
	)
}

func (s *Service) ChangeRole(ctx context.Context, caller memory.Caller, user string, role memory.Role) error {
	return s.Manage(ctx, caller, func(ctx context.Context) (memory.LoggedChange, error) {
		return s.setRole(ctx, caller.WorkspaceID, user, role)
	})
}

func (s *Service) setRole(
	ctx context.Context, workspace, user string, role memory.Role,
) (none memory.LoggedChange, err error) {
	if err := checkRole(role); err != nil {
		return none, err
	}
	member, err := s.stepDown(ctx, workspace, user, role)
	if err != nil {
		return none, err
	}
	if member.Role == role {
		return none, ErrUnchanged
	}
	happening := happened(
		VerbMemberChanged, member.Email, "Was %s, and is now %s.", withArticle(member.Role), withArticle(role),
	)
	// The settings page lists no viewer among the approvers, so nobody would see one being kept there.
	if role == memory.Viewer || member.Role == memory.Viewer {
		dropped, err := s.dropApprover(ctx, workspace, member.Source())
		if err != nil {
			return none, err
		}
		happening.Note += dropped
	}
	return happening, s.store.SaveMember(ctx, workspace, user, role, s.Now())
}

// RemoveMember takes a person out of the workspace and ends their sessions. Anyone may remove themselves, and then
// keeps their sessions.
func (s *Service) RemoveMember(ctx context.Context, caller memory.Caller, user string) error {
	leaving := caller.IsPerson() && UserID(caller) == user
	remove := func(ctx context.Context) (none memory.LoggedChange, err error) {
		member, err := s.stepDown(ctx, caller.WorkspaceID, user, "")
		if err != nil {
			return none, err
		}
		dropped, err := s.dropApprover(ctx, caller.WorkspaceID, member.Source())
		if err != nil {
			return none, err
		}
		if err := s.store.RemoveMember(ctx, caller.WorkspaceID, user); err != nil || leaving {
			return happened(VerbMemberRemoved, member.Email, "Left the workspace.%s", dropped), err
		}
		logged := happened(VerbMemberRemoved, member.Email, "Was %s.%s", withArticle(member.Role), dropped)
		return logged, s.store.EndSessions(ctx, user, "")
	}
	if leaving {
		return s.record(ctx, caller, remove)
	}
	return s.Manage(ctx, caller, remove)
}

// stepDown finds a member who is about to get another role, or none, and takes away what they
// may no longer hold. The last admin is refused.
func (s *Service) stepDown(ctx context.Context, workspace, user string, to memory.Role) (Member, error) {
	members, err := s.roster(ctx, workspace)
	if err != nil {
		return Member{}, err
	}
	member, in := members.withID(user)
	if !in {
		return member, memory.Errorf(
			memory.NotFound, "That person is not in this workspace. They may have been removed already.",
		)
	}
	deposed := member.Role == memory.Admin && to != memory.Admin
	if deposed &&
		!slices.ContainsFunc(members, func(m Member) bool { return m.Role == memory.Admin && m.UserID != user }) {
		return member, memory.Errorf(
			memory.Conflict, "%s is the last admin of this workspace. Make someone else an admin first.", member.Email,
		)
	}
	if to == "" || to == memory.Viewer {
		if err := s.memory.Review.ReleaseItems(ctx, workspace, member.Source()); err != nil {
			return member, err
		}
	}
	// An invitation that they made would let them back in, and so would one that was sent to them before they joined
	// in another way.
	return member, s.withdrawInvitations(ctx, workspace, func(link Link) bool {
		return deposed && link.CreatedBy == member.Source() || to == "" && link.Email == member.Email
	})
}
