package sheets

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"stale/memory"
)

// DateOrder is the order of day, month and year in a date that is all numbers.
type DateOrder string

const (
	DayFirst   DateOrder = "dmy"
	MonthFirst DateOrder = "mdy"
	YearFirst  DateOrder = "ymd"
)

var dateOrders = []DateOrder{DayFirst, MonthFirst, YearFirst}

func (DateOrder) Values() []string {
	return []string{string(DayFirst), string(MonthFirst), string(YearFirst)}
}

func (o DateOrder) Words() string {
	return map[DateOrder]string{DayFirst: "Day first", MonthFirst: "Month first", YearFirst: "Year first"}[o]
}

// Dates is how the column of dates is read.
type Dates struct {
	// Order is empty while it is in doubt, or if no date needs it.
	Order DateOrder
	// Example, in row Row, is a date that depends on the order.
	Example string
	Row     int
	// Readings gives the day that Example is in each order that the column allows. It is empty if the column settles the order.
	Readings []DateReading
	// Mixed says that no one order fits every date.
	Mixed bool
	// Zoneless says that some date or time names no zone.
	Zoneless bool

	zone     *time.Location
	from1904 bool
}

type DateReading struct {
	Order DateOrder
	// Day is zero if the example is no date in this order.
	Day time.Time
}

const observedAtColumn = 3

// surveyDates looks through the whole column for a date that settles the order.
func surveyDates(t *Table, order DateOrder, zone *time.Location) Dates {
	d := Dates{Order: order, zone: cmp.Or(zone, time.UTC), from1904: t.sheet.From1904}
	var open []spelling
	var rows []int
	possible := slices.Clone(dateOrders)
	for record := range t.records(&memory.RowErrors{}) {
		s, err := parseSpelling(optional(record.cells[observedAtColumn]), d.from1904)
		if err != nil {
			continue
		}
		d.Zoneless = d.Zoneless || s.zone == ""
		if fitting := s.orders(order); len(fitting) > 0 {
			open, rows = append(open, s), append(rows, record.number)
			possible = slices.DeleteFunc(possible, func(o DateOrder) bool { return !slices.Contains(fitting, o) })
		}
	}
	if len(open) == 0 {
		return d
	}
	if d.Mixed = len(possible) == 0; d.Mixed {
		possible = []DateOrder{DayFirst, MonthFirst}
	}
	doubtful := slices.IndexFunc(open, func(s spelling) bool {
		return slices.ContainsFunc(possible, func(o DateOrder) bool { return !s.day(o).Equal(s.day(possible[0])) })
	})
	d.Example, d.Row = open[max(doubtful, 0)].date, rows[max(doubtful, 0)]
	if doubtful < 0 && (order == "" || slices.Contains(possible, order)) {
		d.Order = cmp.Or(order, possible[0])
		return d
	}
	for _, o := range dateOrders {
		if o == order || slices.Contains(possible, o) {
			d.Readings = append(d.Readings, DateReading{o, open[max(doubtful, 0)].day(o)})
		}
	}
	return d
}

// question refuses to go on while the order is in doubt.
func (d Dates) question() error {
	if d.Order != "" || len(d.Readings) == 0 {
		return nil
	}
	if d.Mixed {
		return memory.FieldErrorf(memory.Invalid, "date_order", "Nothing was imported. In evidence, some dates have the day first and others the month, starting with %s in row %d. "+
			"Write them all one way, or set date_order to dmy or mdy to list the rows that differ.", d.Example, d.Row)
	}
	var days, orders []string
	for _, reading := range d.Readings {
		days = append(days, reading.Day.Format("2 January 2006"))
		orders = append(orders, fmt.Sprintf("%s (%s)", reading.Order, strings.ToLower(reading.Order.Words())))
	}
	return memory.FieldErrorf(memory.Invalid, "date_order", "Nothing was imported. In evidence, row %d: the date %s is ambiguous. It could be %s, and no other row settles it. Set date_order to %s.",
		d.Row, d.Example, strings.Join(days, " or "), strings.Join(orders, " or "))
}

// read spells a cell as memory stores it.
func (d Dates) read(cell string) (string, error) {
	if cell = optional(cell); cell == "" {
		return "", nil
	}
	s, err := parseSpelling(cell, d.from1904)
	if err != nil {
		return "", err
	}
	day := s.day(d.Order)
	switch {
	case day.IsZero() && len(s.orders(d.Order)) > 0:
		return "", dateError("is not a date when read " + strings.ToLower(d.Order.Words()) + ". Correct it, or choose another order.")
	case day.IsZero():
		return "", errNoDate
	case !s.timed:
		return memory.StoredDay(day, d.zone), nil
	}
	moment, err := s.instant(day.Add(s.clock), d.zone)
	if err != nil {
		return "", err
	}
	return moment.UTC().Format(time.RFC3339Nano), nil
}
