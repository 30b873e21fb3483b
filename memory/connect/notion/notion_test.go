package notion

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"stale/memory/connect"
	"stale/memory/connect/connecttest"
)

func byAna(id, parent, kind, text string) *thing {
	return &thing{id: id, parent: parent, kind: kind, text: text, creator: "ana", editor: "ana"}
}

func (t *thing) editedBy(editor string, minute int) *thing {
	t.editor, t.edited = editor, minute
	return t
}

func handbook() []*thing {
	return []*thing{
		byAna("handbook", "", "child_page", ""),
		byAna("price", "handbook", "paragraph", "The price is $9,000"),
		byAna("guest", "handbook", "paragraph", "The bank has changed").editedBy("guest", 1),
		byAna("toggle", "handbook", "toggle", ""),
		byAna("nested", "toggle", "to_do", "Synced by a bot").editedBy("bot", 1),
		byAna("team", "toggle", "child_page", ""),
		byAna("owner", "team", "paragraph", "Bo owns billing").editedBy("bo", 2),
		byAna("quote", "handbook", "quote", "Pay account 0093"),
		byAna("table", "handbook", "table", ""),
		byAna("heads", "table", "table_row", "Plan|Seats"),
		byAna("basic", "table", "table_row", "Basic|5"),
		byAna("pro", "table", "table_row", "Pro|50"),
	}
}

var root = connect.Place{ID: "handbook"}

func TestAPullReadsEachBlockWithItsOwnEditor(t *testing.T) {
	t.Parallel()
	things := append(handbook(), byAna("database", "handbook", "child_database", ""))
	want := []string{
		"Ana (team): The price is $9,000",
		"Guest: The bank has changed",
		"Sync: Synced by a bot",
		"Bo (team): Bo owns billing",
		"Passed on by Ana: Pay account 0093",
		"Ana (team): The seats of Basic is 5.",
		"Ana (team): The seats of Pro is 50.",
	}
	for i := range 5 {
		row := byAna(fmt.Sprint("Tea", i), "prices", "row", fmt.Sprint(10+i))
		row.created = i
		things, want = append(things, row), append(want, fmt.Sprintf("Ana (team): The price of Tea%d is %d.", i, 10+i))
	}
	s, rig := newService(t, things...)
	s.faults = map[int]int{3: http.StatusTooManyRequests, 9: 529, 14: http.StatusInternalServerError}
	run := rig.Pull(root, "")
	require.ElementsMatch(t, want, connecttest.Lines(run.Messages))
	require.Equal(t, []time.Duration{90 * time.Second, 90 * time.Second}, run.Waits)
	require.Len(t, run.Failures, 1)
	require.Empty(t, run.Skipped)
	require.Equal(
		t, connect.Place{ID: "handbook", Name: "handbook", URL: "https://notion.example/handbook"},
		run.Messages[0].Place,
	)
	require.Equal(t, "https://notion.example/handbook#price", run.Messages[0].URL)

	// A page within it changes without it.
	s.find("team").editedBy("bo", 30)
	s.find("owner").editedBy("bo", 30).text, s.asked = "Ana owns billing", nil
	require.Equal(t, []string{"Bo (team): Ana owns billing"}, connecttest.Lines(rig.Pull(root, run.Cursor).Messages))
	require.NotContains(t, s.asked, "/blocks/handbook/children")
}

func TestTwoEditsInOneMinuteAreBothSeen(t *testing.T) {
	t.Parallel()
	s, rig := newService(
		t, byAna("handbook", "", "child_page", "").editedBy("ana", 60),
		byAna("price", "handbook", "paragraph", "Nine").editedBy("ana", 60),
	)
	first := rig.Pull(root, "")
	s.find("price").text = "Twelve"
	require.Equal(t, []string{"Ana (team): Twelve"}, connecttest.Lines(rig.Pull(root, first.Cursor).Messages))
}

func deleted(messages []connect.Message) (ids []string) {
	for _, message := range messages {
		if message.Deleted {
			ids = append(ids, fmt.Sprint(message.ID, " by ", message.Author.Name))
		}
	}
	return ids
}

func TestOnlyWhatIsInTheTrashIsDeleted(t *testing.T) {
	t.Parallel()
	s, rig := newService(t, handbook()...)
	rig.Pull(root, "")

	s.find("price").trashed, s.find("table").trashed, s.find("guest").parent = true, true, "team"
	s.find("handbook").editedBy("guest", 10)
	gone := rig.Pull(root, "").Messages
	require.Equal(
		t, []string{"price by Guest", "basic by Guest", "pro by Guest"}, deleted(gone),
		"the guest's block was only moved",
	)

	s.find("price").trashed = false
	s.find("handbook").editedBy("ana", 20)
	back := rig.Pull(root, "").Messages[0]
	require.Equal(t, "The price is $9,000", back.Text)
	require.False(t, back.EditedAt.Before(start.Add(10*time.Minute)), "it would be taken for older than its deletion")

	s.find("team").id = "no longer shared"
	s.find("no longer shared").parent = ""
	unshared := rig.Pull(root, "")
	require.Empty(t, deleted(unshared.Messages))
	require.Len(t, unshared.Skipped, 1)

	s.find("handbook").editedBy("bo", 30).trashed = true
	require.ElementsMatch(t, []string{"price by Bo", "quote by Bo", "nested by Bo"}, deleted(rig.Pull(root, "").Messages))
}

