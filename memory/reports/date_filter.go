package reports

import (
	"cmp"
	"time"

	"stale/memory"
	"stale/memory/calendar"
)

// parseDays reads the from and to of a date filter, either of which may be empty. It returns the start of
// the first day and the start of the day after the last, in a zone that is UTC if nil.
func parseDays(from, to string, zone *time.Location) (start, end time.Time, err error) {
	zone = cmp.Or(zone, time.UTC)
	first, _, err := parseDate("from", cmp.Or(from, "0001-01-01"), zone)
	if err != nil {
		return start, end, err
	}
	_, last, err := parseDate("to", cmp.Or(to, "9999-12-31"), zone)
	if err != nil {
		return start, end, err
	}
	if last.Before(first) {
		return start, end, memory.FieldErrorf(
			memory.Invalid, "to", "The last date is before the first. Swap them, or clear one.",
		)
	}
	return first, last.Add(time.Nanosecond), nil
}

// parseDate returns the first and last instants of the date in a field.
func parseDate(field, date string, zone *time.Location) (first, last time.Time, err error) {
	first, last, err = calendar.ParseDay(date, zone)
	if err != nil {
		return first, last, memory.FieldErrorf(memory.Invalid, field, "%.40q is not a date. Write it as 2027-01-31.", date)
	}
	return first, last, nil
}
