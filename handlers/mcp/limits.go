package mcp

import (
	"bytes"
	"io"

	"github.com/dustin/go-humanize"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/labstack/echo/v4"

	"stale/handlers/request"
	"stale/memory"
)

const (
	// maxBatch bounds a JSON-RPC batch, whose calls the SDK runs all at once.
	maxBatch = 20
	// maxTokens limits the JSON tokens in a message, since the SDK makes a Go value of each one outside the
	// arguments. It has room for the densest payload together with the longest list.
	maxTokens = 2 * memory.MaxPayload
)

// bounded refuses a message that is small enough to send, and too costly to hand to the SDK.
func bounded(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		body, err := request.Raw(c)
		if err == nil {
			err = checkSize(body)
		}
		if err != nil {
			return err
		}
		c.Request().Body = io.NopCloser(bytes.NewReader(body))
		return next(c)
	}
}

func checkSize(body []byte) error {
	batch := jsontext.Value(body).Kind() == '['
	if !batch && len(body) <= maxTokens {
		return nil
	}
	decoder := jsontext.NewDecoder(
		bytes.NewBuffer(body), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true),
	)
	for range maxTokens {
		if _, err := decoder.ReadToken(); err != nil {
			return memory.Errorf(
				memory.Invalid, "The message is not valid JSON, or is nested too deep. Send one JSON-RPC request.",
			)
		}
		if decoder.StackDepth() == 0 {
			return nil
		}
		if _, calls := decoder.StackIndex(1); batch && calls > maxBatch {
			return tooLarge("A batch can hold %s calls. Send fewer at a time.", maxBatch)
		}
	}
	return tooLarge("A message can hold %s JSON values, names and brackets. Send less at a time.", maxTokens)
}

func tooLarge(format string, limit int) error {
	refusal := memory.Errorf(memory.TooLarge, format, humanize.Comma(int64(limit)))
	refusal.Details.Limit = limit
	return refusal
}
