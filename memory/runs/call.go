package runs

import (
	"cmp"
	"errors"

	"github.com/go-json-experiment/json/jsontext"

	"stale/memory"
	"stale/memory/internal/payloads"
	"stale/memory/records"
	"stale/memory/tools"
)

// maxToolName is the longest name that a tool can be described under.
const maxToolName = 256

// toolCall is a call that has been checked, without the fields that its tool ignores.
type toolCall struct {
	tool  tools.Stored
	input jsontext.Value
	// payload is that of an action which makes the call, and payloadKey its digest.
	payload    string
	payloadKey int64
	isRead     bool
}

func readCall(tool tools.Stored, input jsontext.Value) (toolCall, error) {
	if len(tool.Name) > maxToolName {
		return toolCall{}, memory.TooLong("tool", len(tool.Name), maxToolName)
	}
	if len(input) == 0 || input.Kind() == 'n' {
		input = jsontext.Value("{}")
	}
	whole, err := payloads.OfCall(memory.ToolCall{Tool: tool.Name, Input: input})
	if err != nil {
		return toolCall{}, err
	}
	// An ignored field can still make a call an action, so the condition sees them all.
	call := toolCall{tool: tool, isRead: tool.IsRead(whole), payload: whole}
	call.input, err = records.Without(input, records.InputRoot, tool.IgnoreFields())
	if err == nil && len(call.input) != len(input) {
		call.payload, err = payloads.OfCall(memory.ToolCall{Tool: tool.Name, Input: call.input})
	}
	if err != nil {
		return toolCall{}, err
	}
	call.payloadKey, err = payloads.KeyOf(call.payload)
	return call, err
}

// observed is a result or a user's message, cut into rows.
type observed struct {
	*records.Result

	// sent holds the values of the call's input that are not keys. The result gives them no trust.
	sent []string
}

// readStep reads the result of a step that still has one.
func readStep(step Step) (observed, error) {
	input := cmp.Or(string(step.Input), "{}")
	arguments, err := records.Sent([]byte(`{"input":` + input + `}`))
	if err != nil {
		return observed{}, err
	}
	var read observed
	var keys []records.Argument
	for _, argument := range arguments {
		if !step.Failed && argument.IsUnderAny(step.Reading.Keys) {
			keys = append(keys, argument)
		} else {
			read.sent = append(read.sent, argument.Text)
		}
	}
	read.Result, err = records.Read(step.Result, step.Reading.Shape, keys)
	return read, err
}

// resultRefusal words an error from reading a result.
func resultRefusal(err error) error {
	if errors.Is(err, records.ErrTooDeep) {
		return memory.Errorf(memory.TooLarge, "result is nested more than %d deep.", memory.MaxPayloadDepth).
			With(memory.Details{Field: "result", Limit: memory.MaxPayloadDepth})
	}
	return memory.FieldErrorf(memory.Invalid, "result", "result is not valid JSON in UTF-8.")
}
