package web_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/handlers/handlertest"
	"stale/handlers/web/webtest"
	"stale/memory"
	"stale/memory/firewall"
	"stale/memory/memorytest"
	"stale/memory/review"
)

const (
	editedWording = "Plan 0 costs $11,000"
	typedNote     = "Rang them twice"
	unsavedBanner = "[data-banner=unsaved]"
)

// editFirstItem rewords the first item of the queue and adds a note, without deciding it.
func editFirstItem(s queueServer) *webtest.Browser {
	b := s.Browser(handlertest.Email)
	b.Go(s.path(0))
	b.Press("e")
	b.Fill("Wording to store", editedWording)
	b.Press("Escape", "n")
	b.Fill("Note", typedNote)
	b.Press("Escape")
	return b
}

func TestAnEditOutlastsAllThatDoesNotDecideTheItem(t *testing.T) {
	s := newQueueServer(t, 2)
	b := editFirstItem(s)
	assertKept := func(through string) {
		b.WaitURL(s.items[0])
		assert.Equal(t, editedWording, b.Value("Wording to store"), through)
		assert.Equal(t, typedNote, b.Value("Note"), through)
		b.WaitText("Approve as edited")
	}

	b.Go(b.URL())
	assertKept("a reload")
	b.Axe()
	b.Press("j")
	b.WaitURL(s.items[1])
	b.WaitNoText("Approve as edited")
	b.Press("k")
	assertKept("moving away and back")
	b.Press("m", "i")
	b.WaitText("Assigned 1 item")
	assertKept("assigning")
	b.Press("s", "1")
	b.WaitText("Snoozed 1 item")
	b.Press("z")
	assertKept("snoozing")

	b.Press("a")
	b.WaitURL(s.items[1])
	require.Equal(t, editedWording, s.item(0).Result.Content)
	b.Press("n")
	b.Fill("Note", "About the second")
	b.Press("Escape", "z")
	assertKept("an undo")
	b.Press("r")
	b.WaitURL(s.items[1])
	assert.Equal(t, "About the second", b.Value("Note"))

	b.Go(s.path(0))
	assert.Zero(t, b.Count(".banner"), "what was sent is no longer a draft")
}

func TestARestoredEditCanBeDiscarded(t *testing.T) {
	s := newQueueServer(t, 1)
	b := editFirstItem(s)
	b.Go(b.URL())
	b.Click("Discard the edit")
	assert.Equal(t, "Plan 0 costs $12,000", b.Value("Wording to store"))
	b.Go(b.URL())
	b.WaitNoText("Approve as edited")
	assert.Equal(t, typedNote, b.Value("Note"))
}

func TestABulkDecisionNeverPassesOverAnEdit(t *testing.T) {
	s := newQueueServer(t, 2)
	b := editFirstItem(s)
	b.Click("Decide all 2…")
	assert.Contains(t, b.Text(unsavedBanner), editedWording)
	b.Go(s.path(0))

	b.Press("x", "a")
	requireInterrupted(t, b, "Nothing was decided", "Plan 0 costs $12,000")
	require.Equal(t, memory.ItemPending, s.item(0).Status)
	b.Click("Look again")
	b.Click("Approve as edited")
	b.WaitURL(s.items[1])
	assert.Equal(t, editedWording, s.item(0).Result.Content)
}

func TestWithoutScriptAnOpenEditLeavesOnlyItsOwnButtons(t *testing.T) {
	s := newQueueServer(t, 2)
	b := s.Browser(handlertest.Email)
	b.DisableScript()
	b.Go(s.path(0))
	b.Click("[data-select]")
	b.Wait(".bulk-bar")
	b.Click("Edit wording")
	b.Fill("Wording to store", editedWording)
	b.WaitGone(".bulk-bar")
	b.Click("Approve")
	b.WaitURL(s.items[1])
	assert.Equal(t, editedWording, s.item(0).Result.Content)
}

