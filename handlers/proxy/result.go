package proxy

import (
	"bytes"
	"errors"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// result is a tool's result, a resource or a prompt. Its fields are the parts that a host may show to the model.
type result struct {
	// sent is the whole result, which is what the client gets.
	sent jsontext.Value

	Type       string         `json:"resultType,omitzero"`
	Content    []block        `json:"content"`
	Structured jsontext.Value `json:"structuredContent,omitzero"`
	IsError    bool           `json:"isError,omitzero"`

	Contents []block `json:"contents,omitzero"`

	Description string `json:"description,omitzero"`
	Messages    []struct {
		Content block `json:"content"`
	} `json:"messages,omitzero"`
}

// block is a text, a picture, a recording, a link or a resource. The long values stay in their JSON form.
type block struct {
	Type        string         `json:"type,omitzero"`
	URI         string         `json:"uri,omitzero"`
	Name        string         `json:"name,omitzero"`
	Title       string         `json:"title,omitzero"`
	Description string         `json:"description,omitzero"`
	MIMEType    string         `json:"mimeType,omitzero"`
	Text        jsontext.Value `json:"text,omitzero"`
	Data        jsontext.Value `json:"data,omitzero"`
	Blob        jsontext.Value `json:"blob,omitzero"`
	Resource    *block         `json:"resource,omitzero"`
}

func (b block) isText() bool { return b.Type == "text" && b.Text.Kind() == '"' }

func textBlock(text string) block { return block{Type: "text", Text: quote(text)} }

func textResult(text string) *result { return &result{Content: []block{textBlock(text)}} }

func parseResult(sent jsontext.Value) (*result, error) {
	parsed := &result{sent: sent}
	if sent.Kind() != '{' || json.Unmarshal(sent, parsed, lenient) != nil {
		return nil, errors.New("the result is not in MCP's form")
	}
	if parsed.Type != "" && parsed.Type != "complete" {
		return nil, errors.New("the result is not complete")
	}
	if parsed.Structured.Kind() == 'n' {
		parsed.Structured = nil
	}
	return parsed, nil
}

// rawResult is a result that the SDK sends as it is.
type rawResult struct {
	sdk.ResultBase

	json []byte
}

func (r *rawResult) MarshalJSON() ([]byte, error) { return r.json, nil }

// forClient adds what a client of the given version of MCP requires, and an older server leaves out.
func (r *result) forClient(version string) *rawResult {
	sent := r.sent
	if sent == nil {
		sent = encode(r)
	}
	if version < statelessSince || r.Type != "" {
		return &rawResult{json: sent}
	}
	members := bytes.TrimSpace(sent[1:])
	if members[0] == '}' {
		return &rawResult{json: []byte(`{"resultType":"complete"}`)}
	}
	return &rawResult{json: slices.Concat([]byte(`{"resultType":"complete",`), members)}
}

// uncached is forClient for a resource. A client that kept one could show it in a run that has not observed it.
func (r *result) uncached(version string) (sdk.Result, error) {
	var members map[string]jsontext.Value
	if err := json.Unmarshal(r.forClient(version).json, &members, lenient); err != nil {
		return nil, err
	}
	members["ttlMs"] = jsontext.Value("0")
	members["cacheScope"] = quote("private")
	return &rawResult{json: encode(members)}, nil
}

// encode is for this package's own types, whose raw values have all been parsed already, so it cannot fail.
func encode(value any) jsontext.Value {
	encoded, err := json.Marshal(value, lenient)
	if err != nil {
		panic(err)
	}
	return encoded
}

func quote(text string) jsontext.Value { return encode(text) }

// unquote returns the text of a JSON string, with U+FFFD for any half of a character.
func unquote(quoted jsontext.Value) []byte {
	text, _ := jsontext.AppendUnquote(nil, quoted)
	return text
}
