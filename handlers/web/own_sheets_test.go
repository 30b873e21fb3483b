package web_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"stale/handlers/handlertest"
	"stale/memory"
	"stale/memory/memorytest"
	"stale/memory/recall"
)

func TestFiveSheetsBecomeApprovedNoticesInABrowser(t *testing.T) {
	s := handlertest.NewEmpty(t)
	memorytest.Must(s.World, s.Settings.Change, s.Reviewer, memory.SettingsChange{TimeZone: "Europe/Berlin"})
	files := map[string][]byte{}
	for _, file := range memorytest.BakerySheets(t) {
		files[file.Name] = file.Data
	}
	// The mistake: DN#4471 really went to two cafés, and not to the school.
	files["Deliveries.csv"] = memorytest.BakeryDeliveries(t, "Oak School;kitchen@oak.example").Data
	corrected := memorytest.BakeryDeliveries(t, "Café Müller;orders@mueller.example\r\nDN#4471;B-101;Café Nord;")

	b := s.Browser(handlertest.Email)
	b.Go(handlertest.Path("/recalls"))
	b.Click("Import records")
	b.Attach(files)
	b.Click("Preview")
	b.WaitText("1 sheet cannot be read yet.")
	b.Fill("[id='column-Lab%20log-content']", "Moisture (%)")
	b.WaitText("the column “Signed off” is not used, and looks like a sign-off")
	b.Fill("[id='column-Lab%20log-signed_by']", "Signed off")
	b.WaitNoText("looks like a sign-off")
	b.WaitText("17 Mar 2026, 06:10 CET")
	b.Axe()
	b.Click("Import 27 records")
	b.WaitText("Imported 10 things, 9 flows, 5 pieces of evidence, 3 decisions.")

	b.Click("Start a recall")
	b.Click("Analyser 2")
	b.Fill("Observed from", "2026-03-17T06:00")
	b.Fill("Up to and including", "2026-03-17T08:00")
	b.Fill("What went wrong", "Our moisture analyser read low that morning.")
	b.Click("Preview")
	b.Click("Start the recall")
	b.Click("1 notice to approve")
	b.Click("Oak School")
	b.WaitText("White loaves (B-101)")
	id := memorytest.Must(s.World, s.Recalls.List, s.Reviewer, memory.Page{}).Recalls[0].ID

	b.Go(handlertest.Path("/memory?query=4471"))
	b.Click("DN#4471")
	b.WaitText("It is held.")
	assert.Contains(t, b.Text("#picture"), "L 2026/114")
	assert.Contains(t, b.Text("#downstream"), "Oak School")
	b.Axe()

	b.Go(handlertest.Path(importPage))
	b.Attach(map[string][]byte{corrected.Name: corrected.Data})
	b.Click("Preview")
	b.WaitText("As last time")
	assert.Regexp(t, `DN#4471\s+went into\s+Oak School\s+Not there`, b.Text("#differences"))
	b.Axe()
	b.Click("Import, and apply 1 difference")
	b.WaitText("Imported 2 things, 2 flows, 1 removed flow.")

	b.Go(handlertest.Path("/recalls/" + id))
	b.Click("2 notices to approve")
	b.WaitNoText("Oak School")
	b.Click("Café Müller")
	b.WaitText("orders@mueller.example")
	b.Click("Approve")
	b.WaitText("Approved, and not yet sent.")
	b.Click("Next draft")
	b.WaitText("To Café Nord")
	b.Click("Approve")
	b.WaitText("Approved, and not yet sent.")

	assert.Equal(t, map[string][]string{"Café Müller": {"B-101"}, "Café Nord": {"B-101"}}, s.Told(id))
	notices := memorytest.Must(s.World, s.Recalls.Notices, s.Reviewer, recall.NoticeQuery{ID: id})
	assert.Equal(t, 2, notices.Counts[recall.NoticeApproved])
}
