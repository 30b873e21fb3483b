package handlers_test

import (
	"bytes"
	"mime/multipart"
	"net/http"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/handlers"
	"stale/handlers/api"
	"stale/handlers/handlertest"
	"stale/handlers/mcp"
	"stale/handlers/request"
	"stale/memory"
	"stale/memory/memorytest"
	"stale/memory/services"
)

func listOf(entry string, length int) string {
	return "[" + strings.Repeat(entry+",", length-1) + entry + "]"
}

func TestWhatIsSmallToSendAndCostlyToReadIsRefused(t *testing.T) {
	t.Parallel()
	s := handlertest.New(t)
	agent := s.WithKey(s.Key)
	agent.Header.Set("Accept", "application/json, text/event-stream")
	const ping = `{"jsonrpc":"2.0","id":1,"method":"ping"}`
	for _, c := range []struct {
		path, body, field string
		limit             int
	}{
		// Each is cut short after the limit, so a decoder that read on would answer 400.
		{"/api/v1/nodes/batch", `{"nodes":[` + strings.Repeat("{},", request.MaxList+2), "nodes", request.MaxList},
		{"/api/v1/nodes/batch", `{"nodes":[{"depends_on":[` + strings.Repeat(`"",`, request.MaxList+2), "nodes[0].depends_on", request.MaxList},
		{"/api/v1/nodes", `{"payload":{"a":` + strings.Repeat("[", 20_000), "payload", memory.MaxPayloadDepth},
		{mcp.Path, "[" + strings.Repeat(ping+",", 22), "", 20},
		{mcp.Path, `{"params":{"_meta":[` + strings.Repeat("[],", memory.MaxPayload), "", 2 * memory.MaxPayload},
	} {
		response := agent.Do(http.MethodPost, c.path, "application/json", strings.NewReader(c.body))
		refusal := handlertest.Decoded[memory.Error](response.Expect(http.StatusRequestEntityTooLarge))
		assert.Equal(t, memory.Details{Field: c.field, Limit: c.limit}, refusal.Details, "%.60s", c.body)
	}

	s.Fact("price", "nine", memorytest.Team)
	response := agent.API(
		"POST",
		"/nodes",
		`{"kind":"action","content":"pay","depends_on":["price"],"payload":{"rows":`+listOf("0", request.MaxList+1)+`}}`,
	)
	response.Expect(http.StatusOK)
	agent.Do(http.MethodPost, mcp.Path, "application/json", strings.NewReader(listOf(ping, 1))).Expect(http.StatusOK)
}

func TestNoFieldPromisesALongerListThanIsDecoded(t *testing.T) {
	t.Parallel()
	var lists int
	for _, op := range api.Operations(&services.Services{}) {
		for _, field := range reflect.VisibleFields(op.In) {
			if limit, err := strconv.Atoi(field.Tag.Get("max")); err == nil && field.Type.Kind() == reflect.Slice {
				lists++
				assert.LessOrEqual(t, limit, request.MaxList, "%s of %s", field.Name, op.Name)
			}
		}
	}
	require.NotZero(t, lists)
}

func TestAFormHoldsLittleBesideItsFiles(t *testing.T) {
	t.Parallel()
	s := handlertest.New(t)
	person := s.SignIn(handlertest.Email)
	for fields, value := range map[int]string{1001: "", 1: strings.Repeat("x", 4<<20+1)} {
		var body bytes.Buffer
		form := multipart.NewWriter(&body)
		for range fields {
			require.NoError(t, form.WriteField("text", value))
		}
		require.NoError(t, form.Close())
		response := person.Do(http.MethodPost, handlertest.Path(request.UploadPage), form.FormDataContentType(), &body)
		require.Contains(t, response.Expect(http.StatusRequestEntityTooLarge).Body, "1000 fields and 4 MB")
	}
}

// untilRefused returns the first 429. An allowance refills meanwhile, so on a slow machine that takes more requests.
func untilRefused(t *testing.T, send func() handlertest.Response) (refusal handlertest.Response, admitted int) {
	t.Helper()
	for ; admitted < 50_000; admitted++ {
		refusal = send()
		if refusal.Status == http.StatusTooManyRequests {
			require.Equal(t, "1", refusal.Header.Get("Retry-After"))
			return refusal, admitted
		}
	}
	require.FailNow(t, "no request was refused")
	return refusal, admitted
}

func TestEachKeyAndSessionHasItsOwnRate(t *testing.T) {
	t.Parallel()
	const perSecond = 3
	s := handlertest.New(t, func(c *handlers.Config) { c.RateLimit = perSecond })
	other, err := s.Access.CreateKey(t.Context(), handlertest.Slug, "other", memory.Member, false)
	require.NoError(t, err)

	padded := s.WithKey(s.Key)
	refusal, admitted := untilRefused(t, func() handlertest.Response {
		// Spelling the header another way is no way to a new allowance.
		padded.Header.Set("Authorization", strings.Replace(padded.Header.Get("Authorization"), " ", "  ", 1))
		return padded.API("GET", "/overview", "")
	})
	require.GreaterOrEqual(t, admitted, perSecond)
	require.Equal(t, perSecond, handlertest.Decoded[memory.Error](refusal).Details.Limit)
	s.WithKey(other.Secret).API("GET", "/overview", "").Expect(http.StatusOK)
	padded.Get("/readyz").Expect(http.StatusOK)

	person := s.SignIn(handlertest.Email)
	refusal, _ = untilRefused(t, func() handlertest.Response { return person.Get("/account") })
	require.Contains(t, refusal.Body, "Too many requests")
}
