package calendar_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/memory/calendar"
)

func TestADayHasTheSameBoundsWhetherItIsStoredOrAskedFor(t *testing.T) {
	for _, c := range []struct{ zone, day, first, next string }{
		{"UTC", "2026-03-11", "2026-03-11T00:00:00Z", "2026-03-12T00:00:00Z"},
		{"Europe/London", "2026-03-29", "2026-03-29T00:00:00Z", "2026-03-29T23:00:00Z"},
		// Chile's clocks skip the midnight between these two days.
		{"America/Santiago", "2026-09-05", "2026-09-05T04:00:00Z", "2026-09-06T04:00:00Z"},
		{"America/Santiago", "2026-09-06", "2026-09-06T04:00:00Z", "2026-09-07T03:00:00Z"},
	} {
		zone, found := calendar.Zone(c.zone)
		require.True(t, found)
		first, last, err := calendar.ParseDay(c.day, zone)
		require.NoError(t, err)
		assert.Equal(t, c.first, first.UTC().Format(time.RFC3339Nano), c)
		assert.Equal(t, c.next, last.Add(time.Nanosecond).UTC().Format(time.RFC3339Nano), c)

		day, err := time.Parse(time.DateOnly, c.day)
		require.NoError(t, err)
		storedFirst, storedLast, err := calendar.ParsePeriod(calendar.StoredDay(day, zone))
		require.NoError(t, err)
		assert.Equal(t, first.UTC(), storedFirst, c)
		assert.Equal(t, last.UTC(), storedLast, c)
	}
}

func TestTheServersOwnZoneCannotBeNamed(t *testing.T) {
	_, found := calendar.Zone("Local")
	assert.False(t, found)
}

func TestOneDateSettlesTheOrderOfTheOthers(t *testing.T) {
	common := func(texts ...string) []calendar.Order {
		var dates []calendar.Date
		for _, text := range texts {
			date, ok := calendar.SplitDate(text, calendar.AnyMonth)
			require.True(t, ok, text)
			dates = append(dates, date)
		}
		return calendar.CommonOrders(dates, "")
	}
	assert.Equal(t, []calendar.Order{calendar.DayFirst, calendar.MonthFirst}, common("03/04/2026"))
	assert.Equal(t, []calendar.Order{calendar.DayFirst}, common("03/04/2026", "25/03/2026"))
	assert.Equal(t, []calendar.Order{calendar.DayFirst, calendar.YearFirst}, common("25-03-26"))
	assert.Empty(t, common("25/03/2026", "03/25/2026"))
}

func TestProseKnowsFewerMonthNamesThanACell(t *testing.T) {
	for _, word := range []string{"march", "mar"} {
		assert.Equal(t, 3, calendar.EnglishMonth(word), word)
	}
	for _, word := range []string{"marc", "mars", "märz"} {
		assert.Zero(t, calendar.EnglishMonth(word), word)
		assert.Equal(t, 3, calendar.AnyMonth(word), word)
	}
}
