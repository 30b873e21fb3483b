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

func IsPersonID(sourceID string) bool { return strings.HasPrefix(sourceID, PersonPrefix) }

func IsAgentID(sourceID string) bool { return strings.HasPrefix(sourceID, AgentPrefix) }

func IsConnectorID(sourceID string) bool { return strings.HasPrefix(sourceID, ConnectorPrefix) }

// Actor is an authenticated person or agent.
type Actor struct {
	// Source is the id of the actor's own source.
	Source string
	Name   string
	Role   Role

	person  bool
	vouches bool
}

// Person returns the actor for someone who is signed in. It must never be used for the bearer of a token.
func Person(userID, name string, role Role) Actor {
	return Actor{Source: PersonPrefix + userID, Name: name, Role: role, person: true}
}

func Agent(name string, role Role, vouches bool) Actor {
	return Actor{Source: AgentPrefix + name, Name: name, Role: role, vouches: vouches}
}

// Connector returns the actor under which a connector delivers messages. It vouches, since it knows who is on the
// team.
func Connector(id, name string) Actor {
	return Actor{Source: ConnectorPrefix + id, Name: name, Role: Member, vouches: true}
}

// Operator returns the actor for whoever runs the command line. It manages access, and decides nothing about memory.
func Operator() Actor {
	return Actor{Source: PersonPrefix + "operator", Name: "Command line", Role: Admin}
}

// Retention returns the actor that erases text once it is older than the settings allow.
func Retention() Actor {
	return Actor{Source: PersonPrefix + "retention", Name: "Retention", Role: Member}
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
	// Run is the name of the run that the request is in, if it names one.
	Run string
	// Shown collects what the answer shows, if the request is in a run.
	Shown *Shown
	// Urgent is set by the operations that run or stop an action. They go between the parts of a large write.
	Urgent bool
	// TextBudget, unless it is zero, fails a read with a *PageTooLarge before it fetches more of nodes' text than this.
	TextBudget int
	// Head comes from the query that authenticated this request. It saves a read from asking again; see
	// ledger.WatchQueries.
	Head *Head
}
