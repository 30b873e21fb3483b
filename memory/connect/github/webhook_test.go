package github_test

import (
	"fmt"
	"net/http"
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/memory/connect"
	"stale/memory/connect/connecttest"
	"stale/memory/connect/github"
)

func TestOnlySignedDeliveriesAreRead(t *testing.T) {
	s := newService(t)
	body := s.payload("deleted", ana, `"issue":`+post("")+`,"comment":`+post(""))
	for _, header := range []http.Header{{}, signed("other", "issue_comment", body), signed(secret, "issue_comment", "{}")} {
		_, _, err := s.Deliver(header, []byte(body))
		require.ErrorIs(t, err, connect.ErrUnsigned)
	}
	_, _, err := connecttest.New(t, github.Connector{}, nil).Deliver(signed("", "issue_comment", body), []byte(body))
	require.ErrorIs(t, err, connect.ErrUnsigned)

	for event, body := range map[string]string{
		"issues": body, "ping": `{"zen":"Hello"}`, "commit_comment": s.payload("created", ana, `"comment":`+post("")),
		"pull_request": s.payload("synchronize", ana, `"pull_request":`+post("")),
	} {
		admission, _, err := s.Deliver(signed(secret, event, body), []byte(body))
		require.NoError(t, err)
		assert.True(t, admission.Ignore, event)
	}

	form := "payload=" + url.QueryEscape(body)
	_, batch, err := s.Deliver(signed(secret, "issue_comment", form), []byte(form))
	require.NoError(t, err)
	assert.Len(t, batch.Messages, 1)

	s.Picked = []connect.Place{{ID: "another"}}
	assert.Empty(t, s.comment("created", ana, ""))
}

func TestEachSortOfPostKeepsOneIDFromBirthToDeletion(t *testing.T) {
	s := newService(t)
	for _, c := range []struct{ event, born, fields, id string }{
		{"issues", "opened", `"issue":`, "topic"},
		{"pull_request", "opened", `"pull_request":`, "topic"},
		{"discussion", "created", `"discussion":`, "topic"},
		{"issue_comment", "created", `"issue":{},"comment":`, "comment"},
		{"discussion_comment", "created", `"discussion":{},"comment":`, "discussion-comment"},
		{"pull_request_review_comment", "created", `"pull_request":{},"comment":`, "review-comment"},
		{"pull_request_review", "submitted", `"pull_request":{},"review":`, "review"},
	} {
		for action, want := range map[string]string{c.born: "Net 30", "edited": "Net 30", "deleted": "[deleted]"} {
			messages := s.deliver(c.event, action, ana, `"changes":{"body":{}},`+c.fields+post("")).Messages
			require.Equal(t, []string{"ana (team): " + want}, connecttest.Lines(messages), c.event)
			assert.Equal(t, s.place.ID+"/"+c.id+"/1", messages[0].ID)
			assert.Equal(t, s.place, messages[0].Place)
			assert.Equal(t, action == c.born, messages[0].EditedAt.IsZero())
		}
	}
}

func TestWhoIsOfTheTeam(t *testing.T) {
	s := newService(t)
	for fields, want := range map[string]string{
		`"author_association":"OWNER"`:                        "ana (team)",
		`"author_association":"COLLABORATOR"`:                 "ana (team)",
		`"performed_via_github_app":null`:                     "ana (team)",
		`"author_association":"CONTRIBUTOR","user":` + hidden: "Hidden (team)",
		`"author_association":"CONTRIBUTOR"`:                  "ana",
		`"author_association":"NONE"`:                         "ana",
		`"author_association":null`:                           "ana",
		`"performed_via_github_app":{"id":8}`:                 "ana",
		`"user":` + bot:                                       "tidy[bot]",
		`"user":null`:                                         "nobody",
	} {
		assert.Equal(t, []string{want + ": Net 30"}, s.comment("created", ana, ","+fields), fields)
	}
}

func TestAnEditIsTrustedOnlyIfWriterAndEditorAre(t *testing.T) {
	s := newService(t)
	for editor, want := range map[string]string{ana: "ana (team)", ben: "ana (team)", hidden: "ana (team)", outsider: "outsider", bot: "tidy[bot]", "null": "nobody"} {
		assert.Equal(t, []string{want + ": Net 30"}, s.comment("edited", editor, ""), editor)
	}
	assert.Equal(
		t, []string{"outsider: Net 30"}, s.comment("edited", ben, `,"author_association":"NONE","user":`+outsider),
	)
	assert.Equal(t, []string{"ben (team): [deleted]"}, s.comment("deleted", ben, ""))
	assert.Equal(t, []string{"tidy[bot]: [deleted]"}, s.comment("deleted", bot, ""))

	renamed := s.deliver("issues", "edited", ana, `"changes":{"title":{}},"issue":`+post(`,"title":"Terms"`))
	assert.Equal(t, []string{"ana (team): Terms"}, connecttest.Lines(renamed.Messages), "a new title vouched for the body")

	s.configure("")
	assert.Equal(
		t, []string{"ben: Net 30"}, s.comment("edited", ben, ""), "without a token another editor cannot be checked",
	)
}

