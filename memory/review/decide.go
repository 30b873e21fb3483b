package review

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/internal/filing"
	"stale/memory/lists"
	"stale/memory/nodes"
	"stale/memory/reconcile"
	"stale/memory/trust"
)

// Answer is a person's answer to a review item.
type Answer string

const (
	Approve Answer = "approved"
	Reject  Answer = "rejected"
)

func (Answer) Values() []string { return lists.Strings(Approve, Reject) }

type Decision struct {
	ID       string `json:"id"`
	Decision Answer `json:"decision"`
	Basis    string `json:"basis"            jsonschema:"The item's basis as you saw it. If it has moved since, nothing is applied."`
	Content  string `json:"content,omitzero" jsonschema:"Wording to store in place of what was filed. The quote is kept." max:"32768"`
	Endorse  bool   `json:"endorse,omitzero" jsonschema:"Also endorse the new fact, so that a stranger's is not tainted."`
	KeepBoth bool   `json:"keep_both,omitzero" jsonschema:"Store the new claim as a fact of its own, and leave the old one as it is."`
	Replace  string `json:"replace,omitzero" jsonschema:"The id of the candidate that the claim replaces, if that is not old."`
	Note     string `json:"note,omitzero"    max:"32768"`
}

// Decide approves or rejects a review item.
func (s *Service) Decide(ctx context.Context, caller memory.Caller, in Decision) (*memory.Change, error) {
	if err := s.prepareFor(ctx, caller, in.Decision); err != nil {
		return nil, err
	}
	op := engine.Op{Who: memory.People("decide a review item"), Input: in}
	return engine.Write(ctx, s.engine, caller, op, engine.WithChange(func(tx *engine.Tx) (engine.Decided, error) {
		item, err := pendingItem(tx, in.ID, in.Basis)
		if err != nil {
			return engine.Decided{}, err
		}
		shapesFact := in.Content != "" || in.Endorse || in.KeepBoth
		if shapesFact && in.Decision == Approve && !item.Kind.WritesFact() {
			return engine.Decided{}, memory.FieldErrorf(
				memory.Invalid, "content",
				"This item adds no fact, so there is nothing to edit, endorse or keep. Send the decision alone.",
			)
		}
		if in.Content != "" && memory.IsBlank(in.Content) {
			return engine.Decided{}, memory.FieldErrorf(
				memory.Invalid, "content", "content cannot be blank. Leave it out to keep the wording that was filed.",
			).OnForm("content cannot be blank.")
		}
		if in.Decision == Approve && !in.KeepBoth {
			conflicts, err := reconcile.Conflicts(tx, in.worded(item))
			if err != nil {
				return engine.Decided{}, err
			}
			if len(conflicts[0]) > 0 {
				return s.keepAsConflict(tx, item, conflicts[0]), nil
			}
		}
		in.KeepBoth = in.KeepBoth && item.Kind == memory.ItemReplace
		if in.Replace != "" && in.Decision == Approve && !in.KeepBoth {
			item.Fact, err = chosen(tx.View, item, in.Replace)
			if err != nil {
				return engine.Decided{}, err
			}
		}
		if in.Decision == Approve && !in.KeepBoth {
			outdated, err := nodes.OutdatedItems(tx, item)
			if err != nil {
				return engine.Decided{}, err
			}
			if refusal := outdated[item.ID]; refusal != nil {
				return engine.Decided{}, refusal
			}
		}
		result, closed, err := applyDecision(tx, item, in)
		tx.SaveItems(closed)
		tx.Record(in.verb(), item.ID, 1, in.Note)
		return result, err
	}))
}

// worded returns the item with the wording that approving it would store.
func (in Decision) worded(item memory.ItemRecord) memory.ItemRecord {
	item.Text.Content = cmp.Or(in.Content, item.Text.Content)
	return item
}

// chosen returns the one of an item's facts that a reviewer named, by any of its versions.
func chosen(v *engine.View, item memory.ItemRecord, ref string) (graph.Seq, error) {
	named, err := v.NodeNamed("replace", ref)
	if err != nil {
		return 0, err
	}
	at := slices.IndexFunc(item.About(), func(s graph.Seq) bool { return v.FirstVersion(s) == v.FirstVersion(named) })
	if at < 0 {
		return 0, memory.FieldErrorf(
			memory.Invalid, "replace", "%s is not one of this item's candidates. Choose one of those, or keep both.",
			ref,
		)
	}
	return item.About()[at], nil
}

func (in Decision) verb() memory.Verb {
	switch {
	case in.Decision == Reject:
		return memory.VerbReviewRejected
	case in.KeepBoth:
		return memory.VerbReviewKept
	default:
		return memory.VerbReviewApproved
	}
}

