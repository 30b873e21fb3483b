package firewall

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/internal/payloads"
	"stale/memory/lists"
)

const VerbGuarded memory.Verb = "action.guarded"

// GuardWindow is how long an executed action can still pass the guard. Without a limit, each action that was
// carried out some other way would allow one more call for ever.
const GuardWindow = time.Hour

// maxQuotedPayload keeps a denial short enough for a model to read. Its details have the whole.
const maxQuotedPayload = 4 << 10

// Guard lets a tool call go ahead if one of the caller's actions is for that very call, and uses the action
// up. It takes one that the caller has just executed, or else their oldest that is allowed.
func (s *Service) Guard(ctx context.Context, caller memory.Caller, in memory.ToolCall) (*memory.Node, error) {
	if err := memory.Authorize(caller, memory.Members, in); err != nil {
		return nil, err
	}
	payload, err := payloads.OfCall(in)
	if err != nil {
		return nil, err
	}
	payloadKey, err := payloads.KeyOf(payload)
	if err != nil {
		return nil, err
	}
	actions := func(v *engine.View) []graph.Seq { return DeclaredActions(v, payloadKey) }
	return s.engine.CommitGated(ctx, caller, actions, func(tx *engine.Tx) (*memory.Node, error) {
		open := actions(tx.View)
		// A denial is about the last action, even if that has finished.
		last := tx.LastMakingCall(payloadKey, declaredByCaller(tx.View))
		if last != 0 && !slices.Contains(open, last) {
			open = append(open, last)
		}
		return Pass(tx, open, payload)
	})
}

// DeclaredActions returns the caller's declared actions for a call: those that they executed, and those that they proposed
// and nobody has executed. It may leave out those that can no longer pass.
func DeclaredActions(v *engine.View, payloadKey int64) []graph.Seq {
	return v.MakingCall(payloadKey, declaredByCaller(v))
}

func declaredByCaller(v *engine.View) func(graph.Seq) bool {
	self := v.FindSource(v.Caller.Source)
	return func(action graph.Seq) bool {
		if v.Traced(action) {
			return false
		}
		if v.HasRun(action) {
			return v.Execution(action).By == self
		}
		return v.Owner(action) == self
	}
}

// Pass uses up the first of some actions that lets a call go ahead, or returns the denial.
func Pass(tx *engine.Tx, actions []graph.Seq, payload string) (*memory.Node, error) {
	// An executed action goes first. Otherwise this call would use up a second action, and the first
	// would still allow another call.
	for _, action := range actions {
		if AwaitsGuard(tx.View, action) && !tx.Rules().BlockedSinceExecution(action) {
			return passExecuted(tx, action, payload)
		}
	}
	for _, action := range actions {
		if tx.Rules().State(action).Allowed() {
			node, err := execute(tx, Execution{ID: tx.Ref(action)}, payload)
			if err != nil {
				return nil, err
			}
			return markGuarded(tx, action, node), nil
		}
	}
	return nil, denialOf(tx.View, actions, payload)
}

// AwaitsGuard reports whether an action was just executed, and nothing says that its call has been made.
func AwaitsGuard(v *engine.View, action graph.Seq) bool {
	ran := v.Execution(action)
	if ran.Seq == 0 || v.Now.Sub(memory.TimeOf(ran.At)) >= GuardWindow {
		return false
	}
	return v.Outcome(action).Seq == 0 && v.GuardMark(action).Seq == 0
}

func passExecuted(tx *engine.Tx, action graph.Seq, payload string) (*memory.Node, error) {
	if err := tx.Reserve("run " + tx.ID(action)); err != nil {
		return nil, err
	}
	if err := mayCarryOut(tx, action); err != nil {
		return nil, err
	}
	text, err := tx.Text(action)
	if err != nil {
		return nil, err
	}
	// The action was found by a short digest, which two calls could share.
	if !payloads.SameCall(payload, text.Payload) {
		return nil, denialOf(tx.View, nil, payload)
	}
	tx.Record(VerbGuarded, tx.Ref(action), 1, "")
	return markGuarded(tx, action, tx.ShowNodeWith(action, &text)), nil
}

func markGuarded(tx *engine.Tx, action graph.Seq, node *memory.Node) *memory.Node {
	tx.AddMark(graph.Mark{Kind: graph.Guarded, Version: action})
	node.GuardedAt = new(tx.Now)
	return node
}

// denialOf explains why a call may not go ahead. A model takes the denial for its host's own words, so it
// holds nothing that anyone else chose: no text, no note, and no id but that of the caller's own action, in
// the address of its page.
func denialOf(v *engine.View, actions []graph.Seq, payload string) *memory.Error {
	// The denial is about the last action that is blocked or, if none is, the last of all.
	var action graph.Seq
	for _, s := range actions {
		if action == 0 || v.Rules().State(s).Stopped() || !v.Rules().State(action).Stopped() {
			action = s
		}
	}
	if action == 0 {
		return proposeFirst("You have proposed no action for this call.", payload)
	}
	page := v.ActionURL(action)
	reasons := v.Rules().Reasons(action)
	var denial *memory.Error
	switch state := v.Rules().State(action); {
	case state.Stopped():
		next := "Only a person can let it through. " +
			"Wait for them with check_action, once you have asked them to look at " + page
		if advice := AdviceIfBarred(state, page); advice != "" {
			next = advice
		} else if slices.Equal(reasons, []graph.Reason{graph.ReasonStale}) {
			next = "Work through repair_plan, or ask a person to look at " + page
		} else if v.Rules().StandingMatch(action).Obstacle == graph.ObstacleCap {
			next = "It would pass a daily cap of its standing approval. Try later, or ask a person to look at " + page
		}
		denial = memory.Errorf(
			memory.Forbidden, "Your action for this call is blocked (%s). Do not make the call another way. %s",
			strings.Join(lists.Strings(reasons...), ", "), next,
		)
		denial.Details.Reasons = reasons
	case state == graph.StateRejected:
		denial = memory.Errorf(
			memory.Forbidden,
			"A person rejected your action for this call. Do not make the call another way. The reason is at %s", page,
		)
	case state == graph.StateRetracted:
		denial = proposeFirst("Your action for this call was retracted.", payload)
	case AwaitsGuard(v, action):
		denial = memory.Errorf(
			memory.Forbidden,
			"Your action for this call has been blocked since you claimed it: it is paused, its approval has ended, or "+
				"something beneath it changed. Do not make the call another way; report_outcome as failed. "+
				"A person can look at %s",
			page,
		)
		denial.Details.Reasons = reasons
	default:
		denial = proposeFirst("Your action for this call has already run, and each action passes once.", payload)
	}
	denial.Details.PageURL = page
	return denial
}

// proposeFirst is a denial that tells the agent to propose an action for the call.
func proposeFirst(why, payload string) *memory.Error {
	quoted := payload
	if len(payload) > maxQuotedPayload {
		quoted = `{"tool": the tool's name, "input": all its arguments, exactly as you sent them}`
	}
	return memory.Errorf(
		memory.Forbidden,
		"%s To make it, call propose_action with all that it rests on as depends_on, and this payload: %s", why,
		quoted,
	).With(memory.Details{Payload: jsontext.Value(payload)})
}

// isStoppable reports whether an executed action can still be stopped at the guard.
func isStoppable(tx *engine.Tx, action graph.Seq) (bool, error) {
	if !AwaitsGuard(tx.View, action) {
		return false, nil
	}
	text, err := tx.Text(action)
	_, guardable := payloads.AsToolCall([]byte(text.Payload))
	return guardable, err
}
