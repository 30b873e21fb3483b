package model

import (
	"encoding/json"
	"net/http"
	"strings"
)

type anthropic struct{}

func (anthropic) home() string { return "https://api.anthropic.com/v1" }
func (anthropic) path() string { return "messages" }

// maxPicture is 10 MB once it is in base64.
func (anthropic) maxPicture() int { return 7_500_000 }

func (anthropic) sign(header http.Header, key string) {
	header.Set("Anthropic-Version", "2026-10-21")
	bearer(header, key)
}

func (anthropic) encode(model string, p prompt) any {
	type source struct {
		Type      string `json:"type"`
		MediaType string `json:"media_type"`
		Data      []byte `json:"data"`
	}
	type block struct {
		Type   string `json:"type"`
		Text   string `json:"text,omitzero"`
		Source source `json:"source,omitzero"`
	}
	type turn struct {
		Role    string  `json:"role"`
		Content []block `json:"content"`
	}
	type format struct {
		Type   string          `json:"type"`
		Schema json.RawMessage `json:"schema"`
	}
	type output struct {
		Format format `json:"format"`
	}
	var content []block
	if p.picture != nil {
		content = []block{{Type: "image", Source: source{"base64", p.mediaType, p.picture}}}
	}
	return struct {
		Model     string `json:"model"`
		System    string `json:"system"`
		Messages  []turn `json:"messages"`
		MaxTokens int    `json:"max_tokens"`
		Output    output `json:"output_config"`
	}{model, p.instructions, []turn{{"user", append(content, block{Type: "text", Text: p.text})}}, maxTokens, output{format{"json_schema", p.schema}}}
}

func (anthropic) decode(body []byte) (string, error) {
	var reply struct {
		Content    []struct{ Type, Text string }
		StopReason string `json:"stop_reason"`
	}
	if json.Unmarshal(body, &reply) != nil || reply.StopReason == "" {
		return "", malformed("is not a message")
	}
	switch reply.StopReason {
	case "refusal":
		return "", refused()
	case "end_turn", "stop_sequence":
	default:
		return "", cutShort()
	}
	var text strings.Builder
	for _, block := range reply.Content {
		if block.Type == "text" {
			text.WriteString(block.Text)
		}
	}
	return text.String(), nil
}
