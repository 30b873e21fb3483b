package nodes

import (
	"cmp"
	"context"
	"time"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/internal/filing"
	"stale/memory/lists"
	"stale/memory/trust"
)

type Update struct {
	ID         string    `json:"id"                   jsonschema:"The fact that has changed."`
	NewContent string    `json:"new_content,omitzero" jsonschema:"What is true now. Give this or retract." max:"32768"`
	Retract    bool      `json:"retract,omitzero"     jsonschema:"Withdraw it with no replacement."`
	SourceID   string    `json:"source_id,omitzero"   jsonschema:"Who says so. Without it, the change is your own word, or that of the untrusted source that author names."`
	Reason     string    `json:"reason,omitzero"      jsonschema:"Why, for the reviewer and the log." max:"32768"`
	Correction bool      `json:"correction,omitzero"  jsonschema:"The old version was wrong all along, rather than changed. Actions that ran on it become follow-ups."`
	NewID      string    `json:"new_id,omitzero"      jsonschema:"An id of your choosing for the new fact, which makes a retry safe."`
	Basis      string    `json:"basis,omitzero"       jsonschema:"The node's basis as you saw it. If it has moved since, nothing is applied."`
	ValidUntil time.Time `json:"valid_until,omitzero" jsonschema:"When the new fact expires, in RFC 3339. With the same content, this renews the fact."`
	ValidFrom  time.Time `json:"valid_from,omitzero" jsonschema:"When the change takes effect, if that is later. Until then the old fact holds."`

	Attribution
}

// Update replaces or retracts a node. A change to a fact may have to wait for review; on any
// other node this rechecks it with new wording, or retracts it.
func (s *Service) Update(ctx context.Context, caller memory.Caller, in Update) (*memory.Change, error) {
	op := engine.Op{Who: memory.Members, Input: in, Urgent: true}
	return engine.Write(ctx, s.engine, caller, op, engine.WithChange(func(tx *engine.Tx) (engine.Decided, error) {
		if in.Retract == !memory.IsBlank(in.NewContent) {
			return engine.Decided{}, memory.FieldErrorf(
				memory.Invalid, "new_content", "Give either new_content or retract: true, and not both.",
			).OnForm("new_content cannot be blank.")
		}
		if err := memory.Join(memory.CheckID("new_id", in.NewID), in.checkDates()); err != nil {
			return engine.Decided{}, err
		}
		old, err := tx.NodeNamed("id", in.ID)
		if err != nil {
			return engine.Decided{}, err
		}
		if successor := tx.Find(in.NewID, 0); successor != 0 && tx.Kind(old) == graph.Fact {
			return repeatUpdate(tx, in, old, successor)
		}
		if err := tx.RequireNewest(old); err != nil {
			return engine.Decided{}, err
		}
		if err := tx.RequireBasis(tx.SubjectOf(old), in.Basis); err != nil {
			return engine.Decided{}, err
		}
		if in.Retract && !tx.Current(old) {
			return engine.LeftAsItWas(old, "It is already retracted."), nil
		}
		if tx.Kind(old) == graph.Fact {
			return ChangeFact(tx, in, old)
		}
		return updateDerived(tx, in, old)
	}))
}

func (in Update) checkDates() error {
	if in.Retract && (!in.ValidFrom.IsZero() || !in.ValidUntil.IsZero()) {
		return memory.FieldErrorf(memory.Invalid, "retract",
			"A retraction takes effect at once. To end a fact later, send its present content with valid_until.")
	}
	if !in.ValidUntil.IsZero() && !in.ValidUntil.After(in.ValidFrom) {
		return memory.FieldErrorf(memory.Invalid, "valid_until", "valid_until must be after the change takes effect.")
	}
	return memory.Join(checkMoment("valid_from", in.ValidFrom), checkMoment("valid_until", in.ValidUntil))
}