func TestTextWhoseFormIsGoneStaysInViewUntilItIsDiscarded(t *testing.T) {
	s := newQueueServer(t, 1)
	ben := s.AddPerson("ben@example.com", memory.Member)
	b := editFirstItem(s)
	rejection := review.Decision{ID: s.items[0], Decision: review.Reject, Basis: s.item(0).Basis}
	memorytest.Must(s.World, s.Review.Decide, ben, rejection)
	b.Eval(pollNow)
	assert.Contains(t, b.Text(outdatedBanner), "ben@example.com rejected the request")

	b.Click("Reload")
	assertSays(t, b.Text(unsavedBanner), editedWording, typedNote)
	b.Axe()
	b.Click("Discard")
	b.Go(b.URL())
	assert.Zero(t, b.Count(".banner"))
}

func TestASecondMarkHandledKeepsItsNoteAndNamesTheFirst(t *testing.T) {
	s := followUpServer(t)
	ben := s.AddPerson("ben@example.com", memory.Member)
	b := s.Browser(handlertest.Email)
	b.Go(handlertest.Path("/actions/one"))
	b.Fill("Note", "Refunded them.")
	memorytest.Must(s.World, s.Firewall.MarkHandled, ben, firewall.Handling{IDs: []string{"one"}})
	b.Click("Mark handled")
	requireInterrupted(t, b, "Nothing was marked", "ben@example.com handled the follow-up")
	b.Click("Look again")
	b.WaitText("Refunded them.")

	b.Go(handlertest.Path("/follow-ups"))
	b.Fill("input[name=note]", "Told the customer.")
	memorytest.Must(s.World, s.Firewall.MarkHandled, ben, firewall.Handling{IDs: []string{"two", "three"}})
	b.Click("Mark handled")
	requireInterrupted(t, b, "Nothing was marked", "ben@example.com handled the follow-up")
	b.Click("Look again")
	b.WaitText("Told the customer.")
}

func TestTextFollowsAFormThroughItsTabs(t *testing.T) {
	s := renewalServer(t)
	b := s.Browser(handlertest.Email)
	b.Go(handlertest.Path("/memory/new?kind=belief"))
	b.Fill("What you believe", "Acme will renew")
	b.Click(`.tab[href*="kind=fact"]`)
	assert.Equal(t, "Acme will renew", b.Value("What is true"))
	b.Click("Save fact")
	b.WaitURL("/nodes/")
	b.Go(handlertest.Path("/memory/new?kind=fact"))
	assert.Empty(t, b.Value("What is true"))

	b.Go(handlertest.Path("/recalls/new"))
	b.Fill("What went wrong", "The scale drifted")
	b.Click("Chosen facts")
	b.WaitURL("by=")
	assert.Equal(t, "The scale drifted", b.Value("What went wrong"))
}

func TestAReasonThatSavedNothingIsKeptUntilCancel(t *testing.T) {
	s := renewalServer(t)
	b := s.Browser(handlertest.Email)
	b.Go(handlertest.Path("/nodes/contract?do=replace"))
	b.Fill("Reason", "Legal asked for it")
	b.Click("Save new version")
	b.WaitText("Nothing changed.")
	assert.Contains(t, b.Text(unsavedBanner), "Legal asked for it")
	b.Press("e")
	assert.Equal(t, "Legal asked for it", b.Value("Reason"))
	b.Click("Cancel")
	b.WaitGone("#edit")
	assert.Zero(t, b.Count(".banner"))
}

func TestSecretsAreNeverKeptAndSigningOutForgetsTheRest(t *testing.T) {
	const stored = "JSON.stringify({...sessionStorage, ...localStorage})"
	s := wireServer(t)
	b := s.Browser(handlertest.Email)
	b.Go("/account")
	b.Fill("New password", "a secret phrase")
	b.Go(handlertest.Path("/settings/notifications"))
	b.Fill("Address", "https://hooks.example/secret")
	b.Go(wirePage)
	b.Fill("Note", "Half a thought")
	assert.Contains(t, b.Eval(stored), "Half a thought")
	assert.NotContains(t, b.Eval(stored), "secret")

	b.Eval(`document.querySelector('form[action="/logout"]').requestSubmit()`)
	b.WaitURL("/login")
	assert.NotContains(t, b.Eval(stored), "Half a thought")
}
