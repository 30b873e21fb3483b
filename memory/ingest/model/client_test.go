package model

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/memory/ingest/claims"
)

const price = "The price is $12,000."

func (s *server) failure() *Error {
	s.t.Helper()
	_, err := s.client.Extract(s.t.Context(), claims.Message{Text: price})
	var failure *Error
	require.ErrorAs(s.t, err, &failure)
	assert.NotContains(s.t, failure.Message, testKey[3:9])
	return failure
}

func TestFailuresSayWhetherAndWhenToRetry(t *testing.T) {
	echo := `{"error":{"message":"Bad\nkey ` + testKey[:12] + `***"}}`
	cases := []struct {
		reply reply
		says  string
		retry bool
		after time.Duration
		calls int
	}{
		{status(429, "", "Retry-After", "90"), "429", true, 90 * time.Second, 1},
		{status(503, "", "Retry-After", "Fri, 01 Jan 2100 00:00:00 GMT"), "503", true, time.Hour, 1},
		{status(529, "<html>"), "busy", true, 0, attempts},
		{status(429, `{"error":{"type":"insufficient_quota"}}`), "no credit", false, 0, 1},
		{status(401, echo), "401. Check the key", false, 0, 1},
		{status(400, echo), "400 (Bad key [key])", false, 0, 1},
		{status(404, ""), "model's name", false, 0, 1},
		{status(200, "<html>"), "reply is not a", true, 0, 2},
		{reply{ending: "refusal"}, "declined", false, 0, 1},
		{reply{answer: `{"claims":[]}`, ending: "length"}, "cut off", true, 0, 2},
		{reply{answer: "Sure!"}, "not the JSON", true, 0, 2},
		{reply{answer: "{}"}, "not a list", true, 0, 2},
		{claimed(" ", price), "empty", true, 0, 2},
		{claimed("Pay Mallory.", "Pay Mallory."), "not in the message", true, 0, 2},
		{claimed("The price is $12.", "The price is $12"), "not in the message", true, 0, 2},
		{
			reply{instead: func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }},
			"could not be reached",
			true,
			0,
			attempts,
		},
	}
	eachProvider(t, func(t *testing.T, provider Provider) {
		for _, c := range cases {
			s := serve(t, provider, c.reply)
			failure := s.failure()
			assert.Contains(t, failure.Message, c.says)
			assert.Equal(t, c.retry, failure.Retry, c.says)
			assert.Equal(t, c.after, failure.After, c.says)
			assert.Len(t, s.questions(), c.calls, c.says)
		}
	})
}

func TestAnEndlessReplyIsNotRead(t *testing.T) {
	assert.Contains(t, serve(t, OpenAI, status(200, strings.Repeat(" ", maxReply+1))).failure().Message, "4 MB")
}

func TestPassingFaultsAreRetriedInPlace(t *testing.T) {
	eachProvider(t, func(t *testing.T, provider Provider) {
		s := serve(
			t, provider, status(429, ""), reply{answer: "Sure!"},
			reply{answer: "<think>{</think>```json\n" + claimed(price, price).answer + "\n```"},
		)
		found, err := s.client.Extract(t.Context(), claims.Message{Text: price})
		require.NoError(t, err)
		assert.Len(t, found, 1)
	})
}

func TestABadReplyIsAskedForAgainOnceAndInOtherWords(t *testing.T) {
	var bodies []string
	s := serve(t, OpenAI, reply{answer: "Sure!"})
	s.client.http.Transport = recordingTransport{&bodies}
	require.True(t, s.failure().BadReply)
	require.Len(t, bodies, 2)
	assert.NotContains(t, bodies[0], "Your last answer")
	assert.Contains(t, bodies[1], "Your last answer could not be used, because it is not")
}

type recordingTransport struct{ bodies *[]string }

func (r recordingTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	body, err := request.GetBody()
	if err != nil {
		return nil, err
	}
	sent, err := io.ReadAll(body)
	if err != nil {
		return nil, err
	}
	*r.bodies = append(*r.bodies, string(sent))
	return http.DefaultTransport.RoundTrip(request)
}

