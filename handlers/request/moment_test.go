package request

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"stale/memory"
	"stale/memory/calendar"
)

func TestAMomentInAClockChangeIsNotGuessed(t *testing.T) {
	for value, want := range map[string]string{
		"2026-10-25T01:59": "2026-10-24T23:59:00Z", "2026-10-25T03:00": "2026-10-25T02:00:00Z",
		"2026-03-29T01:59:59": "2026-03-29T00:59:59Z", "2026-03-29T03:00": "2026-03-29T01:00:00Z",
	} {
		moment, err := Moment("from", value, calendar.ZoneOrUTC("Europe/Berlin"))
		require.NoError(t, err)
		require.Equal(t, want, moment.UTC().Format(time.RFC3339))
	}
	for _, value := range []string{"2026-10-25T02:00", "2026-10-25T02:59:59", "2026-03-29T02:30"} {
		_, err := Moment("from", value, calendar.ZoneOrUTC("Europe/Berlin"))
		require.ErrorContains(t, err, "came twice or never in Europe/Berlin", value)
		_, err = Moment("from", value, time.UTC)
		require.NoError(t, err)
	}
}

func TestAPageAsOfATimeTakesInAllOfIt(t *testing.T) {
	for given, want := range map[memory.AsOf]memory.AsOf{
		"2027-01-31":             "2027-01-31T23:59:59.999999Z",
		"2027-01-31T09:30+09:00": "2027-01-31T00:30:59.999999Z",
		"2027-01-31T09:30:15Z":   "2027-01-31T09:30:15.999999Z",
		"2027-01-31T09:30:15.0Z": "2027-01-31T09:30:15.0Z",
		"42":                     "42",
		"soon":                   "soon",
		"":                       "",
	} {
		require.Equal(t, want, PageAsOf(given))
		require.Equal(t, want, PageAsOf(want), "a link that carries it stays at the same moment")
	}
}
