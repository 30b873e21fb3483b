package recall

import (
	"context"
	"errors"
	"fmt"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/lists"
	"stale/memory/recall/policy"
)

type State string

const (
	Running   State = "running"
	Ready     State = "ready"
	Closed    State = "closed"
	Cancelled State = "cancelled"
	// Mock is a recall that was only judged. It suspects nothing, holds nothing and tells nobody.
	Mock State = "mock"
)

func (State) Values() []string {
	return lists.Strings(Running, Ready, Closed, Cancelled, Mock)
}

func (s State) Open() bool { return s == Running || s == Ready }

// Judged reports whether a recall has findings to show.
func (s State) Judged() bool { return s == Ready || s == Closed || s == Mock }

// Step is one of the jobs that a running recall goes through.
type Step string

const (
	StepMark     Step = "mark"
	StepTrace    Step = "trace"
	StepJudge    Step = "judge"
	StepDispatch Step = "dispatch"
)

// Steps is in the order in which they run.
var Steps = []Step{StepMark, StepTrace, StepJudge, StepDispatch}

// Record is a recall as it is stored. It has no text: that is in the ledger, under its marks.
type Record struct {
	Workspace string `json:"-"`
	ID        string `json:"-"`
	// Turn counts its saves. A step's result is dropped if someone else has saved since the step began.
	Turn  int64 `json:"-"`
	State State `json:"-"`
	// Opened is the mark that started it, and Seen how much of the workspace its findings take in.
	Opened graph.MarkSeq `json:"-"`
	Seen   graph.Counts  `json:"seen"`
	// Wrote is the first revision of its last write that took several entries. The findings take all of those in.
	Wrote int64 `json:"wrote,omitzero"`

	// Step is the next to run, while it is running.
	Step Step `json:"step,omitzero"`
	// Pack is a copy, so that editing a pack's file changes no recall under way.
	Pack    policy.Pack    `json:"pack"`
	Scope   policy.Scope   `json:"scope"`
	Rulings policy.Rulings `json:"rulings"`
	// Reason is the mark whose note says why, Settled the last that set the scope, and Ended the one that closed or cancelled it.
	Reason  graph.MarkSeq `json:"reason"`
	Settled graph.MarkSeq `json:"settled"`
	Ended   graph.MarkSeq `json:"ended,omitzero"`
	// Rescoped is set from when a person sets the scope until it is dispatched. Meanwhile nothing is kept from earlier findings.
	Rescoped bool `json:"rescoped,omitzero"`
	// RunsAs is the person in whose name the steps write.
	RunsAs     string `json:"steward"`
	RunsAsName string `json:"steward_name"`

	// Edition is a digest of the case and its findings, and empty while they do not belong together.
	Edition string  `json:"edition,omitzero"`
	Summary Summary `json:"summary"`
	// Called is the mark by which it last called for a person, and Drafted a digest of its notices.
	Called  graph.MarkSeq `json:"called,omitzero"`
	Drafted string        `json:"drafted,omitzero"`
	// Details holds what the ledger does not say of each answer and each scope that was set, by the mark of its note.
	Details map[graph.MarkSeq]Detail `json:"details,omitempty"`
	// LateDeliveries holds what has reached recipients along flows that were added after it was closed.
	LateDeliveries []policy.Delivery `json:"late_deliveries,omitempty"`
}

// Detail is an answer to a question, or a scope.
type Detail struct {
	Question string `json:"question,omitzero"`
	Sound    bool   `json:"sound,omitzero"`
	// Scope lacks its chosen facts, which can be many. Facts counts them.
	Scope *policy.Scope `json:"scope,omitzero"`
	Facts int           `json:"facts,omitzero"`
}

func scopeDetail(scope policy.Scope) Detail {
	facts := len(scope.Facts)
	scope.Facts = nil
	return Detail{Scope: &scope, Facts: facts}
}

// deliveries returns all that recipients must be told of.
func (r *Record) deliveries(file *policy.File) []policy.Delivery {
	return policy.MergeDeliveries(file.Deliveries, r.LateDeliveries)
}

// Documents is a recall's case and findings, as JSON.
type Documents struct{ Case, Findings []byte }

func (p Documents) edition() string { return memory.Digest(string(p.Case), string(p.Findings))[:16] }

// ErrMoved means that a recall was saved by someone else in the meantime.
var ErrMoved = errors.New("the recall has moved on")

func (s *Service) findRecall(ctx context.Context, workspace, id string) (*Record, error) {
	record, err := s.store.Recall(ctx, workspace, id)
	if err == nil && record.ID == "" {
		err = memory.FieldErrorf(
			memory.NotFound, "id", "There is no recall %.80q in this workspace. List the recalls to find its id.", id,
		)
	}
	return &record, err
}

// restartAt sends a recall back to a step, unless it has yet to get that far.
func (r *Record) restartAt(step Step) {
	if r.State != Running || step == StepMark || r.Step == StepDispatch {
		r.State = Running
		r.Step = step
	}
}

// basis also covers holds by hand, since one on a unit that was held and lifted leaves the findings as they were.
func (r *Record) basis() string {
	var raised graph.MarkSeq
	for _, mark := range r.Rulings.Raised {
		raised = max(raised, mark)
	}
	return fmt.Sprint(r.Edition, "-", raised)
}

func (r *Record) caller() memory.Caller {
	return memory.Caller{Actor: memory.StoredActor(r.RunsAs, r.RunsAsName, true, false), WorkspaceID: r.Workspace}
}
