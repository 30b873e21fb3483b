package memory

// Pause stops every action of one agent, or of the whole workspace. Its note is the reason that was given.
type Pause struct {
	*Act

	// Agent is a source id, and empty for the whole workspace.
	Agent string `json:"agent,omitzero"`
}

// The permissions to pause and to resume. Stopping is easy on purpose.
var (
	Pausers  = People("pause actions")
	Resumers = Admins("resume actions")
)