// repeatUpdate answers a request whose new_id is already in use.
func repeatUpdate(tx *engine.Tx, in Update, old, successor graph.Seq) (engine.Decided, error) {
	stored, err := tx.Text(successor)
	if err != nil {
		return engine.Decided{}, err
	}
	version := tx.Version(successor)
	text, err := in.text(in.NewContent, memory.TimeOf(version.At))
	if err != nil {
		return engine.Decided{}, err
	}
	text.Note = in.Reason
	follows := version.Supersedes == old || tx.LastMark(successor, graph.Announced).Item == tx.ID(old)
	sameChange := follows && text == stored && version.Correction == in.Correction
	sameSource := in.SourceID == "" || in.SourceID == tx.SourceID(version.From)
	if !sameChange || !sameSource {
		return engine.Decided{}, memory.FieldErrorf(
			memory.Conflict, "new_id",
			"The id %s is taken. A replaced fact gets a new id: choose another, or leave new_id out.", in.NewID,
		)
	}
	return Replaced(tx, old, version), nil
}

// ChangeFact replaces, retracts or renews a fact, or queues the change if it must wait for review.
func ChangeFact(tx *engine.Tx, in Update, old graph.Seq) (engine.Decided, error) {
	if err := requireRevivable(tx, old); err != nil {
		return engine.Decided{}, err
	}
	source, err := sourceOfUpdate(tx, in)
	if err != nil {
		return engine.Decided{}, err
	}
	item := memory.ItemRecord{
		Kind:     memory.ItemReplace,
		Fact:     old,
		Source:   source,
		Proposal: memory.Proposal{NewID: in.NewID, Correction: in.Correction, ValidUntil: in.ValidUntil},
	}
	item.Text, err = in.text(in.NewContent, tx.Now)
	if err != nil {
		return engine.Decided{}, err
	}
	item.Text.Note = in.Reason
	if in.Retract {
		item.Kind = memory.ItemRetract
	}
	stored, err := tx.Text(old)
	if err != nil {
		return engine.Decided{}, err
	}
	// An agent that repeats a fact and names nobody has no news, so the fact keeps its source.
	sameSource := source == tx.From(old) || in.SourceID == "" && !tx.Caller.IsPerson()
	if !in.Retract && tx.Current(old) && sameSource && stored.Content == in.NewContent && !movesStart(tx, in, old) {
		return repeatFact(tx, item)
	}
	item.ValidFrom = startOfUpdate(tx, in, stored)
	if item.Source, err = creditedSource(tx, item); err != nil {
		return engine.Decided{}, err
	}
	item.Reasons = filing.ReasonsToWait(tx, item)
	if !in.ObservedAt.IsZero() && predates(tx.View, item, in.ObservedAt, old, stored) {
		return engine.Decided{}, tooOld(tx.View, old, stored, "If it is newer, correct its date or leave that out.")
	}
	if len(item.Reasons) > 0 {
		return filing.Queue(tx, item)
	}
	if in.Retract {
		return Retract(tx, old, in.Reason), nil
	}
	version := ReplaceFact(tx, old, item, tx.Self())
	verb := memory.VerbReplaced
	if version.Supersedes == 0 {
		verb = VerbAnnounced
	} else if in.Correction {
		verb = memory.VerbCorrected
	}
	tx.Record(verb, version.ID+"@1", 1, in.Reason)
	return Replaced(tx, old, version), nil
}

// creditedSource returns the source that a change counts as coming from. An agent that has read untrusted text may
// have been told to make it, whatever source it cites.
func creditedSource(tx *engine.Tx, item memory.ItemRecord) (graph.SourceSeq, error) {
	if !filing.SpeaksTrusted(tx.View, item.Source) {
		return item.Source, nil
	}
	exposed, err := tx.ExposedSource(item.Text)
	return cmp.Or(exposed, item.Source), err
}

// Replaced is the result of a write in which ReplaceFact wrote a version for old.
func Replaced(tx *engine.Tx, old graph.Seq, version graph.Version) engine.Decided {
	result := tx.AppliedTo(old, version.Seq)
	if version.Supersedes == 0 {
		result.Outcome = memory.Scheduled
		result.Message = tx.ID(old) + " holds until the new fact's valid_from, and is replaced then."
	}
	return result
}

// sourceOfUpdate returns the source of a fact's new words. It never defaults to the old fact's source, which
// has not said them.
func sourceOfUpdate(tx *engine.Tx, in Update) (graph.SourceSeq, error) {
	if in.SourceID != "" {
		return trust.Cite(tx, in.SourceID)
	}
	if tx.Caller.IsPerson() {
		return tx.Self(), nil
	}
	outsider, err := trust.OutsiderNamed(tx, in.Author)
	if err != nil {
		return 0, err
	}
	// An outsider's words must not pass for a trusted agent's, even if the agent may not cite that outsider.
	if outsider != 0 &&
		(trust.MayCite(tx.View, tx.Settings, outsider) || filing.SpeaksTrusted(tx.View, tx.FindSource(tx.Caller.Source))) {
		return outsider, nil
	}
	return tx.Self(), nil
}

