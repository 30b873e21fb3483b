package memory

import (
	"cmp"
	"context"
	"errors"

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
	Note     string `json:"note,omitzero"    max:"32768"`
}

// Decide approves or rejects a review item.
func (s *Service) Decide(ctx context.Context, caller Caller, in Decision) (*Change, error) {
	return change(ctx, s, caller, operation{who: people("decide a review item"), input: in}, changing(func(d *draft) (decided, error) {
		item, err := d.pendingItem(in.ID, in.Basis)
		if err != nil {
			return decided{}, err
		}
		if (in.Content != "" || in.Endorse) && in.Decision == RuledApproved && item.Kind != ItemReplace {
			return decided{}, FieldErrorf(Invalid, "content", "This item adds no fact, so there is nothing to edit or endorse. Send the decision alone.")
		}
		if in.Content != "" && blank(in.Content) {
			return decided{}, FieldErrorf(Invalid, "content", "content cannot be blank. Leave it out to keep the wording that was filed.")
		}
		result := decided{Change: Change{Outcome: Rejected}}
		verb, status := VerbReviewRejected, ItemRejected
		if in.Decision == RuledApproved {
			verb, status = VerbReviewApproved, ItemApproved
			if result, err = d.carryOut(item, in); err != nil {
				return decided{}, err
			}
		}
		var written graph.Seq
		if result.node > d.Totals().Versions {
			written = result.node
		}
		d.closeItem(item, status, written)
		d.record(verb, item.ID, 1, in.Note)
		result.ReviewID = item.ID
		return result, nil
	}))
}

// pendingItem returns an item that still waits, on the basis that the person saw.
func (d *draft) pendingItem(id, basis string) (ItemRecord, error) {
	item, err := d.service.findItem(d.ctx, d.caller, id)
	if err != nil {
		return item, err
	}
	if item.Status != ItemPending {
		return item, Errorf(Conflict, "This item has already been %s. Nothing was applied.", item.Status).with(Details{Item: d.item(item)})
	}
	err = d.requireBasis(d.subjectOfItem(item), basis)
	if refusal, ok := errors.AsType[*Error](err); ok {
		refusal.Details.Item = d.item(item)
	}
	return item, err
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

func (d *draft) approveReplacement(old graph.Seq, item ItemRecord, in Decision) (decided, error) {
	// The filer stays a writer, so a quarantine of that agent still reaches the fact.
	writers := []graph.SourceSeq{d.Mark(item.Opened).By}
	if in.Content != "" && in.Content != item.Text.Content {
		item.Text.Quote, item.Text.Content = cmp.Or(item.Text.Quote, item.Text.Content), in.Content
		writers = append(writers, d.self())
	}
	same, err := d.saysTheSame(old, item.Source, item.Text.Content)
	if err != nil {
		return decided{}, err
	}
	result := unchangedNode(old, "The fact already says this, from the same source.")
	if !same {
		if d.Find(item.NewID, 0) != 0 {
			item.NewID = ""
		}
		result = d.appliedTo(old, d.replaceFact(old, item, writers...).Seq)
	}
	if in.Endorse && (!same || !d.Endorsed(old)) {
		d.addMark(graph.Mark{Kind: graph.Endorsed, Version: result.node})
		result.Outcome, result.Message = Applied, ""
	}
	return result, nil
}
