package trust

import (
	"context"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/internal/filing"
)

// SourceChange asks to quarantine or restore a source.
type SourceChange struct {
	ID     string `json:"id"              jsonschema:"The source's id."`
	Reason string `json:"reason,omitzero" jsonschema:"Why, for the reviewer and the log." max:"32768"`
	Basis  string `json:"basis,omitzero"  jsonschema:"The source's basis as you saw it. If its trust has moved since, nothing is applied."`
}

type LevelChange struct {
	SourceChange

	Trust memory.Trust `json:"trust"`
}

// Quarantine taints all that a source said or wrote, and all that rests on it. Any member may raise this alarm.
func (s *Service) Quarantine(ctx context.Context, caller memory.Caller, in SourceChange) (*memory.Change, error) {
	return s.changeSource(ctx, caller, in, in, graph.Quarantined)
}

// Restore lifts a quarantine, and leaves the source with the trust it had. An agent can only ask for it.
func (s *Service) Restore(ctx context.Context, caller memory.Caller, in SourceChange) (*memory.Change, error) {
	return s.changeSource(ctx, caller, in, in, graph.Restored)
}

// SetLevel raises or lowers a source's trust. An agent can lower it, and only ask to raise it.
func (s *Service) SetLevel(ctx context.Context, caller memory.Caller, in LevelChange) (*memory.Change, error) {
	kind := graph.Distrusted
	if in.Trust == memory.Trusted {
		kind = graph.Trusted
	}
	return s.changeSource(ctx, caller, in, in.SourceChange, kind)
}

var (
	sourceVerbs = map[graph.MarkKind]memory.Verb{
		graph.Trusted:     memory.VerbTrusted,
		graph.Distrusted:  memory.VerbDistrusted,
		graph.Quarantined: memory.VerbQuarantined,
		graph.Restored:    memory.VerbRestored,
	}
	// needsPerson holds the changes to a source that an agent can only ask for.
	needsPerson = map[graph.MarkKind]memory.ItemKind{graph.Trusted: memory.ItemTrust, graph.Restored: memory.ItemRestore}
)

func (s *Service) changeSource(
	ctx context.Context, caller memory.Caller, input any, in SourceChange, kind graph.MarkKind,
) (*memory.Change, error) {
	op := engine.Op{Who: memory.Members, Input: input, Urgent: true}
	return engine.Write(ctx, s.engine, caller, op, engine.WithChange(func(tx *engine.Tx) (engine.Decided, error) {
		source, err := tx.SourceNamed("id", in.ID)
		if err != nil {
			return engine.Decided{}, err
		}
		if err := tx.RequireBasis(engine.SourceSubject(source), in.Basis); err != nil {
			return engine.Decided{}, err
		}
		request, isRequest := needsPerson[kind]
		if isRequest && !caller.IsPerson() && whyNoChange(tx.View, source, kind) == "" {
			return filing.Queue(tx, memory.ItemRecord{
				Kind:     request,
				Source:   source,
				Reasons:  []memory.Reason{memory.ClearsTaint},
				Proposal: memory.Proposal{Text: memory.NodeText{Note: in.Reason}},
			})
		}
		result := MarkSource(tx, source, kind)
		if result.Outcome == memory.Applied {
			tx.Record(sourceVerbs[kind], in.ID, 1, in.Reason)
		}
		return result, nil
	}))
}

// MarkSource applies a change of trust or quarantine, unless the source is so already.
func MarkSource(tx *engine.Tx, source graph.SourceSeq, kind graph.MarkKind) engine.Decided {
	if message := whyNoChange(tx.View, source, kind); message != "" {
		return engine.Decided{Change: memory.Change{Outcome: memory.Unchanged, Message: message}, Source: source}
	}
	changing := append(CarriedWith(tx.View, kind, source), source)
	for _, changed := range changing {
		tx.AddMark(graph.Mark{Kind: kind, Source: changed})
	}
	effect := tx.Rules().EffectOfMarking(kind, changing...)
	return engine.Decided{Change: memory.Change{Outcome: memory.Applied, Reach: tx.ShowReach(effect)}, Source: source}
}

// whyNoChange says why a change to a source would do nothing, and is empty if it would do something.
func whyNoChange(v *engine.View, source graph.SourceSeq, kind graph.MarkKind) string {
	switch {
	case kind == graph.Quarantined && v.Quarantined(source):
		return "The source is already quarantined."
	case kind == graph.Restored && !v.Quarantined(source):
		return "The source is not quarantined, so there is nothing to restore. " +
			"To have it trusted, use POST /api/v1/sources/" + v.SourceID(source) + "/trust."
	case kind == graph.Trusted && v.Quarantined(source) && v.TrustedWhenRestored(source):
		return "The source is quarantined, and will be trusted again once it is restored."
	case kind == graph.Trusted && v.TrustedWhenRestored(source):
		return "The source is already trusted."
	case kind == graph.Distrusted && !v.TrustedWhenRestored(source):
		return "The source is already untrusted. To keep a standing approval from covering it, quarantine it."
	default:
		return ""
	}
}
