package memory

import (
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"stale/memory/graph"
	"stale/memory/lists"
)

// Node is one version of a fact, belief, decision or action.
type Node struct {
	ID           string         `json:"id"`
	Version      int32          `json:"version"`
	Ref          string         `json:"ref"`
	Kind         graph.Kind     `json:"kind"`
	Content      string         `json:"content"`
	Status       graph.Status   `json:"status"`
	Tainted      bool           `json:"tainted"`
	DependsOn    []string       `json:"depends_on"`
	SourceID     string         `json:"source_id"`
	Quote        string         `json:"quote"`
	Author       string         `json:"author"`
	URL          string         `json:"url"`
	ObservedAt   *time.Time     `json:"observed_at"`
	Confidence   *float64       `json:"confidence"`
	Payload      jsontext.Value `json:"payload"`
	Note         string         `json:"note"`
	Basis        string         `json:"basis"`
	SupersededBy string         `json:"superseded_by"`
	ExecutedAt   *time.Time     `json:"executed_at"`

	// ValidUntil is when a fact expires or expired. ValidFrom is when the change that it announces will take effect.
	ValidUntil time.Time `json:"valid_until,omitzero"`
	ValidFrom  time.Time `json:"valid_from,omitzero"`

	// Erased says that its text is gone for good. Its content then reads "[erased]".
	Erased bool `json:"erased,omitzero"`

	// Traced says that Stale wrote it from what happened in a run. Such an action has a Run and Arguments.
	Traced    bool       `json:"traced,omitzero"`
	Run       string     `json:"run,omitzero"`
	RunID     string     `json:"run_id,omitzero"`
	Arguments []Argument `json:"arguments,omitempty"`

	Supersedes string `json:"supersedes,omitzero"`
	// Correction says that the version this one supersedes was wrong all along.
	Correction bool `json:"correction,omitzero"`
	Endorsed   bool `json:"endorsed,omitzero"`
	// Disputed says that a trusted change to this node or an ancestor waits for review, or that a recall suspects one.
	Disputed bool `json:"disputed,omitzero"`
	// SuspectIn holds the ids of the recalls that have marked this very version.
	SuspectIn []string `json:"suspect_in,omitempty"`
	// Held says that this node or an ancestor is about a thing that a recall holds.
	Held       bool     `json:"held,omitzero"`
	About      []string `json:"about,omitempty"`
	Measures   string   `json:"measures,omitzero"`
	Unverified bool     `json:"unverified,omitzero"`
	// Supports holds those of DependsOn that it does not require, SetAside the supports that a recall
	// took out, and Missing the ids of evidence that it names and that is not there.
	Supports []string `json:"supports,omitempty"`
	SetAside []string `json:"set_aside,omitempty"`
	Missing  []string `json:"missing,omitempty"`
	// Rebased says that a recall wrote this version. It reaffirmed the decision, or else gave back what it had set
	// aside.
	Rebased    bool `json:"-"`
	Reaffirmed bool `json:"-"`
	// By holds the source ids of those who wrote it, the latest last.
	By         []string  `json:"by"`
	CreatedAt  time.Time `json:"created_at"`
	Revision   int64     `json:"revision"`
	Retraction *Act      `json:"retraction,omitzero"`

	// GuardedAt is when an action's call passed the guard.
	GuardedAt *time.Time `json:"guarded_at,omitzero"`
	// Outcome, ExternalRef and Reported are set once whoever executed an action says how it ended.
	Outcome     Ending `json:"outcome,omitzero"`
	ExternalRef string `json:"external_ref,omitzero"`
	Reported    *Act   `json:"reported,omitzero"`

	// Depth is the distance from the node that why or impact was asked about.
	Depth int32 `json:"depth,omitzero"`
	// Verdict comes with an action that was just proposed or rechecked.
	Verdict *Verdict `json:"verdict,omitzero"`
	// Reconciled comes with a fact that was just remembered, if it bears on any other.
	Reconciled *Reconciled `json:"reconciled,omitzero"`
	// Replayed marks the repeated answer to an execute with the same idempotency key.
	Replayed bool `json:"replayed,omitzero"`

	// Origin and Writer name a fact's source and the latest writer on pages. They cost a
	// lookup, so they are set only when a person is reading.
	Origin *Source `json:"-"`
	Writer *Source `json:"-"`
}

// Act says who did something, when and why.
type Act struct {
	// By is a name, and ByID the id of its source.
	By       string    `json:"by"`
	ByID     string    `json:"by_id"`
	At       time.Time `json:"at"`
	Note     string    `json:"note"`
	Revision int64     `json:"revision"`
}

type NodeList struct {
	Listing

	Nodes []*Node `json:"nodes"`
}

// Sample is the nearest few of some nodes.
type Sample struct {
	First []*Node
	Total int
}

// AsOf is a revision or an RFC 3339 time. Empty means now.
type AsOf string

// UnmarshalJSON takes a revision as a number too, since that is how answers give it.
func (a *AsOf) UnmarshalJSON(data []byte) error { return unmarshalNumberOrString(data, (*string)(a)) }

func unmarshalNumberOrString(data []byte, into *string) error {
	if jsontext.Value(data).Kind() == '0' {
		*into = string(data)
		return nil
	}
	return json.Unmarshal(data, into)
}

// NodeQuery names a node, now or in the past.
type NodeQuery struct {
	ID   string `json:"id"             jsonschema:"A node's id, for its newest version, or a ref such as quote@2."`
	AsOf AsOf   `json:"as_of,omitzero" jsonschema:"Answer as of this earlier revision or RFC 3339 time."`
}

// Ending is how an action turned out.
type Ending string

const (
	Succeeded = Ending(graph.Succeeded)
	Failed    = Ending(graph.Failed)
)

func (Ending) Values() []string { return lists.Strings(Succeeded, Failed) }
