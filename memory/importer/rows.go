package importer

import (
	"cmp"

	"github.com/dustin/go-humanize"

	"stale/memory"
)

// MaxImportRows is how many rows an import may have, in all its sheets.
const MaxImportRows = 1_000_000

// TooManyRows refuses an import that has more than MaxImportRows.
func TooManyRows() *memory.Error {
	const format = "An import may have %s rows in all. Split it: things first, then flows, evidence and decisions."
	refusal := memory.Errorf(memory.TooLarge, format, humanize.Comma(MaxImportRows))
	return refusal.With(memory.Details{Limit: MaxImportRows})
}

// Import is records from another system. Each row's Sheet and Row say where it was read. Row defaults to its place in
// its list.
type Import struct {
	Options

	Things    []ThingRow
	Flows     []FlowRow
	Evidence  []EvidenceRow
	Decisions []DecisionRow
	// Unread holds the errors that were found in reading the files. They are reported with the rest.
	Unread RowErrors
	DryRun bool
}

// Options says what to do where the rows differ from what is stored. By default, a row that contradicts a stored
// record is an error, and whatever the rows leave out stays.
type Options struct {
	Update     bool   `json:"update,omitzero"      jsonschema:"Correct what is stored where the files differ. See the differences in a dry run first."`
	KeepStored bool   `json:"keep_stored,omitzero" jsonschema:"Import only what is new, and leave what is stored where the files differ."`
	Basis      string `json:"basis,omitzero"       jsonschema:"With update: the basis of a dry run. If the differences are others by now, nothing is applied."`
}

// Len counts the rows.
func (in *Import) Len() int {
	return len(in.Things) + len(in.Flows) + len(in.Evidence) + len(in.Decisions)
}

// ThingRow is a thing. A blank name or email says nothing, so further rows may fill it in, and a stored one stays.
type ThingRow struct {
	Sheet string `json:"-"`
	Row   int    `json:"-"`
	ID    string `json:"id"`
	Type  string `json:"type"`
	Name  string `json:"name,omitzero"`
	Email string `json:"email,omitzero"`
	// Implied marks a thing that a flow only mentions. It is added unless it is stored, or has a row of its own.
	Implied bool `json:"-"`
	// Lists says which of the thing's flows its sheet gives in full.
	Lists Side `json:"-"`
}

// Side is a set of the ways in which a thing can have flows.
type Side uint8

const (
	Inputs Side = 1 << iota
	Outputs
)

type FlowRow struct {
	Sheet string `json:"-"`
	Row   int    `json:"-"`
	From  string `json:"from"`
	To    string `json:"to"`
	// Side is set for a flow that stands in a row of things.
	Side Side `json:"-"`
}

// EvidenceRow is a fact. Further rows that differ only in About make it about several things.
type EvidenceRow struct {
	Sheet   string `json:"-"`
	Row     int    `json:"-"`
	ID      string `json:"id"`
	Source  string `json:"source"`
	Content string `json:"content" max:"32768"`
	// ObservedAt is RFC 3339, a calendar.StoredDay, or empty.
	ObservedAt string `json:"observed_at,omitzero"`
	Measures   string `json:"measures,omitzero" max:"128"`
	About      string `json:"about,omitzero"`
	Unverified bool   `json:"-"`
	// MadeID says that the sheet has no ids, so that a reading whose date is corrected comes with another id.
	MadeID bool `json:"-"`
}

// DecisionRow links a decision to one piece of evidence, one thing, or both.
type DecisionRow struct {
	Sheet    string `json:"-"`
	Row      int    `json:"-"`
	ID       string `json:"id"`
	Content  string `json:"content,omitzero" max:"32768"`
	About    string `json:"about,omitzero"`
	Evidence string `json:"evidence,omitzero"`
	Requires bool   `json:"-"`
	// MadeContent says that the sheet has no wording, so that Content is only for a decision that has none yet.
	MadeContent bool `json:"-"`
	// OnAllEvidence has the decision supported by every imported reading of its things.
	OnAllEvidence bool `json:"-"`
}

// rowRef is a row of an Import, by its list and its index there. The zero value is no row.
type rowRef struct {
	list  rowList
	index int32
}

type rowList uint8

const (
	thingRows rowList = iota + 1
	flowRows
	evidenceRows
	decisionRows
)

func rowIn(list rowList, index int) rowRef { return rowRef{list, int32(index)} }

// place says where a row was read.
func (in *Import) place(at rowRef) memory.RowError {
	place := memory.RowError{File: memory.DecisionsFile}
	switch i := at.index; at.list {
	case thingRows:
		place = memory.RowError{File: memory.ThingsFile, Sheet: in.Things[i].Sheet, Row: in.Things[i].Row}
	case flowRows:
		place = memory.RowError{File: memory.FlowsFile, Sheet: in.Flows[i].Sheet, Row: in.Flows[i].Row}
	case evidenceRows:
		place = memory.RowError{File: memory.EvidenceFile, Sheet: in.Evidence[i].Sheet, Row: in.Evidence[i].Row}
	case decisionRows:
		place = memory.RowError{File: memory.DecisionsFile, Sheet: in.Decisions[i].Sheet, Row: in.Decisions[i].Row}
	default:
		return place
	}
	place.Row = cmp.Or(place.Row, int(at.index)+1)
	return place
}
