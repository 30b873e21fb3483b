package slack_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/memory/connect"
	"stale/memory/connect/connecttest"
	"stale/memory/connect/slack"
)

func distinct(run connecttest.Run) []string {
	return slices.Compact(slices.Sorted(slices.Values(connecttest.Lines(run.Messages))))
}

func TestABackfillLosesNothingWhereverItFails(t *testing.T) {
	s := newService(t)
	var want []string
	say := func(ago time.Duration, thread string) string {
		want = append(want, fmt.Sprintf("Ben (team): Item %02d", len(want)))
		return s.say(ago, thread, fmt.Sprintf(`"user":"UBEN","text":"Item %02d"`, len(want)-1))
	}
	for day := range time.Duration(10) {
		parent := say(day*24*time.Hour+time.Hour, "")
		for reply := range day % 3 * 4 {
			say(day*24*time.Hour+reply*time.Minute, parent)
		}
	}
	s.say(50*time.Hour, "", `"text":["not","text"]`)

	for calm := range 12 {
		s.faults = append(make([]string, calm+1), "throttle", "outage", "", "cut")
		run := s.Pull(deals, "")
		assert.Equal(t, want, distinct(run))
		assert.Equal(t, []time.Duration{7 * time.Second}, run.Waits)
		assert.Len(t, run.Failures, 2)
		assert.Len(t, run.Skipped, 1)
	}
	// The third call asks for the second page of a thread, and the seventh for that of the history.
	for _, calm := range []int{2, 6} {
		for _, fault := range []string{"empty", "invalid_cursor"} {
			s.faults = append(make([]string, calm), fault)
			run := s.Pull(deals, "")
			assert.Equal(t, want, distinct(run), fault)
			assert.Empty(t, run.Failures, fault)
		}
	}
}

func TestLaterPassesOverlapAndSweepOldThreads(t *testing.T) {
	s := newService(t)
	s.say(30*24*time.Hour, "", `"user":"UBEN","text":"Ancient"`)
	parent := s.say(72*time.Hour, "", `"user":"UBEN","text":"Old"`)
	first := s.Pull(deals, "")
	require.Len(t, first.Messages, 2)

	s.say(time.Minute, "", `"user":"UBEN","text":"Shown late"`)
	s.now = s.now.Add(3 * time.Hour)
	s.say(time.Minute, parent, `"user":"UGUEST","text":"Reply"`)
	second := s.Pull(deals, first.Cursor)
	assert.Equal(t, []string{"Ben (team): Shown late"}, distinct(second))
	assert.Equal(
		t, second.Messages, s.event(`"user":"UBEN","text":"Shown late","ts":"1799999940.000100"`).Messages,
		"push and pull disagree",
	)

	s.now = s.now.Add(22 * time.Hour)
	assert.Equal(
		t, []string{"Ben (team): Old", "Ben (team): Shown late", "Guest: Reply"},
		distinct(s.Pull(deals, second.Cursor)),
	)
}

func TestAPageOfLargeFilesIsStoredInSteps(t *testing.T) {
	s := newService(t)
	for i := range 2 {
		s.say(
			time.Duration(i)*time.Minute, "",
			fmt.Sprintf(`"user":"UBEN","files":[{"id":"F%d","url_private":"%s/files/large"}]`, i, s.url),
		)
	}
	run := s.Drain("", func(session *connect.Session, cursor string) (connect.Page, error) {
		page, err := slack.Connector{}.Pull(t.Context(), session, deals, cursor)
		assert.Len(t, page.Messages, 1)
		return page, err
	})
	assert.Len(t, run.Messages, 2)
	assert.Equal(t, 2, s.downloads)
}

