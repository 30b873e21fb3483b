package importer

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
)

// maxListed bounds each list in an import's report.
const maxListed = 200

// ImportCount counts records, each once however many rows name it.
type ImportCount struct {
	New       int `json:"new"`
	Unchanged int `json:"unchanged"`
	// Revised counts the stored records that are corrected, and the decisions that get a new version.
	Revised int `json:"revised,omitzero"`
	Removed int `json:"removed,omitzero"`
}

// Imported is what an import did, or would do. It serves for an undo too.
type Imported struct {
	DryRun bool `json:"dry_run"`
	// Revision is that of its first ledger entry, if one was written.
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
	// Stale counts the valid nodes that rest on a revised record, and need a recheck.
	Stale int `json:"stale"`
	// Differences holds the first of the places where the rows differ from what is stored. Only update applies them.
	Differences     []Difference `json:"differences"`
	DifferenceCount int          `json:"difference_count"`
	// Basis stands for all the differences. It is set with update.
	Basis string `json:"basis,omitzero"`
	// Warnings says what looks like a mistake, though it can be imported.
	Warnings []string `json:"warnings"`
}

type MissingEvidence struct {
	Row      int    `json:"row"`
	Decision string `json:"decision"`
	Evidence string `json:"evidence"`
	Required bool   `json:"required"`
}

// Difference is one field or link of a record. Stored or New is empty for a link that only the other has.
type Difference struct {
	// Place names the sheet and the row.
	Place  string `json:"place"`
	ID     string `json:"id"`
	Field  string `json:"field"`
	Stored string `json:"stored"`
	New    string `json:"new"`
}

// Added counts the records that are new.
func (i *Imported) Added() int { return i.Things.New + i.Flows.New + i.Evidence.New + i.Decisions.New }

// Changes counts the records that are new, revised or removed.
func (i *Imported) Changes() (count int) {
	for _, kind := range []ImportCount{i.Things, i.Flows, i.Evidence, i.Decisions} {
		count += kind.New + kind.Revised + kind.Removed
	}
	return count
}

// Summary names what changes, as in "2 things, 1 flow, 1 removed flow".
func (i *Imported) Summary() string {
	var parts []string
	add := func(adjective string, count func(ImportCount) int) {
		name := func(kind ImportCount, one, many string) {
			if n := count(kind); n > 0 {
				parts = append(parts, humanize.Comma(int64(n))+" "+adjective+english.PluralWord(n, one, many))
			}
		}
		name(i.Things, "thing", "things")
		name(i.Flows, "flow", "flows")
		name(i.Evidence, "piece of evidence", "pieces of evidence")
		name(i.Decisions, "decision", "decisions")
	}
	add("", func(kind ImportCount) int { return kind.New })
	add("revised ", func(kind ImportCount) int { return kind.Revised })
	add("removed ", func(kind ImportCount) int { return kind.Removed })
	return strings.Join(parts, ", ")
}

// warning counts the cases of one thing that looks like a mistake, and keeps a few to show.
type warning struct {
	count    int
	examples []string
}

const warningExamples = 3

// add calls example only while there is room for another.
func (w *warning) add(example func() string) {
	w.count++
	if w.count <= warningExamples {
		w.examples = append(w.examples, example())
	}
}

// warnings holds all that an import or an undo can warn of.
type warnings struct {
	backward, future, implied, unlinked, absent, overtaken, inUse warning
}

func (w *warnings) sentences() (all []string) {
	add := func(cases warning, one, many, advice string) {
		if cases.count == 0 {
			return
		}
		examples := strings.Join(cases.examples, "; ")
		if cases.count > len(cases.examples) {
			examples += "; …"
		}
		what := english.PluralWord(cases.count, one, many)
		all = append(all, fmt.Sprintf("%s %s: %s. %s", humanize.Comma(int64(cases.count)), what, examples, advice))
	}
	add(w.backward, "flow runs backwards", "flows run backwards",
		"A recall follows a flow only forwards. Unless this is a return or rework, swap the two.")
	add(w.future, "reading is dated in the future", "readings are dated in the future",
		"Such a reading counts as undated. Check the order of day and month, and the time zone.")
	add(w.implied, "thing has no row of its own, and is added", "things have no row of their own, and are added",
		"Check that none is a known one, misspelt.")
	add(
		w.unlinked,
		"reading is left out of the decision on its thing",
		"readings are left out of the decisions on their things",
		"A recall does not weigh such a reading. If the decision rested on it, import the decisions again.",
	)
	add(w.absent, "flow of an earlier import is not in this one", "flows of an earlier import are not in this one",
		"Nothing is removed for that. Remove a wrong flow on its thing's page.")
	add(w.overtaken, "record has changed in another way since, and is left as it is",
		"records have changed in another way since, and are left as they are", "Correct such a record on its own page.")
	add(w.inUse, "thing stays, because other records name it", "things stay, because other records name them",
		"Undo the imports that brought those first, if they should go too.")
	return all
}
