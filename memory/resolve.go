package memory

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"stale/memory/graph"
	"stale/memory/lists"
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
func (s *Service) Resolve(ctx context.Context, caller Caller, in Resolution) (*Node, error) {
	return change(ctx, s, caller, operation{who: members, input: in}, func(d *draft) (answer[*Node], error) {
		old, err := d.findNewest(in.ID)
		if err != nil {
			return nil, err
		}
		if err := d.requireBasis(d.SubjectOf(old), in.Basis); err != nil {
			return nil, err
		}
		now, err := d.resolveOne(old, in, false)
		return func(r *reading) *Node { return r.withVerdict(now, r.node(now)) }, err
	})
}

// resolveOne returns old itself if there was nothing to do.
func (d *draft) resolveOne(old graph.Seq, in Resolution, correction bool) (graph.Seq, error) {
	text, err := d.text(old)
	if err != nil {
		return 0, err
	}
	now, err := d.recheck(old, text, in)
	if err != nil || now == old {
		return now, err
	}
	d.draftedVersion(now).Correction = correction
	d.recordVersions(VerbRechecked, in.Note)
	return now, nil
}

// recordVersions records an entry that is about the versions it adds.
func (d *draft) recordVersions(verb Verb, note string) {
	versions := d.entry.records.Versions
	d.record(verb, fmt.Sprintf("%s@%d", versions[0].ID, versions[0].Number), len(versions), note)
}

// recheck drafts the next version of old, whose text is given. To recheck several nodes in one
// entry, go in the plan's order.
func (d *draft) recheck(old graph.Seq, stored NodeText, in Resolution) (graph.Seq, error) {
	if err := d.mayResolve(old); err != nil {
		return 0, err
	}
	payload, err := payloadFor(d.Kind(old), in.Payload)
	if err != nil {
		return 0, err
	}
	if in.NewContent != "" && blank(in.NewContent) {
		return 0, FieldErrorf(Invalid, "new_content", "new_content cannot be blank. Leave it out to keep the wording.").
			OnForm("new_content cannot be blank.")
	}
	text := stored
	if text.Content = cmp.Or(in.NewContent, text.Content); payload != "" && !samePayload(payload, text.Payload) {
		text.Payload = payload
	}
	parents, rewired, err := d.nextParents(old, in.DependsOn)
	if err != nil {
		return 0, err
	}
	changed := text != stored || rewired
	if changed && d.HasRun(old) {
		return 0, Errorf(Conflict, "%s has already run, so it cannot be reworded. Recheck it as it stands, or propose a new action.", d.ID(old))
	}
	if !changed && d.Status(old) == graph.StatusValid {
		return old, nil
	}
	if err := d.requireFreshPayload(old, stored.Payload, text.Payload, parents); err != nil {
		return 0, err
	}
	version := d.Version(old)
	version.Number, version.Supersedes, version.Correction = version.Number+1, old, false
	version.Parents, version.Bearing, version.By, text.Note = parents, d.bearingAfter(old, parents).Stored(), d.writersAfterRecheck(old), in.Note
	return d.addVersion(version, text), nil
}

func (d *draft) mayResolve(s graph.Seq) error {
	switch {
	case d.Kind(s) == graph.Fact:
		return FieldErrorf(Invalid, "id", "%s is a fact, and a fact never goes stale. Use update_fact to replace or retract it.", d.ID(s))
	case d.Kind(s) == graph.Action && !d.caller.person && !d.owns(s) && !d.HasRun(s):
		return Errorf(Forbidden, "An agent may recheck only its own actions, and %s belongs to %s. Leave it to that agent or a reviewer.", d.ID(s), d.sourceID(d.Owner(s)))
	default:
		return d.requireRevivable(s)
	}
}

// writersAfterRecheck keeps the earlier writers through an agent's recheck, so that one
// agent cannot wash out another's quarantine.
func (d *draft) writersAfterRecheck(old graph.Seq) []graph.SourceSeq {
	if d.caller.person {
		return []graph.SourceSeq{d.self()}
	}
	return d.writersKeeping(old)
}

// writersKeeping returns the writers of old, with the caller as the latest.
func (d *draft) writersKeeping(old graph.Seq) []graph.SourceSeq {
	self := d.self()
	others := slices.DeleteFunc(slices.Clone(d.By(old)), func(by graph.SourceSeq) bool { return by == self })
	return append(others, self)
}

// nextParents returns what the next version rests on, and whether those are other nodes than before.
func (d *draft) nextParents(old graph.Seq, named []string) (parents []graph.Seq, rewired bool, err error) {
	followed := lists.Map(d.Parents(old), d.Newest)
	if named == nil {
		var invalid []graph.Seq
		for i, parent := range followed {
			if now := d.Draft.Successor(parent); now != 0 {
				followed[i] = now
			} else if d.Status(parent) != graph.StatusValid {
				invalid = append(invalid, parent)
			}
		}
		if len(invalid) > 0 {
			return nil, false, d.cannotBuildOn(invalid)
		}
		return followed, false, nil
	}
	if len(named) == 0 {
		return nil, false, FieldErrorf(Invalid, "depends_on", "depends_on cannot be empty. List what %s rests on, or retract it.", d.ID(old)).
			OnForm("Tick at least one thing that it rests on.")
	}
	if parents, err = d.validParents(named); err != nil {
		return nil, false, err
	}
	sorted := slices.Sorted(slices.Values(parents))
	dropped := slices.IndexFunc(followed, func(parent graph.Seq) bool {
		_, kept := slices.BinarySearch(sorted, parent)
		return !kept
	})
	if dropped >= 0 && !d.caller.person {
		return nil, false, personOnly(fmt.Sprintf("drop a dependency (here %s)", d.ID(followed[dropped]))).with(Details{Field: "depends_on"})
	}
	if d.RestsOn(parents, old) {
		return nil, false, FieldErrorf(Conflict, "depends_on", "%s cannot depend on itself or on something that rests on it. Take that out of depends_on.", d.ID(old)).
			OnForm("It cannot rest on itself, or on something that rests on it. Untick that.")
	}
	return parents, dropped >= 0 || len(parents) != len(followed), nil
}
