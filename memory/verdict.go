package memory

import (
	"context"
	"time"

	"stale/memory/graph"
	"stale/memory/lists"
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
	Blockers       []Blocker `json:"blockers"`
	BlockersTotal  int       `json:"blockers_total"`
	AncestryHash   string    `json:"ancestry_hash,omitzero"`
	Approval       *Approval `json:"approval"`
	Standing       *Cover    `json:"standing_approval,omitzero"`
	Rejection      *Act      `json:"rejection,omitzero"`
	PendingReviews int       `json:"pending_reviews"`
	PageURL        string    `json:"page_url"`
	Revision       int64     `json:"revision"`
}

type Blocker struct {
	Reason graph.Reason `json:"reason"`
	// Path holds ids from the action to the cause.
	Path     []string `json:"path"`
	SourceID string   `json:"source_id"`
	// Ref is the version at the end of the path.
	Ref string `json:"ref"`
	// ThingID is the thing that is held. RecallID is a recall that holds it, or that suspects the cause.
	ThingID  string `json:"thing_id,omitzero"`
	RecallID string `json:"recall_id,omitzero"`
}

type ApprovalState string

const (
	ApprovalActive    ApprovalState = "active"
	ApprovalWithdrawn ApprovalState = "withdrawn"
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
}

// Check returns an action's verdict.
func (s *Service) Check(ctx context.Context, caller Caller, in NodeQuery) (*Verdict, error) {
	return queryAsOf(ctx, s, caller, in, in.AsOf, func(r *reading) (*Verdict, error) {
		action, err := r.findAction(in.ID)
		if err != nil {
			return nil, err
		}
		return r.verdict(action), nil
	})
}

func (r *reading) findAction(ref string) (graph.Seq, error) {
	s, err := r.find("id", ref)
	if err == nil && r.Kind(s) != graph.Action {
		return 0, FieldErrorf(Invalid, "id", "%s is a %s, not an action. Use why to see its status and what it rests on.", r.ID(s), r.Kind(s))
	}
	return s, err
}

func (r *reading) verdict(action graph.Seq) *Verdict {
	r.expose(action)
	judged := r.firewall().Verdict(action)
	verdict := &Verdict{
		ID: r.ID(action), Ref: r.Ref(action), Allowed: judged.State.Allowed(), State: judged.State,
		Blockers: lists.Map(judged.Blockers.Nearest, r.blocker), BlockersTotal: judged.Blockers.Total,
		Standing: r.cover(judged.Cover), AncestryHash: judged.AncestryHash, PendingReviews: judged.Waiting, Revision: r.Revision(),
		PageURL: r.pageURL(action),
	}
	if r.past {
		verdict.Allowed, verdict.WasAllowed = false, new(verdict.Allowed)
	}
	if judged.Approval != nil {
		verdict.Approval = r.approval(*judged.Approval)
	}
	if judged.State == graph.StateRejected {
		verdict.Rejection = r.act(r.LastMark(action, graph.Rejected))
	}
	return verdict
}

func (r *reading) pageURL(action graph.Seq) string {
	return r.service.PageURL(r.caller, "/actions/"+r.ID(action))
}

// withVerdict adds its verdict to the node of an action.
func (r *reading) withVerdict(s graph.Seq, node *Node) *Node {
	if node.Kind == graph.Action {
		node.Verdict = r.verdict(s)
	}
	return node
}

func (r *reading) blocker(b graph.Blocker) Blocker {
	cause := b.Path[len(b.Path)-1]
	blocker := Blocker{Reason: b.Reason, Path: lists.Map(b.Path, r.ID), SourceID: r.sourceID(b.Source), Ref: r.Ref(cause), ThingID: r.thingID(b.Thing)}
	recalls := r.HeldBy(b.Thing)
	if b.Reason == graph.ReasonDisputed {
		recalls = r.SuspectedBy(cause)
	}
	if len(recalls) > 0 {
		blocker.RecallID = recalls[0]
	}
	return blocker
}

func (r *reading) approval(a graph.Approval) *Approval {
	approval := &Approval{Act: r.act(a.Mark), State: ApprovalActive, Ref: r.Ref(a.Mark.Version), Cause: a.Withdrawal}
	if a.Mark.Until != 0 {
		approval.ExpiresAt = timeOf(a.Mark.Until)
	}
	if a.Withdrawal != "" {
		approval.State = ApprovalWithdrawn
	}
	if a.Withdrawal == graph.WithdrawnMoved {
		moves := r.MovesSince(a.Mark.Revision, a.Mark.Version)
		approval.Moved, approval.MovedTotal = r.moves(moves), len(moves)
	}
	if a.Alarm.Seq != 0 {
		approval.Moved, approval.MovedTotal = []*Move{r.move(a.Alarm)}, 1
	}
	if a.Revocation.Seq != 0 {
		approval.Revocation = r.act(a.Revocation)
	}
	return approval
}
