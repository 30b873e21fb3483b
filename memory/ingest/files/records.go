package files

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"stale/memory/lists"
)

var (
	digit    = regexp.MustCompile(`\pN`)
	quantity = regexp.MustCompile(
		`^[-+−(]?(?:[A-Z]{3} |[A-Z]{0,2}\p{Sc} ?)?[-+−]?[.,]?\d[\d.,'’ ]*(?:[eE][-+]?\d+)? ?(?:[%kKmM]|\p{Sc}|[A-Z]{3})?[)-]?$`,
	)
	date = regexp.MustCompile(
		`^\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}\b|^\d{1,2}[ -]\pL{3,9}[ -]\d{2,4}$|^\pL{3,9} \d{1,2}, \d{4}$`,
	)
	period = regexp.MustCompile(
		`(?i)^(?:(?:fy|q[1-4]|h[12]|\pL{3,9}) ?)?(?:19|20)\d\d(?:-\d\d(?:-01)?)?$|^(?:q[1-4]|h[12]|fy ?\d\d)$`,
	)
	placeholder = regexp.MustCompile(`(?i)^(?:[-–—.?]+|n/a|null|nan|#[a-z/0]+[!?]|#n/a|#{3,})$`)

	genericValue = regexp.MustCompile(`(?i)^(?:values?|details?|answer)$`)
	valueName    = regexp.MustCompile(
		`(?i)(?:^|[\W_])(?:price|cost|amount|total|fee|rate|balance|budget|discount|qty|quantity|stock|seats|limit|status|state|owner|role|date|due|deadline|version|e-?mail|phone|address|iban|terms|notes?|comments?)(?:$|[\W_])`,
	)

	thingName = regexp.MustCompile(
		`(?i)^(?:(?:product|item|plan|service|project|task|feature|full)(?: name)?|name|title)$`,
	)
	codeName = regexp.MustCompile(
		`(?i)^(?:(?:invoice|order|ticket|contract|issue|po|part)(?: (?:id|no\.?|number|#))?|(?:(?:product|item) )?(?:id|sku|code|key|ref|reference))$`,
	)
	partyName = regexp.MustCompile(
		`(?i)^(?:customer|client|vendor|supplier|company|account|employee|person|team|description)(?: name| id)?$`,
	)
	// ownerName is a party whose own price or quantity a row gives, and tierName a column that grades a price.
	ownerName = regexp.MustCompile(`(?i)^(?:customer|client|vendor|supplier|company|account)(?: name| id)?$`)
	tierName  = regexp.MustCompile(`(?i)\b(?:qty|quantity|units|seats|volume|tier|from|year|term)\b`)
	countName = regexp.MustCompile(`(?i)^(?:|#|no\.?|nr\.?|row|line|index|pos\.?)$`)
)

// How well a column says what a row is about, best first.
const (
	rankThing = iota
	rankCode
	rankParty
	rankText
	rankDate
	rankValue
	rankCount
)

func nameRank(name string) int {
	switch {
	case thingName.MatchString(name):
		return rankThing
	case codeName.MatchString(name):
		return rankCode
	case partyName.MatchString(name):
		return rankParty
	}
	return rankText
}

func columnRank(name string, column int, rows [][]string) int {
	cells := 0
	numbers := 0
	dates := 0
	counts := countName.MatchString(name)
	first, _ := strconv.Atoi(cellAt(rows[0], column))
	for i, row := range rows {
		cell := cellAt(row, column)
		counts = counts && first <= 1 && cell == strconv.Itoa(first+i)
		switch {
		case cell == "" || placeholder.MatchString(cell):
			continue
		case date.MatchString(cell) || period.MatchString(cell):
			dates++
		case quantity.MatchString(cell):
			numbers++
		}
		cells++
	}
	switch rank := nameRank(name); {
	case counts:
		return rankCount
	case rank < rankText:
		return rank
	case column == 0 && dates*2 > cells:
		return rankDate
	case cells == 0 || (numbers+dates)*2 > cells || valueName.MatchString(name):
		return rankValue
	}
	return rankText
}

// records are the rows of a table, under the names of its columns.
type records struct {
	names []string
	rows  [][]string
	ranks []int
	// keys are the columns that can say what a row is about, best first.
	keys []int
	// scope holds those that every row's subject has: its customer, and what is the same in all the rows.
	scope []int
}

func writeRecords(names []string, rows [][]string, out *outline) {
	switch {
	case len(rows)*len("The a of b is c.") > MaxText:
		out.refusal = tooMuchText()
	case len(rows)*len(names) > maxCells:
		out.refusal = tooManyCells(maxCells)
	}
	if out.full() {
		return
	}
	r := records{names: names, rows: rows}
	var values, tiers []int
	for column, name := range names {
		settleDateSerials(name, rows, column)
		r.ranks = append(r.ranks, columnRank(name, column, rows))
		if r.ranks[column] < rankValue {
			r.keys = append(r.keys, column)
		} else {
			values = append(values, column)
		}
		if r.ranks[column] == rankValue && tierName.MatchString(name) {
			tiers = append(tiers, column)
		}
	}
	settleNotation(rows, values)
	if len(r.keys) == 0 {
		r.keys = []int{0}
	}
	slices.SortStableFunc(r.keys, func(a, b int) int { return cmp.Compare(r.ranks[a], r.ranks[b]) })
	if r.ranks[0] != rankCode && r.ranks[0] < rankValue {
		r.fillFirstColumn()
	}
	for _, column := range r.keys[1:] {
		// An invoice's number says which it is, whoever its customer.
		if r.ranks[r.keys[0]] != rankCode && (ownerName.MatchString(names[column]) || r.setsScene(column)) {
			r.scope = append(r.scope, column)
		}
	}
	r.keys = lists.Distinct(append(r.keys, tiers...))
	r.write(out)
}

