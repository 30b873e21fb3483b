package web_test

import (
	"html"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/handlers/handlertest"
	"stale/memory"
	"stale/memory/graph"
	"stale/memory/importer"
	"stale/memory/memorytest"
	"stale/memory/recall"
	"stale/memory/recall/policy"
	"stale/memory/services"
)

// recallDesk is a signed-in reviewer at one recall.
type recallDesk struct {
	*handlertest.Server

	client *handlertest.Client
	id     string
}

func newBakeryDesk(t *testing.T) recallDesk {
	t.Helper()
	s, id := handlertest.NewBakery(t)
	return recallDesk{s, s.SignIn(handlertest.Email), id}
}

func (d recallDesk) path(page string) string { return handlertest.Path("/recalls/" + d.id + page) }

func (d recallDesk) open(page string) handlertest.Response {
	d.T.Helper()
	return d.client.Get(d.path(page)).Expect(http.StatusOK)
}

func (d recallDesk) elsewhere(page string) string {
	d.T.Helper()
	return prose(d.client.Get(handlertest.Path(page)).Expect(http.StatusOK))
}

// send posts a form with the basis that its page shows, and waits for the recall to be judged.
func (d recallDesk) send(shownOn, page string, form url.Values) {
	d.T.Helper()
	form.Set("basis", fieldValue(d.T, d.open(shownOn), "basis"))
	d.client.Post(d.path(page), form).Expect(http.StatusOK)
	d.finish()
}

func (d recallDesk) finish() *recall.Report {
	d.T.Helper()
	require.NoError(d.T, d.Recalls.Finish(d.T.Context(), d.Reviewer.WorkspaceID, d.id))
	return memorytest.Must(d.World, d.Recalls.Report, d.Reviewer, recall.Query{ID: d.id})
}

var anyTag = regexp.MustCompile(`<[^>]*>`)

// prose is a page's words, with one space wherever there was markup.
func prose(page handlertest.Response) string {
	return strings.Join(strings.Fields(html.UnescapeString(anyTag.ReplaceAllString(page.Body, " "))), " ")
}

func fieldValue(t testing.TB, page handlertest.Response, name string) string {
	t.Helper()
	found := regexp.MustCompile(`name="` + name + `" value="([^"]*)"`).FindStringSubmatch(page.Body)
	require.NotNil(t, found, "no field %s in %s", name, prose(page))
	return html.UnescapeString(found[1])
}

func assertSays(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		assert.Contains(t, text, phrase)
	}
}

