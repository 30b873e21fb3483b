package parts

import (
	"bytes"
	"fmt"
	"strings"
	"unicode/utf16"

	"github.com/go-json-experiment/json/jsontext"
)

// value is a JSON value with its members in the order in which they were sent.
type value struct {
	// name is its key, or its position in a list.
	name    string
	kind    jsontext.Kind
	text    string
	members []value
}

// parseValue keeps each number's own digits, since a float would round a long account number.
func parseValue(decoder *jsontext.Decoder) (value, error) {
	token, err := decoder.ReadToken()
	if err != nil {
		return value{}, err
	}
	v := value{kind: token.Kind(), text: token.String()}
	if v.kind != '{' && v.kind != '[' {
		return v, nil
	}
	for decoder.PeekKind() != '}' && decoder.PeekKind() != ']' {
		name := fmt.Sprintf("[%d]", len(v.members))
		if v.kind == '{' {
			key, err := decoder.ReadToken()
			if err != nil {
				return v, err
			}
			name = key.String()
		}
		member, err := parseValue(decoder)
		if err != nil {
			return v, err
		}
		member.name = name
		v.members = append(v.members, member)
	}
	token, err = decoder.ReadToken()
	v.text += token.String()
	return v, err
}

func parsePayload(payload jsontext.Value) (value, error) {
	return parseValue(jsontext.NewDecoder(strings.NewReader(string(payload))))
}

// plainJSON lays a payload out in printable ASCII, which no font or direction can disguise.
func plainJSON(payload jsontext.Value) string {
	var plain strings.Builder
	for _, r := range Indented(payload) {
		if r <= '~' {
			plain.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&plain, `\u%04x`, unit)
		}
	}
	return plain.String()
}

// Indented lays a payload out for reading or editing.
func Indented(payload jsontext.Value) string {
	indented := jsontext.Value(bytes.Clone(payload))
	if indented.Indent(jsontext.WithIndent("  "), jsontext.PreserveRawStrings(true)) != nil {
		return string(payload)
	}
	return string(indented)
}
