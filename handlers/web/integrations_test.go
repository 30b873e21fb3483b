package web_test

import (
	"archive/zip"
	"bytes"
	"mime/multipart"
	"net/http"
	"net/url"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/handlers/handlertest"
	"stale/memory"
	"stale/memory/connect"
	"stale/memory/memorytest"
)

var madeSecret = regexp.MustCompile(`whsec_[A-Za-z0-9+/]{44}`)

func TestEveryKindOfIntegrationIsSetUpThroughTheSameForm(t *testing.T) {
	t.Parallel()
	s := handlertest.New(t)
	admin, list := s.SignIn(handlertest.Email), handlertest.Path("/settings/integrations")
	for _, offer := range s.Integrations.Connectors() {
		admin.Get(list + "/new?type=" + offer.Type).Expect(http.StatusOK)
		added := admin.Post(list, url.Values{"type": {offer.Type}, "name": {"<i>Ours</i>"}}).Expect(http.StatusOK).Body
		page := list + "/" + memorytest.Must(s.World, s.Integrations.List, s.Reviewer, struct{}{})[0].ID
		assert.NotContains(t, added, "<i>")
		for _, field := range offer.Fields {
			assert.Contains(t, added, `name="setting-`+field.Name+`"`)
			if field.Generated {
				assert.Regexp(t, madeSecret, added)
				renewed := madeSecret.FindString(admin.Post(page+"/secret", nil).Expect(http.StatusOK).Body)
				assert.NotContains(t, added, renewed)
			}
		}
		assert.NotRegexp(t, madeSecret, admin.Get(page).Expect(http.StatusOK).Body)
		response := admin.Post(page, url.Values{"name": {"Typed"}, "trust": {"maybe"}, "setting-secret": {"typed-secret"}})
		refused := response.Expect(http.StatusBadRequest).Body
		assert.Contains(t, refused, `value="Typed"`)
		assert.NotContains(t, refused, "typed-secret")
		assert.Contains(t, admin.Post(page+"/remove", nil).Expect(http.StatusOK).Body, "Removed")
	}
	assert.Contains(t, admin.Get(handlertest.Path("/activity")).Body, "removed the integration")
}

func TestAnExportLargerThanOtherRequestsIsImported(t *testing.T) {
	t.Parallel()
	s := handlertest.New(t)
	id := memorytest.Must(
		s.World, s.Integrations.Create, s.Reviewer, connect.NewIntegration{Type: "slack", Name: "Slack"},
	).ID
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	part, err := form.CreateFormFile("file", "export.zip")
	require.NoError(t, err)
	archive := zip.NewWriter(part)
	for name, content := range map[string][]byte{
		"channels.json":           []byte(`[{"id":"C1","name":"pricing","members":["U1"]}]`),
		"users.json":              []byte(`[{"id":"U1","team_id":"T1","name":"kim","is_restricted":false}]`),
		"pricing/2026-09-21.json": []byte(`[{"type":"message","user":"U1","ts":"1790000000.000100","text":"Net 30."}]`),
		"padding":                 make([]byte, memory.MaxBody),
	} {
		file, err := archive.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Store})
		require.NoError(t, err)
		_, _ = file.Write(content)
	}
	require.NoError(t, archive.Close())
	require.NoError(t, form.Close())
	admin, page := s.SignIn(handlertest.Email), handlertest.Path("/settings/integrations/"+id)
	assert.Contains(
		t, admin.Do(http.MethodPost, page+"/archive", form.FormDataContentType(), &body).Expect(http.StatusOK).Body,
		"Reading history",
	)
	require.NoError(t, s.Integrations.Work(t.Context(), connect.Job{Integration: id, Lane: connect.LaneImport}))
	assert.Contains(t, admin.Get(page).Body, "1 message")
}