func TestARecallIsWorkedFromItsPages(t *testing.T) {
	d := newBakeryDesk(t)

	t.Run("findings", func(t *testing.T) {
		summary := d.open("")
		assertSays(
			t, prose(summary), "Held 4 ", "Escalated 2 ", "Reaffirmed 5 ", "Unaffected 24 ", "2 questions to answer",
			"3 notices to approve", "A blanket recall would hold 30 batches. This one holds 4 and asks about 2.",
			"19 of the 24 unaffected", "Must not be released", "Suspect 10 facts", "Held 3 decisions",
			"Held 4 shipments", "To be told 3 customers",
			"Decision release-420 requires reading-420, which is suspect.",
			"Decision release-425 needs 2 independent sound supports, and has 1 for moisture",
			"B-418 went into it, and is held. Path: reading-418 → release-418 → B-418 → B-427",
			"Decision release-422 would stand if its doubtful evidence were sound: lab-422 is missing.",
			"Decision release-416 stands on independent sound supports: 2 for moisture (line-416, lab-416).",
		)

		page := d.open("/things?type=batch&verdict=reaffirmed&limit=3")
		assertSays(t, prose(page), "B-416", "3 of 5 batches")
		assert.NotContains(t, page.Body, "B-418")
		assertSays(t, prose(d.open("/things?query=b-41&verdict=held")), "B-418", "1 thing")
		assertSays(
			t, prose(d.open("/things/B-418")), "Moisture : 1 of 2 independent sound supports",
			"Supports · moisture Suspect", "Supports · moisture Counted Sound", "Supports · labelling Sound",
			"In-line infrared sensor", "Tern Ferries",
		)
		assertSays(t, prose(d.open("/things/B-410")), "A blanket recall would have taken it.", "No path leads here")
		assert.NotContains(t, prose(d.open("/things/B-401")), "A blanket recall would have taken it.")
		d.client.Get(d.path("/things/B-999")).Expect(http.StatusNotFound)
	})

	t.Run("a batch's own page", func(t *testing.T) {
		unaffected := prose(d.open("/things/B-406"))
		assertSays(
			t, unaffected, "Tern Ferries tern-ferries It gets a notice, but not because of this batch.",
			"Release batch 406 for sale", "label-406",
		)
		assert.Regexp(
			t,
			`reading-406 Moisture analyser 2 \d+ \w+ \d+ , 06:40 UTC From the suspect source, but observed outside the window`,
			unaffected,
		)
		assert.Equal(t, 1, strings.Count(unaffected, "outside the window"))
		assert.NotContains(t, unaffected, "B-418")
		assertSays(t, prose(d.open("/things/B-417")), "It is held, but not because of this batch.")
		assertSays(
			t, prose(d.open("/things/B-418")), "B-418 went into it, and is held.",
			"Something held reached it, so it is to be told.",
		)
		assertSays(
			t, prose(d.open("/things/B-425")), "Not counted: it has the same source as line-425.",
			"Not counted: it says nothing of moisture.",
		)
	})

	t.Run("a reaffirmed decision", func(t *testing.T) {
		action := d.elsewhere("/actions/collect-S-82")
		assertSays(
			t, action, "A recall reaffirmed what it rests on.", "A decision beneath it was reaffirmed by a recall",
			"A recheck lets the work on it go on.",
		)
		assert.NotContains(t, action, "No difference")
		repair := d.elsewhere("/repair")
		assertSays(t, repair, "A recall reaffirmed this decision")
		assert.NotContains(t, repair, "reworded")
		assertSays(t, d.elsewhere("/nodes/release-424"), "A recall reaffirmed it")
	})

	t.Run("other pages", func(t *testing.T) {
		action := d.client.Get(handlertest.Path("/actions/collect-S-84"))
		assertSays(t, prose(action), "No approval overrides that", "The shipment S-84 is held by "+d.id)
		assert.Contains(t, action.Body, d.path("/things/S-84"))
		assert.NotContains(t, action.Body, "/approve")
		assertSays(
			t, d.elsewhere("/actions/collect-S-82"), "A fact beneath it is suspect in a recall",
			"Marked as suspect by "+d.id,
		)
		assertSays(
			t, d.elsewhere("/nodes/reading-418"), "A recall suspects this fact", "Measures moisture", "About B-418",
			"Start a recall…",
		)
		assertSays(t, d.elsewhere("/nodes/release-416"), "Set aside reading-416@1")
		assertSays(t, d.elsewhere("/nodes/release-422"), "Missing lab-422")
		assertSays(t, d.elsewhere("/activity"), "started "+d.id, "Stale (for ana@example.com) applied the verdicts of "+d.id)
		assertSays(t, d.elsewhere(""), "Open recalls", "2 questions to answer")
		assertSays(t, d.elsewhere("/recalls"), "4 held 2 escalated 5 reaffirmed")
	})

	t.Run("answers", func(t *testing.T) {
		answer := func(sound, note string) url.Values {
			return url.Values{"question": {"evidence:lab-421"}, "sound": {sound}, "note": {note}}
		}
		seen := fieldValue(t, d.open("/questions"), "basis")
		d.send("/questions", "/questions", answer("true", "Rang the lab."))
		assert.Equal(t, recall.DispositionCounts{Held: 4, Escalated: 1, Reaffirmed: 6, Unaffected: 24}, d.finish().Counts)

		late := answer("false", "Typed on an old page.")
		late.Set("basis", seen)
		assertSays(
			t, prose(d.client.Post(d.path("/questions"), late).Expect(http.StatusConflict)), "Nothing was applied",
			"Typed on an old page.", "Rang the lab.",
		)

		d.send("/questions", "/questions", answer("false", "The lab took it back."))
		assertSays(t, prose(d.open("/things/B-421")), "Refused by a person")
		assertSays(t, d.elsewhere("/nodes/release-421"), "A recall reaffirmed it", "A recall stopped reaffirming it")
		assert.Equal(t, 5, d.finish().Counts.Held)
	})

	t.Run("holds", func(t *testing.T) {
		d.send("/holds", "/holds", url.Values{"thing_ids": {"B-427"}, "note": {"Retested."}})
		assert.Equal(t, graph.StateHeld, d.Verdict("collect-S-84").State, "its shipment has a hold of its own")
		d.send("/things/B-427", "/things/B-427", url.Values{"thing_ids": {"S-84"}, "note": {"Retested."}})
		assert.True(t, d.Verdict("collect-S-84").Allowed)
		assert.NotContains(t, d.open("/holds").Body, `value="B-427"`)
		assertSays(t, prose(d.open("")), "Held 5 4 still stopped, 1 lifted", "of which 1 has since been released.")

		d.client.Post(d.path("/things/B-416/hold"), url.Values{"text": {"A customer found mould."}}).Expect(http.StatusOK)
		d.finish()
		assertSays(t, prose(d.open("/things/B-416")), "It was held by hand", "A customer found mould.")

		d.client.Post(d.path("/things/B-422/hold"), url.Values{"text": {"It looks damp."}}).Expect(http.StatusOK)
		d.finish()
		lifted := d.client.Post(d.path("/holds"), url.Values{"thing_ids": {"B-422"}, "note": {"It is dry."}})
		d.finish()
		assertSays(
			t, prose(d.client.Get(lifted.Path)), "Nothing was released: 1 thing is still held.",
			"B-422 is still held by this recall. Decision release-422 would stand if",
		)
	})

	t.Run("notices", func(t *testing.T) {
		const notice = "/notices/tern-ferries"
		assertSays(t, prose(d.client.Post(d.path(notice+"/download"), nil).Expect(http.StatusConflict)), "approve it first")
		unread := fieldValue(t, d.open(notice), "basis")
		d.send(notice, notice+"/add", url.Values{"text": {"We will collect it on Monday."}})
		d.client.Post(d.path(notice+"/approve"), url.Values{"basis": {unread}}).Expect(http.StatusConflict)
		d.send(notice, notice+"/approve", url.Values{})
		file := d.client.Post(d.path(notice+"/download"), nil).Expect(http.StatusOK)
		assertSays(t, file.Body, "Seeded oatcakes 418 (B-418)", "We will collect it on Monday.")
		assert.Contains(t, file.Header.Get("Content-Disposition"), "notice-tern-ferries.eml")
		assertSays(t, prose(d.open("/notices?state=downloaded")), "Tern Ferries", "1 notice")
	})

	t.Run("closing", func(t *testing.T) {
		assertSays(t, prose(d.open("/close")), "Retracts 10 suspect facts.", "1 question to answer")
		d.send("/close", "/close", url.Values{"note": {"All collected."}})
		assert.Equal(t, graph.StatusRetracted, d.Get("reading-418").Status)
		assertSays(
			t,
			prose(d.open("/dossier")),
			"It is not a compliance record.",
			"Unaffected batches (24)",
			"All collected.",
			"The lab took it back.",
			"Its hold has been lifted.",
			"A customer found mould.",
			"Rang the lab.",
			"It is dry.",
			"We will collect it on Monday.",
			"(missing; supports)",
			"Downloaded.",
			"Suspect facts (10)",
			"reading-425@1",
			"End of the dossier",
		)
		assert.NotContains(t, d.elsewhere(""), "Open recalls")
	})

	t.Run("a hold after the close", func(t *testing.T) {
		memorytest.Must(d.World, d.Importer.Import, d.Reviewer, importer.Import{
			Things: []importer.ThingRow{{ID: "S-99", Type: "shipment"}},
			Flows:  []importer.FlowRow{{From: "B-420", To: "S-99"}, {From: "B-420", To: "B-435"}},
		})
		const why = "The recall never traced it. It is held because something held went into it after the recall was closed."
		assertSays(t, prose(d.open("/holds?verdict=held")), "Held S-99 shipment "+why, "B-435 "+why)
		assertSays(t, prose(d.open("/things/S-99")), "S-99 Held", why)
		assertSays(t, prose(d.open("")), "The records have changed since", "A flow from B-420 to S-99 was added.")
		assertSays(t, d.open("/units.csv").Body, why+",in force")

		d.send("/things/S-99", "/things/S-99", url.Values{"thing_ids": {"S-99"}, "note": {"Unloaded again."}})
		assertSays(t, prose(d.open("/things/S-99")), "Unloaded again.", "It was recorded after the findings were fixed")
		assert.NotContains(t, d.open("/holds").Body, "S-99")
		assertSays(t, prose(d.open("/dossier")), "End of the dossier")
	})
}

