package model

import (
	"encoding/base64"
	"encoding/json"
	"net/http"
	"strings"

	"github.com/sashabaranov/go-openai"
)

// openAI is compatible for any server but OpenAI's own, such as Ollama, vLLM or llama.cpp.
type openAI struct{ compatible bool }

func isOpenAIs(host string) bool {
	return strings.HasSuffix(host, ".openai.com") || strings.HasSuffix(host, ".azure.com")
}

// maxPicture, once in base64, fits a request.
func (openAI) maxPicture() int { return 20 << 20 }

func (openAI) home() string                        { return "https://api.openai.com/v1" }
func (openAI) path() string                        { return "chat/completions" }
func (openAI) sign(header http.Header, key string) { bearer(header, key) }

func (o openAI) encode(model string, p prompt) any {
	// Content is a string where it can be, since some local servers take nothing else.
	question := openai.ChatCompletionMessage{Role: "user", Content: p.text}
	if p.picture != nil {
		link := "data:" + p.mediaType + ";base64," + base64.StdEncoding.EncodeToString(p.picture)
		question = openai.ChatCompletionMessage{Role: "user", MultiContent: []openai.ChatMessagePart{
			{Type: "image_url", ImageURL: &openai.ChatMessageImageURL{URL: link}},
			{Type: "text", Text: p.text},
		}}
	}
	request := openai.ChatCompletionRequest{
		Model:    model,
		Messages: []openai.ChatCompletionMessage{{Role: "system", Content: p.instructions}, question},
		ResponseFormat: &openai.ChatCompletionResponseFormat{
			Type:       "json_schema",
			JSONSchema: &openai.ChatCompletionResponseFormatJSONSchema{Name: "answer", Strict: true, Schema: p.schema},
		},
	}
	if !o.compatible {
		// OpenAI's reasoning models refuse max_tokens and a temperature.
		request.MaxCompletionTokens = maxTokens
		return request
	}
	// Ollama reads only max_tokens, and its temperature is 1 unless one is sent. vLLM refuses a limit that does not fit
	// its context beside the prompt. The library would leave out a temperature of 0.
	return struct {
		openai.ChatCompletionRequest

		MaxTokens   int `json:"max_tokens"`
		Temperature int `json:"temperature"`
	}{ChatCompletionRequest: request, MaxTokens: p.room}
}

// decode reads only the fields that it needs, so that a local server may spell the rest as it likes.
func (openAI) decode(body []byte) (string, error) {
	var reply struct {
		Choices []struct {
			Message      struct{ Content, Refusal string }
			FinishReason string `json:"finish_reason"`
		}
	}
	if json.Unmarshal(body, &reply) != nil || len(reply.Choices) == 0 {
		return "", malformed("is not a chat completion")
	}
	switch choice := reply.Choices[0]; {
	case choice.Message.Refusal != "" || choice.FinishReason == "content_filter":
		return "", refused()
	case choice.FinishReason == "length":
		return "", cutShort()
	default:
		return choice.Message.Content, nil
	}
}
