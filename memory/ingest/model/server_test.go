package model

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const testKey = "sk-0a1b2c3d4e5f6a7b"

// server speaks one provider's protocol, and fails the test on a request that the provider would refuse.
type server struct {
	t        *testing.T
	provider Provider
	client   *Client

	mu      sync.Mutex
	replies []reply
	asked   []question
}

type question struct{ text, mediaType, data string }

// reply is the model's answer, and how it ended; or else what the server does in its place.
type reply struct {
	answer, ending string
	instead        http.HandlerFunc
}

// serve gives the replies in turn, and the last one from then on.
func serve(t *testing.T, provider Provider, replies ...reply) *server {
	s := &server{t: t, provider: provider, replies: replies}
	listening := httptest.NewServer(s)
	t.Cleanup(listening.Close)
	client, err := New(Config{Provider: provider, URL: listening.URL, Key: testKey, Model: "small"})
	require.NoError(t, err)
	client.backoff, s.client = time.Nanosecond, client
	return s
}

func eachProvider(t *testing.T, test func(*testing.T, Provider)) {
	for provider := range protocols {
		t.Run(string(provider), func(t *testing.T) { test(t, provider) })
	}
}

func (s *server) questions() []question {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.asked)
}

func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	assert.Equal(s.t, "Bearer "+testKey, r.Header.Get("Authorization"))
	var asked question
	var answer func(reply) string
	switch string(s.provider) + " " + r.Method + " " + r.URL.Path {
	case "openai POST /v1/chat/completions":
		asked, answer = s.readChat(r), chatReply
	case "openai POST /v1/audio/transcriptions":
		asked, answer = s.readRecording(r), func(r reply) string { return r.answer }
	case "anthropic POST /v1/messages":
		asked, answer = s.readMessage(r), messageReply
	default:
		s.t.Errorf("no such endpoint: %s %s", r.Method, r.URL)
		return
	}
	s.mu.Lock()
	next := s.replies[min(len(s.asked), len(s.replies)-1)]
	s.asked = append(s.asked, asked)
	s.mu.Unlock()
	if next.instead != nil {
		next.instead(w, r)
	} else {
		_, _ = io.WriteString(w, answer(next))
	}
}

// check does not stop the test, which only the test's own goroutine may do.
func (s *server) check(err error) {
	if err != nil {
		s.t.Error(err)
	}
}

func (s *server) decodeStrictly(body io.Reader, into any) {
	decoder := json.NewDecoder(body)
	decoder.DisallowUnknownFields()
	s.check(decoder.Decode(into))
	_, _ = io.Copy(io.Discard, body)
}

// schema has only the keywords that both providers take.
type schema struct {
	Type                 string
	Enum                 []any
	Required             []string
	Properties           map[string]*schema
	Items                *schema
	AdditionalProperties *bool
}

func (s *server) checkSchema(node *schema) {
	if node == nil {
		return
	}
	assert.Contains(s.t, []string{"object", "array", "string", "integer", "boolean"}, node.Type)
	if node.Type == "object" {
		assert.Equal(s.t, new(false), node.AdditionalProperties)
		assert.ElementsMatch(s.t, slices.Collect(maps.Keys(node.Properties)), node.Required)
	}
	for _, child := range append(slices.Collect(maps.Values(node.Properties)), node.Items) {
		s.checkSchema(child)
	}
}

