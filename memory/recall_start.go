package memory

import (
	"cmp"
	"context"
	"strings"

	"stale/memory/graph"
	"stale/memory/lists"
	"stale/memory/recall"
)

// The subject of these is a recall's id.
const (
	VerbRecallStarted    Verb = "recall.started"
	VerbRecallAmended    Verb = "recall.amended"
	VerbRecallMarked     Verb = "recall.marked"
	VerbRecallDispatched Verb = "recall.dispatched"
	VerbRecallAnswered   Verb = "recall.answered"
	VerbRecallHeld       Verb = "recall.held"
	VerbRecallLifted     Verb = "recall.lifted"
	VerbRecallClosed     Verb = "recall.closed"
	VerbRecallCancelled  Verb = "recall.cancelled"
)

type NewRecall struct {
	Pack     string `json:"pack"              jsonschema:"The policy to judge by, such as food or software."`
	Reason   string `json:"reason"            jsonschema:"What went wrong. Notices repeat it." max:"32768"`
	Sideways bool   `json:"sideways,omitzero" jsonschema:"Also trace each unit that shares a direct input with a held one."`

	RecallScope
}

// Packs returns the policies that a recall can be judged by.
func (s *Service) Packs() recall.Packs { return s.options.Packs }

func (s *Service) findPack(name string) (recall.Pack, error) {
	pack, found := s.options.Packs.Find(name)
	if !found {
		names := lists.Map(s.options.Packs, func(pack recall.Pack) string { return pack.Name })
		return pack, FieldErrorf(Invalid, "pack", "There is no pack %.80q. Use one of: %s.", name, strings.Join(names, ", "))
	}
	return pack, nil
}

// PreviewRecall traces and judges as a recall would, and stores nothing.
func (s *Service) PreviewRecall(ctx context.Context, caller Caller, in NewRecall) (*RecallSummary, error) {
	if err := admit(caller, people("preview a recall"), in); err != nil {
		return nil, err
	}
	pack, err := s.findPack(in.Pack)
	if err != nil {
		return nil, err
	}
	var suspects *[]graph.Seq
	inquiry, err := read(ctx, s, caller, func(r *reading) (recall.Inquiry, error) {
		scope, err := r.recallScope(in.RecallScope, in.Sideways, pack)
		if err == nil {
			suspects = r.suspects(scope)
		}
		return recall.Inquiry{Pack: pack, Scope: scope, Settled: r.Revision(), Known: r.Totals().Counts}, err
	})
	if err != nil {
		return nil, err
	}
	inquiry.Suspects = *suspects
	c, err := s.trace(ctx, caller, inquiry)
	if err != nil {
		return nil, err
	}
	file := recall.NewFile(c, s.options.Judge(c, pack, in.Sideways, recall.Rulings{}))
	return read(ctx, s, caller, func(r *reading) (*RecallSummary, error) { return new(r.summary(pack, file, r.Totals().Things)), nil })
}

// StartRecall marks what is suspect in the commit that starts it, so the firewall acts before it
// returns. The other steps follow in the background.
func (s *Service) StartRecall(ctx context.Context, caller Caller, in NewRecall) (*Recall, error) {
	return s.changeRecall(ctx, caller, people("start a recall"), in, func(d *draft) (*RecallRecord, error) {
		pack, err := s.findPack(in.Pack)
		if err != nil {
			return nil, err
		}
		scope, err := d.recallScope(in.RecallScope, in.Sideways, pack)
		if err != nil {
			return nil, err
		}
		record := &RecallRecord{Workspace: caller.WorkspaceID, ID: NewID("recall"), Pack: pack}
		record.Opened = d.note(VerbRecallStarted, record, in.Reason)
		record.Reason = record.Opened
		return record, d.setScope(record, scope, record.Opened)
	})
}

// Amendment changes what is given and keeps the rest. With nothing given, the recall is judged again as things now stand.
type Amendment struct {
	ID       string `json:"id"`
	Reason   string `json:"reason,omitzero"   jsonschema:"What went wrong, if that has changed." max:"32768"`
	Sideways *bool  `json:"sideways,omitzero"`
	Basis    string `json:"basis,omitzero"    jsonschema:"The recall's basis as you saw it. If it has moved since, nothing is applied."`

	RecallScope
}

// AmendRecall lifts whatever the new scope no longer reaches.
func (s *Service) AmendRecall(ctx context.Context, caller Caller, in Amendment) (*Recall, error) {
	return s.changeRecall(ctx, caller, people("amend a recall"), in, func(d *draft) (*RecallRecord, error) {
		record, err := d.openRecall(in.ID, in.Basis)
		if err != nil {
			return nil, err
		}
		if err := d.mayLoosenRecall(record.ID); err != nil {
			return nil, err
		}
		// Amending settles what agents have rechecked, so one that has a basis must have seen it all.
		if in.Basis != "" {
			if _, err := d.findings(record); err != nil {
				return nil, err
			}
		}
		wanted := in.RecallScope
		if wanted.named() == 0 {
			wanted = d.shownScope(record.Scope)
			wanted.From, wanted.To = cmp.Or(in.From, wanted.From), cmp.Or(in.To, wanted.To)
		}
		scope, err := d.recallScope(wanted, *cmp.Or(in.Sideways, &record.Scope.Sideways), record.Pack)
		if err != nil {
			return nil, err
		}
		noted := d.note(VerbRecallAmended, record, in.Reason)
		if !blank(in.Reason) {
			// Another mark for the same words would make every approved notice a draft again.
			d.withMarkText(record.Reason, func(t MarkText) {
				if strings.TrimSpace(t.Note) != strings.TrimSpace(in.Reason) {
					record.Reason = noted
				}
			})
		}
		return record, d.setScope(record, scope, noted)
	})
}

func (d *draft) setScope(record *RecallRecord, scope recall.Scope, noted graph.MarkSeq) error {
	if err := d.restartOthers(record, record.Scope.Source != scope.Source); err != nil {
		return err
	}
	if scope.Thing != record.Scope.Thing {
		delete(record.Rulings.Lifted, scope.Thing)
	}
	record.Scope, record.Settled, record.Steward, record.StewardName = scope, noted, d.caller.Source, d.caller.Name
	record.Rescoped = true
	return d.mark(record)
}
