package sheets

import (
	"cmp"
	"slices"
	"strings"

	"stale/memory"
	"stale/memory/lists"
	"stale/memory/recall/policy"
)

// Source says where a field's value comes from: some columns, or else a text.
type Source struct {
	// Columns holds indexes in the table's Headings.
	Columns []int
	// Text is a fixed value. {Heading} in it stands for that column's cell.
	Text string
}

func (s Source) IsSet() bool { return len(s.Columns) > 0 || s.Text != "" }

// mapping holds the source of each field, by its name.
type mapping map[string]Source

func (m mapping) uses(column int) bool {
	for _, source := range m {
		if slices.Contains(source.Columns, column) {
			return true
		}
	}
	return false
}

// guesser works out what a sheet holds from its name and its headings.
type guesser struct {
	packs policy.Packs
	// names holds the sheet's name and then the file's.
	names    []string
	headings []string
	// firstRow is the one below the headings.
	firstRow []string
	// loose allows guesses that could misread a file which was written for the four fixed kinds.
	loose bool
}

var (
	// typeAliases holds other words for the types of the shipped packs.
	typeAliases = map[string]string{
		"delivery": "shipment", "deliveries": "shipment", "dn": "shipment", "despatch": "shipment",
		"dispatch": "shipment", "client": "customer", "production": "batch",
	}
	codeWords = strings.Fields("no nr num number numbers id ids code codes ref note used")
	// shelfLifeWords mark a date that is not the day of a reading.
	shelfLifeWords = strings.Fields("expiry expiration best use sell due")

	kindWords = map[memory.ImportFile][]string{
		memory.ThingsFile:    strings.Fields("thing things"),
		memory.FlowsFile:     strings.Fields("flow flows usage movements"),
		memory.EvidenceFile:  strings.Fields("evidence lab laboratory test tests reading readings results qc checks"),
		memory.DecisionsFile: strings.Fields("decision decisions release releases approvals"),
	}
)

// typeOfWord returns the type of thing that a word names, or nothing.
func (g guesser) typeOfWord(word string) string {
	types := g.packs.Types()
	for _, singular := range []string{word, strings.TrimSuffix(word, "s"), strings.TrimSuffix(word, "es")} {
		if named := cmp.Or(typeAliases[singular], singular); slices.Contains(types, named) {
			return named
		}
	}
	return ""
}

// typeInColumn returns the type of thing whose codes a column holds, by a heading such as "Flour lot no".
func (g guesser) typeInColumn(column int) string {
	heading, _, _ := strings.Cut(g.headings[column], "(")
	parts := slices.DeleteFunc(words(heading), func(word string) bool { return slices.Contains(codeWords, word) })
	// In a file with no headings, "batch" is the first row's type, and the next row has another.
	isValue := column < len(g.firstRow) && slices.Contains(g.packs.Types(), key(g.firstRow[column])) &&
		!strings.ContainsAny(g.firstRow[column], "0123456789")
	if len(parts) == 0 || isValue || strings.ContainsAny(heading, "0123456789") && len(strings.Fields(heading)) == 1 {
		return ""
	}
	return g.typeOfWord(parts[len(parts)-1])
}

// typedColumns returns those that hold codes of things, from left to right.
func (g guesser) typedColumns() (columns []int) {
	for column := range g.headings {
		if g.typeInColumn(column) != "" {
			columns = append(columns, column)
		}
	}
	return columns
}

// typeInName returns the type of thing that the sheet is named for.
func (g guesser) typeInName() string {
	for _, name := range g.names {
		for _, word := range slices.Backward(words(name)) {
			if named := g.typeOfWord(word); named != "" {
				return named
			}
		}
	}
	return ""
}

// kindInName returns nothing for a name that says nothing.
func (g guesser) kindInName() memory.ImportFile {
	for _, name := range g.names {
		for _, kind := range slices.Backward(memory.ImportFiles) {
			if slices.ContainsFunc(words(name), lists.Contains(kindWords[kind])) {
				return kind
			}
		}
		if slices.ContainsFunc(words(name), func(word string) bool { return g.typeOfWord(word) != "" }) {
			return memory.ThingsFile
		}
	}
	return ""
}

// kind returns nothing if neither the headings nor the name tell.
func (g guesser) kind() memory.ImportFile {
	has := func(kind memory.ImportFile, names ...string) bool {
		found := g.bySynonyms(kind)
		return !slices.ContainsFunc(names, func(name string) bool { return !found[name].IsSet() })
	}
	typed := g.typedColumns()
	switch named := g.kindInName(); {
	case has(memory.DecisionsFile, "id", "evidence") && named != memory.EvidenceFile:
		return memory.DecisionsFile
	case has(memory.ThingsFile, "id", "type") && named == memory.DecisionsFile:
		return memory.ThingsFile
	case named != "":
		return named
	case has(memory.ThingsFile, "id", "type"):
		return memory.ThingsFile
	case has(memory.EvidenceFile, "source", "content"):
		return memory.EvidenceFile
	case has(memory.FlowsFile, "from", "to"):
		return memory.FlowsFile
	case slices.Contains(headingKeys(g.headings), "releasedby"):
		return memory.DecisionsFile
	case len(typed) > 0 && typed[0] == 0 && !has(memory.EvidenceFile, "content"):
		return memory.ThingsFile
	default:
		return ""
	}
}

