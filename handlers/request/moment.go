package request

import (
	"time"

	"stale/memory"
	"stale/memory/calendar"
)

// Moment reads a parts.MomentField: a date and time on the clocks of a zone, which is UTC if empty.
func Moment(field, value, zone string) (time.Time, error) {
	location, err := Zone(field, zone)
	if err != nil {
		return time.Time{}, err
	}
	for _, layout := range []string{"2006-01-02T15:04", "2006-01-02T15:04:05"} {
		wall, err := time.Parse(layout, value)
		if err != nil {
			continue
		}
		if moments := calendar.WhenClocksShowed(wall, location); len(moments) == 1 {
			return moments[0], nil
		}
		return time.Time{}, memory.FieldErrorf(memory.Invalid, field, "%s came twice or never in %s, because the clocks changed. Give a time just before or after the change.",
			wall.Format("15:04 on 2 January 2006"), location)
	}
	return time.Time{}, memory.FieldErrorf(memory.Invalid, field, "%.40q is not a date and time. Give one such as 2027-01-31T09:30.", value)
}

// Zone looks up the time zone that a browser named for a field.
func Zone(field, name string) (*time.Location, error) {
	location, found := calendar.Zone(name)
	if !found {
		return nil, memory.FieldErrorf(memory.Invalid, field, "Stale does not know the time zone %.60q. Set your browser to another, such as UTC.", name)
	}
	return location, nil
}