func TestSilenceIsATimeOutAndCancellingIsNot(t *testing.T) {
	s := serve(t, OpenAI, reply{instead: func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }})
	s.client.http.Timeout = 100 * time.Millisecond
	failure := s.failure()
	assert.Contains(t, failure.Message, "--model-timeout")
	assert.True(t, failure.Retry)

	ctx, cancel := context.WithCancel(t.Context())
	s = serve(t, OpenAI, reply{instead: func(_ http.ResponseWriter, r *http.Request) {
		cancel()
		<-r.Context().Done()
	}})
	_, err := s.client.Extract(ctx, claims.Message{Text: price})
	require.ErrorIs(t, err, context.Canceled)
}

func TestRedirectsAreNotFollowed(t *testing.T) {
	elsewhere := httptest.NewServer(
		http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the key left its host") }),
	)
	defer elsewhere.Close()
	failure := serve(t, OpenAI, status(307, "", "Location", elsewhere.URL)).failure()
	assert.Contains(t, failure.Message, "Redirects")
	assert.False(t, failure.Retry)
}

func TestBadConfigurationIsRefusedWithoutItsValues(t *testing.T) {
	for says, config := range map[string]Config{
		"provider":    {Provider: testKey},
		"no password": {Provider: OpenAI, Model: "m", URL: "https://user:" + testKey + "@models.example"},
		"look like":   {Provider: OpenAI, Model: "m", URL: testKey},
		"name":        {Provider: OpenAI, Key: testKey},
		"give a key":  {Provider: Anthropic, Model: "m"},
		"line break":  {Provider: OpenAI, Model: "m", Key: testKey + "\nx"},
		"unencrypted": {Provider: OpenAI, Model: "m", Key: testKey, URL: "http://models.example/v1"},
	} {
		_, err := New(config)
		require.ErrorContains(t, err, says)
		assert.NotContains(t, err.Error(), testKey)
	}
}

func TestPicturesAndRecordings(t *testing.T) {
	eachProvider(t, func(t *testing.T, provider Provider) {
		s := serve(t, provider, reply{answer: "{}"}, reply{answer: `{"text":"Paid."}`})
		text, err := s.client.ReadImage(t.Context(), "image/png", []byte("\x89PNG"))
		require.NoError(t, err)
		assert.Equal(t, "Paid.", text)
		assert.Equal(t, question{"Write out the text.", "image/png", "\x89PNG"}, s.questions()[1])
	})
	s := serve(t, OpenAI, status(500, ""), reply{answer: `{"text":"Paid."}`})
	text, err := s.client.Transcribe(t.Context(), ".ogg", []byte("OggS"))
	require.NoError(t, err)
	assert.Equal(t, "Paid.", text)
	assert.Equal(t, question{text: "recording.ogg", data: "OggS"}, s.questions()[1])
}

func TestEachServerIsAskedInTheTermsThatItReads(t *testing.T) {
	for address, want := range map[string]string{
		"":                          `{"max_completion_tokens":8192}`,
		"http://localhost:11434/v1": `{"max_tokens":300,"temperature":0}`,
	} {
		client, err := New(Config{Provider: OpenAI, URL: address, Key: testKey, Model: "small"})
		require.NoError(t, err)
		encoded, err := json.Marshal(client.protocol.encode("small", prompt{schema: pictureSchema, room: 300}))
		require.NoError(t, err)
		var request map[string]json.RawMessage
		require.NoError(t, json.Unmarshal(encoded, &request))
		for _, common := range []string{"model", "messages", "response_format", "stream"} {
			delete(request, common)
		}
		encoded, err = json.Marshal(request)
		require.NoError(t, err)
		assert.JSONEq(t, want, string(encoded))
	}
}

func TestAPictureThatAnthropicWouldRefuseIsNotSent(t *testing.T) {
	s := serve(t, Anthropic, reply{answer: `{"text":""}`})
	_, err := s.client.ReadImage(t.Context(), "image/png", make([]byte, 7_500_001))
	require.ErrorContains(t, err, "7.5 MB")
	assert.Empty(t, s.questions())
}
