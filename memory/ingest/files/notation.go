package files

import (
	"regexp"
	"strings"
	"time"
)

// settleNotation rewrites values that can be read in two ways, where other cells show which is
// meant: "1.250" beside "12,50", or 01/02/2027 beside 25/11/2027. A sentence that stands alone has
// lost that evidence. With none, a value stays as it was typed.
func settleNotation(rows [][]string, columns []int) {
	byColumn := make([][]*string, len(columns))
	var all []*string
	for i, column := range columns {
		for _, row := range rows {
			if cellAt(row, column) != "" {
				byColumn[i] = append(byColumn[i], &row[column])
			}
		}
		all = append(all, byColumn[i]...)
	}
	for _, settle := range []func([]*string) bool{pointDecimals, orderDates} {
		if !settle(all) {
			for _, cells := range byColumn {
				settle(cells)
			}
		}
	}
}

var (
	commaNumber  = regexp.MustCompile(`^\D*(?:\d+|[1-9]\d{0,2}(?:[. ]\d{3})+)(?:,\d+)?\D*$`)
	decimalComma = regexp.MustCompile(`\d,(?:\d{1,2}|\d{4,})\D*$|\d\.\d{3}[.,]\d`)
	figures      = regexp.MustCompile(`\d[\d., ]*\d`)
	toPoint      = strings.NewReplacer(".", "", " ", "", ",", ".")
)

func pointDecimals(cells []*string) (proven bool) {
	var numbers []*string
	for _, cell := range cells {
		if !quantity.MatchString(*cell) || date.MatchString(*cell) && strings.Count(*cell, ".") == 2 && !commaNumber.MatchString(*cell) {
			continue
		}
		if !commaNumber.MatchString(*cell) {
			return false
		}
		numbers, proven = append(numbers, cell), proven || decimalComma.MatchString(*cell)
	}
	for _, cell := range numbers {
		if proven {
			*cell = figures.ReplaceAllStringFunc(*cell, toPoint.Replace)
		}
	}
	return proven
}

var shortDate = regexp.MustCompile(`^(\d{1,2})[-/.](\d{1,2})[-/.](\d{4})$`)

// orderDates acts when exactly one order of day and month fits every date.
func orderDates(cells []*string) (proven bool) {
	var fits []map[*string]string
	for _, layout := range []string{"2/1/2006", "1/2/2006"} {
		days := map[*string]string{}
		for _, cell := range cells {
			if !shortDate.MatchString(*cell) {
				continue
			}
			day, err := time.Parse(layout, shortDate.ReplaceAllString(*cell, "$1/$2/$3"))
			if err != nil {
				days = nil
				break
			}
			days[cell] = day.Format(time.DateOnly)
		}
		if days != nil {
			fits = append(fits, days)
		}
	}
	if len(fits) != 1 {
		return false
	}
	for cell, day := range fits[0] {
		*cell = day
	}
	return true
}