// fillFirstColumn repeats a first cell in the blank ones under it. A last row of figures alone is left, as it may be
// the totals.
func (r records) fillFirstColumn() {
	for i := 1; i < len(r.rows); i++ {
		row := r.rows[i]
		totals := i == len(r.rows)-1 && i > 1 &&
			!slices.ContainsFunc(present(row), func(cell string) bool { return !isFigure(cell) })
		if row[0] == "" && !totals && !slices.ContainsFunc(row, totalName.MatchString) {
			row[0] = r.rows[i-1][0]
		}
	}
}

var totalName = regexp.MustCompile(`(?i)\b(?:sub)?totals?\b`)

var placeName = regexp.MustCompile(
	`(?i)\b(?:region|country|market|site|store|location|warehouse|branch|project|contract)\b`,
)

// setsScene reports whether a column is the same in every row, and says where or whose they all are. One that merely
// happens to be the same, such as a remark, stands after the rows' names and is no place.
func (r records) setsScene(column int) bool {
	if column > r.keys[0] && !placeName.MatchString(r.names[column]) {
		return false
	}
	first := cellAt(r.rows[0], column)
	return len(r.rows) > 1 && r.ranks[column] <= rankText && first != "" && !placeholder.MatchString(first) &&
		!slices.ContainsFunc(r.rows, func(row []string) bool { return cellAt(row, column) != first })
}

// withScope adds the scope to the columns that name a row, as long as one is left for the row to say something with.
func (r records) withScope(row []string, naming []int) []int {
	for _, column := range r.scope {
		if len(naming) > 0 && len(naming) < min(maxNaming, filled(row)-1) && cellAt(row, column) != "" &&
			!slices.Contains(naming, column) {
			naming = append(slices.Clone(naming), column)
		}
	}
	return naming
}

// maxNaming is how many columns may name a row.
const maxNaming = 4

func (r records) write(out *outline) {
	every := make([]int, len(r.rows))
	for i := range every {
		every[i] = i
	}
	naming := make([][]int, len(r.rows))
	r.tellApart(every, r.keys, nil, naming)

	before := out.size
	begin := true
	entries := map[string]int{}
	for i, row := range r.rows {
		if out.full() {
			return
		}
		if len(naming[i]) > 0 && row[naming[i][0]] == struckOut {
			continue
		}
		naming[i] = r.withScope(row, naming[i])
		subject := r.subject(row, naming[i])
		entries[subject]++
		if entries[subject] > 1 && subject != "" {
			subject = fmt.Sprintf("%s (entry %d)", subject, entries[subject])
		}
		if subject == "" {
			writeLines([][]string{row}, out)
			begin = true
			continue
		}
		for column, value := range row {
			if value != "" && !placeholder.MatchString(value) && r.ranks[column] != rankCount &&
				!slices.Contains(naming[i], column) {
				out.state(statement{subject, cmp.Or(r.names[column], "label"), value}, begin)
				begin = false
			}
		}
	}
	if out.size == before {
		// It gives no value, and yet as a new version of a document it takes the old ones back.
		writeLines(r.rows, out)
	}
}

// tellApart notes for each row the fewest keys that set it apart. Only rows that share a name get
// a longer one, so a row that is added to a list leaves the others' names as they were.
func (r records) tellApart(group, keys, taken []int, naming [][]int) {
	// One column is always left for the row to say something with.
	if len(keys) == 0 || len(taken) > 0 && (len(group) == 1 || len(taken) == min(maxNaming, len(r.names)-1)) {
		for _, row := range group {
			naming[row] = taken
		}
		return
	}
	byValue := map[string][]int{}
	for _, row := range group {
		value := strings.ToLower(cellAt(r.rows[row], keys[0]))
		byValue[value] = append(byValue[value], row)
	}
	for value, rows := range byValue {
		if value == "" || len(byValue) == 1 && len(taken) > 0 {
			r.tellApart(rows, keys[1:], taken, naming)
		} else {
			r.tellApart(rows, keys[1:], append(slices.Clone(taken), keys[0]), naming)
		}
	}
}

var codeSuffix = regexp.MustCompile(`(?i) (?:id|no\.?|number|#)$`)

// subject reads "Widget", "invoice INV-052" or "Widget (region EU)".
func (r records) subject(row []string, columns []int) string {
	var parts []string
	for i, column := range columns {
		part := row[column]
		if i > 0 || r.ranks[column] == rankCode || quantity.MatchString(part) {
			part = strings.TrimSpace(codeSuffix.ReplaceAllString(r.names[column], "") + " " + part)
		}
		parts = append(parts, part)
	}
	if len(parts) <= 1 {
		return strings.Join(parts, "")
	}
	return parts[0] + " (" + strings.Join(parts[1:], ", ") + ")"
}

// IsPlaceholder reports whether a cell only stands in for a value, as a dash, n/a or a formula's error does.
func IsPlaceholder(cell string) bool { return placeholder.MatchString(cell) }
