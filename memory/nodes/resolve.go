package nodes

import (
	"cmp"
	"context"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/internal/payloads"
)

type Resolution struct {
	ID         string         `json:"id"                   jsonschema:"The belief, decision or action that you have rechecked."`
	NewContent string         `json:"new_content,omitzero" jsonschema:"Its new wording. Leave it out if it is still true as it stands." max:"32768"`
	Payload    jsontext.Value `json:"payload,omitzero"     jsonschema:"For an action: its new call."`
	DependsOn  []string       `json:"depends_on,omitzero"  jsonschema:"The whole new list, if it should rest on more. Only a person can drop one." max:"10000"`
	Note       string         `json:"note,omitzero"        jsonschema:"What you checked." max:"32768"`
	Basis      string         `json:"basis,omitzero"       jsonschema:"The node's basis as you saw it. If it or a parent has moved since, nothing is applied."`
}

// Resolve writes a new version of a node on the newest versions of its parents. What rested
// on the old version stays stale until it is rechecked in turn.
func (s *Service) Resolve(ctx context.Context, caller memory.Caller, in Resolution) (*memory.Node, error) {
	op := engine.Op{Who: memory.Members, Input: in}
	return engine.Write(ctx, s.engine, caller, op, func(tx *engine.Tx) (engine.Answer[*memory.Node], error) {
		old, err := tx.NewestNamed(in.ID)
		if err != nil {
			return nil, err
		}
		if err := tx.RequireBasis(tx.SubjectOf(old), in.Basis); err != nil {
			return nil, err
		}
		now, err := resolveOne(tx, old, in, false)
		return func(v *engine.View) *memory.Node { return v.WithVerdict(now, v.ShowNode(now)) }, err
	})
}

// resolveOne rechecks one node and records the entry. It returns the new version, or old if there was nothing
// to do.
func resolveOne(tx *engine.Tx, old graph.Seq, in Resolution, correction bool) (graph.Seq, error) {
	text, err := tx.Text(old)
	if err != nil {
		return 0, err
	}
	now, err := Recheck(tx, old, text, in)
	if err != nil || now == old {
		return now, err
	}
	tx.DraftedVersion(now).Correction = correction
	RecordVersions(tx, memory.VerbRechecked, in.Note)
	return now, nil
}

// RecordVersions records an entry that is about the versions it adds.
func RecordVersions(tx *engine.Tx, verb memory.Verb, note string) {
	versions := tx.Entry.Records.Versions
	tx.Record(verb, fmt.Sprintf("%s@%d", versions[0].ID, versions[0].Number), len(versions), note)
}

// Recheck adds the next version of old, whose text is given, to the transaction. To recheck several nodes in
// one transaction, go in the repair plan's order.
func Recheck(tx *engine.Tx, old graph.Seq, stored memory.NodeText, in Resolution) (graph.Seq, error) {
	if err := mayResolve(tx, old); err != nil {
		return 0, err
	}
	payload, err := payloadFor(tx.Kind(old), in.Payload)
	if err != nil {
		return 0, err
	}
	if in.NewContent != "" && memory.IsBlank(in.NewContent) {
		return 0, memory.FieldErrorf(
			memory.Invalid, "new_content", "new_content cannot be blank. Leave it out to keep the wording.",
		).OnForm("new_content cannot be blank.")
	}
	text := stored
	text.Content = cmp.Or(in.NewContent, text.Content)
	if payload != "" && !payloads.Equal(payload, text.Payload) {
		text.Payload = payload
	}
	parents, rewired, err := nextParents(tx, old, in.DependsOn)
	if err != nil {
		return 0, err
	}
	changed := text != stored || rewired
	if changed && tx.HasRun(old) {
		return 0, memory.Errorf(
			memory.Conflict,
			"%s has already run, so it cannot be reworded. Recheck it as it stands, or propose a new action.",
			tx.ID(old),
		)
	}
	if !changed && tx.Status(old) == graph.StatusValid {
		return old, nil
	}
	if err := requireFreshPayload(tx, old, stored.Payload, text.Payload, parents); err != nil {
		return 0, err
	}
	version := tx.Version(old)
	version.Number++
	version.Supersedes = old
	version.Correction = false
	version.Parents = parents
	version.Relevance = RelevanceAfter(tx, old, parents).Stored()
	version.By = writersAfterRecheck(tx, old)
	text.Note = in.Note
	return tx.AddVersion(version, text), nil
}

func mayResolve(tx *engine.Tx, s graph.Seq) error {
	switch {
	case tx.Kind(s) == graph.Fact:
		return memory.FieldErrorf(
			memory.Invalid, "id",
			"%s is a fact, and a fact never goes stale. Use update_fact to replace or retract it.", tx.ID(s),
		)
	case tx.Kind(s) == graph.Action && !tx.Caller.IsPerson() && !Owns(tx, s) && !tx.HasRun(s):
		return memory.Errorf(
			memory.Forbidden,
			"An agent may recheck only its own actions, and %s belongs to %s. Leave it to that agent or a reviewer.",
			tx.ID(s), tx.SourceID(tx.Owner(s)),
		)
	default:
		return requireRevivable(tx, s)
	}
}
