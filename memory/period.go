package memory

import (
	"errors"
	"slices"
	"strings"
	"time"
)

// StoredDay spells a calendar day in a zone as ObservedAt holds it. A day in UTC is its date. Any other is
// its start and the next day's with a slash between, since a day on which the clocks change is not 24 hours long.
func StoredDay(day time.Time, zone *time.Location) string {
	next := day.AddDate(0, 0, 1)
	start, end := startIn(day, zone), startIn(next, zone)
	if start.Equal(day) && end.Equal(next) {
		return day.Format(time.DateOnly)
	}
	return start.Format(time.RFC3339) + "/" + end.Format(time.RFC3339)
}

// WhenClocksShowed returns each moment at which a zone's clocks read wall, which is given as if in UTC.
// There are two, or none, in the hour of a clock change.
func WhenClocksShowed(wall time.Time, zone *time.Location) (moments []time.Time) {
	for _, nearby := range []time.Time{wall.AddDate(0, 0, -1), wall.AddDate(0, 0, 1)} {
		_, ahead := nearby.In(zone).Zone()
		moment := wall.Add(-time.Duration(ahead) * time.Second).In(zone)
		if _, actual := moment.Zone(); actual == ahead {
			moments = append(moments, moment)
		}
	}
	return slices.CompactFunc(moments, time.Time.Equal)
}

func startIn(day time.Time, zone *time.Location) time.Time {
	start := time.Date(day.Year(), day.Month(), day.Day(), 0, 0, 0, 0, zone)
	if start.Day() != day.Day() {
		_, start = start.ZoneBounds() // The clocks skipped midnight.
	}
	return start
}

// parsePeriod returns the first and last instants of a stored ObservedAt, in UTC.
func parsePeriod(text string) (first, last time.Time, err error) {
	start, end, zoned := strings.Cut(text, "/")
	if !zoned {
		return parseDayOrTime(text)
	}
	if first, err = time.Parse(time.RFC3339, start); err == nil {
		last, err = time.Parse(time.RFC3339, end)
	}
	if err == nil && !first.Before(last) {
		err = errors.New("the period is empty")
	}
	return first.UTC(), last.UTC().Add(-time.Nanosecond), err
}

// parseDayOrTime returns the first and last instants of a date, in UTC, or a time twice.
func parseDayOrTime(text string) (first, last time.Time, err error) {
	if len(text) == len(time.DateOnly) {
		first, err = time.Parse(time.DateOnly, text)
		return first, first.AddDate(0, 0, 1).Add(-time.Nanosecond), err
	}
	first, err = time.Parse(time.RFC3339Nano, text)
	return first, first, err
}