func TestARecallStartsOnlyAsItWasPreviewed(t *testing.T) {
	s := handlertest.NewEmpty(t)
	d := recallDesk{Server: s, client: s.SignIn(handlertest.Email)}
	assertSays(t, d.elsewhere("/recalls"), "No recalls yet", "Import records")
	records := importer.Import{
		Things: []importer.ThingRow{{ID: "shop", Type: "customer"}},
		Flows:  []importer.FlowRow{{From: "first", To: "shop"}},
	}
	for batch, at := range map[string]string{"early": "06:59:59", "first": "07:00:00", "last": "08:00:40", "late": "08:01:00"} {
		records.Things = append(records.Things, importer.ThingRow{ID: batch, Type: "batch"})
		records.Evidence = append(
			records.Evidence,
			importer.EvidenceRow{ID: "read-" + batch, Source: "probe", Content: "Dry", ObservedAt: "2026-03-02T" + at + "Z"},
		)
		records.Decisions = append(
			records.Decisions,
			importer.DecisionRow{ID: "go-" + batch, Content: "Release", About: batch, Evidence: "read-" + batch},
		)
	}
	memorytest.Must(s.World, s.Importer.Import, s.Reviewer, records)
	assertSays(t, d.elsewhere("/recalls/suspects?by=thing&find=LA"), "batch last", "batch late")
	assert.NotContains(t, d.elsewhere("/recalls/suspects?by=thing"), "shop")
	assert.Contains(
		t, d.client.Get(handlertest.Path("/recalls/new?fact_ids=read-late")).Body, `value="read-late@1" checked`,
	)

	start := handlertest.Path("/recalls/new")
	form := url.Values{
		"pack":   {"food"},
		"reason": {"The probe drifted."},
		"from":   {"2026-03-02T08:00"},
		"to":     {"2026-03-02T09:00"},
	}
	assertSays(
		t, prose(d.client.Post(start, form).Expect(http.StatusBadRequest)), "Choose the source that failed.",
		"The probe drifted.",
	)
	form.Set("source_id", "probe")
	form.Set("previewed", fieldValue(t, d.client.Post(start, form), "previewed"))
	memorytest.Must(s.World, s.Settings.Change, s.Reviewer, memory.SettingsChange{TimeZone: "Europe/Berlin"})
	changed := d.client.Post(start, form).Expect(http.StatusOK)
	assertSays(
		t, prose(changed),
		"2 facts would be suspect (observed from 2 Mar 2026 , 08:00 CET to 2 Mar 2026 , 09:00 CET inclusive",
		"Times are in Europe/Berlin",
	)
	assert.Zero(t, memorytest.Must(s.World, s.Recalls.List, s.Reviewer, memory.Page{}).Total)

	form.Set("previewed", fieldValue(t, changed, "previewed"))
	d.id = strings.TrimPrefix(d.client.Post(start, form).Expect(http.StatusOK).Path, handlertest.Path("/recalls/"))
	started := d.finish()
	assert.Equal(t, []string{d.id}, d.Get("read-last").SuspectIn)
	assert.Equal(t, 2, started.Counts.Held)

	amend := url.Values{
		"source_id": {"probe"},
		"reason":    form["reason"],
		"from":      form["from"],
		"to":        form["to"],
	}
	assertSays(t, d.open("/amend").Body, `value="2026-03-02T08:00"`, `value="2026-03-02T09:00"`)
	amend.Set("previewed", fieldValue(t, d.open("/amend"), "previewed"))
	d.send("/amend", "/amend", amend)
	assertSays(t, d.elsewhere("/activity"), "amended "+d.id)
	assert.Equal(t, started.Scope, d.finish().Scope)

	amend.Set("to", "2026-03-02T08:30")
	amend.Set("previewed", fieldValue(t, d.client.Post(d.path("/amend"), amend), "previewed"))
	d.send("/amend", "/amend", amend)
	assert.Equal(t, 1, d.finish().Counts.Held)

	d.send("/notices/shop", "/notices/shop/approve", url.Values{})
	d.client.Post(d.path("/notices/shop/download"), nil).Expect(http.StatusOK)
	assertSays(t, prose(d.open("/cancel")), "Clears 1 suspect fact", "Lifts 1 hold.", "1 notice approved already")
	noticeState := func() recall.NoticeState {
		return memorytest.Must(s.World, s.Recalls.Notice, s.Reviewer, recall.NoticeRef{ID: d.id, RecipientID: "shop"}).State
	}
	amend.Set("reason", " "+amend.Get("reason")+"\n")
	d.send("/amend", "/amend", amend)
	assert.Equal(t, recall.NoticeDownloaded, noticeState(), "the same reason again leaves a notice alone")
	d.client.Post(d.path("/notices/shop/add"), url.Values{"text": {"We will collect it."}}).Expect(http.StatusOK)
	assert.Equal(t, recall.NoticeDraft, noticeState())
	assertSays(t, prose(d.open("/cancel")), "1 notice approved already")
	d.send("/cancel", "/cancel", url.Values{})
	assertSays(t, prose(d.open("")), "This recall is cancelled.", "1 customer told, and no longer reached")
	assertSays(t, prose(d.open("/notices/shop")), "tell them yourself", "- first")
	assert.False(t, d.Get("go-first").Held)
	d.client.Get(d.path("/units.csv")).Expect(http.StatusConflict)
	assertSays(
		t,
		prose(d.open("/dossier")),
		"Amended Suspect: the facts of probe",
		"(since outdated)",
		"Downloaded",
		"- first",
	)

	form.Set("mocked", fieldValue(t, d.client.Post(start, url.Values{
		"pack": form["pack"], "reason": form["reason"], "source_id": {"probe"}, "from": form["from"], "to": form["to"],
	}), "mocked"))
	form.Del("previewed")
	mock := d.client.Post(start, form).Expect(http.StatusOK)
	assertSays(t, prose(mock), "This is a mock recall.", "Held 2 ")
	assertSays(t, prose(d.client.Get(mock.Path+"/dossier")), "Dossier of a mock recall", "Held batches (2)")
	assert.NotContains(t, d.client.Get(mock.Path+"/units.csv").Body, "in force")
	assert.False(t, d.Get("go-first").Held)
}

