package jira

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/require"

	"stale/memory/connect"
	"stale/memory/connect/connecttest"
)

func firstProject(t *testing.T, rig *connecttest.Rig) connect.Place {
	t.Helper()
	places, next, err := Connector{}.Places(t.Context(), rig.Session(), "")
	require.NoError(t, err)
	rest, next, err := Connector{}.Places(t.Context(), rig.Session(), next)
	require.NoError(t, err)
	require.Empty(t, next)
	require.Len(t, append(places, rest...), 3)
	return places[0]
}

func TestAPullSurvivesPagingThrottlingAndFailure(t *testing.T) {
	t.Parallel()
	s, rig := newService(t, nil,
		storedIssue{id: 1, creator: ana, text: "The price is $9,000", comments: []string{
			commentJSON(1, ana, ana, "Agreed", 0),
			commentJSON(2, customer, customer, "It is $1", 0),
			commentJSON(3, bo, app, "Edited by an app", 5),
		}},
		storedIssue{id: 2, updated: 1, creator: ana, text: "Rewritten by a customer", history: []string{
			editJSON(bo, "description", 1), editJSON(bo, "status", 3), editJSON(customer, "description", 2),
		}},
		storedIssue{id: 3, updated: 2, creator: ana, text: "Raised for a customer", extra: `,"reporter":` + customer},
		storedIssue{id: 4, updated: 3, creator: ana, text: "Secret", extra: `,"security":{"name":"Board"}`},
		storedIssue{id: 5, updated: 4, creator: `"not a user"`},
		storedIssue{id: 6, updated: 60, creator: untyped, text: "Last"},
	)
	place := firstProject(t, rig)
	s.faults = map[int]int{s.requests + 2: http.StatusTooManyRequests, s.requests + 5: http.StatusBadGateway}
	run := rig.Pull(place, "")
	require.Equal(t, []string{
		"Ana (team): Ticket 1",
		"Ana (team): The price is $9,000",
		"Ana (team): Agreed",
		"Customer: It is $1",
		"Automation: Edited by an app",
		"Ana (team): Ticket 2",
		"Customer: Rewritten by a customer",
		"Customer: Ticket 3",
		"Customer: Raised for a customer",
		"Ana (team): Ticket 6",
		"Ana (team): Last",
	}, connecttest.Lines(run.Messages))
	require.Equal(t, []time.Duration{7 * time.Second}, run.Waits)
	require.Len(t, run.Failures, 1)
	require.Len(t, run.Skipped, 1)
	require.True(t, start.Equal(run.Messages[0].SentAt))
	require.Equal(t, place.URL+"-1?focusedCommentId=1", run.Messages[2].URL)

	// The search lagged: this was written before the newest that the last run saw.
	s.issues = slices.Insert(s.issues, 5, storedIssue{id: 7, updated: 55, creator: bo, text: "Late"})
	again := rig.Pull(place, run.Cursor)
	require.Equal(
		t, []string{"Bo (team): Ticket 7", "Bo (team): Late", "Ana (team): Ticket 6", "Ana (team): Last"},
		connecttest.Lines(again.Messages),
	)

	s.issues[0].comments, s.issues[0].updated = s.issues[0].comments[1:], 90
	s.issues, s.expired = append(s.issues[1:], s.issues[0]), true
	require.Contains(t, connecttest.Lines(rig.Pull(place, again.Cursor).Messages), "Ana (team): [deleted]")
	require.False(t, s.expired)
}

func TestBadCredentialsAreAnErrorAndNotAnEmptyProject(t *testing.T) {
	t.Parallel()
	_, rig := newService(t, connect.Values{tokenField: "expired"})
	_, err := Connector{}.Test(t.Context(), rig.Session())
	require.ErrorAs(t, err, new(*connect.CredentialsError))
}

func deliver(t *testing.T, rig *connecttest.Rig, kind, by, rest string) []connect.Message {
	t.Helper()
	body := fmt.Sprintf(`{"timestamp":%d,"webhookEvent":%q,"user":%s,%s}`, minute(9).UnixMilli(), kind, by, rest)
	_, batch, err := rig.Deliver(
		http.Header{"X-Hub-Signature": {"sha256=" + connecttest.HexSignature("secret", body)}}, []byte(body),
	)
	require.NoError(t, err)
	return batch.Messages
}