func (s *server) readChat(r *http.Request) (asked question) {
	var request struct {
		Model    string
		Stream   bool
		Messages [2]struct {
			Role    string
			Content json.RawMessage
		}
		MaxTokens   int `json:"max_tokens"`
		Temperature *float64
		Format      struct {
			Type   string
			Schema struct {
				Name   string
				Strict bool
				Schema schema
			} `json:"json_schema"`
		} `json:"response_format"`
	}
	s.decodeStrictly(r.Body, &request)
	assert.Equal(
		s.t, []string{"application/json", "small", "json_schema", "system", "user"},
		[]string{
			r.Header.Get("Content-Type"),
			request.Model,
			request.Format.Type,
			request.Messages[0].Role,
			request.Messages[1].Role,
		},
	)
	assert.False(s.t, request.Stream)
	assert.Equal(s.t, new(0.0), request.Temperature)
	assert.Positive(s.t, request.MaxTokens)
	assert.True(s.t, request.Format.Schema.Strict && request.Format.Schema.Name != "")
	s.checkSchema(&request.Format.Schema.Schema)
	if json.Unmarshal(request.Messages[1].Content, &asked.text) == nil {
		return asked
	}
	var parts [2]struct {
		Type, Text string
		Image      struct{ URL string } `json:"image_url"`
	}
	s.decodeStrictly(strings.NewReader(string(request.Messages[1].Content)), &parts)
	assert.Equal(s.t, []string{"image_url", "text"}, []string{parts[0].Type, parts[1].Type})
	mediaType, encoded, _ := strings.Cut(strings.TrimPrefix(parts[0].Image.URL, "data:"), ";base64,")
	data, err := base64.StdEncoding.DecodeString(encoded)
	s.check(err)
	return question{parts[1].Text, mediaType, string(data)}
}

func (s *server) readMessage(r *http.Request) (asked question) {
	var request struct {
		Model, System string
		MaxTokens     int `json:"max_tokens"`
		Messages      [1]struct {
			Role    string
			Content []struct {
				Type, Text string
				Source     struct {
					Type      string
					MediaType string `json:"media_type"`
					Data      []byte
				}
			}
		}
		Output struct {
			Format struct {
				Type   string
				Schema schema
			}
		} `json:"output_config"`
	}
	s.decodeStrictly(r.Body, &request)
	assert.Equal(
		s.t, []string{"application/json", "2026-10-21", "small", "json_schema", "user"},
		[]string{
			r.Header.Get("Content-Type"),
			r.Header.Get("Anthropic-Version"),
			request.Model,
			request.Output.Format.Type,
			request.Messages[0].Role,
		},
	)
	assert.Positive(s.t, request.MaxTokens)
	s.checkSchema(&request.Output.Format.Schema)
	for _, block := range request.Messages[0].Content {
		if block.Type == "text" {
			assert.NotEmpty(s.t, block.Text)
			asked.text = block.Text
		} else {
			assert.Equal(s.t, "image base64", block.Type+" "+block.Source.Type)
			asked.mediaType, asked.data = block.Source.MediaType, string(block.Source.Data)
		}
	}
	return asked
}

func (s *server) readRecording(r *http.Request) question {
	file, header, err := r.FormFile("file")
	if err != nil {
		s.t.Error(err)
		return question{}
	}
	data, err := io.ReadAll(file)
	s.check(err)
	assert.Equal(s.t, []string{"small"}, r.MultipartForm.Value["model"])
	return question{text: header.Filename, data: string(data)}
}

func quoted(text string) string {
	encoded, _ := json.Marshal(text)
	return string(encoded)
}

func chatReply(r reply) string {
	message, reason := `"refusal":null,"content":`+quoted(r.answer), "stop"
	switch r.ending {
	case "refusal":
		message = `"refusal":"No.","content":null`
	case "length":
		reason = "length"
	}
	return fmt.Sprintf(
		`{"object":"chat.completion","choices":[{"index":0,"message":{"role":"assistant",%s},"finish_reason":%q}]}`,
		message, reason,
	)
}

func messageReply(r reply) string {
	reason := map[string]string{"": "end_turn", "refusal": "refusal", "length": "max_tokens"}[r.ending]
	return fmt.Sprintf(
		`{"type":"message","content":[{"type":"thinking","thinking":"Hm."},{"type":"text","text":%s}],"stop_reason":%q}`,
		quoted(r.answer), reason,
	)
}

func status(code int, body string, header ...string) reply {
	return reply{instead: func(w http.ResponseWriter, _ *http.Request) {
		if header != nil {
			w.Header().Set(header[0], header[1])
		}
		w.WriteHeader(code)
		_, _ = io.WriteString(w, body)
	}}
}

func claimed(content, quote string) reply {
	return reply{
		answer: fmt.Sprintf(`{"claims":[{"content":%s,"quote":%s,"hedged":false}]}`, quoted(content), quoted(quote)),
	}
}
