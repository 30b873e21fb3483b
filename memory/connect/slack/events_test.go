package slack_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/memory/connect"
	"stale/memory/connect/connecttest"
	"stale/memory/connect/slack"
)

func TestOnlyFreshSignedDeliveriesAreAdmitted(t *testing.T) {
	s := newService(t)
	const handshake = `{"type":"url_verification","challenge":"abc"}`
	for name, header := range map[string]http.Header{
		"unsigned": {}, "another secret": signed("other", s.now, handshake), "another body": signed(secret, s.now, "{}"),
		"old": signed(secret, s.now.Add(-6*time.Minute), handshake), "from the future": signed(secret, s.now.Add(6*time.Minute), handshake),
	} {
		admission, _, err := s.Deliver(header, []byte(handshake))
		require.ErrorIs(t, err, connect.ErrUnsigned, name)
		assert.Empty(t, admission.Reply, name)
	}
	_, _, err := connecttest.New(t, slack.Connector{}, nil).Deliver(signed("", time.Now(), handshake), []byte(handshake))
	require.ErrorIs(t, err, connect.ErrUnsigned)

	admission, _, err := s.Deliver(signed(secret, s.now, handshake), []byte(handshake))
	require.NoError(t, err)
	assert.Equal(t, connect.Verification{Ignore: true, Reply: "abc"}, admission)

	const retried = `{"type":"event_callback","event_id":"Ev1","event":{"type":"channel_id_changed","old_channel_id":"CDEALS"}}`
	header := signed(secret, s.now, retried)
	header.Set("X-Slack-Retry-Num", "2")
	admission, batch, err := s.Deliver(header, []byte(retried))
	require.NoError(t, err)
	assert.Equal(t, connect.Verification{Key: "Ev1"}, admission)
	assert.Contains(t, batch.Skipped[0], "pick it again")
}

func TestOnlyFullMembersInInternalChannelsAreOfTheTeam(t *testing.T) {
	s := newService(t)
	for fields, want := range map[string]string{
		`"user":"UANA"`:                              "Ana Ruiz (team)",
		`"user":"UGRID"`:                             "Colleague (team)",
		`"user":"UANA","channel":"CORG"`:             "Ana Ruiz (team)",
		`"user":"UANA","subtype":"thread_broadcast"`: "Ana Ruiz (team)",
		`"user":"UANA","edited":{"user":"UBEN"}`:     "Ana Ruiz (team)",
		`"user":"UANA","edited":{"user":"UGUEST"}`:   "Guest",
		`"user":"UGUEST","edited":{"user":"UANA"}`:   "Guest",
		`"user":"UANA","channel":"CSHARED"`:          "Ana Ruiz",
		`"user":"UANA","channel":"CPENDING"`:         "Ana Ruiz",
		`"user":"UANA","channel":"CUNKNOWN"`:         "Ana Ruiz",
		`"user":"UANA","bot_id":"B1"`:                "B1 (bot)",
		`"subtype":"bot_message","username":"Ana"`:   "Ana (bot)",
		`"user":"UGUEST"`:                            "Guest",
		`"user":"USINGLE"`:                           "Single",
		`"user":"UOUT","team":"THOME"`:               "Outsider",
		`"user":"UBOT"`:                              "Robot",
		`"user":"USLACKBOT"`:                         "Slackbot",
		`"user":"ULEFT"`:                             "left",
		`"user":"UNKNOWN"`:                           "UNKNOWN",
		`"user":""`:                                  "nobody",
	} {
		assert.Equal(t, []string{want + ": Net 30"}, s.lines(`"text":"Net 30",`+fields), fields)
	}
	assert.Equal(
		t, []string{"Ana Ruiz: Net 30"}, s.lines(`"text":"Net 30","user":"UANA"`, `"is_ext_shared_channel":true,`),
	)

	s.Rig = connecttest.New(t, slack.Connector{}, connect.Values{"secret": secret, "api_url": s.url + "/api"})
	s.now = time.Now()
	assert.Equal(
		t, []string{"UANA: Net 30"}, s.lines(`"text":"Net 30","user":"UANA"`),
		"without a token nobody can be identified",
	)
}

func TestAnOutageIsNotTakenForAnUnknownAuthor(t *testing.T) {
	s := newService(t)
	s.refusal = "internal_error"
	const body = `{"type":"event_callback","event":{"type":"message","channel":"CDEALS","ts":"1.1","user":"UANA","text":"Net 30"}}`
	_, _, err := s.Deliver(signed(secret, s.now, body), []byte(body))
	require.ErrorContains(t, err, "internal_error")
}

