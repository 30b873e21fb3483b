package memory

import (
	"strings"
	"time"

	"stale/memory/graph"
)

// Verb says what a ledger entry did. Other packages add verbs of their own through Record.
type Verb string

// The subject of these is a node's ref: the new version's, where one was written.
const (
	VerbRemembered Verb = "node.remembered"
	VerbProposed   Verb = "action.proposed"
	VerbReplaced   Verb = "fact.replaced"
	VerbCorrected  Verb = "fact.corrected"
	VerbEndorsed   Verb = "fact.endorsed"
	VerbRechecked  Verb = "node.rechecked"
	VerbRetracted  Verb = "node.retracted"
	VerbExecuted   Verb = "action.executed"
	VerbApproved   Verb = "action.approved"
	VerbRevoked    Verb = "action.revoked"
	VerbRejected   Verb = "action.rejected"
	VerbHandled    Verb = "action.handled"
)

// The subject of these is a source's id.
const (
	VerbRegistered  Verb = "source.registered"
	VerbTrusted     Verb = "source.trusted"
	VerbDistrusted  Verb = "source.distrusted"
	VerbQuarantined Verb = "source.quarantined"
	VerbRestored    Verb = "source.restored"
)

// The subject of these is a review item's id.
const (
	VerbReviewFiled    Verb = "review.filed"
	VerbReviewApproved Verb = "review.approved"
	VerbReviewRejected Verb = "review.rejected"
	VerbReviewKept     Verb = "review.kept-both"
	VerbReviewUndone   Verb = "review.undone"
	// The notes of these say to whom, and until when.
	VerbReviewAssigned Verb = "review.assigned"
	VerbReviewSnoozed  Verb = "review.snoozed"
	VerbReviewWoken    Verb = "review.woken"
)

// VerbContinued is a later entry of a write that takes several. Its subject is the revision of the first, which has the
// actor. The activity log leaves it out.
const VerbContinued Verb = "write.continued"

// VerbSettingsChanged has no subject. Its note says what changed.
const VerbSettingsChanged Verb = "settings.changed"

// The subject of the first is a node's ref, and of the others the id of what they name.
const (
	VerbErased       Verb = "node.erased"
	VerbSourceErased Verb = "source.erased"
	VerbThingErased  Verb = "thing.erased"
	VerbRecallErased Verb = "recall.erased"
	// VerbObservationErased has the id of an observation, which is not in the graph, as its subject.
	VerbObservationErased Verb = "observation.erased"
	// VerbTextExpired has no subject. It counts the versions, review items or messages that were erased for their age.
	VerbTextExpired Verb = "text.expired"
)

func (v Verb) IsErasure() bool {
	return v == VerbErased || v == VerbSourceErased || v == VerbThingErased || v == VerbRecallErased ||
		v == VerbObservationErased || v == VerbTextExpired
}

// Noun returns the sort of thing that a verb is about, such as "source" for source.trusted.
func (v Verb) Noun() string {
	noun, _, _ := strings.Cut(string(v), ".")
	return noun
}

// Event is a ledger entry as the activity log shows it.
type Event struct {
	Revision int64     `json:"revision"`
	At       time.Time `json:"at"`
	// Actor is the id of the source of whoever did it.
	Actor     string `json:"actor"`
	ActorName string `json:"actor_name"`
	Verb      Verb   `json:"verb"`
	// Subject is the first of Count things that it was done to.
	Subject string `json:"subject"`
	Count   int    `json:"count"`
	Note    string `json:"note"`
	Hash    string `json:"hash"`
}

// LoggedChange is a change outside memory that belongs in the activity log, such as to people or keys.
type LoggedChange struct {
	Verb    Verb   `json:"verb"`
	Subject string `json:"subject,omitzero"`
	Note    string `json:"note,omitzero"`
	// NewAgent gives an agent its source at once, so that it can be quarantined before it writes.
	NewAgent *Actor `json:"-"`
}

// Head is the end of a workspace's ledger.
type Head struct {
	Revision int64
	Hash     string
	Totals   graph.Totals
	// AskedAt is a moment before the query that read it was sent.
	AskedAt time.Time
}
