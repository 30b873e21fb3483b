package firewall

import (
	"context"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/ledger"
)

// A ledger entry with one of these verbs has a standing approval's id as its subject.
const (
	VerbStandingSigned  memory.Verb = "standing-approval.signed"
	VerbStandingRevoked memory.Verb = "standing-approval.revoked"

	VerbStandingCountersigned memory.Verb = "standing-approval.countersigned"
)

const (
	maxStandingDays = 366
	// maxInForce limits the standing approvals of one agent, since each of its new actions is tested against all.
	maxInForce = 20
)

type NewStandingApproval struct {
	memory.StandingTerms

	Name      string    `json:"name"           jsonschema:"What reviewers and auditors will see it called." max:"200"`
	ExpiresAt time.Time `json:"expires_at"     jsonschema:"When it lapses, at most 366 days from now."`
	Note      string    `json:"note,omitzero"  jsonschema:"Why it is safe." max:"2048"`
	Replayed  string    `json:"basis,omitzero" jsonschema:"The basis of the replay that you looked at. If the terms differ from its, nothing is signed."`
}

// Check validates the terms as new ones.
func (in NewStandingApproval) Check() error { return ProposedTerms{in.StandingTerms}.Check() }

// SignStanding lets an agent's actions within the terms run despite ordinary taint. That includes the actions
// that are already waiting.
func (s *Service) SignStanding(
	ctx context.Context, caller memory.Caller, in NewStandingApproval,
) (*memory.StandingApproval, error) {
	op := engine.Op{Who: memory.Signers, Input: in}
	return engine.Write(ctx, s.engine, caller, op, func(tx *engine.Tx) (engine.Answer[*memory.StandingApproval], error) {
		rule, err := compileTerms(in.StandingTerms)
		if err != nil {
			return nil, err
		}
		fields, err := standingFieldsOf(tx.View, rule)
		if err != nil {
			return nil, err
		}
		if err := maySign(tx, in, rule, fields.Agent); err != nil {
			return nil, err
		}
		terms, err := json.Marshal(ledger.SignedTerms{StandingTerms: rule.terms, Name: in.Name})
		if err != nil {
			return nil, err
		}
		id := memory.NewID("standing")
		tx.AddMark(graph.Mark{Kind: graph.Signed, Item: id, Until: in.ExpiresAt.UnixMicro(), StandingFields: fields})
		tx.Record(VerbStandingSigned, id, 1, in.Note)
		tx.Entry.Terms = string(terms)
		signed := tx.Next.Marks
		if rule.terms.PerField != "" {
			caps := rule.capsOfEach()
			caps.Under = signed
			tx.AddMark(graph.Mark{Kind: graph.CappedEach, StandingFields: caps})
		}
		waiting := rule.withFactsBeneath(tx.View, tx.TaintedActionsOf(fields.Agent))
		err = testPayloads(tx.Ctx, tx.View, rule, waiting, func(action graph.Seq, tested testedPayload) {
			markIfWithin(tx, signed, action, tested)
		})
		return func(v *engine.View) *memory.StandingApproval { return v.ShowStandingApproval(signed) }, err
	})
}