func TestRefusalsAreErrorsRatherThanNothingNew(t *testing.T) {
	s, connector := newService(t), slack.Connector{}
	account, err := connector.Test(t.Context(), s.Session())
	require.NoError(t, err)
	assert.Equal(t, "Acme", account)

	first, next, err := connector.Places(t.Context(), s.Session(), "")
	require.NoError(t, err)
	assert.Equal(
		t, []connect.Place{{ID: "CDEALS", Name: "#deals", URL: "https://acme.slack.example/archives/CDEALS"}}, first,
	)
	second, next, err := connector.Places(t.Context(), s.Session(), next)
	require.NoError(t, err)
	assert.Empty(t, next)

	_, err = connector.Pull(t.Context(), s.Session(), second[0], "")
	require.ErrorContains(t, err, "/invite")
	for _, s.refusal = range []string{"token_revoked", "missing_scope"} {
		_, err = connector.Pull(t.Context(), s.Session(), deals, "")
		require.ErrorAs(t, err, new(*connect.CredentialsError))
	}
}

func zipped(t *testing.T, folder string, contents map[string]string) fs.FS {
	unpacked, packed := fstest.MapFS{}, new(bytes.Buffer)
	for name, text := range contents {
		unpacked[folder+name] = &fstest.MapFile{Data: []byte(text)}
	}
	writer := zip.NewWriter(packed)
	require.NoError(t, writer.AddFS(unpacked))
	require.NoError(t, writer.Close())
	archive, err := zip.NewReader(bytes.NewReader(packed.Bytes()), int64(packed.Len()))
	require.NoError(t, err)
	return archive
}

func TestAnExportIsJudgedByItsOwnLists(t *testing.T) {
	var people []string
	for _, id := range []string{"UOUT", "UANA", "UGUEST"} {
		people = append(people, fmt.Sprintf(`{"id":%q,%s}`, id, users[id]))
	}
	var busy []string
	for i := range 1200 {
		busy = append(busy, fmt.Sprintf(`{"ts":"1700000000.%06d","user":"UANA","text":"Busy"}`, i))
	}
	contents := map[string]string{
		"users.json":              "[" + strings.Join(people, ",") + "]",
		"channels.json":           `[{"id":"C1","name":"deals","members":["UANA","UGUEST"]},{"id":"C2","name":"vendor","members":["UANA","UOUT"]},{"id":"C3","name":"../quiet"}]`,
		"groups.json":             `[{"id":"G1","name":"private","members":["UANA"]}]`,
		"dms.json":                `[{"id":"D1","members":["UANA"]}]`,
		"D1/2026-01-01.json":      `[{"ts":"1.1","user":"UANA","text":"Direct"}]`,
		"deals/2026-01-01.json":   `[{"ts":"1.1","user":"UGUEST","text":"Hi <@UANA>","files":[{"id":"F1"}]},7,{"ts":"1.2","user":"UANA","text":"Net 30"}]`,
		"deals/2026-01-02.json":   `[{"ts":`,
		"vendor/2026-01-01.json":  `[{"ts":"1.1","user":"UANA","text":"Shared"}]`,
		"private/2026-01-03.json": "[" + strings.Join(busy, ",") + "]",
	}
	rig := connecttest.New(t, slack.Connector{}, nil)
	for _, folder := range []string{"", "Acme export/"} {
		archive := zipped(t, folder, contents)
		run := rig.Drain("", func(_ *connect.Session, cursor string) (connect.Page, error) {
			return slack.Connector{}.Import(t.Context(), rig.Session(), archive, cursor)
		})
		assert.Equal(
			t, []string{"Ana Ruiz (team): Busy", "Ana Ruiz (team): Net 30", "Ana Ruiz: Shared", "Guest: Hi @Ana Ruiz"},
			distinct(run),
		)
		assert.Len(t, run.Messages, 1203)
		assert.Len(t, run.Skipped, 2)
	}
	_, err := slack.Connector{}.Import(
		t.Context(), rig.Session(), zipped(t, "", map[string]string{"notes.txt": "Hello"}), "",
	)
	require.ErrorContains(t, err, "not a Slack export")
}
