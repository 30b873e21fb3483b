package memory

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"stale/memory/graph"
)

const VerbGuarded Verb = "action.guarded"

// ClaimLifetime is how long a claimed action can still pass the guard. Without a limit, each
// action that was carried out some other way would leave a pass behind for ever.
const ClaimLifetime = time.Hour

// maxQuotedPayload keeps a denial short enough for a model to read. Its details have the whole.
const maxQuotedPayload = 4 << 10

// Guard lets a tool call go ahead if one of the caller's actions is for that very call, and uses
// the action up: one that the caller has just claimed, or else their oldest that is allowed.
func (s *Service) Guard(ctx context.Context, caller Caller, in ToolCall) (*Node, error) {
	if err := admit(caller, members, in); err != nil {
		return nil, err
	}
	payload, err := in.payload()
	if err != nil {
		return nil, err
	}
	same, err := sameness(NodeText{Payload: payload})
	if err != nil {
		return nil, err
	}
	actions := func(r *reading) []graph.Seq { return r.ownActions(same.PayloadKey) }
	return s.commitNode(ctx, caller, actions, func(d *draft) (*Node, error) { return d.guard(actions(d.reading), payload) })
}

// ownActions returns those for a call that the caller claimed, or proposed and nobody claimed.
func (r *reading) ownActions(payloadKey int64) []graph.Seq {
	self := r.FindSource(r.caller.Source)
	return slices.DeleteFunc(r.MakingCall(payloadKey), func(action graph.Seq) bool {
		if r.HasRun(action) {
			return r.Execution(action).By != self
		}
		return r.Owner(action) != self
	})
}

func (d *draft) guard(actions []graph.Seq, payload string) (*Node, error) {
	// A claimed action goes first, or one call would use up a second action and leave the first as a spare.
	for _, action := range actions {
		if d.awaitsGuard(action) && !d.firewall().BlockedSinceClaim(action) {
			return d.passClaimed(action, payload)
		}
	}
	for _, action := range actions {
		if d.firewall().State(action).Allowed() {
			node, err := d.execute(Execution{ID: d.Ref(action)}, payload)
			if err != nil {
				return nil, err
			}
			return d.pass(action, node), nil
		}
	}
	return nil, d.denial(actions, payload)
}

// awaitsGuard reports whether an action was just claimed, and nothing says that its call has been made.
func (r *reading) awaitsGuard(action graph.Seq) bool {
	ran := r.Execution(action)
	return ran.Seq != 0 && r.moment.Sub(timeOf(ran.At)) < ClaimLifetime && r.Outcome(action).Seq == 0 && r.Passage(action).Seq == 0
}

func (d *draft) passClaimed(action graph.Seq, payload string) (*Node, error) {
	if err := d.claim("run " + d.ID(action)); err != nil {
		return nil, err
	}
	if err := d.mayCarryOut(action); err != nil {
		return nil, err
	}
	text, err := d.text(action)
	if err != nil {
		return nil, err
	}
	// The action was found by a short digest, which two calls could share.
	if !sameCall(payload, text.Payload) {
		return nil, d.denial(nil, payload)
	}
	d.record(VerbGuarded, d.Ref(action), 1, "")
	return d.pass(action, d.nodeWith(action, &text)), nil
}

func (d *draft) pass(action graph.Seq, node *Node) *Node {
	d.addMark(graph.Mark{Kind: graph.Guarded, Version: action})
	node.GuardedAt = new(d.moment)
	return node
}

// denial is read by a model as its host's own word. So it holds nothing that anyone else chose:
// no text, no note, and no id but that of the caller's own action, in the address of its page.
func (r *reading) denial(actions []graph.Seq, payload string) *Error {
	var action graph.Seq
	for _, s := range actions {
		if action == 0 || r.firewall().State(s).Stopped() || !r.firewall().State(action).Stopped() {
			action = s
		}
	}
	if action == 0 {
		return proposeFirst("You have proposed no action for this call.", payload)
	}
	page, reasons := r.pageURL(action), r.firewall().Reasons(action)
	var denial *Error
	switch state := r.firewall().State(action); {
	case state.Stopped():
		next := "Only a person can let it through. Wait for them with check_action, once you have asked them to look at " + page
		if slices.Equal(reasons, []graph.Reason{graph.ReasonStale}) {
			next = "Work through repair_plan, or ask a person to look at " + page
		} else if r.firewall().Cover(action).Gap == graph.GapCap {
			next = "It would pass a daily cap of its standing approval. Try later, or ask a person to look at " + page
		}
		denial = Errorf(Forbidden, "Your action for this call is blocked (%s). Do not make the call another way. %s", strings.Join(stringsOf(reasons...), ", "), next)
		denial.Details.Reasons = reasons
	case state == graph.StateRejected:
		denial = Errorf(Forbidden, "A person rejected your action for this call. Do not make the call another way. The reason is at %s", page)
	case state == graph.StateRetracted:
		denial = proposeFirst("Your action for this call was retracted.", payload)
	case r.awaitsGuard(action):
		denial = Errorf(Forbidden, "Your action for this call has been blocked since you claimed it: its approval has ended, or something "+
			"beneath it changed. Do not make the call another way; report_outcome as failed. A person can look at %s", page)
		denial.Details.Reasons = reasons
	default:
		denial = proposeFirst("Your action for this call has already run, and each action passes once.", payload)
	}
	denial.Details.PageURL = page
	return denial
}

func proposeFirst(why, payload string) *Error {
	quoted := payload
	if len(payload) > maxQuotedPayload {
		quoted = `{"tool": the tool's name, "input": all its arguments, exactly as you sent them}`
	}
	return Errorf(Forbidden, "%s To make it, call propose_action with all that it rests on as depends_on, and this payload: %s", why, quoted).
		with(Details{Payload: jsontext.Value(payload)})
}

// stoppable reports whether a claimed action may yet be stopped at the guard.
func (d *draft) stoppable(action graph.Seq) (bool, error) {
	if !d.awaitsGuard(action) {
		return false, nil
	}
	text, err := d.text(action)
	_, guardable := asToolCall([]byte(text.Payload))
	return guardable, err
}
