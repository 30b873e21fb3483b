package ui_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"

	"stale/handlers/web/webtest"
)

func TestMain(m *testing.M) { os.Exit(webtest.Run(m)) }

// pollNow saves waiting for the next poll.
func pollNow(b *webtest.Browser) { b.Eval(`document.dispatchEvent(new Event("visibilitychange"))`) }

func keydown(options string) string {
	return `document.body.dispatchEvent(new KeyboardEvent("keydown", {bubbles: true, ` + options + `}))`
}

// Set STALE_SCREENSHOTS to a folder to keep pictures of the gallery.
func TestGalleryIsAccessible(t *testing.T) {
	_, b, _ := openQueue(t)
	for _, width := range []int{1440, 390} {
		b.SetViewport(width, 900)
		for _, page := range []string{"/login", queuePath, "/gallery"} {
			b.Go(page)
			b.Axe()
			if folder := os.Getenv("STALE_SCREENSHOTS"); folder != "" {
				for _, dark := range []bool{true, false} {
					b.SetDark(dark)
					b.Screenshot(filepath.Join(folder, fmt.Sprintf("%s-%d-dark-%t.png", filepath.Base(page), width, dark)), true)
				}
			}
		}
	}
	assert.Equal(t, "3h ago", b.Text(".row time"))
	b.Press("e")
	assert.Equal(t, "\nNet 30", b.Value(":focus"))
	b.Click("Copy")
	b.WaitText("Copied")
}

func TestKeysMoveDecideAndJump(t *testing.T) {
	q, b, _ := openQueue(t)
	b.Press("j", "j", "k")
	assert.Equal(t, "bravo", b.Text(":focus"))
	b.Back()
	b.WaitText("Deciding charlie")
	b.Press("a", "a")
	assert.Equal(t, []string{"charlie", "alpha"}, q.decisions())
	b.Press("/", "a", "Enter")
	assert.Equal(t, "/w/acme/memory?query=a", b.URL())
	b.Press("Escape", "g", "r")
	b.WaitText("Deciding bravo")
}

func TestOnlyWhatWasSeenIsDecided(t *testing.T) {
	q, b, _ := openQueue(t)
	b.Press("Escape")
	b.Eval(keydown(`key: "a", repeat: true`))
	b.Eval(keydown(`key: "a", ctrlKey: true`))
	b.WaitText("Deciding alpha")
	// One press, another while it is on its way, and a third as the next item arrives.
	press := keydown(`key: "a"`)
	b.Eval(
		`[document.addEventListener("htmx:finally:request", () => ` + press + `, {once: true}), ` + press + `, ` + press + `]`,
	)
	b.WaitText("Deciding bravo")
	assert.Equal(t, []string{"alpha"}, q.decisions())

	b.Eval(`[1, 2].map(() => document.querySelector("#detail").requestSubmit())`)
	b.WaitText("Deciding charlie")
	assert.Equal(t, []string{"alpha", "bravo"}, q.decisions())
}

func TestPreferencesAreRemembered(t *testing.T) {
	q, b, _ := openQueue(t)
	b.Press("?")
	assert.Contains(t, b.Text("#help-verbs"), "Approve")
	b.Axe()
	b.Click("Use keyboard shortcuts")
	b.Click("Close")
	b.Click("Ana Ortiz")
	b.Click("Theme: system")
	b.Click("Theme: light")
	b.Go(queuePath)
	b.Press("a")
	assert.Empty(t, q.decisions())
	assert.Equal(t, "rgb(14, 15, 18)", b.Eval("getComputedStyle(document.body).backgroundColor"))
}

func TestBulkDecisionIsCountedAndConfirmed(t *testing.T) {
	q, b, _ := openQueue(t)
	assert.Zero(t, b.Count(".bulk-bar"))
	b.Press("x")
	b.WaitText("1 selected")
	b.Click("Select all on this page")
	b.Click("Reject all")
	b.WaitText("Reject 3 items?")
	b.Click("Cancel")
	assert.Empty(t, q.decisions())
	b.Click("Reject all")
	b.Click("Reject all")
	b.WaitText("All reviewed")
}

