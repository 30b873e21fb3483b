package memory

import (
	"slices"
	"strings"

	"stale/memory/lists"
)

type Role string

const (
	Viewer Role = "viewer"
	Member Role = "member"
	Admin  Role = "admin"
)

// Roles lists every role. Each may do all that those before it may.
var Roles = []Role{Viewer, Member, Admin}

func (Role) Values() []string { return lists.Strings(Roles...) }

func (r Role) AtLeast(least Role) bool { return slices.Index(Roles, r) >= slices.Index(Roles, least) }

// Source ids with these prefixes stand for those who write, and cannot be registered.
const (
	AgentPrefix     = "agent:"
	PersonPrefix    = "person:"
	ConnectorPrefix = "connector:"
)

func IsReservedID(sourceID string) bool {
	id := strings.ToLower(sourceID)
	return strings.HasPrefix(id, AgentPrefix) || strings.HasPrefix(id, PersonPrefix) ||
		strings.HasPrefix(id, ConnectorPrefix)
}

// Actor is an authenticated person or agent.
type Actor struct {
	// Source is the id of the actor's own source.
	Source string
	Name   string
	Role   Role

	person  bool
	vouches bool
}

// Person is for someone who holds a session, and never for the bearer of a token.
func Person(userID, name string, role Role) Actor {
	return Actor{Source: PersonPrefix + userID, Name: name, Role: role, person: true}
}

func Agent(name string, role Role, vouches bool) Actor {
	return Actor{Source: AgentPrefix + name, Name: name, Role: role, vouches: vouches}
}

// Operator is whoever runs the command line. It manages access, and decides nothing about memory.
func Operator() Actor {
	return Actor{Source: PersonPrefix + "operator", Name: "Command line", Role: Admin}
}

// StoredActor is a member on whose behalf Stale carries on work that was stored earlier, such as a message.
func StoredActor(source, name string, person, vouches bool) Actor {
	return Actor{Source: source, Name: name, Role: Member, person: person, vouches: vouches}
}

func (a Actor) IsPerson() bool { return a.person }

// Vouches reports whether the actor is an agent or a connector whose word makes a source trusted.
func (a Actor) Vouches() bool { return a.vouches }

// Caller is an actor in one workspace.
type Caller struct {
	Actor

	WorkspaceID string
	Slug        string
	// Head comes from the query that authenticated this very request. It spares a read a query, under WatchQueries.
	Head *Head
}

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

func PersonOnly(deed string) *Error {
	return Errorf(Forbidden, "Only a signed-in person can %s; no API key can. Ask a reviewer.", deed)
}

func IsPersonID(sourceID string) bool { return strings.HasPrefix(sourceID, PersonPrefix) }

func IsAgentID(sourceID string) bool { return strings.HasPrefix(sourceID, AgentPrefix) }

// Permission says who may call an operation. Every operation names one. The zero value admits nobody.
type Permission struct {
	role Role
	// PersonOnly names the deed that no key may do.
	personOnly string
}

var (
	Viewers = Permission{role: Viewer}
	Members = Permission{role: Member}
)

// People admits signed-in members. The deed completes "Only a signed-in person can".
func People(deed string) Permission { return Permission{role: Member, personOnly: deed} }

// Admins is people for admins alone.
func Admins(deed string) Permission { return Permission{role: Admin, personOnly: deed} }

// Authorize is the first step of every operation.
func Authorize(caller Caller, who Permission, input any) error {
	if err := who.Check(caller.Actor); err != nil {
		return err
	}
	return CheckFields(input)
}

// MayRead and MayWrite are the permissions of operations that live in other packages.
func MayRead(caller Caller, input any) error { return Authorize(caller, Viewers, input) }

func MayWrite(caller Caller, input any) error { return Authorize(caller, Members, input) }

// Connector is the actor under which a connector delivers messages. It vouches, since it knows who is on the team.
func Connector(id, name string) Actor {
	return Actor{Source: ConnectorPrefix + id, Name: name, Role: Member, vouches: true}
}

var Reviewers = People("work on the review queue")

var Erasers = Admins("erase")

var Signers = Admins("sign a standing approval")

var Editors = People("change memory by hand")

// Reviews reports whether the actor may decide items and change the trust of sources.
func (a Actor) Reviews() bool { return Reviewers.Check(a) == nil }

// Erases reports whether the actor may erase.
func (a Actor) Erases() bool { return Erasers.Check(a) == nil }

func IsConnectorID(sourceID string) bool { return strings.HasPrefix(sourceID, ConnectorPrefix) }
