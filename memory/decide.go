package memory

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"stale/memory/graph"
)

// Ruling is a person's answer to a review item.
type Ruling string

const (
	RuledApproved Ruling = "approved"
	RuledRejected Ruling = "rejected"
)

func (Ruling) Values() []string { return stringsOf(RuledApproved, RuledRejected) }

type Decision struct {
	ID       string `json:"id"`
	Decision Ruling `json:"decision"`
	Basis    string `json:"basis"            jsonschema:"The item's basis as you saw it. If it has moved since, nothing is applied."`
	Content  string `json:"content,omitzero" jsonschema:"Wording to store in place of what was filed. The quote is kept." max:"32768"`
	Endorse  bool   `json:"endorse,omitzero" jsonschema:"Also endorse the new fact, so that a stranger's is not tainted."`
	KeepBoth bool   `json:"keep_both,omitzero" jsonschema:"Store the new claim as a fact of its own, and leave the old one as it is."`
	Replace  string `json:"replace,omitzero" jsonschema:"The id of the candidate that the claim replaces, if that is not old."`
	Note     string `json:"note,omitzero"    max:"32768"`
}

// Decide approves or rejects a review item.
func (s *Service) Decide(ctx context.Context, caller Caller, in Decision) (*Change, error) {
	return change(ctx, s, caller, operation{who: people("decide a review item"), input: in}, changing(func(d *draft) (decided, error) {
		item, err := d.pendingItem(in.ID, in.Basis)
		if err != nil {
			return decided{}, err
		}
		if (in.Content != "" || in.Endorse || in.KeepBoth) && in.Decision == RuledApproved && !item.Kind.WritesFact() {
			return decided{}, FieldErrorf(Invalid, "content", "This item adds no fact, so there is nothing to edit, endorse or keep. Send the decision alone.")
		}
		if in.Content != "" && blank(in.Content) {
			return decided{}, FieldErrorf(Invalid, "content", "content cannot be blank. Leave it out to keep the wording that was filed.").
				OnForm("content cannot be blank.")
		}
		if in.Decision == RuledApproved && !in.KeepBoth {
			if rivals, err := d.rivals(in.worded(item)); err != nil {
				return decided{}, err
			} else if len(rivals[0]) > 0 {
				return d.contest(item, rivals[0]), nil
			}
		}
		if in.KeepBoth = in.KeepBoth && item.Kind == ItemReplace; in.Replace != "" && in.Decision == RuledApproved && !in.KeepBoth {
			if item.Fact, err = d.chosen(item, in.Replace); err != nil {
				return decided{}, err
			}
		}
		if in.Decision == RuledApproved && !in.KeepBoth {
			outdated, err := d.outdatedItems(item)
			if err != nil {
				return decided{}, err
			}
			if refusal := outdated[item.ID]; refusal != nil {
				return decided{}, refusal
			}
		}
		result, closed, err := d.rule(item, in)
		d.saveItems(closed)
		d.record(in.verb(), item.ID, 1, in.Note)
		return result, err
	}))
}

// worded returns the item with the wording that approving it would store.
func (in Decision) worded(item ItemRecord) ItemRecord {
	item.Text.Content = cmp.Or(in.Content, item.Text.Content)
	return item
}

// chosen returns the one of an item's facts that a reviewer named, by any of its versions.
func (r *reading) chosen(item ItemRecord, ref string) (graph.Seq, error) {
	named, err := r.find("replace", ref)
	if err != nil {
		return 0, err
	}
	at := slices.IndexFunc(item.about(), func(s graph.Seq) bool { return r.Line(s) == r.Line(named) })
	if at < 0 {
		return 0, FieldErrorf(Invalid, "replace", "%s is not one of this item's candidates. Choose one of those, or keep both.", ref)
	}
	return item.about()[at], nil
}

func (in Decision) verb() Verb {
	switch {
	case in.Decision == RuledRejected:
		return VerbReviewRejected
	case in.KeepBoth:
		return VerbReviewKept
	default:
		return VerbReviewApproved
	}
}

// rule applies a decision to a waiting item, and returns the item as it is to be saved.
func (d *draft) rule(item ItemRecord, in Decision) (result decided, closed ItemRecord, err error) {
	result.Outcome = Rejected
	status := ItemRejected
	if in.Decision == RuledApproved {
		status = ItemApproved
		if result, err = d.carryOut(item, in); err != nil {
			return decided{}, item, err
		}
	}
	var written graph.Seq
	if d.Draft.IsNew(result.node) {
		written = result.node
	}
	result.ReviewID, result.Revision = item.ID, d.entry.Revision
	return result, d.closeItem(item, status, written), nil
}

// pendingItem returns an item that still waits, on the basis that the person saw.
func (d *draft) pendingItem(id, basis string) (ItemRecord, error) {
	item, err := d.service.findItem(d.ctx, d.caller, id)
	if err != nil {
		return item, err
	}
	return item, d.requirePending(item, basis)
}

func (r *reading) requirePending(item ItemRecord, basis string) error {
	if item.Status != ItemPending {
		return Errorf(Conflict, "This item has already been %s. Nothing was applied.", item.Status).with(Details{Item: r.item(item)})
	}
	err := r.requireBasis(r.subjectOfItem(item), basis)
	if refusal, ok := errors.AsType[*Error](err); ok {
		refusal.Details.Item = r.item(item)
	}
	return err
}

// carryOut applies an approved item.
func (d *draft) carryOut(item ItemRecord, in Decision) (decided, error) {
	old := d.Newest(item.Fact)
	switch item.Kind {
	case ItemTrust:
		return d.markSource(item.Source, graph.Trusted), nil
	case ItemRestore:
		return d.markSource(item.Source, graph.Restored), nil
	case ItemRetract:
		if !d.Current(old) {
			return unchangedNode(old, "The fact was already retracted."), nil
		}
		return d.retract(old, in.Note), nil
	default:
		return d.approveReplacement(old, item, in)
	}
}

// A browser rewrites the line breaks of a text that nobody edited.
var lineBreaks = strings.NewReplacer("\r\n", "\n", "\r", "\n")

func (d *draft) approveReplacement(old graph.Seq, item ItemRecord, in Decision) (decided, error) {
	if item.Text.Content == "" {
		return decided{}, textIsErased()
	}
	// The filer stays a writer, so a quarantine of that agent still reaches the fact.
	writers := append(d.knownSender(item.Sender), d.Mark(item.Opened).By)
	if in.Content != "" && lineBreaks.Replace(in.Content) != lineBreaks.Replace(item.Text.Content) {
		item.Text.Quote, item.Text.Content = cmp.Or(item.Text.Quote, item.Text.Content), in.Content
		writers = append(writers, d.self())
	}
	same, err := d.saysTheSame(old, item.Source, item.Text.Content)
	if err != nil {
		return decided{}, err
	}
	result := unchangedNode(old, "The fact already says this, from the same source.")
	if !same {
		if d.Draft.Find(item.NewID, 0) != 0 {
			item.NewID = ""
		}
		if in.KeepBoth || old == 0 {
			item.Correction = false
			result = decided{Change: Change{Outcome: Applied}, node: d.replaceFact(0, item, writers...).Seq}
		} else {
			result = d.appliedTo(old, d.replaceFact(old, item, writers...).Seq)
		}
	}
	if in.Endorse && (!same || !d.Endorsed(old)) {
		d.addMark(graph.Mark{Kind: graph.Endorsed, Version: result.node})
		result.Outcome, result.Message = Applied, ""
	}
	return result, nil
}
