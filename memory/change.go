package memory

import "strconv"

type Outcome string

const (
	Applied   Outcome = "applied"
	Queued    Outcome = "queued"
	Rejected  Outcome = "rejected"
	Unchanged Outcome = "unchanged"
	// Renewed says that a fact was heard again, and has a new expiry.
	Renewed Outcome = "renewed"
	// Scheduled says that the new fact is stored, and replaces the old one at its valid_from.
	Scheduled Outcome = "scheduled"
)

// Change says what became of a request to change a node or a source, and what it reaches.
type Change struct {
	Reach

	Outcome Outcome `json:"outcome"`
	// Node is the new version, or the one that was retracted, endorsed or left as it was.
	Node     *Node    `json:"node"`
	Source   *Source  `json:"source,omitzero"`
	ReviewID string   `json:"review_id"`
	Reasons  []Reason `json:"reasons,omitempty"`
	// Revision is that of a decision on a review item, by which it can be undone.
	Revision int64 `json:"revision,omitzero"`
	// Message says why nothing was applied, and what to do next.
	Message string `json:"message,omitzero"`
}

// FactOutcome says what a remembered fact did to those that were stored.
type FactOutcome string

const (
	FactAdded     FactOutcome = "added"
	FactConfirmed FactOutcome = "confirmed"
	FactReplaced  FactOutcome = "replaced"
	FactQueued    FactOutcome = "queued"
)

// Reconciled says how a remembered fact bears on those that were stored.
type Reconciled struct {
	Outcome FactOutcome `json:"outcome"`
	// FactIDs names the facts that it repeats or replaced, or would replace once the review item is approved.
	FactIDs       []string `json:"fact_ids,omitempty"`
	ReviewID      string   `json:"review_id,omitzero"`
	Affected      int      `json:"affected,omitzero"`
	MayContradict []*Rival `json:"may_contradict,omitempty"`
	Message       string   `json:"message,omitzero"`
}

// Rival is a fact that a new one may contradict. An agent is not given the content of a tainted one.
type Rival struct {
	ID       string `json:"id"`
	Content  string `json:"content,omitzero"`
	SourceID string `json:"source_id"`
	Tainted  bool   `json:"tainted,omitzero"`
}

// Reach counts what a change touches, or would if it were approved.
type Reach struct {
	// Affected counts current nodes, apart from actions that have run.
	Affected int `json:"affected"`
	// AlreadyExecuted holds the ids of the nearest actions that ran on what is changing.
	AlreadyExecuted      []string `json:"already_executed"`
	AlreadyExecutedTotal int      `json:"already_executed_total"`
}

// Forecast is what a change would do, shown before it is decided.
type Forecast struct {
	// Stale, Tainted and Cleared hold what would become so, apart from actions.
	Stale, Tainted, Cleared Sample
	// Blocked holds the actions that may run now and would not, and Unblocked the reverse.
	Blocked, Unblocked Sample
	// StillBlocked holds the actions that it reaches, which are blocked now and would stay so.
	StillBlocked Sample
	// Ran holds the actions that have already run on what would change.
	Ran Sample
}

// Basis returns a digest that is the same for forecasts that block and unblock the same actions.
func (f *Forecast) Basis() string {
	var fields []string
	for _, sample := range []Sample{f.Blocked, f.Unblocked} {
		fields = append(fields, strconv.Itoa(sample.Total))
		for _, action := range sample.First {
			fields = append(fields, action.ID)
		}
	}
	return Digest(fields...)
}
