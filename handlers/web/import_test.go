package web_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/handlers/handlertest"
	"stale/memory"
	"stale/memory/importer"
	"stale/memory/memorytest"
	"stale/memory/services"
)

const importPage = "/recalls/import"

func TestImportKeepsFilesUntilTheyAreConfirmed(t *testing.T) {
	t.Parallel()
	s := handlertest.New(t)
	ana, form := s.SignIn(handlertest.Email), handlertest.Path(importPage)
	var samples []string
	for _, file := range memory.ImportFiles {
		samples = append(samples, string(file)+".csv", ana.Get(form+"/samples/"+string(file)).Expect(http.StatusOK).Body)
	}
	ana.Get(form + "/samples/other").Expect(http.StatusNotFound)
	assert.Contains(t, ana.Upload(form, "things", "").Expect(http.StatusBadRequest).Body, "There is no file to import")

	whole := samples[3]
	samples[3] = "from,to\nFLOUR-77,<b>LOAF</b>\n"
	first := ana.Upload(form, samples...).Expect(http.StatusOK)
	assert.Contains(t, first.Body, "There is no thing &#34;&lt;b&gt;LOAF&lt;/b&gt;&#34;")
	ana.Post(first.Path, nil).Expect(http.StatusBadRequest)

	second := ana.Upload(first.Path+"/files", "things", "", "flows.csv", whole).Expect(http.StatusOK)
	assert.Contains(t, second.Body, "Import 25 records")
	assert.Contains(t, second.Body, "Missing evidence (1)")

	id := second.Path[strings.LastIndex(second.Path, "/")+1:]
	memorytest.Refused(s.World, memory.NotFound, s.Importer.Uploaded, s.AddPerson("bo@example.com", memory.Admin), id)
	assert.Len(
		t, memorytest.Must(s.World, s.Stores.Service(t, services.Options{}).Importer.Uploaded, s.Reviewer, id), 4,
		"another server has them too",
	)

	ana.HTTP.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	ana.Post(second.Path, nil).Expect(http.StatusSeeOther)
	log := ana.Get(handlertest.Path("/activity")).Expect(http.StatusOK).Body
	assert.Contains(t, log, "Imported 8 things, 8 flows, 6 pieces of evidence, 3 decisions.")
	assert.Contains(t, log, "imported 25 records")
	assert.Contains(t, ana.Post(second.Path, nil).Expect(http.StatusNotFound).Body, "no longer kept")
	ana.Post(first.Path+"/discard", nil).Expect(http.StatusSeeOther)
	ana.Get(first.Path).Expect(http.StatusNotFound)

	var ids []string
	for range 4 {
		ids = append(
			ids,
			memorytest.Must(
				s.World, s.Importer.KeepUpload, s.Reviewer,
				[]importer.UploadedFile{{File: memory.ThingsFile, Data: []byte("id")}},
			),
		)
	}
	memorytest.Refused(s.World, memory.NotFound, s.Importer.Uploaded, s.Reviewer, ids[0])
	require.Len(t, memorytest.Must(s.World, s.Importer.Uploaded, s.Reviewer, ids[1]), 1)
	s.Stores.Advance(25 * time.Hour)
	memorytest.Refused(s.World, memory.NotFound, s.Importer.Uploaded, s.Reviewer, ids[3])
}

func TestImportAsksForColumnsAndDatesInABrowser(t *testing.T) {
	s := handlertest.New(t)
	id := memorytest.Must(s.World, s.Importer.KeepUpload, s.Reviewer, []importer.UploadedFile{
		{
			File: memory.EvidenceFile,
			Name: "Labor.csv",
			Data: []byte("Laborbericht\n\nNr;Gerät;Result;Date\ne1;lab;Dry;03.04.2026 09:30\n"),
		},
	})
	b := s.Browser(handlertest.Email)
	b.Go(handlertest.Path(importPage + "/" + id))
	b.WaitText("No column was found for source.")
	b.Fill("#column-evidence-id", "evidence.id=Nr")
	b.Fill("#column-evidence-source", "evidence.source=Gerät")
	b.WaitNoText("No column was found")
	b.Click("Day first: 3 April 2026")
	b.WaitText("3 Apr 2026, 09:30 UTC")
	b.Click("These files are from another time zone…")
	b.Fill("Time zone of the files", "Europe/Berlin")
	b.Press("Enter")
	b.WaitText("3 Apr 2026, 07:30 UTC")
	b.Axe()
	b.Click("Import 1 record")
	b.WaitText("Imported 1 piece of evidence.")
	assert.Equal(t, "2026-04-03 07:30:00 +0000 UTC", s.Get("e1").ObservedAt.String())
}
