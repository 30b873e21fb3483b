package memory

import (
	"cmp"
	"fmt"

	"stale/memory/lists"
)

// ImportFile is one of the four kinds of sheet in an import.
type ImportFile string

const (
	ThingsFile    ImportFile = "things"
	FlowsFile     ImportFile = "flows"
	EvidenceFile  ImportFile = "evidence"
	DecisionsFile ImportFile = "decisions"
	// AnyFile is a file whose sheets may each be of any kind.
	AnyFile ImportFile = "file"
)

// ImportFiles lists them in the order in which each may refer to those before it.
var ImportFiles = []ImportFile{ThingsFile, FlowsFile, EvidenceFile, DecisionsFile}

func (ImportFile) Values() []string { return lists.Strings(ImportFiles...) }

// RowError is what is wrong with one row of a file. Row is zero when it is about the whole file.
type RowError struct {
	File ImportFile `json:"file"`
	// Sheet is set unless the file was sent as one of ImportFiles.
	Sheet   string `json:"sheet,omitzero"`
	Row     int    `json:"row,omitzero"`
	Column  string `json:"column,omitzero"`
	Message string `json:"error"`
}

// Place names the sheet, and the row if there is one.
func (e RowError) Place() string {
	sheet := cmp.Or(e.Sheet, string(e.File))
	if e.Row == 0 {
		return sheet
	}
	return fmt.Sprint(sheet, ", row ", e.Row)
}
