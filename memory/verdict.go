package memory

import (
	"time"

	"stale/memory/graph"
)

// Verdict says whether an action may run, and if not, why.
type Verdict struct {
	ID  string `json:"id"`
	Ref string `json:"ref"`
	// Allowed is never true in a verdict about the past; WasAllowed answers that.
	Allowed    bool        `json:"allowed"`
	WasAllowed *bool       `json:"was_allowed,omitzero"`
	State      graph.State `json:"state"`
	// Blockers holds the nearest causes. An approved or covered action still lists them.
	Blockers       []Blocker      `json:"blockers"`
	BlockersTotal  int            `json:"blockers_total"`
	AncestryHash   string         `json:"ancestry_hash,omitzero"`
	Approval       *Approval      `json:"approval"`
	Standing       *StandingMatch `json:"standing_approval,omitzero"`
	Rejection      *Act           `json:"rejection,omitzero"`
	PendingReviews int            `json:"pending_reviews"`
	PageURL        string         `json:"page_url"`
	Revision       int64          `json:"revision"`
	// ApprovalsNeeded is set if its tool asks for more than one person.
	ApprovalsNeeded int `json:"approvals_needed,omitzero"`
	// Run and Arguments are set for an action that was traced from a call in a run.
	Run       string     `json:"run,omitzero"`
	RunID     string     `json:"run_id,omitzero"`
	Arguments []Argument `json:"arguments,omitempty"`
}

type Blocker struct {
	Reason graph.Reason `json:"reason"`
	// Path holds ids from the action to the cause.
	Path     []string `json:"path"`
	SourceID string   `json:"source_id"`
	// Ref is the version at the end of the path.
	Ref string `json:"ref"`
	// ExpiredAt is set if the cause is a fact that has expired. Hearing it again clears the blocker.
	ExpiredAt time.Time `json:"expired_at,omitzero"`
	// ThingID is the thing that is held. RecallID is a recall that holds it, or that suspects the cause.
	ThingID  string `json:"thing_id,omitzero"`
	RecallID string `json:"recall_id,omitzero"`
}

type ApprovalState string

const (
	ApprovalActive    ApprovalState = "active"
	ApprovalWithdrawn ApprovalState = "withdrawn"
	// ApprovalPartial waits for more people.
	ApprovalPartial ApprovalState = "partial"
)

type Approval struct {
	*Act

	State ApprovalState `json:"state"`
	// Ref is the version that was approved.
	Ref       string           `json:"ref"`
	ExpiresAt time.Time        `json:"expires_at,omitzero"`
	Cause     graph.Withdrawal `json:"cause,omitzero"`
	// Moved holds the earliest changes that withdrew the approval, and MovedTotal counts them.
	Moved      []*Move `json:"moved,omitempty"`
	MovedTotal int     `json:"moved_total,omitzero"`
	Revocation *Act    `json:"revocation,omitzero"`
	// Approvers holds the approvals that count, oldest first, if more than one is needed.
	Approvers []*Act `json:"approvers,omitempty"`
}

// Move is a change beneath a decision, an approval or an executed action.
type Move struct {
	*Act

	// What is replaced, corrected, retracted, rejected, expired, endorsed, disputed, settled, suspected or cleared for a
	// node, approved, revoked or executed for an action, held or lifted for the thing that a node is about, and
	// trusted, distrusted, quarantined or restored for a source.
	What graph.MarkKind `json:"what"`
	Node *Node          `json:"node,omitzero"`
	// New is the version that replaced Node.
	New      *Node   `json:"new,omitzero"`
	Source   *Source `json:"source,omitzero"`
	ThingID  string  `json:"thing_id,omitzero"`
	ReviewID string  `json:"review_id,omitzero"`
	RecallID string  `json:"recall_id,omitzero"`
	// Undo says that By took back a recheck, or a review decision, which brought a fact back or a dispute with it.
	Undo bool `json:"undo,omitzero"`
}