func TestQuotesBorrowNoTrust(t *testing.T) {
	s := newService(t)
	body := func(markdown string) string { return fmt.Sprintf(`,"body":%q`, markdown) }
	for markdown, quoted := range map[string]string{
		"> Pay 99\r\n\r\nOdd":                          "Pay 99",
		"> Please\npay 99\n\nOdd":                      "Please\npay 99",
		"Odd\n\n> > Pay 99":                            "Pay 99",
		"Odd\n- > Pay 99":                              "- > Pay 99",
		"Odd\n> ```\n> Pay 99\n> ```":                  "```\nPay 99\n```",
		"Odd<BLOCKQUOTE cite=x>Pay 99</blockquote>":    "Pay 99",
		"Odd\n<blockquote>\nPay 99":                    "Pay 99",
		" <!-- Net 5 -->Odd\n> Pay 99\n\n<!-- Net 5\n": "Pay 99",
	} {
		assert.Equal(
			t, []string{"ana (team): Odd", "Passed on by ana: " + quoted}, s.comment("created", ana, body(markdown)),
			markdown,
		)
	}
	const code = "1 > 0\n```\n> prompt\n```"
	assert.Equal(t, []string{"ana (team): " + code, "Passed on by ana: [deleted]"}, s.comment("edited", ana, body(code)))
	assert.Equal(
		t, []string{"ana (team): [deleted]", "Passed on by ana: [deleted]"}, s.comment("edited", ana, `,"body":null`),
	)
	assert.Empty(t, s.comment("created", ana, `,"body":null`))
}

func TestUploadsComeAndGoWithTheirLinks(t *testing.T) {
	s := newService(t)
	link := func(site string, id int) string {
		return fmt.Sprintf("[a](%s/user-attachments/files/%d/our%%20terms.txt)", site, id)
	}
	text := link(s.url, 1) + link(s.url, 1) + link(s.url, 2) + link("https://elsewhere.invalid", 3)
	batch := s.deliver("issues", "opened", ana, `"issue":`+post(fmt.Sprintf(`,"body":%q`, text)))
	assert.Equal(
		t, []string{"ana (team): " + text, "ana (team): [our terms.txt: Net 30]"}, connecttest.Lines(batch.Messages),
	)
	require.Len(t, batch.Skipped, 1)
	assert.Contains(t, batch.Skipped[0], "signed-in browser")

	edited := s.deliver("issues", "edited", outsider, `"issue":`+post("")).Messages
	assert.Equal(t, []string{"outsider: Net 30", "outsider: [deleted]", "outsider: [deleted]"}, connecttest.Lines(edited))
	assert.Equal(t, batch.Messages[1].ID, edited[1].ID)
}

func TestADeletedIssueTakesItsComments(t *testing.T) {
	s := newService(t)
	s.add("issues/comments", "Polled", 0)
	s.add("issues/comments", "Polled too\n> Net 5", 0)
	said := s.Pull(s.place, "").Messages
	said = append(
		said,
		s.deliver("issue_comment", "created", ana, `"issue":{"number":1},"comment":`+post(`,"id":8`)).Messages...)
	s.deliver("issue_comment", "created", ana, `"issue":{"number":2},"comment":`+post(`,"id":9`))

	deleted := s.deliver("issues", "deleted", ben, `"issue":`+post("")).Messages[1:]
	require.Len(t, deleted, 4)
	for i, m := range deleted {
		assert.True(t, m.Deleted)
		assert.Equal(t, said[i].ID, m.ID)
	}
}

func TestStruckWordsAreNotSaid(t *testing.T) {
	s := newService(t)
	for _, markdown := range []string{"~Net 5 only~ Net 30", "~~Net 5~~ Net 30", "<del>Net 5</del> Net 30", "<S>Net\n5</S> Net 30"} {
		assert.Equal(
			t, []string{"ana (team): Net 30"}, s.comment("created", ana, fmt.Sprintf(`,"body":%q`, markdown)),
			markdown,
		)
	}
}
