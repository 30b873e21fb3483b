package api

import (
	"net/http"
	"reflect"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/labstack/echo/v4"

	"stale/handlers/request"
	"stale/memory"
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

func (op Operation) hasID() bool { return strings.Contains(op.Path, ":id") }

func (op Operation) decode(c echo.Context, into any) error {
	var err error
	switch query := c.Request().URL.RawQuery; {
	case op.Method != get && query != "":
		// Ignoring it could turn what was meant as a trial, or a retraction, into something else.
		err = memory.Errorf(memory.Invalid, "This route takes its fields as a JSON body, and not in the query string (%.80q).", query)
	case op.Method != get:
		err = request.Body(c, into)
	case query != "":
		err = request.Query(c, into)
	}
	if err != nil || !op.hasID() {
		return err
	}
	id, field := request.ID(c), reflect.ValueOf(into).Elem().FieldByName("ID")
	if field.String() != "" && field.String() != id {
		return memory.FieldErrorf(memory.Invalid, "id", "The id in the path is not the one in the fields. Give it in the path alone.")
	}
	field.SetString(id)
	return nil
}

// Encode spells an answer the same way for every door. An error may quote bytes that are not UTF-8.
func Encode(value any) ([]byte, error) { return json.Marshal(value, jsontext.AllowInvalidUTF8(true)) }

func Respond(c echo.Context, status int, value any) error {
	body, err := Encode(value)
	if err != nil {
		return err
	}
	return c.JSONBlob(status, body)
}
