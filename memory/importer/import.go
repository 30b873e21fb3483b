package importer

import (
	"context"
	"strings"

	"github.com/dustin/go-humanize"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
)

// VerbImported has no subject. Its note says what was added.
const VerbImported memory.Verb = "records.imported"

// MaxImportRows is how many rows an import may have, in all its files.
const MaxImportRows = 1_000_000

// maxListed bounds each list in an import's report.
const maxListed = 200

// Import is records from another system. A row's Row is its number in its file, and defaults to its place in its list.
type Import struct {
	Things    []ThingRow
	Flows     []FlowRow
	Evidence  []EvidenceRow
	Decisions []DecisionRow
	// Unread holds the errors that were found in reading the files. They are reported with the rest.
	Unread RowErrors
	DryRun bool
}

// Len counts the rows.
func (in *Import) Len() int {
	return len(in.Things) + len(in.Flows) + len(in.Evidence) + len(in.Decisions)
}

type ThingRow struct {
	Row   int    `json:"-"`
	ID    string `json:"id"`
	Type  string `json:"type"`
	Name  string `json:"name,omitzero"`
	Email string `json:"email,omitzero"`
}

type FlowRow struct {
	Row  int    `json:"-"`
	From string `json:"from"`
	To   string `json:"to"`
}

// EvidenceRow is a fact. Further rows that differ only in About make it about several things.
type EvidenceRow struct {
	Row     int    `json:"-"`
	ID      string `json:"id"`
	Source  string `json:"source"`
	Content string `json:"content" max:"32768"`
	// ObservedAt is RFC 3339, a calendar.StoredDay, or empty.
	ObservedAt string `json:"observed_at,omitzero"`
	Measures   string `json:"measures,omitzero" max:"128"`
	About      string `json:"about,omitzero"`
	Unverified bool   `json:"-"`
}

// DecisionRow links a decision to one piece of evidence, one thing, or both.
type DecisionRow struct {
	Row      int    `json:"-"`
	ID       string `json:"id"`
	Content  string `json:"content,omitzero" max:"32768"`
	About    string `json:"about,omitzero"`
	Evidence string `json:"evidence,omitzero"`
	Requires bool   `json:"-"`
}

// ImportCount counts records, each once however many rows name it.
type ImportCount struct {
	New       int `json:"new"`
	Unchanged int `json:"unchanged"`
	// Revised counts the stored decisions that get a new version.
	Revised int `json:"revised,omitzero"`
}

// Imported is what an import did, or would do.
type Imported struct {
	DryRun bool `json:"dry_run"`
	// Revision is that of the ledger entry, if one was written.
	Revision int64 `json:"revision,omitzero"`

	Things    ImportCount `json:"things"`
	Flows     ImportCount `json:"flows"`
	Evidence  ImportCount `json:"evidence"`
	Decisions ImportCount `json:"decisions"`
	Sources   ImportCount `json:"sources"`
	// NewSources holds the first ids of the sources that it adds, as trusted.
	NewSources []string `json:"new_sources"`
	// Missing holds the first of the links to evidence that is not there, and MissingCount counts them all.
	Missing      []MissingEvidence `json:"missing"`
	MissingCount int               `json:"missing_count"`
	// Stale counts the valid nodes that rest on a revised decision, and need a recheck.
	Stale int `json:"stale"`
}

type MissingEvidence struct {
	Row      int    `json:"row"`
	Decision string `json:"decision"`
	Evidence string `json:"evidence"`
	Required bool   `json:"required"`
}

// Changes counts the records that are new or revised.
func (i *Imported) Changes() int {
	return i.Things.New + i.Flows.New + i.Evidence.New + i.Decisions.New + i.Decisions.Revised
}

// Summary names what is new or revised, as in "2 things, 1 flow".
func (i *Imported) Summary() string {
	var parts []string
	add := func(count int, one, many string) {
		if count == 1 {
			parts = append(parts, "1 "+one)
		} else if count > 1 {
			parts = append(parts, humanize.Comma(int64(count))+" "+many)
		}
	}
	add(i.Things.New, "thing", "things")
	add(i.Flows.New, "flow", "flows")
	add(i.Evidence.New, "piece of evidence", "pieces of evidence")
	add(i.Decisions.New, "decision", "decisions")
	add(i.Decisions.Revised, "revised decision", "revised decisions")
	return strings.Join(parts, ", ")
}

var importers = memory.People("import records")

// MayImport lets a door refuse a caller before it reads their files.
func MayImport(caller memory.Caller) error { return importers.Check(caller.Actor) }

// Import stores all of its rows in one ledger entry, or none. Rows that are stored already change nothing.
func (s *Service) Import(ctx context.Context, caller memory.Caller, in Import) (*Imported, error) {
	if err := MayImport(caller); err != nil {
		return nil, err
	}
	if in.Len() > MaxImportRows {
		return nil, TooManyRows()
	}
	op := engine.Op{Who: importers}
	return engine.Write(ctx, s.engine, caller, op, func(tx *engine.Tx) (engine.Answer[*Imported], error) {
		m := &run{
			Tx:      tx,
			service: s,
			report:  &Imported{DryRun: in.DryRun},
			thingsByID: make(
				map[string]*importedThing, len(in.Things),
			),
			factsByID:   make(map[string]*importedFact, len(in.Evidence)),
			sourcesByID: map[string]graph.SourceSeq{},
			plans:       map[string]*decisionPlan{},
		}
		in := m.respell(in)
		if err := m.fetchStored(in); err != nil {
			return nil, err
		}
		m.addThings(in.Things)
		m.addFlows(in.Flows)
		m.addEvidence(in.Evidence)
		if err := m.addDecisions(in.Decisions); err != nil {
			return nil, err
		}
		if err := in.Unread.Refusal(m.faults); err != nil {
			return nil, err
		}
		if changes := m.report.Changes(); changes > 0 && !in.DryRun {
			if err := s.recalls.CarryHolds(tx); err != nil {
				return nil, err
			}
			tx.Record(VerbImported, "", changes, m.report.Summary())
			m.report.Revision = tx.Entry.Revision
		}
		return func(*engine.View) *Imported { return m.report }, nil
	})
}

// TooManyRows refuses an import that has more than MaxImportRows.
func TooManyRows() *memory.Error {
	return memory.Errorf(
		memory.TooLarge,
		"An import may have %s rows in all. Split it: things first, then flows, evidence and decisions.",
		humanize.Comma(MaxImportRows),
	).With(
		memory.Details{Limit: MaxImportRows},
	)
}
