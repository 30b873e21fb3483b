package payloads

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"stale/memory"
)

// cosmeticFields names the arguments that only label a call for whoever watches. A model words
// them afresh each time. One that can change what runs, such as a timeout, must never be listed.
var cosmeticFields = map[string][]string{
	"Bash":       {"description"},
	"PowerShell": {"description"},
	"Agent":      {"description"},
	"Task":       {"description"},
}

// AsToolCall parses a payload that is a tool's name and input. It reports false for any other shape.
func AsToolCall(payload []byte) (call memory.ToolCall, ok bool) {
	err := json.Unmarshal(payload, &call, json.RejectUnknownMembers(true))
	return call, err == nil && call.Tool != "" && call.Input.Kind() == '{'
}

// WithoutCosmetics removes the cosmetic fields from a tool call. It returns any other payload as it is.
func WithoutCosmetics(payload string) (string, error) {
	call, ok := AsToolCall([]byte(payload))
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
	call.Input, err = json.Marshal(input, json.Deterministic(true))
	if err != nil {
		return "", err
	}
	bare, err := json.Marshal(call)
	return string(bare), err
}

// canonicalCall returns the same text for all payloads that make the same call.
func canonicalCall(payload string) (string, error) {
	bare, err := WithoutCosmetics(payload)
	if err != nil {
		return "", err
	}
	return canonical(bare)
}

// SameCall is like Equal, but ignores cosmetic fields.
func SameCall(a, b string) bool { return speltAlike(canonicalCall, a, b) }

// OfCall returns the payload that an action making this call would have.
func OfCall(c memory.ToolCall) (string, error) {
	if c.Input.Kind() != '{' {
		return "", memory.FieldErrorf(
			memory.Invalid, "input", "input must be a JSON object: the tool's arguments, or {} if it takes none.",
		)
	}
	whole, err := json.Marshal(c)
	if err != nil {
		return "", memory.FieldErrorf(
			memory.Invalid, "input", "input is not valid JSON. Send the tool's arguments as one object in UTF-8.",
		)
	}
	payload, err := Compact(whole)
	if err != nil {
		return "", err
	}
	return WithoutCosmetics(payload)
}

// TypeKey stands for a source's type in the snapshot. It is zero for a source with none.
func TypeKey(sourceType string) int64 {
	if sourceType == "" {
		return 0
	}
	return textKey(sourceType)
}

// ToolKey stands for a tool's name in the snapshot.
func ToolKey(name string) int64 { return textKey(name) }

// ToolOf returns the tool that a payload names, whatever else it holds, or "" if it names none.
func ToolOf(payload string) string {
	var call struct {
		Tool string `json:"tool"`
	}
	if json.Unmarshal([]byte(payload), &call) != nil {
		return ""
	}
	return call.Tool
}
