package memory

import (
	"slices"
	"strings"
)

type Role string

const (
	Viewer Role = "viewer"
	Member Role = "member"
	Admin  Role = "admin"
)

// Roles lists every role. Each may do all that those before it may.
var Roles = []Role{Viewer, Member, Admin}

func (Role) Values() []string { return stringsOf(Roles...) }

func (r Role) AtLeast(least Role) bool { return slices.Index(Roles, r) >= slices.Index(Roles, least) }

// Source ids with these prefixes stand for those who write, and cannot be registered.
const (
	AgentPrefix     = "agent:"
	PersonPrefix    = "person:"
	ConnectorPrefix = "connector:"
)

func reserved(sourceID string) bool {
	id := strings.ToLower(sourceID)
	return strings.HasPrefix(id, AgentPrefix) || strings.HasPrefix(id, PersonPrefix) || strings.HasPrefix(id, ConnectorPrefix)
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

func (a Actor) IsPerson() bool { return a.person }

// Caller is an actor in one workspace.
type Caller struct {
	Actor

	WorkspaceID string
	Slug        string
	// Head comes from the query that authenticated this very request. It spares a read a query, under WatchQueries.
	Head *Head
}

// permission says who may call an operation. Every operation names one. The zero value admits nobody.
type permission struct {
	role Role
	// personOnly names the deed that no key may do.
	personOnly string
}

var (
	anyone  = permission{role: Viewer}
	members = permission{role: Member}
)

func people(deed string) permission { return permission{role: Member, personOnly: deed} }

func (p permission) check(actor Actor) error {
	if p.role == "" {
		return Internalf("an operation names no permission")
	}
	if p.personOnly != "" && !actor.person {
		return personOnly(p.personOnly)
	}
	if !actor.Role.AtLeast(p.role) {
		return Errorf(Forbidden, "This needs the %s role, and you have the %s role. Ask an admin of the workspace.", p.role, actor.Role)
	}
	return nil
}

func personOnly(deed string) *Error {
	return Errorf(Forbidden, "Only a signed-in person can %s; no API key can. Ask a reviewer.", deed)
}

func isPerson(sourceID string) bool { return strings.HasPrefix(sourceID, PersonPrefix) }

func isAgent(sourceID string) bool { return strings.HasPrefix(sourceID, AgentPrefix) }
