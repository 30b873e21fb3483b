package sheets_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/memory"
	"stale/memory/calendar"
	"stale/memory/importer"
	"stale/memory/importer/sheets"
)

// readDates reads a column of dates, and returns the first.
func readDates(t testing.TB, choices sheets.Choices, cells ...string) (string, error) {
	t.Helper()
	var file strings.Builder
	file.WriteString("id\tsource\tcontent\tobserved_at\n")
	for _, cell := range cells {
		file.WriteString("e\tlab\tDry\t" + cell + "\n")
	}
	rows, err := read(t, memory.EvidenceFile, file.String(), choices)
	if err != nil {
		return "", err
	}
	return rows.Evidence[0].ObservedAt, nil
}

var spellings = map[string][]string{
	"":           {"", "n/a", "-"},
	"2026-03-03": {"03/03/2026"},
	"2026-03-25": {
		"2026-03-25",
		"2026/3/25",
		"20260325",
		"25/03/2026",
		"3/25/26",
		"25.03.26",
		"25. 3. 2026",
		"25-Mar-26",
		"25 MARCH 2026",
		"Wednesday, March 25th, 2026",
		"25. März 2026",
		"25 de marzo de 2026",
		"2026年3月25日",
		"46106",
	},
	"2026-03-25T14:30:00Z": {
		"2026-03-25T14:30:00Z",
		"2026-03-25 14:30",
		"2026-03-25T16:30+02:00",
		"2026-03-25 15:30:00 +0100 CET",
		"2026-03-25 14:30:00.000+00",
		"3/25/2026 2:30 PM",
		"Mar 25, 2026 at 9:30\u202fa.m. UTC-5",
		"Wed, 25 Mar 2026 14:30:00 GMT",
		"25.03.2026, 14.30",
		"20260325T143000Z",
		"46106.6041666667",
		"46106,6041666667",
		"1774449000",
		"1774449000000",
	},
	"2026-03-25T00:05:00Z": {"25 Mar 2026 12:05 am"},
	"2026-03-25T12:00:00Z": {"25 Mar 2026 12pm"},
}

func TestDateSpellings(t *testing.T) {
	t.Parallel()
	for want, cells := range spellings {
		for _, cell := range cells {
			got, err := readDates(t, sheets.Choices{}, cell)
			require.NoError(t, err, cell)
			assert.Equal(t, want, got, cell)
		}
	}
	for _, cell := range []string{"yesterday", "2026-02-30", "31/31/2026", "March 2026", "25 March", "2026-03-25 25:00", "12", "14:30", "25 jui 2026", "########", "2026-03-25 14:30 IST"} {
		_, err := readDates(t, sheets.Choices{}, cell)
		require.ErrorContains(t, err, "In evidence, row 2: \""+cell)
	}
}

func TestAnAmbiguousDateIsAskedAbout(t *testing.T) {
	t.Parallel()
	for _, cells := range [][]string{
		{"03/04/2026"}, {"03.04.2026 09:30"}, {"3-4-26"}, {"25-03-26"}, {"03/03/2026", "03/04/2026"}, {"03/04/2026", "2026-03-25", "25 March 2026"},
		{"03/04/2026", "31/31/2026"}, {"03/04/2026", "25/03/2026", "03/25/2026"},
	} {
		_, err := readDates(t, sheets.Choices{}, cells...)
		require.Error(t, err, cells)
		assert.Equal(t, "date_order", memory.AsError(err).Details.Field, cells)
	}
	assert.Equal(t, "2026-04-03", must(readDates(t, sheets.Choices{}, "03/04/2026", "25/03/2026")))
	assert.Equal(t, "2026-03-04", must(readDates(t, sheets.Choices{}, "03/04/2026", "03/25/2026")))
	for order, want := range map[calendar.Order]string{calendar.DayFirst: "2005-04-03", calendar.MonthFirst: "2005-03-04", calendar.YearFirst: "2003-04-05"} {
		assert.Equal(t, want, must(readDates(t, sheets.Choices{DateOrder: order}, "03/04/05")))
	}
	_, err := readDates(t, sheets.Choices{DateOrder: calendar.MonthFirst}, "03/04/2026", "25/03/2026")
	require.ErrorContains(t, err, `row 3: "25/03/2026" is not a date when read month first`)
}

func TestTimesAreReadInTheChosenZone(t *testing.T) {
	t.Parallel()
	berlin := sheets.Choices{TimeZone: "Europe/Berlin"}
	for cell, want := range map[string]string{
		"2026-01-05 00:30": "2026-01-04T23:30:00Z", "2026-07-05 09:30": "2026-07-05T07:30:00Z", "2026-07-05 09:30Z": "2026-07-05T09:30:00Z",
		"2026-10-25 02:30 CET": "2026-10-25T01:30:00Z", "2026-10-25 03:00": "2026-10-25T02:00:00Z",
	} {
		assert.Equal(t, want, must(readDates(t, berlin, cell)), cell)
	}
	for _, cell := range []string{"2026-10-25 02:30", "2026-03-29 02:30"} {
		_, err := readDates(t, berlin, cell)
		require.ErrorContains(t, err, "came twice or never")
	}
}

func TestADateIsItsWholeDayInTheChosenZone(t *testing.T) {
	t.Parallel()
	for _, c := range [][3]string{
		{"UTC", "2026-03-11", "2026-03-11"},
		{"Europe/London", "2026-03-11", "2026-03-11"},
		{"Europe/London", "2026-03-29", "2026-03-29T00:00:00Z/2026-03-30T00:00:00+01:00"},
		{"America/Los_Angeles", "11 March 2026", "2026-03-11T00:00:00-07:00/2026-03-12T00:00:00-07:00"},
		{"America/Los_Angeles", "2026-11-01", "2026-11-01T00:00:00-07:00/2026-11-02T00:00:00-08:00"},
		{"America/Sao_Paulo", "2018-11-04", "2018-11-04T01:00:00-02:00/2018-11-05T00:00:00-02:00"},
	} {
		assert.Equal(t, c[2], must(readDates(t, sheets.Choices{TimeZone: c[0]}, c[1])), c)
	}
	for cell, offered := range map[string]bool{"2026-03-11": true, "2026-03-11 09:30": true, "2026-03-11 09:30Z": false, "1774449000": false, "": false} {
		file := importer.UploadedFile{
			File: memory.EvidenceFile,
			Data: []byte("id,source,content,observed_at\ne,lab,Dry," + cell),
		}
		assert.Equal(
			t,
			offered,
			must(sheets.Read(t.Context(), []importer.UploadedFile{file}, sheets.Choices{}, shipped)).Tables[0].Dates.Zoneless,
			cell,
		)
	}
}

// FuzzDates holds that a date which is read without a question is the same day in any order that it fits.
func FuzzDates(f *testing.F) {
	for _, cells := range spellings {
		for _, cell := range cells {
			f.Add(cell)
		}
	}
	f.Fuzz(func(t *testing.T, cell string) {
		stored, err := readDates(t, sheets.Choices{}, cell)
		if err != nil || stored == "" {
			return
		}
		_, err = time.Parse(time.DateOnly, stored[:min(len(stored), len(time.DateOnly))])
		require.NoError(t, err)
		for _, order := range []calendar.Order{calendar.DayFirst, calendar.MonthFirst} {
			if told, err := readDates(t, sheets.Choices{DateOrder: order}, cell); err == nil {
				require.Equal(t, stored, told)
			}
		}
	})
}
