package runs

import (
	"context"
	"time"

	"stale/memory/graph"
	"stale/memory/tools"
)

// Store is what this package needs of Postgres.
type Store interface {
	tools.Store

	// Run returns the zero value for a run that has not started.
	Run(ctx context.Context, workspace, id string) (Stored, error)
	// RunsNamed returns the runs of all agents that have a name, oldest first.
	RunsNamed(ctx context.Context, workspace, name string) ([]Stored, error)
	// UpdateRun makes all of a change, or none. It starts the run if it is new.
	UpdateRun(ctx context.Context, workspace string, change Update) (Updated, error)
	// RunSteps returns the next few steps after a number, without their input and result.
	RunSteps(ctx context.Context, run string, after, most int) ([]Step, error)
	WholeRunSteps(ctx context.Context, run string, numbers []int) ([]Step, error)

	// Lineage returns the runs, their parents, the parents of those, and so on, oldest first.
	Lineage(ctx context.Context, workspace string, ids []string) ([]Relative, error)
	// AgentSources returns the sources that an agent's runs have shared since a time, oldest first.
	AgentSources(ctx context.Context, workspace, agent string, since time.Time) ([]string, error)

	// NewestResults returns the newest successful result of each call, in any run. It has the input, but not the result.
	NewestResults(ctx context.Context, workspace string, calls []int64) ([]Newest, error)
	// RunRecords returns the records with the calls and digests of the keys.
	RunRecords(ctx context.Context, workspace string, keys []RecordKey) ([]Record, error)
	// UncheckedRecords returns the records of a result's call that have not been found in that result yet.
	UncheckedRecords(ctx context.Context, workspace string, result Step) ([]Record, error)
	SaveRecords(ctx context.Context, workspace string, records []Record) error
	DeleteRecords(ctx context.Context, workspace string, call int64, facts []graph.Seq) error

	// WrittenValues returns when each of the digests was first added, if it has been.
	WrittenValues(ctx context.Context, workspace string, digests []int64) (map[int64]time.Time, error)
	AddWrittenValues(ctx context.Context, workspace string, digests []int64, at time.Time) error
	DeleteWrittenValues(ctx context.Context, workspace string, digests []int64) error
}

// Stored is a run as Postgres keeps it.
type Stored struct {
	// Agent is the id of the agent's source.
	ID, Agent, Name string
	// Parents holds the ids of the runs whose exposure it inherits.
	Parents []string
	// InheritsSince is set if it inherits the exposure of all its agent's runs since then.
	InheritsSince time.Time
	// Awaited holds the sources of the results that have passed the guard and are not reported yet.
	Awaited []string
	// Steps counts its steps, and LastStep is the id of the last.
	Steps    int
	LastStep string

	StartedAt, ActiveAt time.Time
	// SharedAt is when all of its exposure was last added to its agent's.
	SharedAt time.Time
}

// Relative is a run whose exposure another inherits.
type Relative struct {
	Stored

	Sources []string
}

// StepKind says what happened in a step. Its values are stored, so they never change.
type StepKind string

const (
	// StepResult is a tool's result, and StepUser a message from the agent's user.
	StepResult StepKind = "result"
	StepUser   StepKind = "user"
	// StepMemory is an answer from Stale's own memory.
	StepMemory StepKind = "memory"
	// StepLost is something that the model may have been shown, and that Stale could not store or does not know.
	StepLost StepKind = "lost"
	// StepAction is a version of an action that the guard wrote.
	StepAction StepKind = "action"
	// StepReread is the guard's request to repeat some reads.
	StepReread StepKind = "reread"
)

// Step is one thing that happened in a run. Steps are numbered from 1, and never change, apart from losing their text.
type Step struct {
	StepDetail

	RunID  string
	Number int
	ID     string
	Kind   StepKind
	At     time.Time
	Tool   string
	// Call is the same for the successful results of equal calls by one agent. It is zero for any other step.
	Call int64
	// Input and Result are JSON. A user's message is a Result too. Both are nil once they have expired or been erased.
	Input, Result []byte
	// Digest covers the result, and how it is read.
	Digest string
	// Sources holds all whose words it has. Exposes holds those of them that were new to the run.
	Sources, Exposes []string
}

// IsObservation reports whether the step was stored with a text.
func (s Step) IsObservation() bool { return s.Kind == StepResult || s.Kind == StepUser }

// StepDetail is the part of a step that no query needs. It holds nobody's words.
type StepDetail struct {
	Reading tools.Reading `json:"reading,omitzero"`
	Failed  bool          `json:"failed,omitzero"`
	// IsRead says that the call may be repeated.
	IsRead bool `json:"is_read,omitzero"`
	// Reread says that the guard asked for this result. Hidden says that the host kept it from the model.
	Reread bool `json:"reread,omitzero"`
	Hidden bool `json:"hidden,omitzero"`
	// Removed counts the records of quarantined speakers that were taken out of the result.
	Removed int `json:"removed,omitzero"`
	// Erased says that an erasure took its text, which would otherwise have expired.
	Erased bool `json:"erased,omitzero"`

	// Action is the id of the action that the step wrote, or whose outcome it is.
	Action string `json:"action,omitzero"`
	// Payload is the digest of that action's call, and Exposure the id of the exposure that it rests on.
	Payload  int64  `json:"payload,omitzero"`
	Exposure string `json:"exposure,omitzero"`
	// Calls holds the calls whose records the action rests on, or the reads to repeat.
	Calls []int64 `json:"calls,omitempty"`
	// Versions holds the nodes that an answer from memory showed.
	Versions []graph.Seq `json:"versions,omitempty"`
}

// Update is a change to a run. Every part is optional.
type Update struct {
	Run Stored
	At  time.Time
	// Step is added if it has an id.
	Step Step

	Parents       []string
	InheritsSince time.Time
	// Awaits is added to the run's Awaited, and Arrived is taken from it, once each.
	Awaits, Arrived []string
	// Shared is added to the agent's sources. SharedAll says that it is the run's whole exposure.
	Shared    []string
	SharedAll bool
}

type Updated struct {
	// Steps is the number of the run's last step.
	Steps int
	// OutdatesRecords says that something rests on a record of an earlier, different result of the step's call.
	OutdatesRecords bool
}

// Newest is the newest result of a call.
type Newest struct {
	Step

	OutdatesRecords bool
}

// RecordKey names the part of a record that one source wrote.
type RecordKey struct {
	Call   int64
	Digest string
	Source graph.SourceSeq
}

// Record joins a record to the fact that stands for it in the graph.
type Record struct {
	RecordKey

	Fact graph.Seq
	// ResultDigest is that of the last result that is known to hold it.
	ResultDigest string
}
