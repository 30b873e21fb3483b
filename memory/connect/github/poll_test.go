package github_test

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/memory/connect"
	"stale/memory/connect/connecttest"
	"stale/memory/connect/github"
)

func answer(status int, body string, header ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for pair := range slices.Chunk(header, 2) {
			w.Header().Set(pair[0], pair[1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func (s *service) fill() (want []string) {
	for i := range 21 {
		p := s.add(
			[]string{"issues", "issues/comments", "pulls/comments"}[i%3], fmt.Sprintf("Item %02d", i),
			time.Duration(i+1)*time.Hour,
		)
		p.created = p.created.Add(-time.Duration(i%2) * time.Minute)
		want = append(want, fmt.Sprintf("ana (team): Item %02d", i))
	}
	return want
}

func TestABackfillLosesNothingWhereverItFails(t *testing.T) {
	s := newService(t)
	want := s.fill()
	s.add("issues", "", 90*time.Minute).body = "7"
	spent := []string{"X-Ratelimit-Remaining", "0", "X-Ratelimit-Reset", strconv.FormatInt(s.now.Unix()+900, 10)}
	for calm := range 12 {
		s.faults = append(
			make([]http.HandlerFunc, calm),
			answer(403, "", "Retry-After", "7"),
			answer(403, "", spent...), answer(429, "", spent...), answer(403, `{"message":"a secondary rate limit"}`),
			answer(502, ""), nil, answer(200, `[{"id`),
		)
		run := s.Pull(s.place, "")
		assert.ElementsMatch(t, want, connecttest.Lines(run.Messages))
		assert.Equal(t, []time.Duration{7 * time.Second, 15 * time.Minute, 15 * time.Minute, time.Minute}, run.Waits)
		assert.Len(t, run.Failures, 2)
		assert.Len(t, run.Skipped, 1)
	}
}

func TestChangesDuringAPassAndLateWritesAreCaught(t *testing.T) {
	for changed := range 7 {
		s := newService(t)
		want, pages := s.fill(), 0
		first := s.Drain("", func(session *connect.Session, cursor string) (connect.Page, error) {
			pages++
			if pages == 2 {
				s.posts[changed*3].updated = s.now.Add(time.Second)
			}
			return github.Connector{}.Pull(t.Context(), session, s.place, cursor)
		})
		s.add("issues/comments", "Shown late", time.Minute)
		s.now = s.now.Add(time.Hour)
		second := s.Pull(s.place, first.Cursor)
		assert.Equal(t, []string{want[changed*3], "ana (team): Shown late"}, connecttest.Lines(second.Messages))
		assert.Subset(t, connecttest.Lines(append(first.Messages, second.Messages...)), want)
		assert.Empty(t, s.Pull(s.place, second.Cursor).Messages)
	}
}

func TestPollingAsksWhoEdited(t *testing.T) {
	s := newService(t)
	p := s.add("issues", "Net 30", time.Hour)
	p.title, p.updated = "Terms", s.now
	untouched := s.Pull(s.place, "").Messages
	assert.Equal(
		t, s.deliver("issues", "opened", ana, `"issue":`+post(`,"title":"Terms"`)).Messages, untouched,
		"a label made it look newly said, or push and pull disagree",
	)

	const at, tidy = `"2027-01-15T07:10:00Z"`, `{"__typename":"Bot","login":"tidy","databaseId":4}`
	for history, want := range map[string][]string{
		`{"lastEditedAt":` + at + `,"editor":{"__typename":"User","login":"ben","databaseId":2}}`: {"ana (team): Terms", "ana (team): Net 30"},
		`{"lastEditedAt":` + at + `,"editor":` + tidy + `}`:                                       {"ana (team): Terms", "tidy: Net 30"},
		`{"issueRenames":{"nodes":[{"createdAt":` + at + `,"actor":` + tidy + `}]}}`:              {"tidy: Terms", "ana (team): Net 30"},
		`null`: {"nobody: Terms", "nobody: Net 30"},
	} {
		p.history = history
		assert.Equal(t, want, connecttest.Lines(s.Pull(s.place, "").Messages), history)
	}

	p.history, s.faults = "", []http.HandlerFunc{nil, answer(200, `{"errors":[{"type":"RATE_LIMITED"}]}`)}
	run := s.Pull(s.place, "")
	assert.Equal(t, untouched, run.Messages)
	assert.Len(t, run.Waits, 1)
}

func TestRefusalsAreErrorsRatherThanNothingNew(t *testing.T) {
	s, connector := newService(t), github.Connector{}
	account, err := connector.Test(t.Context(), s.Session())
	require.NoError(t, err)
	assert.Equal(t, "ana", account)
	places, _, err := connector.Places(t.Context(), s.Session(), "")
	require.NoError(t, err)
	assert.Equal(t, []connect.Place{s.place}, places)

	pull := func(faults ...http.HandlerFunc) error {
		s.faults = faults
		_, err := connector.Pull(t.Context(), s.Session(), s.place, "")
		return err
	}
	require.ErrorAs(t, pull(answer(401, "")), new(*connect.CredentialsError))
	require.ErrorContains(t, pull(answer(403, "")), "403")
	require.NoError(t, pull(answer(410, "")), "issues may be turned off")

	s.place.Name = "acme/old-name"
	require.NoError(t, pull())
	s.repositoryID = 8
	require.ErrorContains(t, pull(), "pick again", "someone else has taken the name")
}
