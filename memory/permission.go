package memory

// Permission says who may call an operation. Every operation names one. The zero value admits nobody.
type Permission struct {
	role Role
	// personOnly is set if no API key may call the operation. It completes "Only a signed-in person can".
	personOnly string
}

// People admits signed-in members. what completes the refusal "Only a signed-in person can".
func People(what string) Permission { return Permission{role: Member, personOnly: what} }

// Readers is like People, but also admits viewers.
func Readers(what string) Permission { return Permission{role: Viewer, personOnly: what} }

// Admins is like People, but admits only admins.
func Admins(what string) Permission { return Permission{role: Admin, personOnly: what} }

// The permissions that several operations share.
var (
	Viewers   = Permission{role: Viewer}
	Members   = Permission{role: Member}
	Reviewers = People("work on the review queue")
	Editors   = People("change memory by hand")
	Erasers   = Admins("erase")
	Signers   = Admins("sign a standing approval")
)

// Check returns a refusal unless the actor has the permission.
func (p Permission) Check(actor Actor) error {
	if p.role == "" {
		return Internalf("an operation names no permission")
	}
	if p.personOnly != "" && !actor.person {
		return PersonOnly(p.personOnly)
	}
	if !actor.Role.AtLeast(p.role) {
		return Errorf(
			Forbidden, "This needs the %s role, and you have the %s role. Ask an admin of the workspace.", p.role,
			actor.Role,
		)
	}
	return nil
}

// PersonOnly returns the refusal for an API key that tries what only a person may do.
func PersonOnly(what string) *Error {
	return Errorf(Forbidden, "Only a signed-in person can %s; no API key can. Ask a reviewer.", what)
}

// Authorize checks the caller's permission and then the input's fields. It is the first step of every operation.
func Authorize(caller Caller, who Permission, input any) error {
	if err := who.Check(caller.Actor); err != nil {
		return err
	}
	return CheckFields(input)
}

// MayRead and MayWrite are the permissions of operations that live in other packages.
func MayRead(caller Caller, input any) error { return Authorize(caller, Viewers, input) }

func MayWrite(caller Caller, input any) error { return Authorize(caller, Members, input) }

// Reviews reports whether the actor may decide items and change the trust of sources.
func (a Actor) Reviews() bool { return Reviewers.Check(a) == nil }

// Erases reports whether the actor may erase.
func (a Actor) Erases() bool { return Erasers.Check(a) == nil }
