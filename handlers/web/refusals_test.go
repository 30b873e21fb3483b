package web_test

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/handlers/handlertest"
	"stale/handlers/web/webtest"
	"stale/memory"
	"stale/memory/graph"
	"stale/memory/memorytest"
	"stale/memory/nodes"
)

const outdatedBanner = "[data-banner=outdated]"

// inView is a script that says whether the top of an element is on screen.
func inView(selector string) string {
	const script = `((top) => top >= 0 && top < innerHeight)(document.querySelector(%q).getBoundingClientRect().top)`
	return fmt.Sprintf(script, selector)
}

// requireInterrupted waits for the dialog of a refusal, and checks what it says.
func requireInterrupted(t *testing.T, b *webtest.Browser, phrases ...string) {
	t.Helper()
	assertSays(t, b.Text("#refusal"), phrases...)
	require.Equal(t, "true", b.Eval(`document.querySelector("#refusal").matches(":modal")`))
}

// amountShown is where the page first gives the wire's amount.
const amountShown = "#origins .origin"

// setWireAmount gives the wire a call that is several screens long.
func setWireAmount(s *handlertest.Server, amount int) {
	var payload strings.Builder
	fmt.Fprintf(&payload, `{"amount":%d`, amount)
	for i := range 60 {
		fmt.Fprintf(&payload, `,"line%d":"Consulting"`, i)
	}
	payload.WriteString("}")
	change := nodes.Resolution{ID: "wire", Payload: jsontext.Value(payload.String())}
	memorytest.Must(s.World, s.Nodes.Resolve, s.Agent, change)
}

// scrolledDownTheWire opens a long action, with its amount out of sight.
func scrolledDownTheWire(t *testing.T, note string) (*handlertest.Server, *webtest.Browser) {
	t.Helper()
	s := wireServer(t)
	setWireAmount(s, 48000)
	b := s.Browser(handlertest.Email)
	b.Go(wirePage)
	b.Fill("Note", note)
	b.Eval("scrollTo(0, 1200)")
	require.Equal(t, "false", b.Eval(inView(amountShown)))
	return s, b
}

func TestACallThatChangedOutOfSightIsNotApprovedByASecondClick(t *testing.T) {
	s, b := scrolledDownTheWire(t, "Phoned the CFO.")
	setWireAmount(s, 1234567)
	b.Click("Approve")
	requireInterrupted(t, b, "billing changed the call of", "48000", "1234567")
	b.Axe()
	b.Press("a", "Enter", "a")
	requireInterrupted(t, b, "1234567")
	require.False(t, s.Verdict("wire").Allowed)

	b.Click("Look again")
	b.WaitFor(inView("main [data-refusal] ins"))
	assert.Equal(t, "Phoned the CFO.", b.Value("Note"))
	b.Click("Approve")
	b.WaitText("Approved. The action may run now.")
}

func TestAFormThatComesBackForItsNoteStillSaysThatTheCallChanged(t *testing.T) {
	s, b := scrolledDownTheWire(t, " ")
	b.Click("Approve")
	b.Wait("#field-note-error")
	assert.Zero(t, b.Count("#refusal"), "nothing has changed")

	setWireAmount(s, 1234567)
	b.Click("Approve")
	requireInterrupted(t, b, "billing changed the call of", "48000", "1234567")
	b.Click("Look again")
	b.WaitFor(inView(amountShown))
}

func TestTheBannerSaysWhoDidWhatAndReloadShowsIt(t *testing.T) {
	s, b := scrolledDownTheWire(t, "Half a thought")
	s.Fact("other", "Something else entirely", memorytest.Team)
	setWireAmount(s, 1234567)
	b.Eval(pollNow)
	assert.Contains(t, b.Text(outdatedBanner), "billing changed the call of Wire $48,000")
	assert.NotContains(t, b.Text(outdatedBanner), "Something else")
	b.Axe()

	b.Click("Reload")
	b.WaitText("1234567")
	assert.Equal(t, "true", b.Eval(inView(amountShown)))
	assert.Equal(t, "Half a thought", b.Value("Note"))
}

func TestARepairCardThatChangedIsNotRecheckedByASecondKey(t *testing.T) {
	s := renewalServer(t)
	raiseThePrice(s)
	b := s.Browser(handlertest.Email)
	b.Go(handlertest.Path("/repair"))
	s.Replace("price2", "price3", "Renewal price is $90,000", memorytest.Team)
	b.Press("t", "t")
	requireInterrupted(t, b, "12,000", "90,000")
	require.Equal(t, graph.StatusStale, s.Get("quote").Status)

	b.Click("Look again")
	b.WaitFor(`document.activeElement.matches("[data-refusal]")`)
	b.Press("t")
	assert.Equal(t, graph.StatusValid, s.Get("quote").Status)
}

func TestAReviewItemThatChangedIsNotDecidedUnseen(t *testing.T) {
	s := newQueueServer(t, 1)
	b := s.Browser(handlertest.Email)
	b.Go(s.path(0))
	s.Replace("price0", "newer", "Plan 0 costs $10,000", memorytest.Team)
	b.Press("a", "a")
	requireInterrupted(t, b, "9,000", "10,000")
	b.Click("Look again")

	s.Replace("newer", "newest", "Plan 0 costs $15,000", memorytest.Team)
	b.Press("m", "i", "a")
	requireInterrupted(t, b, "Assigned 1 item", "10,000", "15,000")
	assert.Equal(t, memory.ItemPending, s.item(0).Status)
}

func TestANodeFormSaysWhenItsNodeChanged(t *testing.T) {
	s := renewalServer(t)
	b := s.Browser(handlertest.Email)
	b.Go(handlertest.Path("/nodes/quote?do=replace"))
	b.Fill("What you believe", "Quote a discount")
	memorytest.Must(s.World, s.Nodes.Resolve, s.Agent, nodes.Resolution{ID: "quote", NewContent: "Quote double"})
	b.Click("Save new version")
	requireInterrupted(t, b, "billing", "Quote double")
	b.Click("Look again")
	assert.Equal(t, "Quote a discount", b.Value("What you believe"))
}

func TestARecallSaysWhoAnsweredOrRewordedFirst(t *testing.T) {
	d := newBakeryDesk(t)
	b := d.Browser(handlertest.Email)
	b.Go(d.path("/questions"))
	const other = `[id$="lab-422"][name=note]`
	b.Fill(other, "Asked for a copy.")
	b.Fill(`[id$="lab-421"][name=note]`, "It looks forged.")
	answer := url.Values{"question": {"evidence:lab-421"}, "sound": {"true"}, "note": {"Rang the lab."}}
	d.send("/questions", "/questions", answer)
	b.Click(`[id$="lab-421"] button[value=false]`)
	requireInterrupted(t, b, "Nothing was applied", handlertest.Email+" answered a question")
	b.Click("Look again")
	b.WaitText("It looks forged.")
	assert.Equal(t, "Asked for a copy.", b.Value(other))

	const notice = "/notices/tern-ferries"
	b.Go(d.path(notice))
	d.client.Post(d.path(notice+"/add"), url.Values{"text": {"Ring 555 0100 for a refund."}})
	b.Press("a", "a")
	requireInterrupted(t, b, handlertest.Email+" changed the wording of a notice")
	assert.Contains(t, d.open(notice).Body, notice+"/approve")
}
