package memory

import (
	"context"
	"errors"
	"fmt"

	"stale/memory/graph"
	"stale/memory/recall"
)

type RecallState string

const (
	RecallRunning   RecallState = "running"
	RecallReady     RecallState = "ready"
	RecallClosed    RecallState = "closed"
	RecallCancelled RecallState = "cancelled"
)

func (RecallState) Values() []string {
	return stringsOf(RecallRunning, RecallReady, RecallClosed, RecallCancelled)
}

func (s RecallState) Open() bool { return s == RecallRunning || s == RecallReady }

// Judged reports whether a recall has findings to show.
func (s RecallState) Judged() bool { return s == RecallReady || s == RecallClosed }

// RecallStep is one of the jobs that a running recall goes through.
type RecallStep string

const (
	StepMark     RecallStep = "mark"
	StepTrace    RecallStep = "trace"
	StepJudge    RecallStep = "judge"
	StepDispatch RecallStep = "dispatch"
)

// RecallSteps is in the order in which they run.
var RecallSteps = []RecallStep{StepMark, StepTrace, StepJudge, StepDispatch}

// RecallRecord is a recall as it is stored. It has no text: that is in the ledger, under its marks.
type RecallRecord struct {
	Workspace string `json:"-"`
	ID        string `json:"-"`
	// Turn counts its saves. A step's result is dropped if someone else has saved since the step began.
	Turn  int64       `json:"-"`
	State RecallState `json:"-"`
	// Opened is the mark that started it, and Seen how much of the workspace its findings take in.
	Opened graph.MarkSeq `json:"-"`
	Seen   graph.Counts  `json:"seen"`

	// Step is the next to run, while it is running.
	Step RecallStep `json:"step,omitzero"`
	// Pack is a copy, so that editing a pack's file changes no recall under way.
	Pack    recall.Pack    `json:"pack"`
	Scope   recall.Scope   `json:"scope"`
	Rulings recall.Rulings `json:"rulings"`
	// Reason is the mark whose note says why, Settled the last that set the scope, and Ended the one that closed or cancelled it.
	Reason  graph.MarkSeq `json:"reason"`
	Settled graph.MarkSeq `json:"settled"`
	Ended   graph.MarkSeq `json:"ended,omitzero"`
	// Rescoped is set from when a person sets the scope until it is dispatched. Meanwhile nothing is kept from earlier findings.
	Rescoped bool `json:"rescoped,omitzero"`
	// Steward is the person in whose name the steps write.
	Steward     string `json:"steward"`
	StewardName string `json:"steward_name"`

	// Edition is a digest of the case and its findings, and empty while they do not belong together.
	Edition string        `json:"edition,omitzero"`
	Summary RecallSummary `json:"summary"`
	// Called is the mark by which it last called for a person, and Drafted a digest of its notices.
	Called  graph.MarkSeq `json:"called,omitzero"`
	Drafted string        `json:"drafted,omitzero"`
}

// RecallPapers is a recall's case and findings, as JSON.
type RecallPapers struct{ Case, Findings []byte }

func (p RecallPapers) edition() string { return Digest(string(p.Case), string(p.Findings))[:16] }

// ErrRecallMoved means that a recall was saved by someone else in the meantime.
var ErrRecallMoved = errors.New("the recall has moved on")

type RecallStore interface {
	// Recall returns a record with no ID if there is none. In a transaction, it locks the record.
	Recall(ctx context.Context, workspace, id string) (RecallRecord, error)
	// Recalls returns those opened before a mark, or all if it is zero, newest first, and how many there are in all.
	Recalls(ctx context.Context, workspace string, before graph.MarkSeq, limit int) ([]RecallRecord, int, error)
	// OpenRecalls returns them oldest first. In a transaction, it locks them.
	OpenRecalls(ctx context.Context, workspace string) ([]RecallRecord, error)
	// RecallsBehind returns, from all workspaces, those that are running, or ready and have not seen all that was written.
	RecallsBehind(ctx context.Context) ([]RecallRecord, error)
	// SaveRecall adds one to the turn, and fails with ErrRecallMoved unless the stored turn is the record's. Nil papers stay as they are.
	SaveRecall(ctx context.Context, record *RecallRecord, papers RecallPapers) error
	RecallPapers(ctx context.Context, workspace, id string) (RecallPapers, error)
}

func (s *Service) findRecall(ctx context.Context, workspace, id string) (*RecallRecord, error) {
	record, err := s.ledger.Recall(ctx, workspace, id)
	if err == nil && record.ID == "" {
		err = FieldErrorf(NotFound, "id", "There is no recall %.80q in this workspace. List the recalls to find its id.", id)
	}
	return &record, err
}

// restartAt sends a recall back to a step, unless it has yet to get that far.
func (r *RecallRecord) restartAt(step RecallStep) {
	if r.State != RecallRunning || step == StepMark || r.Step == StepDispatch {
		r.State, r.Step = RecallRunning, step
	}
}

// basis also covers holds by hand, since one on a unit that was held and lifted leaves the findings as they were.
func (r *RecallRecord) basis() string {
	var raised graph.MarkSeq
	for _, mark := range r.Rulings.Raised {
		raised = max(raised, mark)
	}
	return fmt.Sprint(r.Edition, "-", raised)
}

func (r *RecallRecord) steward() Caller {
	return Caller{Actor: Actor{Source: r.Steward, Name: r.StewardName, Role: Member, person: true}, WorkspaceID: r.Workspace}
}
