package files

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"stale/memory/calendar"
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
		if !quantity.MatchString(*cell) ||
			date.MatchString(*cell) && strings.Count(*cell, ".") == 2 && !commaNumber.MatchString(*cell) {
			continue
		}
		if !commaNumber.MatchString(*cell) {
			return false
		}
		numbers = append(numbers, cell)
		proven = proven || decimalComma.MatchString(*cell)
	}
	for _, cell := range numbers {
		if proven {
			*cell = figures.ReplaceAllStringFunc(*cell, toPoint.Replace)
		}
	}
	return proven
}

var shortDate = regexp.MustCompile(`^\d{1,2}[-/.]\d{1,2}[-/.]\d{4}$`)

// orderDates acts when exactly one order of day and month fits every date.
func orderDates(cells []*string) (proven bool) {
	var dateCells []*string
	var dates []calendar.Date
	for _, cell := range cells {
		if shortDate.MatchString(*cell) {
			date, _ := calendar.SplitDate(*cell, calendar.AnyMonth)
			dateCells = append(dateCells, cell)
			dates = append(dates, date)
		}
	}
	orders := calendar.CommonOrders(dates, "")
	if len(orders) != 1 {
		return false
	}
	for i, cell := range dateCells {
		*cell = dates[i].Day(orders[0]).Format(time.DateOnly)
	}
	return true
}

var dateName = regexp.MustCompile(`(?i)\b(?:date|deadline|expiry|expires)\b`)

// settleDateSerials rewrites a column of dates that has lost its format, and shows each as a count of days.
func settleDateSerials(name string, rows [][]string, column int) {
	const from2000, to2060 = 36526, 58441
	if !dateName.MatchString(name) {
		return
	}
	for _, row := range rows {
		days, err := strconv.Atoi(cellAt(row, column))
		if err == nil && days >= from2000 && days < to2060 {
			row[column] = time.Date(2000, time.January, 1+days-from2000, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
		}
	}
}
