package proxy

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"stale/handlers/client"
)

// observed returns all that the model may read of a result, without MCP's wrapping. Several parts make a list. A
// path steps through lists, so an admin's result.from finds the same field however many parts there are.
func (r *result) observed() jsontext.Value {
	parts := r.parts()
	if len(parts) == 1 {
		return parts[0]
	}
	return encode(parts)
}

func (r *result) parts() []jsontext.Value {
	blocks := slices.Concat(r.Content, r.Contents)
	if r.Description != "" {
		blocks = append(blocks, textBlock(r.Description))
	}
	for _, message := range r.Messages {
		blocks = append(blocks, message.Content)
	}
	var parts []jsontext.Value
	if r.Structured != nil {
		parts = append(parts, r.Structured)
		// A second copy would be a second set of records, perhaps under paths that nobody has marked as untrusted.
		if repeats(blocks, r.Structured) {
			blocks = slices.DeleteFunc(blocks, block.isText)
		}
	}
	for _, b := range blocks {
		parts = append(parts, b.observed())
	}
	return parts
}

// repeats reports whether the texts only repeat parts of the structured result, in order, as most servers' do.
func repeats(blocks []block, structured jsontext.Value) bool {
	asSent := func(value jsontext.Value) jsontext.Value { return value }
	return repeatsIn(blocks, structured, asSent) || repeatsIn(blocks, structured, normalized)
}

func repeatsIn(blocks []block, structured jsontext.Value, form func(jsontext.Value) jsontext.Value) bool {
	rest := []byte(form(structured))
	for _, b := range blocks {
		if !b.isText() {
			continue
		}
		_, after, found := bytes.Cut(rest, form(b.Text))
		if !found {
			_, after, found = bytes.Cut(rest, form(unquote(b.Text)))
		}
		if !found {
			return false
		}
		rest = after
	}
	return true
}

// normalized returns JSON without its optional spaces and escapes. Other text is returned as it is.
func normalized(value jsontext.Value) jsontext.Value {
	formatted, err := jsontext.AppendFormat(nil, value, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return value
	}
	return formatted
}

func (b block) observed() jsontext.Value {
	if !b.isText() {
		return encode(b.withDigests())
	}
	text := jsontext.Value(unquote(b.Text))
	if kind := text.Kind(); (kind == '{' || kind == '[') && text.IsValid(jsontext.AllowInvalidUTF8(true)) {
		return text
	}
	return b.Text
}

// withDigests keeps pictures and recordings from filling Stale. A digest still shows when one has changed.
func (b block) withDigests() block {
	b.Data = digestOf(b.Data)
	b.Blob = digestOf(b.Blob)
	if b.Resource != nil {
		b.Resource = new(b.Resource.withDigests())
	}
	return b
}

func digestOf(data jsontext.Value) jsontext.Value {
	if data == nil {
		return nil
	}
	return quote(fmt.Sprintf("sha256:%x", sha256.Sum256(data)))
}

func observedError(failure *jsonrpc.Error) jsontext.Value {
	return encode(wireError{Code: failure.Code, Message: failure.Message, Data: jsontext.Value(failure.Data)})
}

// filtered makes a tool's result anew from what Stale left of it. Pictures are dropped, and so is any prose beside a
// structured result, since either may come from the records that were removed.
func (r *result) filtered(receipt client.Receipt) *result {
	sentParts := len(r.parts())
	kept := []jsontext.Value{receipt.Result}
	if sentParts > 1 && json.Unmarshal(receipt.Result, &kept, lenient) != nil {
		kept = nil
	}
	kept = slices.DeleteFunc(kept, func(part jsontext.Value) bool { return part.Kind() == 0 || part.Kind() == 'n' })

	shown := &result{IsError: r.IsError}
	if r.Structured != nil {
		if len(kept) == sentParts && kept[0].Kind() == r.Structured.Kind() {
			shown.Structured = kept[0]
		}
		// Clients refuse a success that lacks the structure that its tool promised.
		shown.IsError = r.IsError || shown.Structured == nil
		kept = slices.DeleteFunc(kept, func(part jsontext.Value) bool { return part.Kind() == '"' })
	}
	for _, part := range kept {
		if part.Kind() != '"' {
			part = quote(string(part))
		}
		shown.Content = append(shown.Content, block{Type: "text", Text: part})
	}
	note := fmt.Sprintf("Stale left out records from quarantined senders: %d.", receipt.Removed)
	shown.Content = append(shown.Content, textBlock(note))
	return shown
}
