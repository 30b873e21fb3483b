package model

import (
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// Error is a failed call. Its message is safe to show and to log.
type Error struct {
	Message string
	// Retry is set when the same call may succeed later. Otherwise a person must change something.
	Retry bool
	// After is how long the server asked to be left alone, if it said.
	After time.Duration
	// BadReply says that the model did answer, with something that cannot be used.
	BadReply bool

	// slow marks a time-out, which is not worth a second wait in the same job.
	slow bool
	// cut marks a reply that ran out of room, as it would again.
	cut bool
	// fault completes "The reply", if it was malformed.
	fault string
}

func (e *Error) Error() string { return e.Message }

func malformed(how string) *Error {
	return &Error{
		Message:  "The model's reply " + how + ". If that persists, choose a model that supports structured output.",
		Retry:    true,
		BadReply: true,
		fault:    how,
	}
}

func refused() *Error {
	return &Error{Message: "The model declined to read this. Make facts of its passages by hand, or choose another model."}
}

func cutShort() *Error {
	return &Error{
		Message:  "The model's reply was cut off at its length limit. If that persists, send the text in smaller parts.",
		cut:      true,
		BadReply: true,
		Retry:    true,
	}
}

// statusError explains a reply other than 200.
func (c *Client) statusError(reply *http.Response, body []byte) *Error {
	var problem struct {
		Error struct{ Message, Type string }
	}
	_ = json.Unmarshal(body, &problem) // A proxy's page has no such detail, and the status is enough.
	status := reply.StatusCode
	failure := &Error{Message: fmt.Sprintf("The model server at %s answered %d", c.base.Host, status)}
	// What a server says of a bad key often quotes part of it.
	detail := c.redact(problem.Error.Message)
	if detail != "" && status != http.StatusUnauthorized && status != http.StatusForbidden {
		failure.Message += " (" + detail + ")"
	}
	switch {
	case status/100 == 3:
		failure.Message += ". Redirects are not followed, so configure the address that it points to."
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		failure.Message += ". Check the key, and what it may use."
	case status == http.StatusNotFound:
		failure.Message += ". Check the model's name and the server's address."
	case problem.Error.Type == "insufficient_quota":
		failure.Message += ". The account has no credit left."
	case status == http.StatusRequestTimeout || status == http.StatusConflict || status == http.StatusTooManyRequests || status >= 500:
		failure.Message += ". It is busy or down."
		failure.Retry = true
		failure.After = retryAfter(reply.Header.Get("Retry-After"))
	default:
		failure.Message += ". Check that the model takes this kind of input, and structured output."
	}
	return failure
}

func retryAfter(value string) time.Duration {
	if seconds, err := strconv.ParseFloat(value, 64); err == nil && seconds > 0 {
		return time.Duration(min(seconds, time.Hour.Seconds()) * float64(time.Second))
	}
	if moment, err := http.ParseTime(value); err == nil {
		return min(max(time.Until(moment), 0), time.Hour)
	}
	return 0
}

var wordOrSecret = regexp.MustCompile(`\S+`)

// redact makes another program's words fit to show: one short line, with no word that holds a piece of the key.
func (c *Client) redact(text string) string {
	const shown, piece = 300, 6
	key := c.config.Key
	text = wordOrSecret.ReplaceAllStringFunc(text[:min(len(text), 4*shown)], func(word string) string {
		size := min(piece, len(key))
		for i := 0; size > 0 && i+size <= len(key); i++ {
			if strings.Contains(word, key[i:i+size]) {
				return "[key]"
			}
		}
		return word
	})
	line := []rune(
		strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) }), " "),
	)
	if len(line) > shown {
		return string(line[:shown]) + "…"
	}
	return string(line)
}