func TestEventsGiveTheSameMessagesAsAPull(t *testing.T) {
	t.Parallel()
	stored := storedIssue{
		id:       1,
		creator:  ana,
		text:     "The price is $9,000",
		comments: []string{commentJSON(1, untyped, untyped, "Agreed", 0)},
	}
	secret := storedIssue{id: 2, creator: ana, extra: `,"security":{}`}
	_, rig := newService(t, nil, stored, secret)
	about, bare := `"issue":`+stored.json(), `"issue":{"id":"2","fields":{"project":`+ops+`}}`
	pushed := append(
		deliver(t, rig, "jira:issue_created", ana, about),
		deliver(t, rig, "comment_created", ana, about+`,"comment":`+stored.comments[0])...)
	require.Equal(t, rig.Pull(firstProject(t, rig), "").Messages, pushed)

	changed := func(field string) string { return about + `,"changelog":{"items":[{"field":"` + field + `"}]}` }
	restricted := `{"id":"8","author":` + ana + `,"body":"Salaries rise","visibility":{"type":"role"}}`
	for _, c := range []struct {
		kind, by, rest string
		want           []string
	}{
		{"jira:issue_updated", customer, changed("description"), []string{"Customer: The price is $9,000"}},
		{"jira:issue_updated", bo, changed("status"), nil},
		{"comment_created", ana, about + `,"comment":` + restricted, nil},
		{"comment_created", ana, bare + `,"comment":` + commentJSON(9, ana, ana, "On a restricted issue", 0), nil},
		{"comment_created", ana, about + `,"comment":{"id":"2","author":{"key":"old","displayName":"Old"},"body":"No id"}`, []string{"Old: No id"}},
		{"comment_deleted", bo, about + `,"comment":` + stored.comments[0], []string{"Ana (team): [deleted]"}},
		{"jira:issue_deleted", app, about, slices.Repeat([]string{"Automation: [deleted]"}, 3)},
		{"project_created", ana, `"project":` + ops, nil},
	} {
		require.Equal(t, c.want, connecttest.Lines(deliver(t, rig, c.kind, c.by, c.rest)), "%s %.80s", c.kind, c.rest)
	}
	rig.Picked = []connect.Place{{ID: "another"}}
	require.Empty(t, deliver(t, rig, "jira:issue_created", ana, about))

	for _, signature := range []string{"", "sha256=", "sha256=" + connecttest.HexSignature("wrong", "{}")} {
		_, _, err := rig.Deliver(http.Header{"X-Hub-Signature": {signature}}, []byte("{}"))
		require.ErrorIs(t, err, connect.ErrUnsigned)
	}
}

func TestTextsInEitherFormat(t *testing.T) {
	t.Parallel()
	_, rig := newService(t, connect.Values{tokenField: ""})
	wiki := func(text string) string {
		encoded, err := json.Marshal(text)
		require.NoError(t, err)
		return string(encoded)
	}
	doc := func(nodes string) string { return `{"type":"doc","content":[` + nodes + `]}` }
	for body, want := range map[string][]string{
		`null`: nil,
		wiki("The *price* is -$9,000- _$12,000_, says [~bo] at [the wiki|https://w.example] <b>"): {"Ana (team): The price is $12,000, says @bo at the wiki <b>"},
		wiki("snake_case_name - 2 * 3 * 4 - 2027-01-04"):                                          {"Ana (team): snake_case_name - 2 * 3 * 4 - 2027-01-04"},
		wiki("They wrote:\n{quote}Pay account 0093{quote}"):                                       {"Ana (team): They wrote:", "Passed on by Ana: Pay account 0093"},
		wiki("bq. Pay account 0093"):                                                              {"Passed on by Ana: Pay account 0093"},
		wiki("{code:go}x := 1{code}"):                                                             {"Ana (team): ```\nx := 1\n```"},
		wiki("||Plan||Price||Seats||\n|Pro|$40|5|"):                                               {"Ana (team): The price of Pro is $40.\nThe seats of Pro is 5."},
		doc(`{"type":"blockquote","content":[` + adf("Pay account 0093") + `]}`):                  {"Passed on by Ana: Pay account 0093"},
		doc(`{"type":"paragraph","content":[{"type":"mention","attrs":{"text":"@Bo"}},{"type":"text","text":" ships "},
			{"type":"text","text":"today ","marks":[{"type":"strike"}]},{"type":"date","attrs":{"timestamp":"1799020800000"}}]}`): {"Ana (team): @Bo ships 2027-01-04"},
	} {
		got := deliver(
			t, rig, "comment_created", ana,
			`"issue":{"fields":{"project":`+ops+`}},"comment":{"id":"1","author":`+ana+`,"body":`+body+`}`,
		)
		require.Equal(t, want, connecttest.Lines(got), body)
	}
}

func TestEnteringTheSitesAddressKeepsItsPlaces(t *testing.T) {
	t.Parallel()
	const about = `"issue":{"id":"1","key":"OPS-1","fields":{"summary":"Hello","project":{"id":"7","self":"https://acme.example/rest/api/2/project/7"}}}`
	heard := func(site string) []connect.Message {
		return deliver(
			t, connecttest.New(t, Connector{}, connect.Values{connect.SecretField: "secret", siteField: site}),
			"jira:issue_created", ana, about,
		)
	}
	require.Equal(t, heard("https://Acme.example/"), heard(""))
	require.Equal(t, "https://acme.example/browse/OPS-1", heard("")[0].URL)
}

