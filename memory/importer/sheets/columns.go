package sheets

import (
	"slices"
	"strings"
	"unicode"

	"stale/memory"
	"stale/memory/lists"
)

// Column is one that an import knows.
type Column struct {
	Name     string
	Required bool
	// synonyms holds the keys of the other headings that it is known by, the likeliest first.
	synonyms []string
}

func column(name string, required bool, synonyms string) Column {
	return Column{name, required, append([]string{key(name)}, strings.Fields(synonyms)...)}
}

const aboutSynonyms = "thing thingid subject batch batchid batchno batchnumber unit item lot"

// Columns lists each file's columns.
var Columns = map[memory.ImportFile][]Column{
	memory.ThingsFile: {
		column("id", true, "thingid identifier code ref reference itemid"),
		column("type", true, "thingtype kind category"),
		column("name", false, "label title description"),
		column("email", false, "emailaddress mail contactemail"),
	},
	memory.FlowsFile: {
		column("from", true, "fromid source sourceid input origin"),
		column("to", true, "toid into target targetid output destination"),
	},
	memory.EvidenceFile: {
		column("id", true, "evidenceid evidence recordid readingid testid identifier ref reference"),
		column("source", true, "sourceid instrument device origin lab"),
		column("content", true, "text statement description finding result reading"),
		column(
			"observed_at", false,
			"observed observedon timestamp datetime dateandtime measuredat testedat testdate date when time",
		),
		column("measures", false, "measure measured parameter analyte property test"),
		column("about", false, aboutSynonyms),
		column("verified", false, "isverified confirmed checked"),
	},
	memory.DecisionsFile: {
		column("id", true, "decisionid releaseid identifier ref reference"),
		column("content", false, "text statement description decision"),
		column("about", false, aboutSynonyms),
		column("evidence", true, "evidenceid evidenceids basedon dependson restson"),
		column("role", false, "linktype relation dependency"),
	},
}

// key spells a heading without its letter case, spacing, punctuation or a remark in brackets.
func key(heading string) string {
	const longest = 200
	heading = heading[:min(len(heading), longest)]
	if at := strings.IndexAny(heading, "(["); at > 0 {
		heading = heading[:at]
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, heading)
}

const unmapped = -1

// withoutHeadingColons copies a row, and drops the colons if every cell ends in one.
// Among other cells, "Source:" labels a value in a title block, and keeps its colon.
func withoutHeadingColons(row []string) []string {
	if slices.ContainsFunc(row, func(cell string) bool { return cell != "" && !strings.HasSuffix(cell, ":") }) {
		return slices.Clone(row)
	}
	return lists.Map(row, func(cell string) string { return strings.TrimRight(cell, ":") })
}

// guessColumns returns the place of each column in a row of headings, and how many it found.
func guessColumns(columns []Column, row []string) (places []int, found int) {
	keys := make([]string, len(row))
	for i, heading := range withoutHeadingColons(row) {
		if !strings.HasSuffix(heading, ":") {
			keys[i] = key(heading)
		}
	}
	places = slices.Repeat([]int{unmapped}, len(columns))
	for i, column := range columns {
		for _, synonym := range column.synonyms {
			places[i] = slices.Index(keys, synonym)
			if places[i] != unmapped {
				found++
				break
			}
		}
	}
	return places, found
}
