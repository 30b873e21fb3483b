package memory

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"stale/memory/graph"
)

// Attribution says who said a fact, where and when.
type Attribution struct {
	Quote      string    `json:"quote,omitzero"       jsonschema:"The source's exact words, if they differ from the content." max:"32768"`
	Author     string    `json:"author,omitzero"      jsonschema:"Who said it."`
	URL        string    `json:"url,omitzero"         jsonschema:"A link to where it was said." max:"8192"`
	ObservedAt time.Time `json:"observed_at,omitzero" jsonschema:"When it was said, in RFC 3339. A future time is read as now."`
	Confidence *float64  `json:"confidence,omitzero"  jsonschema:"How sure you are that this is what was said, from 0 to 1."`
}

// text clamps the time of saying to the time of arrival.
func (a Attribution) text(content string, arrived time.Time) (NodeText, error) {
	text := NodeText{Content: content, Quote: a.Quote, Author: a.Author, URL: a.URL}
	if a.ObservedAt.UTC().Year() < 1 {
		return text, FieldErrorf(Invalid, "observed_at", "observed_at is before the year 1. Give the time at which it was said.")
	}
	if !a.ObservedAt.IsZero() && a.ObservedAt.Before(arrived) {
		text.ObservedAt = a.ObservedAt.UTC().Format(time.RFC3339Nano)
	}
	if a.Confidence != nil {
		if !(*a.Confidence >= 0 && *a.Confidence <= 1) {
			return text, FieldErrorf(Invalid, "confidence", "confidence cannot be %v. Give a number from 0 to 1.", *a.Confidence)
		}
		text.Confidence = strconv.FormatFloat(*a.Confidence, 'g', -1, 64)
	}
	return text, nil
}

// Statement is a new node, apart from an action's payload.
type Statement struct {
	Kind      graph.Kind `json:"kind"`
	Content   string     `json:"content"             jsonschema:"One statement that stands alone." max:"32768"`
	SourceID  string     `json:"source_id,omitzero"  jsonschema:"For a fact: the source that said it."`
	DependsOn []string   `json:"depends_on,omitzero" jsonschema:"For anything but a fact: the ids of all that it rests on." max:"10000"`
	ID        string     `json:"id,omitzero"         jsonschema:"An id of your choosing, which makes a retry safe: 1 to 64 letters, digits or _ . : -"`

	Attribution
}

type NewNode struct {
	Statement

	Payload jsontext.Value `json:"payload,omitzero" jsonschema:"For an action: the exact call that it will make."`
}

type NewAction struct {
	Content   string         `json:"content"          jsonschema:"What you are about to do, in words a reviewer can judge." max:"32768"`
	DependsOn []string       `json:"depends_on"       jsonschema:"The ids of every fact, belief and decision that it rests on." max:"10000"`
	Payload   jsontext.Value `json:"payload,omitzero" jsonschema:"The exact call that it will make."`
	ID        string         `json:"id,omitzero"      jsonschema:"An id of your choosing, which makes a retry safe."`
}

type Batch struct {
	Nodes []NewNode `json:"nodes" jsonschema:"Stored all or none. An entry may depend on earlier ones." max:"10000"`
}

type NodeList struct {
	Listing

	Nodes []*Node `json:"nodes"`
}

// Add stores one node of any kind. An action comes back with its verdict.
func (s *Service) Add(ctx context.Context, caller Caller, in NewNode) (*Node, error) {
	return change(ctx, s, caller, operation{who: members, input: in, shares: true}, func(d *draft) (answer[*Node], error) {
		added, _, err := d.addNodes([]NewNode{in})
		return func(r *reading) *Node { return r.withVerdict(added[0].seq, added[0].node(r)) }, err
	})
}

// Remember stores a fact, a belief or a decision.
func (s *Service) Remember(ctx context.Context, caller Caller, in Statement) (*Node, error) {
	if in.Kind == graph.Action {
		return nil, FieldErrorf(Invalid, "kind", "remember takes a fact, a belief or a decision. Use propose_action for an action.")
	}
	return s.Add(ctx, caller, NewNode{Statement: in})
}

func (s *Service) Propose(ctx context.Context, caller Caller, in NewAction) (*Node, error) {
	return s.Add(ctx, caller, NewNode{Statement{Kind: graph.Action, Content: in.Content, DependsOn: in.DependsOn, ID: in.ID}, in.Payload})
}

