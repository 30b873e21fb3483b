package recall

import (
	"cmp"
	"context"
	"strings"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/lists"
	"stale/memory/recall/policy"
)

// The subject of these is a recall's id.
const (
	VerbStarted    memory.Verb = "recall.started"
	VerbMocked     memory.Verb = "recall.mocked"
	VerbAmended    memory.Verb = "recall.amended"
	VerbMarked     memory.Verb = "recall.marked"
	VerbDispatched memory.Verb = "recall.dispatched"
	VerbAnswered   memory.Verb = "recall.answered"
	VerbHeld       memory.Verb = "recall.held"
	VerbLifted     memory.Verb = "recall.lifted"
	VerbClosed     memory.Verb = "recall.closed"
	VerbCancelled  memory.Verb = "recall.cancelled"
)

type Request struct {
	Pack     string `json:"pack"              jsonschema:"The policy to judge by, such as food or software."`
	Reason   string `json:"reason"            jsonschema:"What went wrong. Notices repeat it." max:"32768"`
	Sideways bool   `json:"sideways,omitzero" jsonschema:"Also trace each unit that shares a direct input with a held one."`

	Scope
}

// Packs returns the policies that a recall can be judged by.
func (s *Service) Packs() policy.Packs { return s.options.Packs }

func (s *Service) findPack(name string) (policy.Pack, error) {
	pack, found := s.options.Packs.Find(name)
	if !found {
		names := lists.Map(s.options.Packs, func(pack policy.Pack) string { return pack.Name })
		return pack, memory.FieldErrorf(
			memory.Invalid, "pack", "There is no pack %.80q. Use one of: %s.", name, strings.Join(names, ", "),
		)
	}
	return pack, nil
}

// Start marks what is suspect in the write that starts it, so the firewall acts before it
// returns. The other steps follow in the background.
func (s *Service) Start(ctx context.Context, caller memory.Caller, in Request) (*Recall, error) {
	return s.changeRecall(ctx, caller, memory.People("start a recall"), in, func(tx *engine.Tx) (*Record, error) {
		tx.InParts()
		pack, err := s.findPack(in.Pack)
		if err != nil {
			return nil, err
		}
		scope, err := readScope(tx.View, in, pack, tx.Settings.TimeZone)
		if err != nil {
			return nil, err
		}
		record := &Record{Workspace: caller.WorkspaceID, ID: memory.NewID("recall"), Pack: pack}
		record.Opened = addNote(tx, VerbStarted, record, in.Reason)
		record.Reason = record.Opened
		return record, s.setScope(tx, record, scope, record.Opened)
	})
}

// Amendment changes what is given and keeps the rest. With nothing given, the recall is judged again as things now stand.
type Amendment struct {
	ID       string `json:"id"`
	Reason   string `json:"reason,omitzero"   jsonschema:"What went wrong, if that has changed." max:"32768"`
	Sideways *bool  `json:"sideways,omitzero"`
	Basis    string `json:"basis,omitzero"    jsonschema:"The recall's basis as you saw it. If it has moved since, nothing is applied."`

	Scope
}

// Amend lifts whatever the new scope no longer reaches.
func (s *Service) Amend(ctx context.Context, caller memory.Caller, in Amendment) (*Recall, error) {
	return s.changeRecall(ctx, caller, memory.People("amend a recall"), in, func(tx *engine.Tx) (*Record, error) {
		tx.InParts()
		record, err := s.openRecall(tx, in.ID, in.Basis)
		if err != nil {
			return nil, err
		}
		if err := requireMayLoosen(tx, record.ID); err != nil {
			return nil, err
		}
		// Amending settles what agents have rechecked, so one that has a basis must have seen it all.
		if in.Basis != "" {
			if _, err := s.currentFindings(tx, record); err != nil {
				return nil, err
			}
		}
		scope, err := amendedScope(tx, record, in)
		if err != nil {
			return nil, err
		}
		noted := addNote(tx, VerbAmended, record, in.Reason)
		if !memory.IsBlank(in.Reason) {
			// Another mark for the same words would make every approved notice a draft again.
			tx.WithMarkText(record.Reason, func(t memory.MarkText) {
				if strings.TrimSpace(t.Note) != strings.TrimSpace(in.Reason) {
					record.Reason = noted
				}
			})
		}
		if err := s.setScope(tx, record, scope, noted); err != nil {
			return nil, err
		}
		return record, s.putBack(tx, record)
	})
}

func (s *Service) setScope(tx *engine.Tx, record *Record, scope policy.Scope, noted graph.MarkSeq) error {
	if err := s.restartOthers(tx, record, record.Scope.Source != scope.Source); err != nil {
		return err
	}
	if scope.Thing != record.Scope.Thing {
		delete(record.Rulings.Lifted, scope.Thing)
	}
	record.Scope = scope
	record.Settled = noted
	put(&record.Details, noted, scopeDetail(scope))
	record.RunsAs = tx.Caller.Source
	record.RunsAsName = tx.Caller.Name
	record.Rescoped = true
	return markSuspects(tx, record)
}

func amendedScope(tx *engine.Tx, record *Record, in Amendment) (policy.Scope, error) {
	wanted := Request{Scope: in.Scope, Sideways: *cmp.Or(in.Sideways, &record.Scope.Sideways)}
	if in.named() == 0 {
		wanted.Scope = shownScope(tx.View, record.Scope)
		wanted.From = cmp.Or(in.From, wanted.From)
		wanted.To = cmp.Or(in.To, wanted.To)
	}
	zone := tx.Settings.TimeZone
	if wanted.From == record.Scope.From && wanted.To == record.Scope.To {
		// A window that is left alone keeps its meaning, even if the workspace's zone has changed since.
		zone = record.Scope.Zone
	}
	return readScope(tx.View, wanted, record.Pack, zone)
}
