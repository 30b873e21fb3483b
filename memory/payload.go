package memory

import (
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// MaxPayloadDepth leaves room for the answers that wrap a payload, within what JSON parsers accept.
const MaxPayloadDepth = 64

func PayloadTooDeep() *Error {
	refusal := Errorf(TooLarge, "payload is nested more than %d deep. Flatten it.", MaxPayloadDepth)
	return refusal.With(Details{Field: "payload", Limit: MaxPayloadDepth})
}

// ToolCall is the payload of an action that a guard lets through.
type ToolCall struct {
	Tool  string         `json:"tool"  jsonschema:"The tool's name, as the host knows it."`
	Input jsontext.Value `json:"input" jsonschema:"The tool's arguments."`
}

// CanonicalNumber returns the same text for 48000, 48000.0 and 4.8e4. It works on the digits, since a float would
// make two different long account numbers equal.
func CanonicalNumber(number string) string {
	mantissa, power, scientific := strings.Cut(strings.ToLower(number), "e")
	exponent, err := strconv.ParseInt(power, 10, 32)
	if scientific && err != nil {
		return number
	}
	unsigned, negative := strings.CutPrefix(mantissa, "-")
	whole, fraction, _ := strings.Cut(unsigned, ".")
	digits := strings.TrimLeft(whole+fraction, "0")
	significant := strings.TrimRight(digits, "0")
	if significant == "" {
		return "0"
	}
	exponent += int64(len(digits) - len(significant) - len(fraction))
	if negative {
		significant = "-" + significant
	}
	return significant + "e" + strconv.FormatInt(exponent, 10)
}
