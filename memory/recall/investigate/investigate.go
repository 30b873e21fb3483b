// Package investigate answers an agent's questions about the shape of an incident: its paths, its hubs and its parts.
package investigate

import (
	"context"
	"slices"
	"strings"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/paging"
	"stale/memory/lists"
	"stale/memory/recall"
	"stale/memory/recall/network"
	"stale/memory/recall/policy"
)

// maxInvestigations is how many networks a process holds at once. That of a large incident takes a core and much memory.
const maxInvestigations = 2

// Service holds the operations. It is safe for concurrent use.
type Service struct {
	recalls *recall.Service
	// investigations has a slot for each question that may run at once.
	investigations chan struct{}
}

func New(recalls *recall.Service) *Service {
	return &Service{recalls: recalls, investigations: make(chan struct{}, maxInvestigations)}
}

// IncidentMember is a thing or a node in an incident, by id alone.
type IncidentMember struct {
	ID string `json:"id"`
	// Type is a thing's type, a node's kind, or "missing".
	Type        string             `json:"type"`
	Disposition policy.Disposition `json:"verdict,omitzero"`
	// Grade is what a node is worth as evidence, such as sound or suspect.
	Grade policy.Grade `json:"grade,omitzero"`
}

// incident is a recall's network, with what is needed to describe its members outside the snapshot's lock.
type incident struct {
	*network.Network

	record *recall.Record
	file   *policy.File
	inputs []policy.Thing
	kinds  map[graph.Seq]graph.Kind
}

