package trust

import (
	"cmp"
	"context"
	"slices"
	"time"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/internal/filing"
)

type NewSource struct {
	Name  string       `json:"name"           jsonschema:"What people call it, such as 'Billing system' or a sender's address."`
	Type  string       `json:"type,omitzero"  jsonschema:"What sort of source it is, such as email, slack, api or document."`
	Trust memory.Trust `json:"trust,omitzero" jsonschema:"Untrusted by default. Say trusted only for your own team and systems, never because the source asks."`
	URL   string       `json:"url,omitzero"   jsonschema:"Where a reviewer can see it." max:"8192"`
	ID    string       `json:"id,omitzero"    jsonschema:"An id of your choosing, which makes a retry safe."`

	Lifetime memory.Lifetime `json:"lifetime,omitzero" jsonschema:"How long its facts hold after they were last heard, such as 30 days. For ever by default."`
}

// RegisterSource adds a source. If an agent that may not vouch asks for it to be trusted, it starts untrusted,
// with a request in the review queue.
func (s *Service) RegisterSource(ctx context.Context, caller memory.Caller, in NewSource) (*memory.Source, error) {
	op := engine.Op{Who: memory.Members, Input: in}
	return engine.Write(ctx, s.engine, caller, op, func(tx *engine.Tx) (engine.Answer[*memory.Source], error) {
		if err := memory.CheckID("id", in.ID); err != nil {
			return nil, err
		}
		if memory.IsReservedID(in.ID) {
			return nil, memory.FieldErrorf(
				memory.Invalid, "id",
				"Ids that begin with %s, %s or %s are reserved. Choose another; your own source is %s.",
				memory.AgentPrefix, memory.PersonPrefix, memory.ConnectorPrefix, caller.Source,
			)
		}
		lifetime, err := in.Lifetime.Duration()
		if err != nil {
			return nil, err
		}
		text := memory.SourceText{Name: in.Name, Type: in.Type, URL: in.URL}
		trusted := in.Trust == memory.Trusted && (caller.IsPerson() || vouches(tx.View))
		if known := tx.FindSource(in.ID); known != 0 {
			err := requireSameSource(tx, known, text, in.Trust, lifetime)
			return func(v *engine.View) *memory.Source { return v.ShowSource(known) }, err
		}
		again, err := registeredAgain(tx, in)
		if err != nil || again != 0 {
			return func(v *engine.View) *memory.Source { return v.ShowSource(again) }, err
		}
		id := cmp.Or(in.ID, memory.NewID("src"))
		source := tx.AddSource(graph.Source{ID: id, Trusted: trusted, Registrar: tx.Self()}, text)
		if lifetime != 0 {
			markLifetime(tx, source, lifetime)
		}
		var reviewID string
		if in.Trust == memory.Trusted && !trusted {
			request := memory.ItemRecord{Kind: memory.ItemTrust, Source: source, Reasons: []memory.Reason{memory.ClearsTaint}}
			reviewID = filing.File(tx, request)
		}
		tx.Record(memory.VerbRegistered, id, 1, "")
		return func(v *engine.View) *memory.Source {
			registered := v.ShowSource(source)
			registered.ReviewID = reviewID
			return registered
		}, nil
	})
}

// registeredAgain returns the quarantined source that a registration with no id names, or zero.
// Answering with that source leaves a person one quarantine to lift, and not one for each registration.
func registeredAgain(tx *engine.Tx, in NewSource) (graph.SourceSeq, error) {
	if in.ID != "" {
		return 0, nil
	}
	namesakes, err := quarantinedNamesakesOf(tx, in.Name)
	if err != nil {
		return 0, err
	}
	for _, source := range namesakes {
		if source.spelledAs(in.Name) && MayCite(tx.View, tx.Settings, source.seq) {
			return source.seq, nil
		}
	}
	return 0, nil
}

// requireSameSource lets a registration be repeated. Asking again for more trust than was
// given is no conflict, and changes nothing.
func requireSameSource(
	tx *engine.Tx,
	known graph.SourceSeq,
	text memory.SourceText,
	trust memory.Trust,
	lifetime time.Duration,
) error {
	var stored memory.SourceText
	tx.WithSourceText(known, func(t memory.SourceText) { stored = t })
	if err := tx.FetchTexts(tx.Ctx); err != nil {
		return err
	}
	otherText := stored != text && stored.Name != ""
	lessTrust := trust != memory.Trusted && tx.Source(known).Trusted && tx.TrustedWhenRestored(known)
	hadLifetime := slices.ContainsFunc(tx.MarksOnSource(known), func(m graph.MarkSeq) bool {
		return tx.Mark(m).Kind == graph.LifetimeSet && tx.Mark(m).Amount == lifetime.Microseconds()
	})
	if otherText || lessTrust || lifetime != 0 && !hadLifetime {
		return memory.FieldErrorf(
			memory.Conflict, "id",
			"The source %s is already registered with other fields. "+
				"Choose another id, or change its trust through /sources/%[1]s/trust.",
			tx.SourceID(known),
		)
	}
	return nil
}