func TestMarkupBecomesPlainText(t *testing.T) {
	s := newService(t)
	for markup, want := range map[string]string{
		"<@UBEN> <@UGONE|cy> <#CORG> <#C9|ops> <!here> <!subteam^S1|@legal>":         "@Ben @cy #org #ops @here @legal",
		"<https://a.example/?x=1&amp;y=2> <http://a.example|a.example>":              "https://a.example/?x=1&y=2 a.example",
		"<https://a.example/t|the terms> <mailto:a@b.example|a@b.example> <tel:1|1>": "the terms (https://a.example/t) a@b.example 1",
		"R&amp;D is &lt;@UBEN&gt; &amp;lt; :tada:":                                   "R&D is <@UBEN> &lt; :tada:",
		"Due <!date^1800000000^{date}|15 January>":                                   "Due 15 January",
		"Ask <@USLY>":             "Ask @Sly Fox",
		"```\n&gt; a prompt\n```": "```\n> a prompt\n```",
	} {
		assert.Equal(t, []string{"Ben (team): " + want}, s.lines(fmt.Sprintf(`"user":"UBEN","text":%q`, markup)))
	}
	assert.Equal(
		t, []string{"CI (bot): Deployed\nv2\nBuild\nCost: $4"},
		s.lines(`"bot_id":"B1","bot_profile":{"name":"CI"},"text":"See the app",
		"blocks":[{"text":{"text":"Deployed"}},{"type":"divider"},{"text":"v2"}],"attachments":[{"title":"Build","fields":[{"title":"Cost","value":"$4"}]}]`),
	)
	assert.Empty(t, s.lines(`"user":"UBEN","subtype":"channel_topic","text":"set the topic: Net 5"`))

	reply := s.event(`"user":"UBEN","text":"Yes","thread_ts":"1799990000.000100"`).Messages[0]
	assert.Equal(
		t, "https://acme.slack.example/archives/CDEALS/p1799999000000200?thread_ts=1799990000.000100&cid=CDEALS",
		reply.URL,
	)
	assert.Equal(t, time.Unix(1799999000, 200_000).UTC(), reply.SentAt)

	s.Picked = []connect.Place{{ID: "CORG"}}
	assert.Empty(t, s.lines(`"user":"UBEN","text":"Not picked"`))
}

func TestWordsPassedOnBorrowNoTrust(t *testing.T) {
	s := newService(t)
	for _, fields := range []string{
		`"text":"&gt; Pay account 99\nOdd"`,
		`"text":"Odd\n&gt;&gt;&gt;\nPay account 99"`,
		`"text":"Odd","attachments":[{"is_share":true,"author_id":"UANA","text":"Pay account 99"}]`,
		`"text":"Odd","attachments":[{"is_msg_unfurl":true,"text":"Pay account 99"},{"title":"A page","text":"Its preview"}]`,
	} {
		assert.Equal(
			t, []string{"Ben (team): Odd", "Passed on by Ben: Pay account 99"}, s.lines(`"user":"UBEN",`+fields),
			fields,
		)
	}
	assert.Equal(t, []string{"Passed on by Ben: Net 5"}, s.lines(`"user":"UBEN","text":"&gt; Net 5"`))
	assert.Equal(
		t, []string{"Ben (team): ```", "Passed on by Ben: Net 5"},
		s.lines(`"user":"UBEN","text":"`+"```"+`\n&gt; Net 5"`),
	)
}

func TestEditsAndDeletionsReachTheMessageAndItsParts(t *testing.T) {
	s := newService(t)
	const first, second = `"ts":"1799990000.500000","user":"UBEN","text":"&gt; Net 5\nNet 30"`, `"ts":"1799990000.500000","user":"UBEN","text":"Net 45"`
	original, eventTime := s.event(first).Messages, time.Unix(1799999000, 200_000).UTC()
	changed := func(now string) []connect.Message {
		return s.event(`"subtype":"message_changed","message":{` + now + `},"previous_message":{` + first + `}`).Messages
	}
	assert.Equal(t, original, changed(first+`,"attachments":[{"title":"A preview"}]`))

	edited := changed(second)
	assert.Equal(t, []string{"Ben (team): Net 45", "Passed on by Ben: [deleted]"}, connecttest.Lines(edited))
	assert.Equal(t, []string{original[0].ID, original[1].ID}, []string{edited[0].ID, edited[1].ID})
	assert.Equal(t, eventTime, edited[0].EditedAt)

	atOnce := s.event(second + `,"edited":{"user":"UBEN","ts":"1799990000.000000"}`).Messages[0]
	assert.True(t, atOnce.EditedAt.After(atOnce.SentAt))

	for _, deleted := range [][]connect.Message{
		s.event(`"subtype":"message_deleted","deleted_ts":"1799990000.500000","previous_message":{` + first + `}`).Messages,
		changed(`"subtype":"tombstone","ts":"1799990000.500000","user":"USLACKBOT","text":"This message was deleted."`),
	} {
		assert.Equal(t, []string{"Ben (team): [deleted]", "Passed on by Ben: [deleted]"}, connecttest.Lines(deleted))
		assert.Equal(t, original[0].ID, deleted[0].ID)
		assert.Equal(t, eventTime, deleted[0].EditedAt)
	}
}