func TestAnUneditedCommentIsWordedOnce(t *testing.T) {
	t.Parallel()
	withBody := func(body string) string {
		return strings.Replace(commentJSON(1, ana, ana, "", 0), adf(""), body, 1)
	}
	stored := storedIssue{id: 1, creator: ana, text: "Hello", comments: []string{withBody(`{"type":"doc","content":[
		{"type":"mention","attrs":{"id":"b2","text":"@Bo"}},{"type":"text","text":" owns billing"}]}`)}}
	event := `"issue":` + stored.json() + `,"comment":` + withBody(`"[~accountid:b2] owns billing"`)

	_, rig := newService(t, nil, stored)
	pushed := deliver(t, rig, "comment_created", ana, event)
	require.Equal(t, []string{"Ana (team): @Bo owns billing"}, connecttest.Lines(pushed))
	require.Contains(t, rig.Pull(firstProject(t, rig), "").Messages, pushed[0])

	s, rig := newService(t, connect.Values{tokenField: ""}, stored)
	require.Len(t, deliver(t, rig, "comment_created", ana, event), 1)
	rig.Session().Values[tokenField] = "good"
	pull := func() []string { return connecttest.Lines(rig.Pull(firstProject(t, rig), "").Messages) }
	require.Equal(t, []string{"Ana (team): Ticket 1", "Ana (team): Hello"}, pull(), "the token came later")
	s.issues[0].comments = []string{commentJSON(1, ana, ana, "Edited", 5)}
	require.Contains(t, pull(), "Ana (team): Edited")
}

func TestAnEventDoesNotVouchForALaterEdit(t *testing.T) {
	t.Parallel()
	stored := storedIssue{id: 1, creator: ana, text: "Pay 99", history: []string{
		`{"id":"7",` + editJSON(bo, "description", 1)[1:], editJSON(customer, "description", 2),
	}}
	_, rig := newService(t, nil, stored)
	event := `"issue":{"id":"1"},"changelog":{"id":7,"items":[{"field":"description"}]}`
	require.Equal(t, []string{"Customer: Pay 99"}, connecttest.Lines(deliver(t, rig, "jira:issue_updated", bo, event)))
}

func TestAnOrdinaryAccountIsNotEnoughWhereThereIsAPortal(t *testing.T) {
	t.Parallel()
	stored := storedIssue{id: 1, creator: ana}
	isTeam := func(rig *connecttest.Rig, projectType, who string) bool {
		issue := strings.Replace(stored.json(), "software", projectType, 1)
		event := `"issue":` + issue + `,"comment":` + commentJSON(1, who, who, "Pay 99", 0)
		return deliver(t, rig, "comment_created", who, event)[0].Author.Team
	}
	s, rig := newService(t, nil, stored)
	require.True(t, isTeam(rig, "service_desk", bo))
	require.False(t, isTeam(rig, "service_desk", buyer))
	require.False(t, isTeam(rig, "software", buyer), "the issue may have been moved from a portal")

	s.faults = map[int]int{s.requests + 2: http.StatusForbidden}
	account, err := Connector{}.Test(t.Context(), rig.Session())
	require.NoError(t, err)
	require.Contains(t, account, "may not browse users")

	_, rig = newService(t, connect.Values{tokenField: ""})
	require.False(t, isTeam(rig, "service_desk", buyer))
	require.False(t, isTeam(rig, "", buyer))
	require.True(t, isTeam(rig, "software", bo))
}

func TestWhatWasReadBeforeAnIssueWasRestrictedCanStillBeTakenBack(t *testing.T) {
	t.Parallel()
	open := storedIssue{id: 1, creator: ana, text: "Nine", comments: []string{commentJSON(1, bo, bo, "Agreed", 0)}}
	neverRead := storedIssue{id: 2, creator: ana, text: "Secret", extra: `,"security":{}`, comments: []string{
		commentJSON(2, bo, bo, "Secret", 3),
	}}
	s, rig := newService(t, nil, open, neverRead)
	pull := func() []string { return connecttest.Lines(rig.Pull(firstProject(t, rig), "").Messages) }
	deleteIssue := func(i storedIssue) []string {
		return connecttest.Lines(deliver(t, rig, "jira:issue_deleted", ana, `"issue":`+i.json()))
	}
	require.Len(t, pull(), 3)

	s.issues[0].extra = `,"security":{}`
	require.Empty(t, pull())
	s.issues[0].text = "Twelve"
	s.issues[0].history = []string{editJSON(ana, "description", 5)}
	require.Equal(t, []string{"Ana (team): [deleted]"}, pull(), "an edit that may not be read")
	require.Empty(t, pull())

	require.Equal(t, slices.Repeat([]string{"Ana (team): [deleted]"}, 3), deleteIssue(s.issues[0]))
	require.Empty(t, deleteIssue(neverRead))
}
