package memory

import "stale/memory/lists"

// ImportFile is one of the four tables of an import.
type ImportFile string

const (
	ThingsFile    ImportFile = "things"
	FlowsFile     ImportFile = "flows"
	EvidenceFile  ImportFile = "evidence"
	DecisionsFile ImportFile = "decisions"
)

// ImportFiles lists them in the order in which each may refer to those before it.
var ImportFiles = []ImportFile{ThingsFile, FlowsFile, EvidenceFile, DecisionsFile}

func (ImportFile) Values() []string { return lists.Strings(ImportFiles...) }

// RowError is what is wrong with one row of a file. Row is zero when it is about the whole file.
type RowError struct {
	File    ImportFile `json:"file"`
	Row     int        `json:"row,omitzero"`
	Column  string     `json:"column,omitzero"`
	Message string     `json:"error"`
}
