package memory

import (
	"context"

	"stale/memory/graph"
)

// SourceChange asks to quarantine or restore a source.
type SourceChange struct {
	ID     string `json:"id"              jsonschema:"The source's id."`
	Reason string `json:"reason,omitzero" jsonschema:"Why, for the reviewer and the log." max:"32768"`
	Basis  string `json:"basis,omitzero"  jsonschema:"The source's basis as you saw it. If its trust has moved since, nothing is applied."`
}

type TrustChange struct {
	SourceChange

	Trust Trust `json:"trust"`
}

// Quarantine taints all that a source said or wrote, and all that rests on it. Any member may raise this alarm.
func (s *Service) Quarantine(ctx context.Context, caller Caller, in SourceChange) (*Change, error) {
	return s.changeSource(ctx, caller, in, in, graph.Quarantined)
}

// Restore lifts a quarantine, and leaves the source with the trust it had. An agent can only ask for it.
func (s *Service) Restore(ctx context.Context, caller Caller, in SourceChange) (*Change, error) {
	return s.changeSource(ctx, caller, in, in, graph.Restored)
}

// SetTrust raises or lowers a source's trust. An agent can lower it, and only ask to raise it.
func (s *Service) SetTrust(ctx context.Context, caller Caller, in TrustChange) (*Change, error) {
	kind := graph.Distrusted
	if in.Trust == Trusted {
		kind = graph.Trusted
	}
	return s.changeSource(ctx, caller, in, in.SourceChange, kind)
}

var (
	sourceVerbs = map[graph.MarkKind]Verb{
		graph.Trusted: VerbTrusted, graph.Distrusted: VerbDistrusted, graph.Quarantined: VerbQuarantined, graph.Restored: VerbRestored,
	}
	// lowersAlarm holds the changes to a source that an agent can only ask for.
	lowersAlarm = map[graph.MarkKind]ItemKind{graph.Trusted: ItemTrust, graph.Restored: ItemRestore}
)

func (s *Service) changeSource(ctx context.Context, caller Caller, input any, in SourceChange, kind graph.MarkKind) (*Change, error) {
	return change(ctx, s, caller, operation{who: members, input: input}, changing(func(d *draft) (decided, error) {
		source, err := d.findSource("id", in.ID)
		if err != nil {
			return decided{}, err
		}
		if err := d.requireBasis(sourceSubject(source), in.Basis); err != nil {
			return decided{}, err
		}
		if request, lowers := lowersAlarm[kind]; lowers && !caller.person && d.alreadySo(source, kind) == "" {
			return d.queue(ItemRecord{Kind: request, Source: source, Reasons: []Reason{ClearsTaint}, Proposal: Proposal{Text: NodeText{Note: in.Reason}}})
		}
		result := d.markSource(source, kind)
		if result.Outcome == Applied {
			d.record(sourceVerbs[kind], in.ID, 1, in.Reason)
		}
		return result, nil
	}))
}

// markSource applies a change of trust or quarantine, unless the source is so already.
func (d *draft) markSource(source graph.SourceSeq, kind graph.MarkKind) decided {
	if message := d.alreadySo(source, kind); message != "" {
		return decided{Change: Change{Outcome: Unchanged, Message: message}, source: source}
	}
	changing := append(d.carriedWith(kind, source), source)
	for _, changed := range changing {
		d.addMark(graph.Mark{Kind: kind, Source: changed})
	}
	effect := d.firewall().EffectOfMarking(kind, changing...)
	return decided{Change: Change{Outcome: Applied, Reach: d.reach(effect)}, source: source}
}

// alreadySo says why a change to a source would do nothing, and is empty if it would do something.
func (r *reading) alreadySo(source graph.SourceSeq, kind graph.MarkKind) string {
	switch {
	case kind == graph.Quarantined && r.Quarantined(source):
		return "The source is already quarantined."
	case kind == graph.Restored && !r.Quarantined(source):
		return "The source is not quarantined, so there is nothing to restore. To have it trusted, use POST /api/v1/sources/" + r.sourceID(source) + "/trust."
	case kind == graph.Trusted && r.Quarantined(source) && r.TrustedWhenRestored(source):
		return "The source is quarantined, and will be trusted again once it is restored."
	case kind == graph.Trusted && r.TrustedWhenRestored(source):
		return "The source is already trusted."
	case kind == graph.Distrusted && !r.TrustedWhenRestored(source):
		return "The source is already untrusted. To keep a standing approval from covering it, quarantine it."
	default:
		return ""
	}
}

type Endorsement struct {
	ID    string `json:"id"`
	Note  string `json:"note,omitzero"  max:"32768"`
	Basis string `json:"basis,omitzero" jsonschema:"The fact's basis as you saw it. If it has moved since, nothing is applied."`
}

// Endorse clears the taint of one fact from an untrusted source. A quarantine still reaches it.
func (s *Service) Endorse(ctx context.Context, caller Caller, in Endorsement) (*Change, error) {
	return change(ctx, s, caller, operation{who: people("endorse a fact"), input: in}, changing(func(d *draft) (decided, error) {
		fact, err := d.findNewest(in.ID)
		if err != nil {
			return decided{}, err
		}
		if d.Kind(fact) != graph.Fact {
			return decided{}, FieldErrorf(Invalid, "id", "%s is not a fact. Endorse the facts that it rests on.", d.ID(fact))
		}
		if err := d.requireBasis(d.SubjectOf(fact), in.Basis); err != nil {
			return decided{}, err
		}
		switch {
		case !d.Current(fact):
			return decided{}, Errorf(Conflict, "%s is retracted, so it cannot be endorsed. Replace it to bring it back.", d.ID(fact))
		case d.Endorsed(fact):
			return unchangedNode(fact, "The fact is already endorsed."), nil
		case d.TrustedWhenRestored(d.From(fact)):
			return unchangedNode(fact, "The fact needs no endorsement: its source is trusted, or will be once it is restored."), nil
		}
		d.addMark(graph.Mark{Kind: graph.Endorsed, Version: fact})
		d.record(VerbEndorsed, d.Ref(fact), 1, in.Note)
		return d.appliedTo(fact, fact), nil
	}))
}
