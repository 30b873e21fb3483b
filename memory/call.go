package memory

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// ToolCall is the payload of an action that a guard lets through.
type ToolCall struct {
	Tool  string         `json:"tool"  jsonschema:"The tool's name, as the host knows it."`
	Input jsontext.Value `json:"input" jsonschema:"The tool's arguments."`
}

// cosmeticFields names the arguments that only label a call for whoever watches. A model words
// them afresh each time. One that can change what runs, such as a timeout, must never be listed.
var cosmeticFields = map[string][]string{
	"Bash":       {"description"},
	"PowerShell": {"description"},
	"Agent":      {"description"},
	"Task":       {"description"},
}

// asToolCall reports false for a payload of any other shape.
func asToolCall(payload []byte) (call ToolCall, ok bool) {
	err := json.Unmarshal(payload, &call, json.RejectUnknownMembers(true))
	return call, err == nil && call.Tool != "" && call.Input.Kind() == '{'
}

// withoutCosmetics leaves alone any payload but the call of a tool with cosmetic fields.
func withoutCosmetics(payload string) (string, error) {
	call, ok := asToolCall([]byte(payload))
	if !ok || cosmeticFields[call.Tool] == nil {
		return payload, nil
	}
	var input map[string]jsontext.Value
	err := json.Unmarshal(call.Input, &input)
	if err != nil {
		return "", err
	}
	for _, name := range cosmeticFields[call.Tool] {
		delete(input, name)
	}
	if call.Input, err = json.Marshal(input, json.Deterministic(true)); err != nil {
		return "", err
	}
	bare, err := json.Marshal(call)
	return string(bare), err
}

// canonicalCall spells alike the payloads that do the same thing.
func canonicalCall(payload string) (string, error) {
	bare, err := withoutCosmetics(payload)
	if err != nil {
		return "", err
	}
	return canonical(bare)
}

// sameCall is samePayload, cosmetic fields aside.
func sameCall(a, b string) bool { return speltAlike(canonicalCall, a, b) }

// payload returns the call as an action would have it.
func (c ToolCall) payload() (string, error) {
	if c.Input.Kind() != '{' {
		return "", FieldErrorf(Invalid, "input", "input must be a JSON object: the tool's arguments, or {} if it takes none.")
	}
	whole, err := json.Marshal(c)
	if err != nil {
		return "", FieldErrorf(Invalid, "input", "input is not valid JSON. Send the tool's arguments as one object in UTF-8.")
	}
	payload, err := payloadText(whole)
	if err != nil {
		return "", err
	}
	return withoutCosmetics(payload)
}
