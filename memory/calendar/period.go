package calendar

import (
	"errors"
	"strings"
	"time"
)

// StoredDay spells a calendar day in a zone as the ledger holds it. A day in UTC is its date. Any other is
// its start and the next day's with a slash between, since a day on which the clocks change is not 24 hours long.
func StoredDay(day time.Time, zone *time.Location) string {
	start, end := dayBounds(day, zone)
	if start.Equal(day) && end.Equal(day.AddDate(0, 0, 1)) {
		return day.Format(time.DateOnly)
	}
	return start.Format(time.RFC3339) + "/" + end.Format(time.RFC3339)
}

// ParsePeriod returns the first and last instants of a StoredDay, or a time in RFC 3339 twice.
func ParsePeriod(text string) (first, last time.Time, err error) {
	startText, endText, zoned := strings.Cut(text, "/")
	if !zoned {
		return ParseDayOrTime(text, time.UTC)
	}
	start, startErr := time.Parse(time.RFC3339, startText)
	end, endErr := time.Parse(time.RFC3339, endText)
	if err := errors.Join(startErr, endErr); err != nil {
		return time.Time{}, time.Time{}, err
	}
	if !start.Before(end) {
		return time.Time{}, time.Time{}, errors.New("the period is empty")
	}
	return start.UTC(), end.UTC().Add(-time.Nanosecond), nil
}

// ParseDayOrTime returns the first and last instants of a date in a zone, or a time in RFC 3339 twice.
func ParseDayOrTime(text string, zone *time.Location) (first, last time.Time, err error) {
	if len(text) != len(time.DateOnly) {
		moment, err := time.Parse(time.RFC3339Nano, text)
		return moment, moment, err
	}
	return ParseDay(text, zone)
}

// ParseDay returns the first and last instants of a date such as 2027-01-31 in a zone.
func ParseDay(text string, zone *time.Location) (first, last time.Time, err error) {
	day, err := time.Parse(time.DateOnly, text)
	if err != nil {
		return time.Time{}, time.Time{}, err
	}
	start, end := dayBounds(day, zone)
	return start, end.Add(-time.Nanosecond), nil
}
