package memory

import (
	"cmp"
	"context"
	"slices"

	"stale/memory/graph"
)

type Update struct {
	ID         string `json:"id"                   jsonschema:"The fact that has changed."`
	NewContent string `json:"new_content,omitzero" jsonschema:"What is true now. Give this or retract." max:"32768"`
	Retract    bool   `json:"retract,omitzero"     jsonschema:"Withdraw it with no replacement."`
	SourceID   string `json:"source_id,omitzero"   jsonschema:"Who says so. Without it, the change is your own word, or that of the untrusted source that author names."`
	Reason     string `json:"reason,omitzero"      jsonschema:"Why, for the reviewer and the log." max:"32768"`
	Correction bool   `json:"correction,omitzero"  jsonschema:"The old version was wrong all along, rather than changed. Actions that ran on it become follow-ups."`
	NewID      string `json:"new_id,omitzero"      jsonschema:"An id of your choosing for the new fact, which makes a retry safe."`
	Basis      string `json:"basis,omitzero"       jsonschema:"The node's basis as you saw it. If it has moved since, nothing is applied."`

	Attribution
}

// Update replaces or retracts a node. A change to a fact may have to wait for review; on any
// other node this rechecks it with new wording, or retracts it.
func (s *Service) Update(ctx context.Context, caller Caller, in Update) (*Change, error) {
	return change(ctx, s, caller, operation{who: members, input: in}, changing(func(d *draft) (decided, error) {
		if in.Retract == !blank(in.NewContent) {
			return decided{}, FieldErrorf(Invalid, "new_content", "Give either new_content or retract: true, and not both.").
				OnForm("new_content cannot be blank.")
		}
		if err := CheckID("new_id", in.NewID); err != nil {
			return decided{}, err
		}
		old, err := d.find("id", in.ID)
		if err != nil {
			return decided{}, err
		}
		if successor := d.Find(in.NewID, 0); successor != 0 && d.Kind(old) == graph.Fact {
			return d.repeatUpdate(in, old, successor)
		}
		if err := d.requireNewest(old); err != nil {
			return decided{}, err
		}
		if err := d.requireBasis(d.SubjectOf(old), in.Basis); err != nil {
			return decided{}, err
		}
		if in.Retract && !d.Current(old) {
			return unchangedNode(old, "It is already retracted."), nil
		}
		if d.Kind(old) == graph.Fact {
			return d.updateFact(in, old)
		}
		return d.updateDerived(in, old)
	}))
}

// repeatUpdate answers a request whose new_id is already in use.
func (d *draft) repeatUpdate(in Update, old, successor graph.Seq) (decided, error) {
	stored, err := d.text(successor)
	if err != nil {
		return decided{}, err
	}
	version := d.Version(successor)
	text, err := in.text(in.NewContent, timeOf(version.At))
	if err != nil {
		return decided{}, err
	}
	text.Note = in.Reason
	if version.Supersedes != old || text != stored || version.Correction != in.Correction || in.SourceID != "" && in.SourceID != d.sourceID(version.From) {
		return decided{}, FieldErrorf(Conflict, "new_id", "The id %s is taken. A replaced fact gets a new id: choose another, or leave new_id out.", in.NewID)
	}
	return d.appliedTo(old, successor), nil
}

func (d *draft) updateFact(in Update, old graph.Seq) (decided, error) {
	if err := d.requireRevivable(old); err != nil {
		return decided{}, err
	}
	source, err := d.sourceOfUpdate(in)
	if err != nil {
		return decided{}, err
	}
	item := ItemRecord{Kind: ItemReplace, Fact: old, Source: source, Proposal: Proposal{NewID: in.NewID, Correction: in.Correction}}
	if item.Text, err = in.text(in.NewContent, d.moment); err != nil {
		return decided{}, err
	}
	item.Text.Note = in.Reason
	if in.Retract {
		item.Kind = ItemRetract
	}
	stored, err := d.text(old)
	if err != nil {
		return decided{}, err
	}
	// An agent that repeats a fact and names nobody has no news, so the fact keeps its source.
	sameSource := source == d.From(old) || in.SourceID == "" && !d.caller.person
	if !in.Retract && d.Current(old) && sameSource && stored.Content == in.NewContent {
		return unchangedNode(old, "The fact already says this."), nil
	}
	item.Reasons = d.reasonsToWait(item)
	if !in.ObservedAt.IsZero() && d.predates(item, in.ObservedAt, old, stored) {
		return decided{}, d.tooOld(old, stored, "If it is newer, correct its date or leave that out.")
	}
	if len(item.Reasons) > 0 {
		return d.queue(item)
	}
	if in.Retract {
		return d.retract(old, in.Reason), nil
	}
	version := d.replaceFact(old, item, d.self())
	verb := VerbReplaced
	if in.Correction {
		verb = VerbCorrected
	}
	d.record(verb, version.ID+"@1", 1, in.Reason)
	return d.appliedTo(old, version.Seq), nil
}

// sourceOfUpdate never defaults to the old fact's source, which has not said the new words.
func (d *draft) sourceOfUpdate(in Update) (graph.SourceSeq, error) {
	if in.SourceID != "" {
		return d.cite(in.SourceID)
	}
	if d.caller.person {
		return d.self(), nil
	}
	outsider, err := d.outsiderNamed(in.Author)
	if err != nil {
		return 0, err
	}
	// An outsider's words must not pass for a trusted agent's, even if the agent may not cite that outsider.
	if outsider != 0 && (d.mayCite(outsider) || d.speaksTrusted(d.FindSource(d.caller.Source))) {
		return outsider, nil
	}
	return d.self(), nil
}