// applyDecision applies a decision to a waiting item, and returns the item as it is to be saved.
func applyDecision(
	tx *engine.Tx, item memory.ItemRecord, in Decision,
) (result engine.Decided, closed memory.ItemRecord, err error) {
	result.Outcome = memory.Rejected
	status := memory.ItemRejected
	if in.Decision == Approve {
		status = memory.ItemApproved
		result, err = carryOut(tx, item, in)
		if err != nil {
			return engine.Decided{}, item, err
		}
	}
	var written graph.Seq
	if tx.Draft.IsNew(result.Node) {
		written = result.Node
	}
	result.ReviewID = item.ID
	result.Revision = tx.Entry.Revision
	return result, filing.Close(tx, item, status, written), nil
}

// pendingItem returns an item that still waits, on the basis that the person saw.
func pendingItem(tx *engine.Tx, id, basis string) (memory.ItemRecord, error) {
	item, err := tx.LoadItem(id)
	if err != nil {
		return item, err
	}
	return item, requirePending(tx.View, item, basis)
}

func requirePending(v *engine.View, item memory.ItemRecord, basis string) error {
	if item.Status != memory.ItemPending {
		return memory.Errorf(
			memory.Conflict, "This item has already been %s. Nothing was applied.", item.Status,
		).With(memory.Details{Item: v.ShowItem(item)})
	}
	err := v.RequireBasis(v.SubjectOfItems(item), basis)
	if refusal, ok := errors.AsType[*memory.Error](err); ok {
		refusal.Details.Item = v.ShowItem(item)
	}
	return err
}

// carryOut applies an approved item.
func carryOut(tx *engine.Tx, item memory.ItemRecord, in Decision) (engine.Decided, error) {
	old := tx.Newest(item.Fact)
	switch item.Kind {
	case memory.ItemTrust:
		return trust.MarkSource(tx, item.Source, graph.Trusted), nil
	case memory.ItemRestore:
		return trust.MarkSource(tx, item.Source, graph.Restored), nil
	case memory.ItemRetract:
		if !tx.Current(old) {
			return engine.LeftAsItWas(old, "The fact was already retracted."), nil
		}
		return nodes.Retract(tx, old, in.Note), nil
	default:
		return approveReplacement(tx, old, item, in)
	}
}

// A browser rewrites the line breaks of a text that nobody edited.
var lineBreaks = strings.NewReplacer("\r\n", "\n", "\r", "\n")

func approveReplacement(tx *engine.Tx, old graph.Seq, item memory.ItemRecord, in Decision) (engine.Decided, error) {
	if item.Text.Content == "" {
		return engine.Decided{}, memory.ErasedTextRefusal()
	}
	// The filer stays a writer, so a quarantine of that agent still reaches the fact.
	writers := append(nodes.KnownSender(tx.View, item.Sender), tx.Mark(item.Opened).By)
	if in.Content != "" && lineBreaks.Replace(in.Content) != lineBreaks.Replace(item.Text.Content) {
		item.Text.Quote = cmp.Or(item.Text.Quote, item.Text.Content)
		item.Text.Content = in.Content
		writers = append(writers, tx.Self())
	}
	same, err := nodes.SaysTheSame(tx, old, item.Source, item.Text.Content)
	if err != nil {
		return engine.Decided{}, err
	}
	result := engine.LeftAsItWas(old, "The fact already says this, from the same source.")
	if !same {
		if tx.Draft.Find(item.NewID, 0) != 0 {
			item.NewID = ""
		}
		if in.KeepBoth || old == 0 {
			item.Correction = false
			result = engine.Decided{
				Change: memory.Change{Outcome: memory.Applied},
				Node:   nodes.ReplaceFact(tx, 0, item, writers...).Seq,
			}
		} else {
			result = nodes.Replaced(tx, old, nodes.ReplaceFact(tx, old, item, writers...))
		}
	}
	if in.Endorse && (!same || !tx.Endorsed(old)) {
		tx.AddMark(graph.Mark{Kind: graph.Endorsed, Version: result.Node})
		result.Outcome = memory.Applied
		result.Message = ""
	}
	return result, nil
}

// keepAsConflict keeps a new claim waiting, now as a possible conflict with the given facts.
func (s *Service) keepAsConflict(tx *engine.Tx, item memory.ItemRecord, conflicts []graph.Seq) engine.Decided {
	filing.MarkItem(tx, item, graph.Closed, graph.Settled)
	item.Kind = memory.ItemReplace
	item.Fact = conflicts[0]
	item.Candidates = conflicts
	item.Reasons = append(item.Reasons, memory.PossibleConflict)
	filing.MarkWaiting(tx, item)
	tx.Record(memory.VerbReviewFiled, item.ID, 1, "")
	tx.OnCommit(func(ctx context.Context) error { return s.store.RefileItem(ctx, tx.Caller.WorkspaceID, item) })
	return engine.Decided{Change: memory.Change{
		Outcome:  memory.Queued,
		ReviewID: item.ID,
		Reasons:  item.Reasons,
		Message: "Nothing was stored. Since this was filed, memory has gained a fact that it may contradict: " +
			"decide whether it replaces that, or keep both.",
	}}
}