// AddBatch stores all of its nodes or none, and returns them in order.
func (s *Service) AddBatch(ctx context.Context, caller Caller, in Batch) (*NodeList, error) {
	return change(ctx, s, caller, operation{who: members, input: in}, func(d *draft) (answer[*NodeList], error) {
		added, index, err := d.addNodes(in.Nodes)
		if refusal, ok := errors.AsType[*Error](err); ok {
			return nil, inList("nodes", index, refusal)
		}
		return func(r *reading) *NodeList {
			return &NodeList{Listing{Total: len(added)}, mapped(added, func(a addition) *Node { return a.node(r) })}
		}, err
	})
}

// addition is a node that was asked for. It has no text if it was already stored.
type addition struct {
	seq  graph.Seq
	text *NodeText
}

func (a addition) node(r *reading) *Node { return r.nodeWith(a.seq, a.text) }

// firstVersion is what an id was first stored with.
type firstVersion struct {
	graph.Version

	text NodeText
}

// additions adds nodes to a draft, each of which may depend on those before it.
type additions struct {
	*draft

	// taken holds the ids in this request that are already stored or drafted.
	taken map[string]*firstVersion
	first graph.Seq
}

// addNodes returns the index of the node that it refuses, if any.
func (d *draft) addNodes(nodes []NewNode) ([]addition, int, error) {
	if err := d.claimSelf(); err != nil {
		return nil, 0, err
	}
	a := additions{draft: d, taken: make(map[string]*firstVersion, len(nodes)), first: d.next.Versions + 1}
	for _, in := range nodes {
		if s := d.Find(in.ID, 1); s != 0 {
			stored := &firstVersion{Version: d.Version(s)}
			a.taken[in.ID] = stored
			d.withNodeText(s, func(t NodeText) { stored.text = t })
		}
	}
	if err := d.fill(d.ctx); err != nil {
		return nil, 0, err
	}
	added := make([]addition, len(nodes))
	for i, in := range nodes {
		var err error
		if added[i], err = a.add(in); err != nil {
			return nil, i, err
		}
	}
	if versions := d.entry.records.Versions; len(versions) > 0 {
		verb := VerbRemembered
		if len(versions) == 1 && versions[0].Kind == graph.Action {
			verb = VerbProposed
		}
		d.record(verb, versions[0].ID+"@1", len(versions), "")
	}
	return added, 0, nil
}

func (a additions) add(in NewNode) (addition, error) {
	if err := in.checkShape(); err != nil {
		return addition{}, err
	}
	if stored := a.taken[in.ID]; stored != nil {
		return a.repeat(in, stored)
	}
	text, err := in.nodeText(a.moment)
	if err != nil {
		return addition{}, err
	}
	version := graph.Version{ID: in.ID, Number: 1, Kind: in.Kind, By: []graph.SourceSeq{a.self()}}
	if version.ID == "" {
		version.ID = newID(string(in.Kind))
	} else if err := a.claim("node " + in.ID); err != nil {
		return addition{}, err
	}
	if in.Kind == graph.Fact {
		version.From, err = a.cite(in.SourceID)
	} else {
		version.Parents, err = a.validParents(in.DependsOn, a.drafted)
	}
	if err != nil {
		return addition{}, err
	}
	version.Seq, version.At = a.addVersion(version, text), a.moment.UnixMicro()
	stored := &firstVersion{version, text}
	a.taken[version.ID] = stored
	return addition{version.Seq, &stored.text}, nil
}

func (in NewNode) checkShape() error {
	isFact := in.Kind == graph.Fact
	switch {
	case isFact && in.SourceID == "":
		return FieldErrorf(Invalid, "source_id", "A fact needs a source_id: who said it. Register the source with register_source first.")
	case isFact && len(in.DependsOn) > 0:
		return FieldErrorf(Invalid, "depends_on", "A fact rests on its source alone. Leave depends_on out, or store this as a belief.")
	case !isFact && len(in.DependsOn) == 0:
		return FieldErrorf(Invalid, "depends_on", "depends_on is required for anything but a fact. List the ids of what this %s rests on.", in.Kind)
	case !isFact && in.SourceID != "":
		return FieldErrorf(Invalid, "source_id", "Only a fact has a source_id. Store what the source said as a fact, and list that in depends_on.")
	}
	return CheckID("id", in.ID)
}

