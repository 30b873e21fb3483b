package mcp

import (
	"bytes"
	"reflect"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// unquoted reads the lists, objects, numbers and truth values that a model or its host has sent as JSON strings.
// Whatever else is wrong with the arguments is left for the decoder to name.
func unquoted(arguments []byte, input reflect.Type) []byte {
	if inner := withinString(arguments, "{"); inner != nil {
		arguments = inner
	}
	var read []byte
	copied := 0
	decoder := jsontext.NewDecoder(bytes.NewReader(arguments))
	if token, err := decoder.ReadToken(); err != nil || token.Kind() != '{' {
		return arguments
	}
	for decoder.PeekKind() == '"' {
		token, err := decoder.ReadToken()
		if err != nil {
			return arguments
		}
		name := token.String()
		value, err := decoder.ReadValue()
		if err != nil {
			return arguments
		}
		if value.Kind() != '"' {
			continue
		}
		if inner := withinString(value, kindsOf(input, name)); inner != nil {
			end := int(decoder.InputOffset())
			read = append(append(read, arguments[copied:end-len(value)]...), inner...)
			copied = end
		}
	}
	return append(read, arguments[copied:]...)
}

// withinString returns the JSON that a JSON string holds, if that is of one of the kinds.
func withinString(value jsontext.Value, kinds string) jsontext.Value {
	if kinds == "" || value.Kind() != '"' {
		return nil
	}
	inner, err := jsontext.AppendUnquote(nil, value)
	if held := jsontext.Value(inner); err == nil && strings.ContainsRune(kinds, rune(held.Kind())) && held.IsValid() {
		return held
	}
	return nil
}

// kindsOf returns the kinds of JSON value, other than a string, that a field takes.
func kindsOf(input reflect.Type, name string) string {
	for _, field := range reflect.VisibleFields(input) {
		if sentAs, _, _ := strings.Cut(field.Tag.Get("json"), ","); sentAs != name {
			continue
		}
		t := field.Type
		if t.Kind() == reflect.Pointer {
			t = t.Elem()
		}
		if t == reflect.TypeFor[jsontext.Value]() {
			return "{"
		}
		return map[reflect.Kind]string{reflect.Slice: "[", reflect.Bool: "tf", reflect.Int: "0", reflect.Float64: "0"}[t.Kind()]
	}
	return ""
}