func (d *draft) saysTheSame(fact graph.Seq, source graph.SourceSeq, content string) (bool, error) {
	if fact == 0 || !d.Current(fact) || d.From(fact) != source {
		return false, nil
	}
	text, err := d.text(fact)
	return text.Content == content, err
}

// speaksTrusted reports whether a source's word counts when the caller passes it on. A source that is
// not stored yet is the caller's own.
func (r *reading) speaksTrusted(source graph.SourceSeq) bool {
	trusted := r.caller.person || r.caller.vouches
	if source != 0 && source <= r.Totals().Sources {
		trusted = r.Trusted(source)
	}
	return trusted && (r.caller.person || !r.Quarantined(r.FindSource(r.caller.Source)))
}

// reasonsToWait is the review table, for a change to a fact or an ingested claim.
func (d *draft) reasonsToWait(item ItemRecord) []Reason {
	// What a person pastes in is ingested like anything else. A passage that they pick is their own deed.
	byHand := d.caller.person && (item.Message == "" || item.picked)
	var reasons []Reason
	if !d.speaksTrusted(item.Source) {
		if item.Kind != ItemAdd || !byHand && !d.storesOutsider(item.Source) {
			reasons = append(reasons, UntrustedSource)
		}
	} else if !d.mayClearAlarm(item) && item.Kind == ItemReplace && slices.ContainsFunc(item.about(), d.underAlarm) {
		reasons = append(reasons, ClearsTaint)
	}
	if !byHand && d.settings.doubts(item.Text) {
		reasons = append(reasons, LowConfidence)
	}
	if len(item.Candidates) > 0 {
		reasons = append(reasons, PossibleConflict)
	}
	if !byHand && d.settings.AutoApply == ApplyNever {
		reasons = append(reasons, Policy)
	}
	return reasons
}

// underAlarm reports whether a fact is tainted, held or suspect, none of which a clean replacement would be.
func (r *reading) underAlarm(fact graph.Seq) bool {
	return r.Tainted(fact) || r.Held(fact) || len(r.SuspectedBy(fact)) > 0
}

// storesOutsider is never true under a quarantine, which is an alarm and not only a lack of trust.
func (d *draft) storesOutsider(source graph.SourceSeq) bool {
	return d.settings.OutsiderClaims == OutsidersStored && !d.Quarantined(d.FindSource(d.caller.Source)) &&
		(source > d.Totals().Sources || !d.Quarantined(source))
}

func (d *draft) replaceFact(old graph.Seq, item ItemRecord, by ...graph.SourceSeq) graph.Version {
	version := graph.Version{
		ID: cmp.Or(item.NewID, NewID("fact")), Number: 1, Kind: graph.Fact,
		Supersedes: old, Correction: item.Correction, From: item.Source, By: distinct(by), Bearing: d.Bearing(old).Stored(),
	}
	version.Seq = d.addVersion(version, item.Text)
	return version
}

func (d *draft) requireRevivable(s graph.Seq) error {
	if d.Current(s) || d.caller.person {
		return nil
	}
	return Errorf(Conflict, "%s is retracted, and only a person can bring it back. Its note may say why; ask a reviewer.", d.ID(s)).with(Details{Current: d.node(s)})
}

func (d *draft) updateDerived(in Update, old graph.Seq) (decided, error) {
	if in.SourceID != "" || in.NewID != "" || in.Attribution != (Attribution{}) {
		return decided{}, FieldErrorf(Invalid, "id", "%s is not a fact, so it keeps its id and has no source or quote. Send only new_content or retract, with a reason.", d.ID(old))
	}
	if in.Retract {
		if err := d.mayRetract(old); err != nil {
			return decided{}, err
		}
		return d.retract(old, in.Reason), nil
	}
	now, err := d.resolveOne(old, Resolution{NewContent: in.NewContent, Note: in.Reason}, in.Correction)
	if err != nil || now == old {
		return unchangedNode(old, "It is valid and already says this."), err
	}
	return d.appliedTo(old, now), nil
}

func (d *draft) mayRetract(derived graph.Seq) error {
	if !d.caller.person && !d.owns(derived) {
		return Errorf(Forbidden, "An agent may retract only what it wrote first, and %s belongs to %s. Ask a reviewer.", d.ID(derived), d.sourceID(d.Owner(derived)))
	}
	if d.HasRun(derived) {
		return Errorf(Conflict, "%s has already run, so it cannot be retracted or rejected. Propose an action that undoes it.", d.ID(derived))
	}
	return nil
}

func (d *draft) owns(s graph.Seq) bool { return d.sourceID(d.Owner(s)) == d.caller.Source }

// retract withdraws a version. When a person does this to an action, it is a rejection.
func (d *draft) retract(s graph.Seq, note string) decided {
	kind, verb := graph.Retracted, VerbRetracted
	if d.caller.person && d.Kind(s) == graph.Action {
		kind, verb = graph.Rejected, VerbRejected
	}
	d.addMark(graph.Mark{Kind: kind, Version: s})
	d.record(verb, d.Ref(s), 1, note)
	return d.appliedTo(s, s)
}
