package calendar

import (
	"cmp"
	"slices"
	"time"
	_ "time/tzdata" // The host may not know the zone that a person names.
)

// Zone looks up a time zone by a name such as Europe/Berlin. The empty name is UTC.
// "Local" is not found, because servers behind one balancer may differ in it.
func Zone(name string) (zone *time.Location, found bool) {
	zone, err := time.LoadLocation(name)
	if err != nil || zone == time.Local {
		return nil, false
	}
	return zone, true
}

// ZoneOrUTC is Zone for a name that was checked when it was stored.
func ZoneOrUTC(name string) *time.Location {
	zone, _ := Zone(name)
	return cmp.Or(zone, time.UTC)
}

// WhenClocksShowed returns each moment at which a zone's clocks read wall, which is given as if in UTC.
// There are two, or none, in the hour of a clock change.
func WhenClocksShowed(wall time.Time, zone *time.Location) (moments []time.Time) {
	for _, nearby := range []time.Time{wall.AddDate(0, 0, -1), wall.AddDate(0, 0, 1)} {
		_, ahead := nearby.In(zone).Zone()
		moment := wall.Add(-time.Duration(ahead) * time.Second).In(zone)
		_, actual := moment.Zone()
		if actual == ahead {
			moments = append(moments, moment)
		}
	}
	return slices.CompactFunc(moments, time.Time.Equal)
}

// dayBounds returns the moments at which a day and the next one start in a zone.
func dayBounds(day time.Time, zone *time.Location) (start, end time.Time) {
	return startOfDay(day, zone), startOfDay(day.AddDate(0, 0, 1), zone)
}

func startOfDay(day time.Time, zone *time.Location) time.Time {
	start := time.Date(day.Year(), day.Month(), day.Day(), 0, 0, 0, 0, zone)
	if start.Day() != day.Day() {
		_, start = start.ZoneBounds() // The clocks skipped midnight.
	}
	return start
}