func TestAReviewerFollowsARecallInTheBrowser(t *testing.T) {
	d := newBakeryDesk(t)
	b := d.Browser(handlertest.Email)
	b.Go(d.path(""))
	b.Axe()
	b.Click("2 questions to answer")
	b.Fill("[id='note-evidence:lab-421']", "Rang the lab.")
	b.Click("[id='question-evidence:lab-421'] button[value=true]")
	b.WaitText("Change the answer…")
	assert.Equal(t, 6, d.finish().Counts.Reaffirmed)
	b.Go(d.path("/things/B-427"))
	b.Click("#select-B-427")
	b.Click("#select-S-84")
	b.Fill("#lift-note", "Retested.")
	b.Axe()
	b.Click("Lift holds")
	b.Click("[data-confirm-accept]")
	b.WaitText("Lifted 2 holds.")
	assert.True(t, d.Verdict("collect-S-84").Allowed)

	// Another server takes up the recall, and stops at its third step.
	judging, resume := make(chan struct{}, 1), make(chan struct{})
	other := d.Stores.Service(
		t,
		services.Options{
			Judge: func(c *policy.Case, pack policy.Pack, sideways bool, rulings policy.Rulings) policy.Findings {
				select {
				case judging <- struct{}{}:
				default:
				}
				select {
				case <-resume:
				case <-t.Context().Done():
				}
				return policy.Judge(c, pack, sideways, rulings)
			},
		},
	)
	memorytest.Must(d.World, other.Recalls.Amend, d.Reviewer, recall.Amendment{ID: d.id})
	<-judging
	b.Go(d.path(""))
	assert.Contains(t, b.Text("#progress"), "2 of 4")
	close(resume)
	b.WaitText("This one holds 4 and asks about 1")
}
