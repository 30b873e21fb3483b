package api_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/handlers/handlertest"
	"stale/memory"
	"stale/memory/importer/sheets"
)

func TestImportOverREST(t *testing.T) {
	t.Parallel()
	s := handlertest.New(t)
	ana, before := s.SignIn(handlertest.Email), s.Counts().Revision
	send := func(query string, status int, pairs ...string) handlertest.Response {
		return ana.Upload("/api/v1/import"+query, pairs...).Expect(status)
	}
	const things, evidence = "id,type\nb1,batch\n", "id;source;content;observed_at\ne1;lab;Dry;03/04/2026 09:30\n"

	assert.True(t, handlertest.Decoded[sheets.ImportReport](send("?dry_run=true", 200, "things.csv", things)).DryRun)
	assert.True(t, handlertest.Decoded[sheets.ImportReport](send("", 200, "dry_run", "true", "things", things)).DryRun)
	assert.Contains(t, send("", 400, "things.csv", things, "dryrun", "true").Body, "Unknown field")
	assert.Contains(t, send("?dry_run=false", 400, "things.csv", things, "dry_run", "true").Body, "given twice")
	assert.Contains(t, send("", 400, "thing.csv", things).Body, "no file called")
	assert.Contains(t, send("", 400, "things.csv", things, "things.csv", things).Body, "two files")
	assert.Contains(t, send("", 400).Body, "no file to import")
	assert.Contains(t, ana.API("POST", "/import", "{}").Expect(400).Body, "multipart/form-data")
	send("", http.StatusRequestEntityTooLarge, "things.csv", strings.Repeat(",", 8_000_001))

	question := handlertest.Decoded[memory.Error](send("", 400, "things.csv", things, "evidence.csv", evidence))
	assert.Equal(t, "date_order", question.Details.Field)
	assert.Contains(
		t, question.Message, "row 2: the date 03/04/2026 is ambiguous. It could be 3 April 2026 or 4 March 2026",
	)

	faults := handlertest.Decoded[memory.Error](send("", 400, "things.csv", things, "flows.csv", "from,to\n\nb1,b9\n",
		"evidence.csv", "id,source,content,verified,about\ne1,lab,Dry,yes,b8\ne2,lab,Dry,perhaps,b1\n")).Details.Rows
	require.Len(t, faults, 3, "what reading finds and what importing finds come together")
	for i, want := range []memory.RowError{{File: "flows", Row: 3, Column: "to"}, {File: "evidence", Row: 2, Column: "about"}, {File: "evidence", Row: 3, Column: "verified"}} {
		want.Message = faults[i].Message
		assert.Equal(t, want, faults[i])
	}
	require.Equal(t, before, s.Counts().Revision)

	for _, added := range []int{2, 0} {
		report := handlertest.Decoded[sheets.ImportReport](
			send("?date_order=dmy", 200, "things.csv", things, "evidence.csv", evidence, "time_zone", "Europe/Berlin"),
		)
		assert.Equal(t, added, report.Changes())
		assert.Equal(
			t,
			[]string{
				"Dates such as 03/04/2026 are read day first.",
				"Dates and times that name no zone are read in Europe/Berlin.",
			},
			report.Notes,
		)
		assert.Equal(t, before+1, s.Counts().Revision)
	}
	assert.Equal(t, "2026-04-03 07:30:00 +0000 UTC", s.Get("e1").ObservedAt.String())
}

func TestACorrectedFileOverREST(t *testing.T) {
	t.Parallel()
	s := handlertest.New(t)
	ana := s.SignIn(handlertest.Email)
	send := func(query, name string) handlertest.Response {
		return ana.Upload("/api/v1/import"+query, "file.csv", "Code,Name\nL 2026/114,"+name+"\n",
			"kind", "file=things", "value", "file.type=lot")
	}
	send("", "Flour").Expect(http.StatusOK)
	assert.Contains(t, send("", "Rye").Expect(http.StatusConflict).Body, "Set update to correct it")
	preview := handlertest.Decoded[sheets.ImportReport](send("?update=true&dry_run=true", "Rye").Expect(http.StatusOK))
	require.Len(t, preview.Differences, 1)
	assert.Equal(t, "Flour", preview.Differences[0].Stored)
	send("?update=true&basis="+preview.Basis, "Spelt").Expect(http.StatusConflict)
	send("?update=true&basis="+preview.Basis, "Rye").Expect(http.StatusOK)
	assert.Contains(t, ana.API("GET", "/things/L%202026%2F114", "").Expect(http.StatusOK).Body, `"name":"Rye"`)
}
