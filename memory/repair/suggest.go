package repair

import (
	"bytes"
	"context"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/ingest/claims"
	"stale/memory/ingest/stated"
	"stale/memory/internal/engine"
	"stale/memory/internal/payloads"
	"stale/memory/lists"
	"stale/memory/nodes"
)

const (
	// maxSuggested is the longest wording or call that gets a suggestion, since it must be read whole before one key
	// accepts it.
	maxSuggested = 1500
	// maxSwapped is how many of the latest changes beneath a card are read for their values.
	maxSwapped = 8
	// likeCandidates is how many search results are compared with a retracted fact.
	likeCandidates = 8
	// leastLikeness is the similarity from which a fact in other words is offered.
	leastLikeness = 0.75
)

// Suggestion is a recheck that is ready to be accepted.
type Suggestion struct {
	// Content and Payload are the card's own where they need no change.
	Content string
	Payload jsontext.Value
	// Ground is offered in place of a retracted fact, and DependsOn is then the whole new list.
	Ground    *memory.Node
	DependsOn []string
}

// suggestionBasis is what a card's suggestion is made from. It is complete once the view has fetched its texts.
type suggestionBasis struct {
	// changes holds pairs of wordings: a version beneath the card, and its newest.
	changes [][2]string
	// retracted is the wording of the one fact that must be done without, and kept the refs of the other grounds.
	retracted string
	kept      []string
}

// suggestionBasisOf returns nil for a node that one step cannot put right.
func suggestionBasisOf(v *engine.View, s graph.Seq) *suggestionBasis {
	if !nodes.MayEdit(v) || v.HasRun(s) || v.Traced(s) {
		return nil
	}
	basis := &suggestionBasis{}
	var unsound []graph.Seq
	for _, parent := range lists.Map(v.Parents(s), v.Newest) {
		if v.Status(parent) == graph.StatusValid {
			basis.kept = append(basis.kept, v.Ref(parent))
		} else {
			unsound = append(unsound, parent)
		}
	}
	isRetractedFact := len(unsound) == 1 && v.Kind(unsound[0]) == graph.Fact && !v.Current(unsound[0])
	if len(unsound) > 0 && !isRetractedFact {
		return nil
	}
	if isRetractedFact {
		v.WithNodeText(unsound[0], func(text memory.NodeText) { basis.retracted = text.Content })
	}
	displaced, _ := v.Displaced(s)
	displaced = slices.DeleteFunc(displaced, func(old graph.Seq) bool { return !v.Current(v.Newest(old)) })
	displaced = displaced[max(0, len(displaced)-maxSwapped):]
	basis.changes = make([][2]string, len(displaced))
	for i, old := range displaced {
		v.WithNodeText(old, func(text memory.NodeText) { basis.changes[i][0] = text.Content })
		v.WithNodeText(v.Newest(old), func(text memory.NodeText) { basis.changes[i][1] = text.Content })
	}
	return basis
}

// suggest gives a suggestion to each card that has one.
func (s *Service) suggest(ctx context.Context, caller memory.Caller, group *OpenGroup) error {
	likes := map[string]*memory.Node{}
	for _, layer := range group.Layers {
		for i := range layer.Cards {
			card := &layer.Cards[i]
			if card.basis == nil || max(len(card.Content), len(card.Payload)) > maxSuggested {
				continue
			}
			like, known := likes[card.basis.retracted]
			if !known && card.basis.retracted != "" {
				var err error
				if like, err = s.factLike(ctx, caller, card.basis.retracted); err != nil {
					return err
				}
				likes[card.basis.retracted] = like
			}
			if !card.NeedsPerson || like != nil {
				card.Suggestion = suggestionFor(card, like)
			}
		}
	}
	return nil
}

func suggestionFor(card *Card, ground *memory.Node) *Suggestion {
	suggestion := &Suggestion{Ground: ground}
	var swaps stated.Swaps
	for _, change := range card.basis.changes {
		swaps.Add(change[0], change[1])
	}
	if ground != nil {
		swaps.Add(card.basis.retracted, ground.Content)
		suggestion.DependsOn = lists.Distinct(append(card.basis.kept, ground.Ref))
	}
	suggestion.Content = swaps.Apply(card.Content)
	suggestion.Payload = swapInPayload(card.Payload, &swaps)
	if ground == nil && suggestion.Content == card.Content && bytes.Equal(suggestion.Payload, card.Payload) {
		return nil
	}
	return suggestion
}

// swapInPayload changes strings and numbers where they stand, and leaves every other byte as it was sent.
func swapInPayload(payload jsontext.Value, swaps *stated.Swaps) jsontext.Value {
	_, isToolCall := payloads.AsToolCall(payload)
	var swapped jsontext.Value
	copied := 0
	decoder := jsontext.NewDecoder(bytes.NewReader(payload))
	for {
		// The payload is valid, so the only error is its end.
		before := int(decoder.InputOffset())
		token, err := decoder.ReadToken()
		if err != nil {
			return append(swapped, payload[copied:]...)
		}
		container, length := decoder.StackIndex(decoder.StackDepth())
		isKey := container == '{' && length%2 == 1
		isValue := token.Kind() == '"' || token.Kind() == '0'
		if isKey || !isValue || isToolCall && decoder.StackPointer() == "/tool" {
			continue
		}
		text := swaps.ApplyToArgument(token.String())
		spelled := jsontext.Value(text)
		if token.Kind() == '"' {
			spelled, _ = jsontext.AppendQuote(nil, text)
		}
		if text == token.String() || !spelled.IsValid() || spelled.Kind() != token.Kind() {
			continue
		}
		start := len(payload) - len(bytes.TrimLeft(payload[before:], ",: "))
		swapped = append(append(swapped, payload[copied:start]...), spelled...)
		copied = int(decoder.InputOffset())
	}
}

// factLike returns the valid, untainted fact that is likeliest to stand in for a retracted one, or nil.
func (s *Service) factLike(ctx context.Context, caller memory.Caller, retracted string) (*memory.Node, error) {
	found, err := s.nodes.Search(ctx, caller, nodes.Search{
		Query: memory.Storable(retracted, memory.MaxShortText), Kind: graph.Fact, Status: graph.StatusValid,
		IncludeTainted: new(false), Page: memory.Page{Limit: likeCandidates},
	})
	if err != nil || memory.IsBlank(retracted) {
		return nil, err
	}
	old := []claims.Fact{{ID: "retracted", Content: retracted}}
	for _, fact := range found.Nodes {
		claim := claims.Claim{Content: fact.Content}
		if !fact.ValidFrom.IsZero() || len(claims.Related(claim, old)) == 0 {
			continue
		}
		if claims.Reconcile(claim, old).Relation != claims.Add {
			return fact, nil
		}
		if s.models == nil {
			continue
		}
		vectors, err := s.models.Embed(ctx, []string{retracted, fact.Content})
		if err != nil || vectors[0].Similarity(vectors[1]) >= leastLikeness {
			return fact, err
		}
	}
	return nil, nil
}
