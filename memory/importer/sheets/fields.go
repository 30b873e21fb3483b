package sheets

import (
	"slices"
	"strings"
	"unicode"

	"stale/memory"
	"stale/memory/lists"
)

// Field is something that an import takes from each row of a sheet.
type Field struct {
	Name string
	// Label names it on a page.
	Label    string
	Required bool
	// Many says that it can be read from several columns.
	Many bool
	// synonyms holds the keys of the headings that it is known by, the likeliest first. loose holds those that are only
	// tried for a sheet of any kind, or for a required field, since a program may send other columns by those names.
	synonyms, loose []string
}

func (f Field) known(synonyms, loose string) Field {
	f.synonyms = append([]string{key(f.Name)}, strings.Fields(synonyms)...)
	f.loose = strings.Fields(loose)
	return f
}

// onlyLoosely is known for a field that no column is taken for by its name alone.
func (f Field) onlyLoosely(synonyms, loose string) Field {
	f.synonyms = strings.Fields(synonyms)
	f.loose = strings.Fields(loose)
	return f
}

const aboutSynonyms = "thing thingid subject batch batchid batchno batchnumber unit item lot"

var (
	fromType = Field{Name: "from_type", Label: "Add unlisted inputs as"}.known("", "")
	toType   = Field{Name: "to_type", Label: "Add unlisted destinations as"}.known("", "")
	toEmail  = Field{Name: "to_email", Label: "Destination's email"}.known("", "customeremail")
)

// Fields lists the fields of each kind of sheet.
var Fields = map[memory.ImportFile][]Field{
	memory.ThingsFile: {
		Field{
			Name:     "id",
			Label:    "Code",
			Required: true,
		}.known(
			"thingid identifier code ref reference itemid",
			"no number nr",
		),
		Field{Name: "type", Label: "Type", Required: true}.known("thingtype kind category", ""),
		Field{
			Name:  "name",
			Label: "Name",
		}.known(
			"label title description",
			"product productname material ingredient company",
		),
		Field{Name: "email", Label: "Email"}.known("emailaddress mail contactemail", ""),
		Field{Name: "from", Label: "Made from", Many: true}.onlyLoosely("madefrom", "from inputs contains contents lotsused"),
		Field{
			Name:  "to",
			Label: "Shipped to",
			Many:  true,
		}.onlyLoosely(
			"shippedto",
			"to soldto deliveredto sentto usedin wentinto",
		),
		fromType,
		toType,
		toEmail,
	},
	memory.FlowsFile: {
		Field{
			Name:     "from",
			Label:    "From",
			Required: true,
			Many:     true,
		}.known(
			"fromid source sourceid input origin",
			"madefrom",
		),
		Field{Name: "to", Label: "To", Required: true, Many: true}.
			known("toid into target targetid output destination", "shippedto soldto deliveredto sentto usedin"),
		fromType,
		toType,
		toEmail,
	},
	memory.EvidenceFile: {
		Field{Name: "id", Label: "Code"}.known(
			"evidenceid evidence recordid readingid testid identifier ref reference",
			"sampleid sampleno samplenumber sample testno labno labref reportno certificateno",
		),
		Field{Name: "source", Label: "Source", Required: true}.known(
			"sourceid instrument device origin lab", "analyser analyzer equipment laboratory method testedby",
		),
		Field{Name: "content", Label: "Result", Required: true, Many: true}.known(
			"text statement description finding result reading", "value results measurement",
		),
		Field{Name: "observed_at", Label: "Date"}.known(
			"observed observedon timestamp datetime dateandtime measuredat testedat testdate date when time",
			"sampledate datetested testedon day",
		),
		Field{Name: "time", Label: "Time, if in its own column"}.onlyLoosely("", "time testtime sampletime timetested"),
		Field{
			Name:  "measures",
			Label: "What it measures",
		}.known(
			"measure measured parameter analyte property test",
			"analysis",
		),
		Field{Name: "about", Label: "About", Many: true}.known(aboutSynonyms, ""),
		Field{Name: "verified", Label: "Verified (yes or no)"}.known("isverified confirmed checked", ""),
		Field{Name: "signed_by", Label: "Signed by (blank is unverified)"}.onlyLoosely("", ""),
	},
	memory.DecisionsFile: {
		Field{Name: "id", Label: "Code", Required: true}.known(
			"decisionid releaseid identifier ref reference", "releaseno releasenumber releaseref",
		),
		Field{Name: "content", Label: "Wording"}.known("text statement description decision", ""),
		Field{Name: "about", Label: "About", Many: true}.known(aboutSynonyms, ""),
		Field{Name: "evidence", Label: "Evidence", Many: true}.known("evidenceid evidenceids basedon dependson restson", ""),
		Field{Name: "required", Label: "Evidence that it requires", Many: true}.onlyLoosely("", "requires requiredevidence"),
		Field{Name: "role", Label: "Role"}.known("linktype relation dependency", ""),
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

// withoutHeadingColons copies a row, and drops the colons if every cell ends in one.
// Among other cells, "Source:" labels a value in a title block, and keeps its colon.
func withoutHeadingColons(row []string) []string {
	if slices.ContainsFunc(row, func(cell string) bool { return cell != "" && !strings.HasSuffix(cell, ":") }) {
		return slices.Clone(row)
	}
	return lists.Map(row, func(cell string) string { return strings.TrimRight(cell, ":") })
}

// headingKeys leaves out a cell that labels a value in a title block.
func headingKeys(row []string) []string {
	return lists.Map(withoutHeadingColons(row), func(heading string) string {
		if strings.HasSuffix(heading, ":") {
			return ""
		}
		return key(heading)
	})
}

// words splits a name or a heading into words of letters alone, in lower case.
func words(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) })
}
