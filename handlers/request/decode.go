package request

import (
	"bytes"
	"errors"
	"maps"
	"net/url"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/gorilla/schema"
	"github.com/labstack/echo/v4"

	"stale/memory"
	"stale/memory/lists"
)

// Body decodes the request's JSON into a struct.
func Body(c echo.Context, into any) error {
	data, err := Raw(c)
	if err != nil {
		return err
	}
	return JSON(data, into)
}

// wrapping is how many levels of a request can lie above a payload, as in /nodes/3/payload.
const wrapping = 3

// JSON decodes strictly: a field that is unknown, repeated or of the wrong type is refused by name.
// No data at all is an empty object.
func JSON(data []byte, into any) error {
	if len(bytes.TrimSpace(data)) == 0 {
		return nil
	}
	err := json.Unmarshal(data, into, strictly(data))
	if err == nil {
		return nil
	}
	if refusal, ok := errors.AsType[*memory.Error](err); ok {
		return refusal
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		if strings.Count(string(syntax.JSONPointer), "/") > memory.MaxPayloadDepth+wrapping {
			return memory.PayloadTooDeep()
		}
		return memory.FieldErrorf(
			memory.Invalid, fieldName(syntax.JSONPointer),
			"The request is not valid JSON: %.200s. Send one JSON object in UTF-8.",
			strings.TrimPrefix(syntax.Error(), "jsontext: "),
		)
	}
	semantic, ok := errors.AsType[*json.SemanticError](err)
	if !ok || semantic.JSONPointer == "" {
		return memory.Errorf(memory.Invalid, "The request must be a JSON object, such as {\"field\": \"value\"}.")
	}
	if errors.Is(err, json.ErrUnknownName) {
		return unknownField(fieldName(semantic.JSONPointer), semantic.GoType)
	}
	return wrongType(fieldName(semantic.JSONPointer), semantic.GoType)
}

// fieldName spells /nodes/3/kind as nodes[3].kind.
func fieldName(pointer jsontext.Pointer) string {
	var name strings.Builder
	for token := range pointer.Tokens() {
		if token != "" && strings.Trim(token, "0123456789") == "" && name.Len() > 0 {
			name.WriteString("[" + token + "]")
		} else {
			name.WriteString("." + token)
		}
	}
	const longest = 100
	spelled := []rune(strings.TrimPrefix(name.String(), "."))
	return string(spelled[:min(len(spelled), longest)])
}

func unknownField(name string, in reflect.Type) error {
	known := "This takes no fields."
	if names := memory.FieldNames(in); len(names) > 0 {
		known = "The fields are: " + strings.Join(names, ", ") + "."
	}
	return memory.FieldErrorf(memory.Invalid, name, "Unknown field %.100q. %s", name, known)
}

func wrongType(name string, want reflect.Type) error {
	return memory.FieldErrorf(memory.Invalid, name, "%s must be %s.", name, describe(want))
}

func describe(t reflect.Type) string {
	switch {
	case t == nil:
		return "of another type"
	case t == reflect.TypeFor[time.Time]():
		return "a time in RFC 3339, such as 2027-01-31T09:30:00Z"
	}
	switch t.Kind() {
	case reflect.Pointer:
		return describe(t.Elem())
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	case reflect.Slice:
		return "a list, each entry " + describe(t.Elem())
	case reflect.Struct:
		return "an object"
	case reflect.Float64:
		return "a number"
	default:
		return "a whole number"
	}
}

var strict, lenient = valuesDecoder(false), valuesDecoder(true)

func valuesDecoder(ignoreUnknown bool) *schema.Decoder {
	decoder := schema.NewDecoder()
	decoder.SetAliasTag("json")
	decoder.IgnoreUnknownKeys(ignoreUnknown)
	return decoder
}

// Query decodes the query string by a struct's json tags, and refuses a parameter that it lacks.
func Query(c echo.Context, into any) error {
	values, err := queryValues(c)
	if err != nil {
		return err
	}
	return decodeValues(strict, values, into)
}

func queryValues(c echo.Context) (url.Values, error) {
	values, err := url.ParseQuery(c.Request().URL.RawQuery)
	if err != nil {
		return nil, memory.Errorf(memory.Invalid, "The query string is malformed: %s. Percent-encode its values.", err)
	}
	return values, nil
}

// Form decodes a page's query string and posted form by a struct's json tags. Fields that the
// struct lacks are ignored, since one form may serve several buttons.
func Form(c echo.Context, into any) error {
	r := c.Request()
	if err := r.ParseForm(); err != nil {
		return bodyError(err)
	}
	return decodeForm(r.Form, into)
}

// TrimmedForm is Form for one that holds names, numbers and addresses, where a space at either end is a slip
// that nobody can see. It is not for passwords, or for words that must be stored as they came.
func TrimmedForm(c echo.Context, into any) error {
	r := c.Request()
	if err := r.ParseForm(); err != nil {
		return bodyError(err)
	}
	for name, values := range r.Form {
		r.Form[name] = lists.Map(values, memory.Trim)
	}
	for name, values := range r.PostForm {
		r.PostForm[name] = lists.Map(values, memory.Trim)
	}
	return decodeForm(r.Form, into)
}

func decodeForm(form url.Values, into any) error {
	// A browser sends each line break as CR LF, which would make an untouched text differ from itself.
	for _, values := range form {
		for i, value := range values {
			values[i] = strings.ReplaceAll(value, "\r\n", "\n")
		}
	}
	return decodeValues(lenient, form, into)
}

func decodeValues(decoder *schema.Decoder, values url.Values, into any) error {
	err := decoder.Decode(into, values)
	faults, ok := errors.AsType[schema.MultiError](err)
	if !ok {
		return err
	}
	var refusals []error
	for _, name := range slices.Sorted(maps.Keys(faults)) {
		if conversion, ok := errors.AsType[schema.ConversionError](faults[name]); ok {
			refusals = append(refusals, wrongType(name, conversion.Type))
		} else if len(refusals) == 0 {
			// Only one unknown field is reported, since a query can hold thousands.
			return unknownField(name, reflect.TypeOf(into).Elem())
		}
	}
	return memory.Join(refusals...)
}

// ID returns the id in the route's path. Echo leaves it percent-encoded if the client encoded more than it had to.
func ID(c echo.Context) string { return Param(c, "id") }

// Param is ID for any part of the path.
func Param(c echo.Context, name string) string {
	id := c.Param(name)
	if decoded, err := url.PathUnescape(id); err == nil && c.Request().URL.RawPath != "" {
		return decoded
	}
	return id
}