func TestRefusedFormKeepsItsAddressAndText(t *testing.T) {
	_, b, _ := openQueue(t)
	b.Fill("Note", "bad")
	b.Click("Approve")
	b.WaitText("Say more.")
	assert.Equal(t, "bad", b.Value(":focus"))
	assert.Equal(t, queuePath, b.URL())
}

func TestWholePageAnswersARequestForOneElement(t *testing.T) {
	_, b, _ := openQueue(t)
	b.Click("Peek")
	b.WaitText("Deciding charlie")
	assert.Equal(t, 1, b.Count("#detail"))
	assert.Equal(t, "alpha", b.Text(".row [aria-current]"))
}

func TestFailuresShowAndLoseNothing(t *testing.T) {
	q, b, server := openQueue(t)
	b.Fill("Note", "half a thought")
	for _, failure := range []struct {
		status int
		banner string
	}{
		{http.StatusForbidden, "That request failed. Ask an admin."},
		{http.StatusInternalServerError, "That request failed. Ask an admin."},
		{http.StatusUnauthorized, "Your session has ended."},
	} {
		q.change(func() { q.failWith = failure.status })
		b.Click("Approve")
		b.WaitText(failure.banner)
		assert.Equal(t, "half a thought", b.Value("Note"))
		b.Eval(`document.querySelector("[data-banner=failed] [data-dismiss]").click()`)
	}
	b.Wait(`a[href="/login"][target="_blank"]`)
	q.change(func() { q.failWith = 0 })
	pollNow(b)
	b.WaitNoText("Your session has ended.")

	b.AllowErrors("Failed to fetch")
	server.Close()
	b.Click("Approve")
	b.WaitText("Stale could not be reached.")
	pollNow(b)
	b.WaitText("Live updates have stopped.")
	assert.Equal(t, "half a thought", b.Value("Note"))
	b.Axe()
}

func TestLiveUpdateKeepsWork(t *testing.T) {
	q, b, _ := openQueue(t)
	b.Click("Select bravo")
	b.Click("More")
	b.Fill("Reason", "half a thought")
	q.change(func() { q.items = []string{"zulu", "charlie", "alpha", "bravo"} })
	b.WaitText("zulu")
	assert.Equal(t, "4", b.Text("#sections .count"))
	assert.Equal(t, "half a thought", b.Value(":focus"))
	assert.Equal(t, "bravo", b.Value("[data-select]:checked"))
	assert.Zero(t, b.Count(".banner"))

	q.change(func() { q.items, q.version = []string{"alpha"}, 1 })
	pollNow(b)
	b.WaitText("This has changed since you opened it.")
	b.WaitText("There are newer changes.")
	assert.Equal(t, "bravo", b.Value("[data-select]:checked"))
	b.Click("Show changes")
	b.WaitGone("#bravo")
	assert.Contains(t, b.Text("#detail"), "Deciding alpha v0")
}

func TestLiveUpdateMovesNothingUnderThePointer(t *testing.T) {
	q, b, _ := openQueue(t)
	b.Hover("bravo")
	q.change(func() { q.items = append([]string{"zulu"}, q.items...) })
	pollNow(b)
	b.WaitText("There are newer changes.")
	assert.Equal(t, "4", b.Text("#sections .count"))
	assert.Zero(t, b.Count("#zulu"))
	b.Hover("h1")
	pollNow(b)
	b.Click("zulu")
	b.WaitText("Deciding zulu")
}

func TestPhoneWorksWithoutScript(t *testing.T) {
	q, b, _ := openQueue(t)
	b.DisableScript()
	b.SetViewport(390, 800)
	b.Go(queuePath)
	assert.Zero(t, b.Count("#sections, .needs-script"))
	b.Click("Select bravo")
	b.Click("Reject all")
	b.WaitGone("#bravo")
	assert.Equal(t, []string{"bravo"}, q.decisions())
	b.Click("Menu")
	b.Click("Memory")
	b.WaitText("All memory")
}
