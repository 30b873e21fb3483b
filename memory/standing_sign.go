package memory

import (
	"context"
	"time"

	"github.com/go-json-experiment/json"

	"stale/memory/graph"
)

// The subject of these is a standing approval's id.
const (
	VerbStandingSigned  Verb = "standing-approval.signed"
	VerbStandingRevoked Verb = "standing-approval.revoked"
)

const (
	maxStandingDays = 366
	// maxInForce bounds the conditions that one proposal is held against.
	maxInForce = 20
)

var signers = permission{role: Admin, personOnly: "sign a standing approval"}

// MaySign reports whether the actor may sign a standing approval.
func (s Settings) MaySign(actor Actor) bool {
	return signers.check(actor) == nil && s.MayApprove(actor)
}

type NewStandingApproval struct {
	StandingTerms

	Name      string    `json:"name"           jsonschema:"What reviewers and auditors will see it called." max:"200"`
	ExpiresAt time.Time `json:"expires_at"     jsonschema:"When it lapses, at most 366 days from now."`
	Note      string    `json:"note,omitzero"  jsonschema:"Why it is safe." max:"2048"`
	Replayed  string    `json:"basis,omitzero" jsonschema:"The basis of the replay that you looked at. If the terms differ from its, nothing is signed."`
}

// SignStanding waives the ordinary taint of an agent's actions within the terms, those already waiting included.
func (s *Service) SignStanding(ctx context.Context, caller Caller, in NewStandingApproval) (*StandingApproval, error) {
	return change(ctx, s, caller, operation{who: signers, input: in}, func(d *draft) (answer[*StandingApproval], error) {
		rule, err := in.rule()
		if err != nil {
			return nil, err
		}
		grant, err := d.grant(rule)
		if err != nil {
			return nil, err
		}
		if err := d.maySign(in, rule, grant.Agent); err != nil {
			return nil, err
		}
		terms, err := json.Marshal(signedTerms{rule.terms, in.Name})
		if err != nil {
			return nil, err
		}
		id := NewID("standing")
		d.addMark(graph.Mark{Kind: graph.Signed, Item: id, Until: in.ExpiresAt.UnixMicro(), Grant: grant})
		d.record(VerbStandingSigned, id, 1, in.Note)
		d.entry.terms = string(terms)
		signed := d.next.Marks
		err = d.testAll(d.ctx, rule, d.TaintedActionsOf(grant.Agent), func(action graph.Seq, amount int64, result fit) {
			d.match(signed, action, amount, result)
		})
		return func(r *reading) *StandingApproval { return r.standingApproval(signed) }, err
	})
}

func (d *draft) maySign(in NewStandingApproval, rule *rule, agent graph.SourceSeq) error {
	inForce := d.inForce(agent)
	switch {
	case !d.settings.MaySign(d.caller.Actor):
		return Errorf(Forbidden, "This workspace lets only certain people approve actions, and you are not one of them. Ask an admin who is.")
	case !in.ExpiresAt.After(d.moment) || in.ExpiresAt.After(d.moment.AddDate(0, 0, maxStandingDays)):
		return FieldErrorf(Invalid, "expires_at", "expires_at must be within the next %d days. A standing approval has to be signed anew from time to time.", maxStandingDays)
	case in.Replayed != "" && in.Replayed != rule.terms.Basis():
		return FieldErrorf(Conflict, "basis", "These are not the terms that were replayed, so nothing was signed. Look at their replay, then sign.")
	case len(inForce) >= maxInForce:
		return FieldErrorf(Conflict, "agent", "%s already has %d standing approvals in force, which is the limit. Revoke one first.", in.Agent, maxInForce)
	}
	for _, signed := range inForce {
		other, err := d.ruleOf(signed)
		if err != nil {
			return err
		}
		// A form sent twice would otherwise double the caps.
		if other.terms == rule.terms {
			return Errorf(Conflict, "The standing approval %s has these very terms, and is in force. To renew it, revoke it first.", signed.Item)
		}
	}
	return nil
}

type StandingRevocation struct {
	ID   string `json:"id"`
	Note string `json:"note,omitzero" jsonschema:"Why." max:"32768"`
}

// RevokeStanding ends a standing approval. What it covered and has not run is blocked again.
func (s *Service) RevokeStanding(ctx context.Context, caller Caller, in StandingRevocation) (*StandingApproval, error) {
	return change(ctx, s, caller, operation{who: people("revoke a standing approval"), input: in}, func(d *draft) (answer[*StandingApproval], error) {
		signed, err := d.findStanding(in.ID)
		if err != nil {
			return nil, err
		}
		if lapse := d.Lapse(signed, d.moment.UnixMicro()); lapse != "" {
			return nil, Errorf(Conflict, "This standing approval is already %s, so nothing can run under it.", lapse)
		}
		d.addMark(graph.Mark{Kind: graph.Cancelled, Grant: graph.Grant{Under: signed}})
		d.record(VerbStandingRevoked, in.ID, 1, in.Note)
		return func(r *reading) *StandingApproval { return r.standingApproval(signed) }, nil
	})
}

// capsClaim is taken by a run under a standing approval. No other run is decided after it in the
// same commit, since the view that they share does not show what it has used up.
const capsClaim = "the caps of standing approvals"

// spend returns what the Executed mark of an allowed action says of the standing approval that it needs, if any.
func (d *draft) spend(action graph.Seq) (graph.Grant, error) {
	if d.firewall().State(action) != graph.StateCovered {
		return graph.Grant{}, nil
	}
	cover := d.firewall().Cover(action)
	if agent := d.sourceID(d.Mark(cover.Under).Agent); agent != d.caller.Source {
		return graph.Grant{}, Errorf(Forbidden, "%s may run only under a standing approval for %s. Do not carry it out; leave it to that agent.", d.ID(action), agent)
	}
	return graph.Grant{Under: cover.Under, Amount: cover.Amount}, d.claim(capsClaim)
}
