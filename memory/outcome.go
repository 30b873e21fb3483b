package memory

import (
	"context"

	"stale/memory/graph"
)

const (
	VerbSucceeded Verb = "action.succeeded"
	VerbFailed    Verb = "action.failed"
)

// Ending is how an action turned out.
type Ending string

const (
	Succeeded = Ending(graph.Succeeded)
	Failed    = Ending(graph.Failed)
)

func (Ending) Values() []string { return stringsOf(Succeeded, Failed) }

var endingVerbs = map[Ending]Verb{Succeeded: VerbSucceeded, Failed: VerbFailed}

type Report struct {
	ID          string `json:"id"                    jsonschema:"The action that you claimed."`
	Outcome     Ending `json:"outcome"               jsonschema:"How the call ended."`
	ExternalRef string `json:"external_ref,omitzero" jsonschema:"What the other system calls it, such as a payment's or a message's id."`
	Note        string `json:"note,omitzero"         jsonschema:"What went wrong, or anything else a reviewer should know." max:"32768"`
}

// ReportOutcome records how an action ended, once, on the word of whoever claimed it.
func (s *Service) ReportOutcome(ctx context.Context, caller Caller, in Report) (*Node, error) {
	return change(ctx, s, caller, operation{who: members, input: in, shares: true}, func(d *draft) (answer[*Node], error) {
		action, err := d.findAction(in.ID)
		if err != nil {
			return nil, err
		}
		return func(r *reading) *Node { return r.node(action) }, d.report(action, in)
	})
}

func (d *draft) report(action graph.Seq, in Report) error {
	if err := d.claim("run " + d.ID(action)); err != nil {
		return err
	}
	ran := d.Execution(action)
	switch {
	case ran.Seq == 0:
		return Errorf(Conflict, "%s has not been claimed, so it has no outcome. Call execute_action before you carry an action out.", d.ID(action))
	case d.sourceID(ran.By) != d.caller.Source:
		return Errorf(Forbidden, "Only whoever claimed %s can report its outcome.", d.ID(action))
	case d.Outcome(action).Seq != 0:
		return d.requireSameReport(action, in)
	}
	d.addMark(graph.Mark{Kind: graph.MarkKind(in.Outcome), Version: ran.Version})
	d.record(endingVerbs[in.Outcome], d.Ref(ran.Version), 1, in.Note)
	d.entry.key = in.ExternalRef
	return nil
}

func (d *draft) requireSameReport(action graph.Seq, in Report) error {
	stored := d.node(action)
	if err := d.fill(d.ctx); err != nil {
		return err
	}
	if stored.Outcome == in.Outcome && stored.ExternalRef == in.ExternalRef && stored.Reported.Note == in.Note {
		return nil
	}
	return Errorf(Conflict, "%s was already reported as %s, and a report cannot be changed. To try the call again, propose a new action.", stored.ID, stored.Outcome).
		with(Details{Current: stored})
}

// addAftermath says what became of an action after its claim.
func (r *reading) addAftermath(n *Node, action graph.Seq) {
	if passage := r.Passage(action); passage.Seq != 0 {
		n.GuardedAt = new(timeOf(passage.At))
	}
	if outcome := r.Outcome(action); outcome.Seq != 0 {
		n.Outcome, n.Reported = Ending(outcome.Kind), r.act(outcome)
		r.withMarkText(outcome.Seq, func(t MarkText) { n.ExternalRef = t.Key })
	}
}

// outcomeOf is Unreported for an action that an agent claimed and has said no more of. It is empty
// for one that has not run, and for one that a person marked done, which says all there is.
func (r *reading) outcomeOf(action graph.Seq) graph.MarkKind {
	outcome := r.Outcome(action)
	if outcome.Seq == 0 && r.HasRun(action) && isAgent(r.sourceID(r.Execution(action).By)) {
		return graph.Unreported
	}
	return outcome.Kind
}