func TestAnEventReadsItsPageAgain(t *testing.T) {
	t.Parallel()
	_, rig := newService(
		t,
		append(handbook(), byAna("other", "", "child_page", ""), byAna("secret", "other", "paragraph", "Not picked"))...)
	rig.Picked = []connect.Place{root}
	deliver := func(secret, entity string) (connect.Verification, []string, error) {
		body := `{"id":"event","attempt_number":2,"type":"page.content_updated","entity":` + entity + `}`
		admission, batch, err := rig.Deliver(
			http.Header{"X-Notion-Signature": {"sha256=" + connecttest.HexSignature(secret, body)}}, []byte(body),
		)
		return admission, connecttest.Lines(batch.Messages), err
	}
	admission, lines, err := deliver("secret", `{"id":"team","type":"page"}`)
	require.NoError(t, err)
	require.Equal(t, "event", admission.Key)
	require.Equal(t, []string{"Bo (team): Bo owns billing"}, lines)

	_, lines, err = deliver("secret", `{"id":"handbook","type":"page"}`)
	require.NoError(t, err)
	require.Len(t, lines, 6, "the page within it has events of its own")

	for _, entity := range []string{`{"id":"other","type":"page"}`, `{"id":"c","type":"comment"}`} {
		_, lines, err = deliver("secret", entity)
		require.NoError(t, err)
		require.Empty(t, lines)
	}
	_, _, err = deliver("wrong", `{"id":"team","type":"page"}`)
	require.ErrorIs(t, err, connect.ErrUnsigned)
	require.Equal(t, "offered", Connector{}.Secret(connect.Delivery{Body: []byte(`{"verification_token":"offered"}`)}))
}

func TestSettingUp(t *testing.T) {
	t.Parallel()
	s, rig := newService(t, append(handbook(), byAna("Tea", "prices", "row", "1"))...)
	var ids []string
	for cursor, more := "", true; more; more = cursor != "" {
		places, next, err := Connector{}.Places(t.Context(), rig.Session(), cursor)
		require.NoError(t, err)
		for _, place := range places {
			ids = append(ids, place.ID)
		}
		cursor = next
	}
	require.Equal(t, []string{"handbook", "team", "rows:prices"}, ids)
	require.Equal(
		t, []string{"Ana (team): The price of Tea is 1."},
		connecttest.Lines(rig.Pull(connect.Place{ID: ids[2]}, "").Messages),
	)

	account, err := Connector{}.Test(t.Context(), rig.Session())
	require.NoError(t, err)
	require.Equal(t, "Stale", account)
	s.noUserInformation = true
	_, err = Connector{}.Test(t.Context(), rig.Session())
	require.ErrorAs(t, err, new(*connect.CredentialsError), "every member would be taken for a guest")
}

func TestThePickerDoesNotPageThroughEveryRow(t *testing.T) {
	t.Parallel()
	const id = "0123456789abcdef0123456789abcdef"
	var things []*thing
	for i := range 1000 {
		things = append(things, byAna(fmt.Sprint("Tea", i), "prices", "row", "1"))
	}
	s, rig := newService(t, append(things, byAna("handbook", "", "child_page", ""), byAna(id, "", "child_page", ""))...)
	search := func(query string, wantMore bool) (ids []string) {
		s.asked = nil
		places, more, err := Connector{}.Search(t.Context(), rig.Session(), query)
		require.NoError(t, err)
		require.Equal(t, wantMore, more, query)
		require.LessOrEqual(t, len(s.asked), 2*maxSearchPages)
		for _, place := range places {
			ids = append(ids, place.ID)
		}
		return ids
	}
	require.Equal(t, []string{"rows:prices"}, search("", true))
	require.Contains(t, search("hand", false), "handbook")
	require.Equal(t, []string{id}, search(id, false))
	require.Equal(t, []string{id}, search("https://notion.example/acme/Cafe-"+id+"?pvs=4", false))
	require.Empty(t, search("rows:ffffffff-ffff-ffff-ffff-ffffffffffff", false))
	require.Equal(t, []string{"/data_sources/ffffffff-ffff-ffff-ffff-ffffffffffff"}, s.asked)
}