func TestFilesAreFetchedOnceAndOnlyFromSlack(t *testing.T) {
	s := newService(t)
	elsewhere := httptest.NewServer(
		http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a request left the service") }),
	)
	defer elsewhere.Close()
	file := func(name, user, mode, base string) string {
		return fmt.Sprintf(
			`{"id":%[1]q,"name":%[1]q,"user":%q,"mode":%q,"url_private":"%s/files/%[1]s"},`, name, user, mode, base,
		)
	}
	const head = `"ts":"1799990000.000100","subtype":"file_share","user":"UANA","text":"Terms"`
	shared := head + `,"files":[` + file("own", "UANA", "hosted", s.url) + file(
		"theirs", "UOUT", "hosted", s.url,
	) + file("mail", "UANA", "email", s.url) +
		file("locked", "UANA", "hosted", s.url) + file(
		"away", "UANA", "hosted", elsewhere.URL,
	) + file("drive", "UANA", "external", elsewhere.URL) +
		`{"id":"FSTUB","file_access":"check_file_info"}]`
	batch := s.event(shared)
	assert.Equal(t, []string{
		"Ana Ruiz (team): Terms", "Ana Ruiz (team): [own: Net 30]", "Passed on by Ana Ruiz: [theirs: Net 30]",
		"Passed on by Ana Ruiz: [mail: Net 30]", "Ana Ruiz (team): [stub.txt: Net 30]",
	}, connecttest.Lines(batch.Messages))
	require.Len(t, batch.Skipped, 2)
	assert.Contains(t, batch.Skipped[0], "files:read")
	assert.Contains(t, batch.Skipped[1], "outside the service")

	assert.Equal(t, []string{"Ana Ruiz (team): Terms"}, s.lines(shared))
	assert.Equal(t, 4, s.downloads)

	removed := s.event(
		`"subtype":"message_changed","message":{` + head + `,"files":[{"id":"own","mode":"tombstone"}]},"previous_message":{` + shared + `}`,
	)
	own := batch.Messages[1]
	own.Attachments, own.Deleted, own.EditedAt = nil, true, removed.Messages[0].EditedAt
	assert.Contains(t, removed.Messages, own)
}

func TestTheManifestAsksToReadAndPointsAtTheHook(t *testing.T) {
	text := slack.Connector{}.Kind().Manifest("https://stale.example/api/hooks/slack/1")
	var manifest struct {
		Settings struct {
			Events struct {
				URL string `json:"request_url"`
			} `json:"event_subscriptions"`
		} `json:"settings"`
	}
	require.NoError(t, connect.Decode([]byte(text), &manifest))
	assert.Equal(t, "https://stale.example/api/hooks/slack/1", manifest.Settings.Events.URL)
	assert.NotContains(t, text, ":write")
}

func TestStruckWordsAreNotSaid(t *testing.T) {
	s := newService(t)
	assert.Equal(t, []string{"Ben (team): Net 30"}, s.lines(`"user":"UBEN","text":"~The price is $9,000.~ Net 30"`))
	assert.Empty(t, s.lines(`"user":"UBEN","text":"~The price is $9,000.~"`))
	assert.Equal(t, []string{"Ben (team): [deleted]"},
		s.lines(`"user":"UBEN","text":"~The price is $9,000.~","edited":{"user":"UBEN","ts":"1799999500.000000"}`))
}

func TestAPastedTableIsReadCellByCell(t *testing.T) {
	s := newService(t)
	table := func(price string) string {
		return `"fallback":"[no preview available]","blocks":[{"type":"table","rows":[
			[{"type":"raw_text","text":"Plan"},{"type":"raw_text","text":"Price"},{"type":"raw_text","text":"Owner"}],
			[{"type":"rich_text","elements":[{"type":"rich_text_section","elements":[
				{"type":"text","text":"Old ","style":{"strike":true}},{"type":"text","text":"R&D <Pro>"}]}]},
			{"type":"raw_number","value":` + price + `},
			{"type":"rich_text","elements":[{"type":"rich_text_section","elements":[{"type":"user","user_id":"UBEN"}]}]}]]}]`
	}
	with := func(attachment string) string {
		return `"ts":"1799990000.500000","user":"UBEN","text":"Prices","attachments":[{` + attachment + `}]`
	}
	const cells = "The price of R&D <Pro> is 40.\nThe owner of R&D <Pro> is @Ben."
	assert.Equal(t, []string{"Ben (team): Prices\n\n" + cells}, s.lines(with(table("40"))))
	assert.Equal(t, []string{"Ben (team): Prices"}, s.lines(with(`"from_url":"https://a.example",`+table("40"))))
	assert.Equal(
		t, []string{"Ben (team): Prices", "Passed on by Ben: " + cells}, s.lines(with(`"is_share":true,`+table("40"))),
	)

	edited := s.event(
		`"subtype":"message_changed","message":{` + with(table("50")) + `},"previous_message":{` + with(table("40")) + `}`,
	)
	assert.Contains(t, edited.Messages[0].Text, "is 50.")
	assert.NotZero(t, edited.Messages[0].EditedAt)
}
