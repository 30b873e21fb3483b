package model

import (
	"encoding/base64"
	"encoding/json"
	"net/http"
)

type openAI struct{}

func (openAI) home() string                        { return "https://api.openai.com/v1" }
func (openAI) path() string                        { return "chat/completions" }
func (openAI) sign(header http.Header, key string) { bearer(header, key) }

func (openAI) encode(model string, p prompt) any {
	type link struct {
		URL string `json:"url"`
	}
	type part struct {
		Type  string `json:"type"`
		Text  string `json:"text,omitzero"`
		Image link   `json:"image_url,omitzero"`
	}
	type turn struct {
		Role string `json:"role"`
		// Content is a string where it can be, since some local servers take nothing else.
		Content any `json:"content"`
	}
	type schema struct {
		Name   string          `json:"name"`
		Strict bool            `json:"strict"`
		Schema json.RawMessage `json:"schema"`
	}
	type format struct {
		Type   string `json:"type"`
		Schema schema `json:"json_schema"`
	}
	request := struct {
		Model     string `json:"model"`
		Messages  []turn `json:"messages"`
		MaxTokens int    `json:"max_completion_tokens"`
		Format    format `json:"response_format"`
	}{model, []turn{{"system", p.instructions}, {"user", p.text}}, maxTokens, format{"json_schema", schema{"answer", true, p.schema}}}
	if p.picture != nil {
		picture := link{"data:" + p.mediaType + ";base64," + base64.StdEncoding.EncodeToString(p.picture)}
		request.Messages[1].Content = []part{{Type: "image_url", Image: picture}, {Type: "text", Text: p.text}}
	}
	return request
}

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
