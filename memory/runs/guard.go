package runs

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"stale/memory"
	"stale/memory/firewall"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/lists"
)

// RecordLifetime is how old an action's records may be before a caller that can repeat reads is asked to.
const RecordLifetime = time.Minute

type Call struct {
	memory.ToolCall

	Run       string `json:"run,omitzero"        jsonschema:"The host's name for the run. With none, the call needs a proposed action."`
	Wait      int    `json:"wait,omitzero"       jsonschema:"In a run: if the call is blocked, wait up to this many seconds (50 at most) for a person."`
	CanReread bool   `json:"can_reread,omitzero" jsonschema:"In a run: you can repeat reads. A 409 then lists in details.reread those to make and report before you ask again."`
}

// Check refuses a malformed run or wait.
func (in Call) Check() error {
	if in.Wait < 0 || in.Wait > firewall.MaxWait {
		return memory.FieldErrorf(memory.Invalid, "wait",
			"wait cannot be %d. Give 0 to %d seconds, and ask again if it is still blocked.", in.Wait, firewall.MaxWait)
	}
	return memory.CheckRunName("run", in.Run)
}

// Pass lets a call go ahead. It is the action that was claimed for the call, unless the call is a read.
type Pass struct {
	*memory.Node

	Read bool `json:"read,omitzero"`
}

// Guard says whether a tool call may go ahead. In a run, it traces the call and writes the action itself.
func (s *Service) Guard(ctx context.Context, caller memory.Caller, in Call) (*Pass, error) {
	if err := memory.Authorize(caller, memory.Members, in); err != nil {
		return nil, err
	}
	if in.Run != "" && caller.Run != "" && in.Run != caller.Run {
		return nil, memory.FieldErrorf(memory.Invalid, "run", "run is not the one in the %s header. Give one of them.",
			memory.RunHeader)
	}
	caller.Urgent = true
	in.Run = cmp.Or(in.Run, caller.Run)
	if in.Run == "" {
		return passOf(s.firewall.Guard(ctx, caller, in.ToolCall))
	}
	tool, err := s.toolNamed(ctx, caller, in.Tool)
	if err != nil {
		return nil, err
	}
	call, err := readCall(tool, in.Input)
	if err != nil {
		return nil, err
	}
	pass := &Pass{Read: true}
	if !call.isRead {
		pass, err = passOf(s.guardAction(ctx, caller, in, call))
	}
	if err == nil {
		err = s.expectResult(ctx, caller, in.Run, tool)
	}
	if err != nil {
		return nil, err
	}
	return pass, nil
}

func passOf(action *memory.Node, err error) (*Pass, error) {
	if err != nil {
		return nil, err
	}
	return &Pass{Node: action}, nil
}

// errMoved means that another request has claimed or rewritten the action since it was proposed.
var errMoved = errors.New("the action has moved")

func (s *Service) guardAction(ctx context.Context, caller memory.Caller, in Call, call toolCall) (*memory.Node, error) {
	patience, cancel := s.engine.Patience(time.Duration(in.Wait) * time.Second)
	defer cancel()
	for {
		proposed, err := s.propose(ctx, caller, in.Run, call)
		if err != nil {
			return nil, err
		}
		if proposed.declared {
			return s.firewall.Guard(ctx, caller, memory.ToolCall{Tool: in.Tool, Input: call.input})
		}
		action, err := s.claim(ctx, caller, in, call, proposed)
		isStopped := memory.Forbidden.Is(err) && len(memory.AsError(err).Details.Reasons) > 0
		switch {
		case errors.Is(err, errMoved):
		case !isStopped || patience.Err() != nil:
			return action, err
		default:
			if err := s.awaitDecision(ctx, patience, caller, proposed.ref); err != nil {
				return nil, err
			}
		}
	}
}

// awaitDecision returns once an action no longer waits for a person, or patience has run out.
func (s *Service) awaitDecision(ctx, patience context.Context, caller memory.Caller, ref string) error {
	for patience.Err() == nil {
		stoppedAt, err := engine.Read(ctx, s.engine, caller, func(v *engine.View) (int64, error) {
			if action := v.Find(memory.SplitRef(ref)); action != 0 && v.Rules().State(action).Stopped() {
				return v.Revision(), nil
			}
			return 0, nil
		})
		if err != nil || stoppedAt == 0 {
			return err
		}
		if ctx, caller, err = s.engine.AwaitChange(ctx, patience, caller, stoppedAt); err != nil {
			return err
		}
	}
	return nil
}

