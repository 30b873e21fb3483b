package api

import (
	"cmp"
	"net/http"
	"reflect"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/labstack/echo/v4"

	"stale/handlers/request"
	"stale/memory"
	"stale/memory/importer/sheets"
)

const Prefix = "/api/v1"

// Routes serves each operation behind authenticate, and the OpenAPI document to anyone.
func Routes(e *echo.Echo, operations []Operation, authenticate echo.MiddlewareFunc) error {
	for _, op := range operations {
		if op.Path != "" {
			e.Add(op.Method, Prefix+op.Path, op.serve, authenticate)
		}
	}
	document, err := OpenAPI(operations)
	e.GET(Prefix+"/openapi.json", func(c echo.Context) error { return c.JSONBlob(http.StatusOK, document) })
	return err
}

func (op Operation) serve(c echo.Context) error {
	result, err := op.Call(c.Request().Context(), request.Caller(c), func(into any) error { return op.decode(c, into) })
	if err != nil {
		return err
	}
	if work, ok := result.(accepted); ok && work.Unfinished() {
		return Respond(c, http.StatusAccepted, result)
	}
	return Respond(c, http.StatusOK, result)
}

// accepted is an answer about work that may still be going on.
type accepted interface{ Unfinished() bool }

func (op Operation) pathFields() (names []string) {
	for segment := range strings.SplitSeq(op.Path, "/") {
		if name, isField := strings.CutPrefix(segment, ":"); isField {
			names = append(names, name)
		}
	}
	return names
}

func (op Operation) decode(c echo.Context, into any) error {
	if upload, takesFiles := into.(*sheets.Request); takesFiles {
		return request.Import(c, upload)
	}
	var err error
	switch query := c.Request().URL.RawQuery; {
	case op.Method != get && query != "":
		// Ignoring the query string could turn a dry run or a retraction into something else.
		err = memory.Errorf(
			memory.Invalid, "This route takes its fields as a JSON body, and not in the query string (%.80q).", query,
		)
	case op.Method != get:
		err = request.Body(c, into)
	case query != "":
		err = request.Query(c, into)
	}
	// These are set even after a refusal, since a refused observation must still reach its run.
	for _, name := range op.pathFields() {
		err = cmp.Or(err, SetFromPath(into, name, request.Param(c, name)))
	}
	return err
}

// SetFromPath sets the field that is sent as name, and refuses input that has another value for it.
func SetFromPath(into any, name, value string) error {
	input := reflect.ValueOf(into).Elem()
	for _, described := range reflect.VisibleFields(input.Type()) {
		if sentAs, _, _ := strings.Cut(described.Tag.Get("json"), ","); sentAs != name {
			continue
		}
		field := input.FieldByIndex(described.Index)
		given := field.String()
		field.SetString(value)
		if given != "" && given != value {
			return memory.FieldErrorf(
				memory.Invalid, name, "The %s in the path is not the one in the fields. Give it in the path alone.",
				name,
			)
		}
	}
	return nil
}

// Encode writes an answer as JSON, the same way for REST and MCP. It allows for an error that quotes bytes that are
// not UTF-8.
func Encode(value any) ([]byte, error) { return json.Marshal(value, jsontext.AllowInvalidUTF8(true)) }

func Respond(c echo.Context, status int, value any) error {
	body, err := Encode(value)
	if err != nil {
		return err
	}
	return c.JSONBlob(status, body)
}
