package sheets

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"

	"stale/memory"
	"stale/memory/calendar"
	"stale/memory/importer"
)

// Dates is how the column of dates is read.
type Dates struct {
	// Order is empty while it is in doubt, or if no date needs it.
	Order calendar.Order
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
	Order calendar.Order
	// Day is zero if the example is no date in this order.
	Day time.Time
}

// surveyDates looks through the whole column for a date that settles the order.
// Failing that, the order that was remembered for the sheet applies.
func surveyDates(t *Table, chosen calendar.Order, zone *time.Location) Dates {
	d := Dates{Order: chosen, zone: zone, from1904: t.sheet.From1904}
	values := newRowValues(t)
	var unordered []calendar.Date
	var rows []int
	for number, row := range t.dataRows(&importer.RowErrors{}) {
		values.row = row
		written, err := d.parse(values.one("observed_at"), values.one("time"))
		if err != nil {
			continue
		}
		d.Zoneless = d.Zoneless || written.Zone == ""
		if len(written.Orders(chosen)) > 0 {
			unordered = append(unordered, written.Date)
			rows = append(rows, number)
		}
	}
	if len(unordered) == 0 {
		return d
	}

	possible := calendar.CommonOrders(unordered, chosen)
	d.Mixed = len(possible) == 0
	if d.Mixed {
		possible = []calendar.Order{calendar.DayFirst, calendar.MonthFirst}
	}
	doubtful := slices.IndexFunc(unordered, func(date calendar.Date) bool {
		day := date.Day(possible[0])
		return slices.ContainsFunc(possible, func(order calendar.Order) bool { return !date.Day(order).Equal(day) })
	})
	example := max(doubtful, 0)
	d.Example = unordered[example].Text
	d.Row = rows[example]
	if doubtful < 0 && (chosen == "" || slices.Contains(possible, chosen)) {
		d.Order = cmp.Or(chosen, possible[0])
		return d
	}
	if chosen == "" && !d.Mixed && t.Remembered && slices.Contains(possible, t.remembered.DateOrder) {
		d.Order = t.remembered.DateOrder
	}
	for _, order := range calendar.Orders {
		if order == chosen || slices.Contains(possible, order) {
			d.Readings = append(d.Readings, DateReading{order, unordered[example].Day(order)})
		}
	}
	return d
}

func (d Dates) fromDayNumber(days float64) (time.Time, error) {
	return excelize.ExcelDateToTime(days, d.from1904)
}

// question refuses to go on while the order is in doubt.
func (d Dates) question(sheet string) error {
	if d.Order != "" || len(d.Readings) == 0 {
		return nil
	}
	if d.Mixed {
		return memory.FieldErrorf(
			memory.Invalid,
			"date_order",
			"Nothing was imported. In %s, some dates have the day first and others the month, starting with %s in row %d. "+
				"Write them all one way, or set date_order to dmy or mdy to list the rows that differ.",
			sheet, d.Example, d.Row,
		)
	}
	var days, orders []string
	for _, reading := range d.Readings {
		days = append(days, reading.Day.Format("2 January 2006"))
		orders = append(orders, fmt.Sprintf("%s (%s)", reading.Order, strings.ToLower(reading.Order.Words())))
	}
	return memory.FieldErrorf(
		memory.Invalid,
		"date_order",
		"Nothing was imported. In %s, row %d: the date %s is ambiguous. "+
			"It could be %s, and no other row settles it. Set date_order to %s.",
		sheet, d.Row,
		d.Example,
		strings.Join(days, " or "),
		strings.Join(orders, " or "),
	)
}

// parse reads a date, and the time of day from another column if there is one.
func (d Dates) parse(date, clock string) (calendar.Written, error) {
	written, err := calendar.Parse(optional(date), d.fromDayNumber)
	if err != nil || optional(clock) == "" {
		return written, err
	}
	return written.WithTime(clock)
}

// read returns a date as it is stored, and as the clock showed it.
func (d Dates) read(date, clock string) (stored, wall string, err error) {
	if optional(date) == "" {
		return "", "", nil
	}
	written, err := d.parse(date, clock)
	if err != nil {
		return "", "", err
	}
	stored, err = written.Stored(d.Order, d.zone)
	return stored, written.Wall(d.Order), err
}
