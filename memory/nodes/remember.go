package nodes

import (
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/lists"
)

// Attribution says who said a fact, where and when.
type Attribution struct {
	Quote      string    `json:"quote,omitzero"       jsonschema:"The source's exact words, if they differ from the content." max:"32768"`
	Author     string    `json:"author,omitzero"      jsonschema:"Who said it."`
	URL        string    `json:"url,omitzero"         jsonschema:"A link to where it was said." max:"8192"`
	ObservedAt time.Time `json:"observed_at,omitzero" jsonschema:"When it was said, in RFC 3339. A future time is read as now."`
	Confidence *float64  `json:"confidence,omitzero"  jsonschema:"How sure you are that this is what was said, from 0 to 1."`
}

// text builds a node's text. It leaves out an observed time that is not before the time of arrival.
func (a Attribution) text(content string, arrived time.Time) (memory.NodeText, error) {
	text := memory.NodeText{Content: content, Quote: a.Quote, Author: a.Author, URL: a.URL}
	if a.ObservedAt.UTC().Year() < 1 {
		return text, memory.FieldErrorf(
			memory.Invalid, "observed_at", "observed_at is before the year 1. Give the time at which it was said.",
		)
	}
	if !a.ObservedAt.IsZero() && a.ObservedAt.Before(arrived) {
		text.ObservedAt = a.ObservedAt.UTC().Format(time.RFC3339Nano)
	}
	if a.Confidence != nil {
		if !(*a.Confidence >= 0 && *a.Confidence <= 1) {
			return text, memory.FieldErrorf(
				memory.Invalid, "confidence", "confidence cannot be %v. Give a number from 0 to 1.", *a.Confidence,
			)
		}
		text.Confidence = strconv.FormatFloat(*a.Confidence, 'g', -1, 64)
	}
	return text, nil
}

// Statement is a new node, apart from an action's payload.
type Statement struct {
	Kind       graph.Kind `json:"kind"                jsonschema:"A fact is what a source said. The other kinds rest on what is already known."`
	Content    string     `json:"content"             jsonschema:"One statement that stands alone." max:"32768"`
	SourceID   string     `json:"source_id,omitzero"  jsonschema:"For a fact: the source that said it."`
	DependsOn  []string   `json:"depends_on,omitzero" jsonschema:"For anything but a fact: the ids of all that it rests on." max:"10000"`
	ID         string     `json:"id,omitzero"         jsonschema:"An id of your choosing, which makes a retry safe: 1 to 64 letters, digits or _ . : -"`
	ValidUntil time.Time  `json:"valid_until,omitzero" jsonschema:"For a fact: when it expires, in RFC 3339."`
	KeepBoth   bool       `json:"keep_both,omitzero" jsonschema:"Store the fact as given, even if it repeats or changes another."`

	Attribution
	Relevance
}

type NewNode struct {
	Statement

	Payload jsontext.Value `json:"payload,omitzero" jsonschema:"For an action: the exact call that it will make."`
}

type NewAction struct {
	Content   string         `json:"content"          jsonschema:"What you are about to do, in words a reviewer can judge." max:"32768"`
	DependsOn []string       `json:"depends_on"       jsonschema:"The ids of every fact, belief and decision that it rests on." max:"10000"`
	Payload   jsontext.Value `json:"payload,omitzero" jsonschema:"The exact call that it will make. For a guarded tool, an object with its name as tool and its arguments as input."`
	ID        string         `json:"id,omitzero"      jsonschema:"An id of your choosing, which makes a retry safe."`
	About     []string       `json:"about,omitzero" jsonschema:"The ids of the things, such as batches, that it is about. A recall that holds one stops it." max:"10000"`
}

type Batch struct {
	Nodes []NewNode `json:"nodes" jsonschema:"Stored all or none. An entry may depend on earlier ones." max:"10000"`
}

// Add stores one node of any kind as it is given. An action comes back with its verdict.
func (s *Service) Add(ctx context.Context, caller memory.Caller, in NewNode) (*memory.Node, error) {
	op := engine.Op{Who: memory.Members, Input: in, Shared: true}
	return engine.Write(ctx, s.engine, caller, op, func(tx *engine.Tx) (engine.Answer[*memory.Node], error) {
		_, answer, err := AddOne(tx, in)
		return answer, err
	})
}

// AddOne adds a node to a transaction, unless its id is stored already with the same fields.
func AddOne(tx *engine.Tx, in NewNode) (graph.Seq, engine.Answer[*memory.Node], error) {
	added, _, err := addNodes(tx, []NewNode{in})
	if err != nil {
		return 0, nil, err
	}
	return added[0].seq, func(v *engine.View) *memory.Node { return v.WithVerdict(added[0].seq, added[0].node(v)) }, nil
}

// Remember stores a fact, a belief or a decision as it is given.
func (s *Service) Remember(ctx context.Context, caller memory.Caller, in Statement) (*memory.Node, error) {
	if in.Kind == graph.Action {
		return nil, memory.FieldErrorf(
			memory.Invalid, "kind", "remember takes a fact, a belief or a decision. Use propose_action for an action.",
		)
	}
	return s.Add(ctx, caller, NewNode{Statement: in})
}

// Propose stores an action, and returns it with its verdict.
func (s *Service) Propose(ctx context.Context, caller memory.Caller, in NewAction) (*memory.Node, error) {
	statement := Statement{
		Kind:      graph.Action,
		Content:   in.Content,
		DependsOn: in.DependsOn,
		ID:        in.ID,
		Relevance: Relevance{About: in.About},
	}
	return s.Add(ctx, caller, NewNode{Statement: statement, Payload: in.Payload})
}

// AddBatch stores all of its nodes or none, and returns them in order.
func (s *Service) AddBatch(ctx context.Context, caller memory.Caller, in Batch) (*memory.NodeList, error) {
	op := engine.Op{Who: memory.Members, Input: in}
	return engine.Write(ctx, s.engine, caller, op, func(tx *engine.Tx) (engine.Answer[*memory.NodeList], error) {
		added, index, err := addNodes(tx, in.Nodes)
		if refusal, ok := errors.AsType[*memory.Error](err); ok {
			return nil, memory.InList("nodes", index, refusal)
		}
		return func(v *engine.View) *memory.NodeList {
			return &memory.NodeList{
				Listing: memory.Listing{Total: len(added)},
				Nodes:   lists.Map(added, func(a addition) *memory.Node { return a.node(v) }),
			}
		}, err
	})
}