func (in NewNode) nodeText(arrived time.Time) (NodeText, error) {
	text, err := in.text(in.Content, arrived)
	if err == nil {
		text.Payload, err = payloadFor(in.Kind, in.Payload)
	}
	return text, err
}

func payloadFor(kind graph.Kind, payload jsontext.Value) (string, error) {
	text, err := payloadText(payload)
	if err == nil && text != "" && kind != graph.Action {
		return "", FieldErrorf(Invalid, "payload", "Only an action has a payload. Leave it out of a %s.", kind)
	}
	return text, err
}

// drafted finds an earlier entry of the same request.
func (a additions) drafted(ref string) graph.Seq {
	id, number := splitRef(ref)
	if earlier := a.taken[id]; earlier != nil && earlier.Seq >= a.first && (number == 0 || number == 1) {
		return earlier.Seq
	}
	return 0
}

// repeat answers a request that names an id already in use.
func (a additions) repeat(in NewNode, stored *firstVersion) (addition, error) {
	text, err := in.nodeText(timeOf(stored.At))
	if err != nil {
		return addition{}, err
	}
	if samePayload(text.Payload, stored.text.Payload) {
		text.Payload = stored.text.Payload
	}
	if in.Kind != stored.Kind || text != stored.text || in.SourceID != a.draftSourceID(stored.From) || !a.sameParents(in.DependsOn, stored.Parents) {
		return addition{}, FieldErrorf(Conflict, "id", "The id %s is taken by a node with other fields. Choose another id, or change that node with update_fact or resolve.", in.ID)
	}
	return addition{seq: cmp.Or(a.Find(in.ID, 0), stored.Seq)}, nil
}

// draftSourceID also knows the caller's own source while it is only drafted.
func (d *draft) draftSourceID(s graph.SourceSeq) string {
	if s > d.Totals().Sources {
		return d.caller.Source
	}
	return d.sourceID(s)
}

// sameParents compares by name, since a bare id may have gained versions since the first request.
func (a additions) sameParents(refs []string, parents []graph.Seq) bool {
	numbers := make(map[string]int32, len(parents))
	for _, parent := range parents {
		var version graph.Version
		if parent >= a.first {
			version = a.entry.records.Versions[parent-a.first]
		} else {
			version = a.Version(parent)
		}
		numbers[version.ID] = version.Number
	}
	named := map[string]bool{}
	for _, ref := range refs {
		id, number := splitRef(ref)
		if numbers[id] == 0 || number != 0 && number != numbers[id] {
			return false
		}
		named[id] = true
	}
	return len(named) == len(numbers)
}

// validParents looks up a depends_on list, dropping repeats. Nothing may be built on a node that is not valid.
func (d *draft) validParents(refs []string, drafted func(ref string) graph.Seq) ([]graph.Seq, error) {
	var parents, invalid []graph.Seq
	for _, ref := range refs {
		parent := drafted(ref)
		if parent == 0 {
			var err error
			if parent, err = d.find("depends_on", ref); err != nil {
				return nil, err
			}
			if d.Status(parent) != graph.StatusValid {
				invalid = append(invalid, parent)
			}
		}
		parents = append(parents, parent)
	}
	if len(invalid) > 0 {
		return nil, d.cannotBuildOn(invalid)
	}
	return distinct(parents), nil
}

func distinct[T comparable](list []T) []T {
	seen := make(map[T]bool, len(list))
	return slices.DeleteFunc(list, func(entry T) bool {
		repeated := seen[entry]
		seen[entry] = true
		return repeated
	})
}

func (r *reading) cannotBuildOn(invalid []graph.Seq) *Error {
	first := invalid[0]
	var refusal *Error
	switch r.Status(first) {
	case graph.StatusSuperseded:
		refusal = Errorf(Conflict, "%s has been replaced by %s. Read that version, and build on it instead.", r.Ref(first), r.Ref(r.Newest(first)))
	case graph.StatusRetracted:
		refusal = Errorf(Conflict, "%s is retracted, so nothing can rest on it. Find other grounds; only a person can drop it from what already rests on it.", r.ID(first))
	default:
		refusal = Errorf(Conflict, "%s is stale. Recheck it first with resolve; repair_plan gives the order.", r.ID(first))
	}
	return refusal.with(Details{Field: "depends_on", Blockers: mapped(r.WhyNotValid(invalid...).Nearest, r.blocker)})
}
