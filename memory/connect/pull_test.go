package connect_test

import (
	"archive/zip"
	"bytes"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/memory"
	"stale/memory/connect"
	"stale/memory/ingest/files"
	"stale/memory/memorytest"
)

func failAt(uri string, status int) func(http.ResponseWriter, *http.Request, *connect.Page) bool {
	return func(w http.ResponseWriter, r *http.Request, _ *connect.Page) bool {
		if r.RequestURI == uri {
			w.Header().Set("Retry-After", "120")
			w.WriteHeader(status)
		}
		return r.RequestURI == uri
	}
}

func TestAPullResumesWhereItFailedAndOnePlaceStopsNoOther(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	ref := w.add("Accounts", "b")
	w.onPage(failAt("/a?from=2", http.StatusBadGateway))
	detail := w.work(ref, connect.LanePull)
	assert.Equal(t, []string{"a0", "b0", "a2", "b2", "b4"}, w.pages())
	assert.Regexp(t, "^Accounts: .* 502", detail.Failure)
	assert.Equal(t, []int{7, 1}, []int{detail.Messages, detail.CaughtUp()})
	vitals, err := w.Stores.Ledger.Vitals(t.Context(), 1)
	require.NoError(t, err)
	require.Len(t, vitals.Failing, 1)
	assert.Equal(t, []int64{1, 1}, []int64{int64(w.failures.Load()), vitals.Failing[0].Failing}, "the metrics show it")

	w.onPage(nil)
	w.work(ref, connect.LanePull)
	assert.Empty(t, w.pages(), "it is not due yet")
	w.Stores.Advance(time.Minute)
	assert.Equal(t, connect.HealthWorking, w.work(ref, connect.LanePull).Health)
	assert.Equal(t, []string{"a2", "b5", "a4"}, w.pages())
	assert.Len(t, w.messages(), 10)
}

func TestARateLimitHoldsEvenOnDemandAndIsNoFailure(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	ref := w.add("a")
	w.onPage(failAt("/a?from=2", http.StatusTooManyRequests))
	assert.Equal(t, connect.HealthReading, w.work(ref, connect.LanePull).Health)
	w.onPage(nil)
	require.NoError(t, w.service.Sync(t.Context(), w.Reviewer, ref))
	w.work(ref, connect.LanePull)
	assert.Equal(t, []string{"a0", "a2"}, w.pages())
	w.Stores.Advance(2 * time.Minute)
	assert.Equal(t, 5, w.work(ref, connect.LanePull).Messages)
	assert.Zero(t, w.failures.Load())
}

func TestExpiredCredentialsAreAFailureUntilTheyAreReplaced(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	ref := w.add("a")
	failingWith := func(token string) []*connect.Status {
		require.NoError(
			t,
			w.service.Change(t.Context(), w.Reviewer, connect.Change{ID: ref.ID, Settings: connect.Values{"token": token}}),
		)
		w.work(ref, connect.LanePull)
		return memorytest.Must(w.World, w.service.Failing, w.As(memory.Person("vi", "vi", memory.Viewer)), struct{}{})
	}
	failing := failingWith("expired")
	require.Len(t, failing, 1)
	assert.Contains(t, failing[0].Failure, "refused the credentials")
	assert.Zero(t, failing[0].SucceededAt)
	assert.Empty(t, failingWith(forumToken))
}

func TestOneBadItemDoesNotStopItsPage(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.pageSize = 5
	w.onPage(func(_ http.ResponseWriter, _ *http.Request, page *connect.Page) bool {
		page.Messages[0].Text = strings.Repeat("long ", 1<<18)
		page.Messages[1].Text, page.Messages[1].Author.Name = "Net\x00 30.", strings.Repeat("é\x00", 5000)
		page.Messages[2].ID, page.Messages[2].URL = strings.Repeat("id", 5000), strings.Repeat("u", 9000)
		page.Messages[3].Text = " "
		return false
	})
	detail := w.work(w.add("a"), connect.LanePull)
	assert.Equal(t, connect.HealthWorking, detail.Health)
	assert.Equal(t, []int{3, 1}, []int{detail.Messages, detail.Lanes[0].Skipped})
	assert.Contains(t, detail.Lanes[0].LastSkipped, "a0: text is")
}

func TestARunThatLostItsHoldStoresNothingMore(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	ref, stalled, resume := w.add("a"), make(chan struct{}), make(chan struct{})
	w.onPage(func(_ http.ResponseWriter, _ *http.Request, page *connect.Page) bool {
		if page.Cursor == "4" {
			page.Messages[0].ID = "from the stalled server"
			close(stalled)
			<-resume
		}
		return false
	})
	var first sync.WaitGroup
	first.Go(func() {
		assert.NoError(t, w.server(w.people).Work(t.Context(), connect.Job{Integration: ref.ID, Lane: connect.LanePull}))
	})
	<-stalled
	w.onPage(nil)
	require.NoError(t, w.service.Sync(t.Context(), w.Reviewer, ref))
	w.work(ref, connect.LanePull)
	assert.Equal(t, []string{"a0", "a2"}, w.pages(), "the lane is held")
	w.Stores.Advance(time.Minute)
	w.work(ref, connect.LanePull)
	close(resume)
	first.Wait()
	assert.Equal(t, []string{"a2", "a4"}, w.pages())
	assert.Len(t, w.messages(), 5)
	assert.Equal(t, "5", w.detail(ref).Feeds[0].Cursor)
}

func TestPullsRunOnAScheduleOnceAcrossServers(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	for range 3 {
		w.startServer()
	}
	ref := w.add("a")
	var last time.Time
	pulled := func() []string {
		require.Eventually(t, func() bool { return w.detail(ref).SucceededAt.After(last) }, time.Minute, 20*time.Millisecond)
		last = w.detail(ref).SucceededAt
		return w.pages()
	}
	assert.Equal(t, []string{"a0", "a2", "a4"}, pulled())
	w.Stores.Advance(5 * time.Minute)
	assert.Equal(t, []string{"a5"}, pulled())
	require.NoError(t, w.service.Sync(t.Context(), w.Reviewer, ref))
	assert.Equal(t, []string{"a5"}, pulled())
}

func TestAnArchiveIsReadInAJobAndThenDropped(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	ref := w.add()
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	for _, name := range []string{"one", "two"} {
		file, err := archive.Create(name)
		require.NoError(t, err)
		_, _ = file.Write([]byte("Day " + name))
	}
	require.NoError(t, archive.Close())
	upload := func(data []byte) error {
		return w.service.Import(
			t.Context(), w.Reviewer,
			connect.Upload{ID: ref.ID, Files: []files.Attachment{{Name: "export.zip", Data: data}}},
		)
	}
	require.ErrorContains(t, upload([]byte("text")), "not a zip")
	for range 2 {
		require.NoError(t, upload(data.Bytes()))
		require.ErrorContains(t, upload(data.Bytes()), "still being read")
		assert.Equal(t, 2, w.work(ref, connect.LaneImport).Messages, "the second import repeats the first")
	}
}
