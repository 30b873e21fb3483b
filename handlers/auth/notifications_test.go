package auth_test

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/handlers/handlertest"
	"stale/memory"
	"stale/memory/memorytest"
)

func TestAnAdminAddsTestsAndRemovesANotification(t *testing.T) {
	var status atomic.Int32
	status.Store(http.StatusGone)
	receiver := httptest.NewServer(
		http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(int(status.Load())) }),
	)
	defer receiver.Close()
	s, page := handlertest.New(t), handlertest.Path("/settings/notifications")
	admin := s.SignIn(handlertest.Email)
	form := url.Values{"kind": {"webhook"}, "name": {"<b>Pager</b>"}, "url": {receiver.URL + "/secret-part"}}
	refused := admin.Post(page, form).Expect(http.StatusBadRequest).Body
	assert.Contains(t, refused, "Choose at least one")
	assert.Contains(t, refused, "/secret-part", "what was typed is lost")

	form["topics"] = []string{string(memory.TopicBlocked), string(memory.TopicFollowUp)}
	assert.Contains(t, admin.Post(page, form).Expect(http.StatusOK).Body, "whsec_")
	s.Action("wire", "Wire $48,000.", s.Fact("rumour", "The CFO agreed.", memorytest.Stranger).ID)
	require.NoError(t, s.Notify.Dispatch(t.Context()))

	s.AddPerson("vi@example.com", memory.Viewer)
	shown := s.SignIn("vi@example.com").Get(page).Expect(http.StatusOK).Body
	for _, text := range []string{"&lt;b&gt;Pager", "Stopped", "410 Gone", "Told of blocked actions, follow-ups"} {
		assert.Contains(t, shown, text)
	}
	for _, text := range []string{"whsec_", "secret-part", "Send a test"} {
		assert.NotContains(t, shown, text)
	}

	targets, err := s.Notify.Targets(t.Context(), s.Reviewer)
	require.NoError(t, err)
	row := page + "/" + targets[0].ID
	assert.Contains(t, admin.Post(row+"/test", nil).Expect(http.StatusConflict).Body, "The test did not arrive")
	status.Store(http.StatusOK)
	assert.NotContains(t, admin.Post(row+"/test", nil).Expect(http.StatusOK).Body, "Stopped")
	assert.NotContains(t, admin.Post(row+"/remove", nil).Expect(http.StatusOK).Body, "Pager</bdi>")
	admin.Post(row+"/remove", nil).Expect(http.StatusNotFound)
}