// claim uses up a proposed action, if it is allowed and its records are fresh.
func (s *Service) claim(
	ctx context.Context, caller memory.Caller, in Call, call toolCall, proposed proposal,
) (*memory.Node, error) {
	results, err := s.checkedResults(ctx, caller, proposed.calls)
	if err != nil {
		return nil, err
	}
	var written writtenValues
	var reads []Newest
	find := func(v *engine.View) []graph.Seq {
		return lists.Without([]graph.Seq{v.Find(memory.SplitRef(proposed.ref))}, []graph.Seq{0})
	}
	node, err := s.engine.CommitGated(ctx, caller, find, func(tx *engine.Tx) (*memory.Node, error) {
		action, err := requireAllowed(tx, proposed.ref)
		if err != nil {
			return nil, err
		}
		err = s.withRun(tx.Ctx, caller, in.Run, func(run Stored, known *state) error {
			if reads = readsToRepeat(tx, action, results, known, in.CanReread); len(reads) > 0 {
				return rereadRefusal(tx, action, reads)
			}
			f, err := s.newFinder(tx, run, known)
			if err == nil {
				written, err = f.writtenBy(action, call)
			}
			return err
		})
		if err != nil {
			return nil, err
		}
		return firewall.Pass(tx, []graph.Seq{action}, call.payload)
	})
	if memory.Conflict.Is(err) && len(reads) > 0 {
		step := newStep(StepReread, nil)
		step.Calls = lists.Map(reads, func(read Newest) int64 { return read.Call })
		return nil, cmp.Or(s.updateNamed(ctx, caller, in.Run, Update{Step: step}), err)
	}
	if err != nil {
		return nil, err
	}
	// If this fails the call is not made, so nothing is written unnoticed.
	return node, s.storeWritten(ctx, caller, written)
}

// checkedResults returns the newest result of each call, once its records have been compared with it.
func (s *Service) checkedResults(ctx context.Context, caller memory.Caller, calls []int64) ([]Newest, error) {
	if len(calls) == 0 {
		return nil, nil
	}
	results, err := s.store.NewestResults(ctx, caller.WorkspaceID, calls)
	if err == nil && slices.ContainsFunc(results, func(result Newest) bool { return result.OutdatesRecords }) {
		err = s.checkRecords(ctx, caller, calls)
	}
	return results, err
}

// requireAllowed finds a proposed action, and returns the denial if it may not run. A model takes a denial for its
// host's own words, so it holds nothing that anyone else chose.
func requireAllowed(tx *engine.Tx, ref string) (graph.Seq, error) {
	action := tx.Find(memory.SplitRef(ref))
	if action == 0 || tx.HasRun(action) {
		return 0, errMoved
	}
	state := tx.Rules().State(action)
	details := memory.Details{ID: tx.ID(action), PageURL: tx.ActionURL(action)}
	switch {
	case state.Allowed():
		return action, nil
	case state == graph.StateRejected:
		return 0, memory.Errorf(memory.Forbidden,
			"A person rejected this call. Do not make it another way. The reason is at %s", details.PageURL).With(details)
	case !state.Stopped():
		return 0, errMoved
	}
	details.Reasons = tx.Rules().Reasons(action)
	next := "Ask a person to look at " + details.PageURL + " and make the same call again once they have approved it."
	if advice := firewall.AdviceIfBarred(state, details.PageURL); advice != "" {
		next = advice
	} else if slices.Contains(details.Reasons, graph.ReasonStale) {
		next = "What it rests on has changed. Read that again before you decide, or ask a person to look at " + details.PageURL
	} else if tx.Rules().StandingMatch(action).Obstacle == graph.ObstacleCap {
		next = "It would pass a daily cap of its standing approval. Try later, or ask a person to look at " + details.PageURL
	}
	return 0, memory.Errorf(memory.Forbidden, "This call is blocked (%s). Do not make it another way. %s",
		strings.Join(lists.Strings(details.Reasons...), ", "), next).With(details)
}

// readsToRepeat returns the reads behind an action that were made too long ago, or before a person approved it. One
// that was asked for and has not succeeded is asked for again, whatever the caller now says that it can do.
func readsToRepeat(tx *engine.Tx, action graph.Seq, results []Newest, known *state, canReread bool) []Newest {
	freshSince := tx.Now.Add(-RecordLifetime)
	if approval := tx.Rules().Approval(action); approval != nil && memory.TimeOf(approval.Mark.At).After(freshSince) {
		freshSince = memory.TimeOf(approval.Mark.At)
	}
	return slices.DeleteFunc(slices.Clone(results), func(result Newest) bool {
		isOld := canReread && result.IsRead && result.At.Before(freshSince)
		return !isOld && !known.asked[result.Call]
	})
}

func rereadRefusal(tx *engine.Tx, action graph.Seq, reads []Newest) error {
	details := memory.Details{ID: tx.ID(action), PageURL: tx.ActionURL(action)}
	if slices.ContainsFunc(reads, func(read Newest) bool { return read.Input == nil }) {
		return memory.Errorf(memory.Forbidden,
			"What this call rests on was read so long ago that Stale no longer has it. Read it again, then make the call.",
		).With(details)
	}
	for _, read := range reads {
		details.Reread = append(details.Reread, memory.ToolCall{Tool: read.Tool, Input: read.Input})
	}
	return memory.Errorf(memory.Conflict,
		"What this call rests on must be read again first. Make the reads in details.reread, report each as an "+
			"observation, and ask again. If one fails, do not make the call.").With(details)
}