// SaysTheSame reports whether a fact is current, and has this source and this content.
func SaysTheSame(tx *engine.Tx, fact graph.Seq, source graph.SourceSeq, content string) (bool, error) {
	if fact == 0 || !tx.Current(fact) || tx.From(fact) != source {
		return false, nil
	}
	text, err := tx.Text(fact)
	return text.Content == content, err
}

// ReplaceFact adds the fact that a review item or an update puts in the place of old, at once or at its
// ValidFrom.
func ReplaceFact(tx *engine.Tx, old graph.Seq, item memory.ItemRecord, by ...graph.SourceSeq) graph.Version {
	version := graph.Version{
		ID:         cmp.Or(item.NewID, memory.NewID("fact")),
		Number:     1,
		Kind:       graph.Fact,
		Supersedes: old,
		Correction: item.Correction,
		From:       item.Source,
		By:         lists.Distinct(by),
		Relevance:  tx.Relevance(old).Stored(),
	}
	if replacesLater(tx, old, item) {
		version.Supersedes = 0
		version.Correction = false
	}
	version.Seq = tx.AddVersion(version, item.Text)
	addDates(tx, version.Seq, old, item)
	return version
}

// requireRevivable refuses an agent that would bring back a retracted node.
func requireRevivable(tx *engine.Tx, s graph.Seq) error {
	if tx.Current(s) || tx.Caller.IsPerson() {
		return nil
	}
	return memory.Errorf(
		memory.Conflict, "%s is retracted, and only a person can bring it back. Its note may say why; ask a reviewer.",
		tx.ID(s),
	).With(memory.Details{Current: tx.ShowNode(s)})
}

func updateDerived(tx *engine.Tx, in Update, old graph.Seq) (engine.Decided, error) {
	isDated := !in.ValidFrom.IsZero() || !in.ValidUntil.IsZero()
	if in.SourceID != "" || in.NewID != "" || in.Attribution != (Attribution{}) || isDated {
		return engine.Decided{}, memory.FieldErrorf(
			memory.Invalid, "id",
			"%s is not a fact, so it keeps its id and has no source, quote or dates. "+
				"Send only new_content or retract, with a reason.",
			tx.ID(old),
		)
	}
	if in.Retract {
		if err := MayRetract(tx, old); err != nil {
			return engine.Decided{}, err
		}
		return Retract(tx, old, in.Reason), nil
	}
	now, err := resolveOne(tx, old, Resolution{NewContent: in.NewContent, Note: in.Reason}, in.Correction)
	if err != nil || now == old {
		return engine.LeftAsItWas(old, "It is valid and already says this."), err
	}
	return tx.AppliedTo(old, now), nil
}

// MayRetract refuses to retract a belief, decision or action that has run, or that another agent owns.
func MayRetract(tx *engine.Tx, derived graph.Seq) error {
	if !tx.Caller.IsPerson() && !Owns(tx, derived) {
		return memory.Errorf(
			memory.Forbidden, "An agent may retract only what it wrote first, and %s belongs to %s. Ask a reviewer.",
			tx.ID(derived), tx.SourceID(tx.Owner(derived)),
		)
	}
	if tx.HasRun(derived) {
		return memory.Errorf(
			memory.Conflict,
			"%s has already run, so it cannot be retracted or rejected. Propose an action that undoes it.",
			tx.ID(derived),
		)
	}
	return nil
}

// Retract withdraws a version. When a person does this to an action, it is a rejection.
func Retract(tx *engine.Tx, s graph.Seq, note string) engine.Decided {
	kind := graph.Retracted
	verb := memory.VerbRetracted
	if tx.Caller.IsPerson() && tx.Kind(s) == graph.Action {
		kind = graph.Rejected
		verb = memory.VerbRejected
	}
	tx.AddMark(graph.Mark{Kind: kind, Version: s})
	tx.Record(verb, tx.Ref(s), 1, note)
	return tx.AppliedTo(s, s)
}