// ask answers from a recall's network, which is built for the one question.
func ask[T any](
	ctx context.Context, s *Service, caller memory.Caller, input any, id string, answer func(*incident) (*T, error),
) (*T, error) {
	select {
	case s.investigations <- struct{}{}:
		defer func() { <-s.investigations }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	found, err := recall.Read(ctx, s.recalls, caller, input, id, func(r recall.View) (*incident, error) {
		if err := r.Record.RequireFindings(); err != nil {
			return nil, err
		}
		kinds := make(map[graph.Seq]graph.Kind, len(r.File.Nodes))
		for _, node := range r.File.Nodes {
			kinds[node.Seq] = r.Kind(node.Seq)
		}
		return &incident{record: r.Record, file: r.File, inputs: untracedInputs(r), kinds: kinds}, nil
	})
	if err != nil {
		return nil, err
	}
	found.Network = network.Of(found.file, found.inputs)
	return answer(found)
}

// untracedInputs returns what went straight into a traced unit, such as a lot, oldest first. It often explains what units have in common.
func untracedInputs(r recall.View) []policy.Thing {
	var inputs []policy.Thing
	for s := range r.JudgedThings() {
		if r.File.Outcome(s) != nil {
			continue
		}
		into := slices.DeleteFunc(r.FlowsFrom(s), func(to graph.ThingSeq) bool { return !r.Holdable(to) })
		if len(into) > 0 {
			inputs = append(inputs, policy.Thing{Seq: s, ID: r.ThingID(s), Type: r.Thing(s).Type, Into: into})
		}
	}
	return inputs
}

func (i *incident) member(at int32) IncidentMember {
	v := i.Vertices[at]
	member := IncidentMember{ID: v.ID}
	switch traced := int32(len(i.file.Outcomes)); {
	case at < traced:
		member.Type = i.file.Thing(v.Thing).Type
		member.Disposition = i.file.Disposition(v.Thing)
	case v.Thing != 0:
		member.Type = i.inputs[at-traced].Type
		member.Disposition = policy.Unaffected
	case v.Node == 0:
		member.Type = "missing"
	default:
		member.Type = string(i.kinds[v.Node])
		member.Grade = i.file.Grade(policy.Evidence{Node: v.Node}, i.record.Rulings)
		if judgment := i.file.Judgment(v.Node); judgment != nil {
			member.Disposition = judgment.Disposition
			member.Grade = ""
		}
	}
	return member
}

func (i *incident) find(field, id string) (int32, error) {
	at, found := i.Find(id)
	if !found {
		return 0, memory.FieldErrorf(
			memory.NotFound, field,
			"%.80q is not part of this incident. Name a traced thing, an input of one, a judged decision or its evidence.",
			id,
		)
	}
	return at, nil
}

type PathQuery struct {
	ID   string `json:"id"`
	From string `json:"from" jsonschema:"The id of a thing, a decision or a piece of evidence in the incident."`
	To   string `json:"to"   jsonschema:"The id of another."`
}

type IncidentPath struct {
	Connected bool `json:"connected"`
	// Downstream says that every step goes from evidence to a decision, from that to a thing, or along a flow.
	Downstream bool `json:"downstream"`
	// Path holds the first MaxLimit members, and Hops counts every step.
	Path []IncidentMember `json:"path"`
	Hops int              `json:"hops"`
}

// ShortestPath goes downstream if it can, and otherwise in any direction.
func (s *Service) ShortestPath(ctx context.Context, caller memory.Caller, in PathQuery) (*IncidentPath, error) {
	return ask(ctx, s, caller, in, in.ID, func(i *incident) (*IncidentPath, error) {
		from, err := i.find("from", in.From)
		if err != nil {
			return nil, err
		}
		to, err := i.find("to", in.To)
		if err != nil {
			return nil, err
		}
		path, downstream := i.Path(from, to)
		return &IncidentPath{
			path != nil,
			downstream,
			lists.Map(lists.First(path, memory.MaxLimit), i.member),
			max(0, len(path)-1),
		}, nil
	})
}

// pageOfRanking pages a list whose order is fixed for as long as the findings are.
func pageOfRanking[T any](w paging.Window, ranked []T) ([]T, memory.Listing) {
	start := int(min(w.After, int64(len(ranked))))
	end := min(start+w.Limit, len(ranked))
	listing := memory.Listing{Total: len(ranked)}
	if end < len(ranked) {
		listing.NextCursor = paging.Cursor(int64(end))
	}
	return ranked[start:end], listing
}

type CentralityQuery struct {
	memory.Page

	ID      string          `json:"id"`
	Measure network.Measure `json:"measure,omitzero" jsonschema:"betweenness: how many downstream paths pass through it. pagerank: how much of the incident comes from it. degree: its links. By default betweenness, or pagerank in a large incident."`
	Type    string          `json:"type,omitzero"    jsonschema:"Rank only things of this type, such as lot, or nodes of this kind, such as fact."`
}

type Centrality struct {
	memory.Listing

	Measure network.Measure `json:"measure"`
	Ranking []Central       `json:"ranking"`
}

type Central struct {
	IncidentMember

	Score float64 `json:"score"`
}

func (s *Service) Centrality(ctx context.Context, caller memory.Caller, in CentralityQuery) (*Centrality, error) {
	return ask(ctx, s, caller, in, in.ID, func(i *incident) (*Centrality, error) {
		window, err := paging.WindowOf(in.Page)
		switch affordable := i.AllowsBetweenness(); {
		case err != nil:
			return nil, err
		case in.Measure == network.Betweenness && !affordable:
			return nil, memory.FieldErrorf(
				memory.TooLarge, "measure",
				"This incident has %d members and %d links, too many for betweenness. Use pagerank or degree.",
				len(i.Vertices), i.Edges,
			)
		case in.Measure == "" && affordable:
			in.Measure = network.Betweenness
		case in.Measure == "":
			in.Measure = network.PageRank
		}
		scores := slices.DeleteFunc(i.Central(in.Measure), func(score network.Score) bool {
			return in.Type != "" && !strings.EqualFold(in.Type, i.member(score.Vertex).Type)
		})
		page, listing := pageOfRanking(window, scores)
		return &Centrality{
			listing,
			in.Measure,
			lists.Map(page, func(score network.Score) Central { return Central{i.member(score.Vertex), score.Value} }),
		}, nil
	})
}

// ComponentMembers is how many members of a component are spelled out.
const ComponentMembers = 20

type ComponentQuery struct {
	memory.Page

	ID string `json:"id"`
}

type ComponentList struct {
	memory.Listing

	Components []Component `json:"components"`
}

// Component is a part of an incident that shares no evidence, input or recipient with the rest.
type Component struct {
	Size int `json:"size"`
	// Units counts its units by verdict.
	Units      recall.DispositionCounts `json:"units"`
	Recipients int                      `json:"recipients"`
	Members    []IncidentMember         `json:"members"`
}

// Components lists them largest first.
func (s *Service) Components(ctx context.Context, caller memory.Caller, in ComponentQuery) (*ComponentList, error) {
	return ask(ctx, s, caller, in, in.ID, func(i *incident) (*ComponentList, error) {
		window, err := paging.WindowOf(in.Page)
		if err != nil {
			return nil, err
		}
		page, listing := pageOfRanking(window, i.Components())
		return &ComponentList{listing, lists.Map(page, i.component)}, nil
	})
}

func (i *incident) component(part []int32) Component {
	c := Component{Size: len(part), Members: lists.Map(lists.First(part, ComponentMembers), i.member)}
	for _, at := range part {
		if i.Vertices[at].Thing == 0 {
			break
		}
		switch member := i.member(at); member.Type {
		case i.record.Pack.Unit:
			*c.Units.Of(member.Disposition)++
		case i.record.Pack.Recipient:
			c.Recipients++
		}
	}
	return c
}
