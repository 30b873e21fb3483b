package request

import (
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"stale/memory"
	"stale/memory/calendar"
	"stale/views/ui"
)

// Moment reads a parts.MomentField: a date and time on the clocks of a zone.
func Moment(field, value string, zone *time.Location) (time.Time, error) {
	start, _, err := readClock(field, value, zone)
	return start, err
}

// MomentEnd is Moment, but returns the last instant of the minute or the second that was given.
func MomentEnd(field, value string, zone *time.Location) (time.Time, error) {
	start, length, err := readClock(field, value, zone)
	return lastInstant(start, length), err
}

// timeLayout is a way to write a time, and the length of time that it names.
type timeLayout struct {
	layout string
	length time.Duration
}

var (
	clockLayouts = []timeLayout{{"2006-01-02T15:04", time.Minute}, {"2006-01-02T15:04:05", time.Second}}
	asOfLayouts  = []timeLayout{
		{time.DateOnly, 24 * time.Hour}, {"2006-01-02T15:04Z07:00", time.Minute}, {time.RFC3339, time.Second},
	}
)

// lastInstant counts in microseconds, as the ledger does.
func lastInstant(start time.Time, length time.Duration) time.Time {
	return start.Add(length - time.Microsecond)
}

func readClock(field, value string, zone *time.Location) (start time.Time, length time.Duration, err error) {
	for _, clock := range clockLayouts {
		wall, err := time.Parse(clock.layout, value)
		if err != nil {
			continue
		}
		moments := calendar.WhenClocksShowed(wall, zone)
		if len(moments) == 1 {
			return moments[0], clock.length, nil
		}
		return start, 0, memory.FieldErrorf(memory.Invalid, field,
			"%s came twice or never in %s, because the clocks changed. Give a time just before or after the change.",
			wall.Format("15:04 on 2 January 2006"), zone)
	}
	return start, 0, memory.FieldErrorf(memory.Invalid, field,
		"%.40q is not a date and time. Give one such as 2027-01-31T09:30.", value)
}

// PageAsOf reads the as_of in a page's address. Pages show times to the second, so a day in UTC, a minute
// or a second takes in all that happened during it. A revision, or a time with a fraction, is left as it is.
func PageAsOf(asOf memory.AsOf) memory.AsOf {
	if strings.ContainsAny(string(asOf), ".,") {
		return asOf
	}
	for _, written := range asOfLayouts {
		start, err := time.Parse(written.layout, string(asOf))
		if err == nil {
			return memory.AsOf(lastInstant(start, written.length).UTC().Format(time.RFC3339Nano))
		}
	}
	return asOf
}

// Zone returns the time zone in which a page's dates and times are read. That is the workspace's, unless the address
// or the form names another, as a link that was saved under an earlier setting does.
func Zone(c echo.Context) (*time.Location, error) {
	if named := c.FormValue("zone"); named != "" {
		return memory.FindZone("zone", named)
	}
	return ui.Zone(c.Request().Context()), nil
}