// countKnown counts the headings that mean something in a sheet of a kind, or of any kind if that is not known.
func (g guesser) countKnown(kind memory.ImportFile) (most int) {
	for _, candidate := range memory.ImportFiles {
		if kind != "" && kind != candidate {
			continue
		}
		found := g.bySynonyms(candidate)
		count := len(found)
		if g.loose {
			count += len(slices.DeleteFunc(g.typedColumns(), found.uses))
		}
		most = max(most, count)
	}
	return most
}

func (g guesser) bySynonyms(kind memory.ImportFile) mapping {
	keys := headingKeys(g.headings)
	found := mapping{}
	for _, field := range Fields[kind] {
		synonyms := field.synonyms
		if g.loose || field.Required || field.Name == "id" {
			synonyms = slices.Concat(synonyms, field.loose)
		}
		for _, synonym := range synonyms {
			if column := slices.Index(keys, synonym); column >= 0 && !found.uses(column) {
				found[field.Name] = Source{Columns: []int{column}}
				break
			}
		}
	}
	return found
}

func (g guesser) mapping(kind memory.ImportFile) mapping {
	found := g.bySynonyms(kind)
	switch kind {
	case memory.ThingsFile:
		g.guessThings(found)
	case memory.FlowsFile:
		if typed := g.typedColumns(); len(typed) == 2 && len(found) == 0 {
			slices.SortFunc(typed, func(a, b int) int { return g.packs.Order(g.typeInColumn(a), g.typeInColumn(b)) })
			found["from"] = Source{Columns: typed[:1]}
			found["to"] = Source{Columns: typed[1:]}
		}
	default:
		g.guessAbout(found)
		g.guessDate(found)
	}
	return found
}

// guessDate takes "Time" for the time of day if another heading, such as "Date sampled", names a date.
func (g guesser) guessDate(found mapping) {
	observed := found["observed_at"].Columns
	if !g.loose || observed == nil || key(g.headings[observed[0]]) != "time" {
		return
	}
	for column, heading := range g.headings {
		isOfShelfLife := slices.ContainsFunc(words(heading), lists.Contains(shelfLifeWords))
		if slices.Contains(words(heading), "date") && !isOfShelfLife && !found.uses(column) {
			found["time"] = found["observed_at"]
			found["observed_at"] = Source{Columns: []int{column}}
			return
		}
	}
}

// guessAbout prefers "Lot no" to "Unit", which in a lab log is more often a unit of measure.
func (g guesser) guessAbout(found mapping) {
	typed := slices.DeleteFunc(g.typedColumns(), found.uses)
	about := found["about"].Columns
	if g.loose && len(typed) > 0 && (about == nil || g.typeInColumn(about[0]) == "") {
		found["about"] = Source{Columns: typed[:1]}
	}
}

func (g guesser) guessThings(found mapping) {
	if found["type"].IsSet() && found["id"].IsSet() && !g.loose {
		return
	}
	typed := slices.DeleteFunc(g.typedColumns(), found.uses)
	own := g.typeInName()
	if own == "" && len(typed) > 0 && !found["id"].IsSet() {
		own = g.typeInColumn(typed[0])
	}
	if types := found["type"].Columns; types != nil {
		// A column such as "Type: wholemeal" is about the product, in a sheet that is named for its type of thing.
		isThingType := types[0] >= len(g.firstRow) ||
			slices.Contains(g.packs.Types(), strings.ToLower(keyword(g.firstRow[types[0]])))
		if isThingType || own == "" {
			own = ""
		}
	}
	if own != "" {
		found["type"] = Source{Text: own}
	}
	if at := slices.IndexFunc(typed, func(column int) bool { return g.typeInColumn(column) == own }); at >= 0 {
		// A sheet that has both "Code" and "Customer" gives the name in the second.
		field := "id"
		if found["id"].IsSet() {
			field = "name"
		}
		if !found[field].IsSet() {
			found[field] = Source{Columns: []int{typed[at]}}
		}
	}
	if !found["id"].IsSet() && g.packs.IsRecipient(own) {
		found["id"] = found["name"]
		delete(found, "name")
	}
	if g.loose && own != "" {
		g.guessFlows(found, own, typed)
	}
}

// guessFlows takes each other column of things for the inputs or the destinations, by the order of the pack's types.
func (g guesser) guessFlows(found mapping, own string, typed []int) {
	for _, column := range typed {
		order := g.packs.Order(g.typeInColumn(column), own)
		field := "from"
		if order > 0 {
			field = "to"
		}
		if order != 0 && !found.uses(column) {
			found[field] = Source{Columns: append(found[field].Columns, column)}
		}
	}
	if !g.packs.IsRecipient(own) && found["to"].IsSet() && !found["to_email"].IsSet() {
		found["to_email"] = found["email"]
		delete(found, "email")
	}
	// A row of a delivery note names one product of several.
	if name := found["name"].Columns; own == "shipment" && name != nil && key(g.headings[name[0]]) != "name" {
		delete(found, "name")
	}
}