func maySign(tx *engine.Tx, in NewStandingApproval, rule *rule, agent graph.SourceSeq) error {
	inForce := standingInForce(tx.View, agent)
	switch {
	case !tx.Settings.MaySign(tx.Caller.Actor):
		return notASigner()
	case !in.ExpiresAt.After(tx.Now) || in.ExpiresAt.After(tx.Now.AddDate(0, 0, maxStandingDays)):
		return memory.FieldErrorf(
			memory.Invalid, "expires_at",
			"expires_at must be within the next %d days. A standing approval has to be signed anew from time to time.",
			maxStandingDays,
		)
	case in.Replayed != "" && in.Replayed != rule.terms.Basis():
		return memory.FieldErrorf(
			memory.Conflict, "basis",
			"These are not the terms that were replayed, so nothing was signed. Look at their replay, then sign.",
		)
	case len(inForce) >= maxInForce:
		return memory.FieldErrorf(
			memory.Conflict, "agent",
			"%s already has %d standing approvals in force, which is the limit. Revoke one first.", in.Agent,
			maxInForce,
		)
	}
	for _, signed := range inForce {
		other, err := ruleOf(tx, signed)
		if err != nil {
			return err
		}
		// A form sent twice would otherwise double the caps.
		if other.terms.Basis() == rule.terms.Basis() {
			return memory.Errorf(
				memory.Conflict,
				"The standing approval %s has these very terms, and is in force. "+
					"Add your signature to that one or, to renew it, revoke it first.",
				signed.Item,
			)
		}
	}
	return nil
}

func notASigner() error {
	return memory.Errorf(
		memory.Forbidden,
		"This workspace lets only certain people approve actions, and you are not one of them. Ask an admin who is.",
	)
}

type Countersignature struct {
	ID   string `json:"id"`
	Note string `json:"note,omitzero" jsonschema:"What you checked." max:"2048"`
}

// Countersign adds the caller's signature to a standing approval, for a tool that needs several people.
func (s *Service) Countersign(
	ctx context.Context, caller memory.Caller, in Countersignature,
) (*memory.StandingApproval, error) {
	op := engine.Op{Who: memory.Signers, Input: in}
	return engine.Write(ctx, s.engine, caller, op, func(tx *engine.Tx) (engine.Answer[*memory.StandingApproval], error) {
		signed, err := findStanding(tx.View, in.ID)
		if err != nil {
			return nil, err
		}
		isOwn := func(m graph.Mark) bool { return tx.SourceID(m.By) == caller.Source }
		switch lapse := tx.Lapse(signed, tx.Now.UnixMicro()); {
		case !tx.Settings.MaySign(caller.Actor):
			return nil, notASigner()
		case lapse != "":
			return nil, memory.Errorf(memory.Conflict, "This standing approval is %s, so it cannot be signed.", lapse)
		case slices.ContainsFunc(tx.Signatures(signed), isOwn):
			return nil, memory.Errorf(memory.Conflict, "You have signed it already. Ask another admin.")
		}
		tx.AddMark(graph.Mark{Kind: graph.Countersigned, StandingFields: graph.StandingFields{Under: signed}})
		tx.Record(VerbStandingCountersigned, in.ID, 1, in.Note)
		return func(v *engine.View) *memory.StandingApproval { return v.ShowStandingApproval(signed) }, nil
	})
}

type StandingRevocation struct {
	ID   string `json:"id"`
	Note string `json:"note,omitzero" jsonschema:"Why." max:"32768"`
}

// RevokeStanding ends a standing approval. What it covered and has not run is blocked again.
func (s *Service) RevokeStanding(
	ctx context.Context, caller memory.Caller, in StandingRevocation,
) (*memory.StandingApproval, error) {
	op := engine.Op{Who: memory.People("revoke a standing approval"), Input: in, Urgent: true}
	return engine.Write(ctx, s.engine, caller, op, func(tx *engine.Tx) (engine.Answer[*memory.StandingApproval], error) {
		signed, err := findStanding(tx.View, in.ID)
		if err != nil {
			return nil, err
		}
		if lapse := tx.Lapse(signed, tx.Now.UnixMicro()); lapse != "" {
			return nil, memory.Errorf(
				memory.Conflict, "This standing approval is already %s, so nothing can run under it.", lapse,
			)
		}
		tx.AddMark(graph.Mark{Kind: graph.Cancelled, StandingFields: graph.StandingFields{Under: signed}})
		tx.Record(VerbStandingRevoked, in.ID, 1, in.Note)
		return func(v *engine.View) *memory.StandingApproval { return v.ShowStandingApproval(signed) }, nil
	})
}
