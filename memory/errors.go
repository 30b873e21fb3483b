package memory

import (
	"errors"
	"fmt"
	"runtime/debug"

	"github.com/go-json-experiment/json/jsontext"

	"stale/memory/graph"
)

// Code is the kind of a refusal. Its values are HTTP's, since every door speaks HTTP.
type Code int

const (
	Invalid         Code = 400
	Unauthenticated Code = 401
	Forbidden       Code = 403
	NotFound        Code = 404
	Conflict        Code = 409
	TooLarge        Code = 413
	TooMany         Code = 429
	Unavailable     Code = 503
)

// Error is a refusal whose message is safe to show, and says what to do next.
type Error struct {
	Code    Code    `json:"-"`
	Message string  `json:"error"`
	Details Details `json:"details"`

	cause error
	// faults is what a form shows, when that is more than Message or worded otherwise.
	faults []Fault
}

// Details holds whatever a program needs to act on an Error.
type Details struct {
	Field string `json:"field,omitzero"`
	// Index is the position in a batch of the entry that was refused.
	Index *int `json:"index,omitzero"`
	Limit int  `json:"limit,omitzero"`
	// Current is the node as it now stands, when the caller meant an earlier state of it.
	Current  *Node     `json:"current,omitzero"`
	Moved    []*Move   `json:"moved,omitempty"`
	Blockers []Blocker `json:"blockers,omitempty"`
	Verdict  *Verdict  `json:"verdict,omitzero"`
	Item     *Item     `json:"item,omitzero"`
	// These are set when the guard denies a call. Payload is what to propose, Reasons is what blocks the action, and
	// PageURL is where a person can look.
	Payload jsontext.Value `json:"payload,omitzero"`
	Reasons []graph.Reason `json:"reasons,omitempty"`
	PageURL string         `json:"page_url,omitzero"`
	// ID is the action that the guard made for a call in a run. Reread holds the reads to repeat before it can pass.
	ID     string     `json:"id,omitzero"`
	Reread []ToolCall `json:"reread,omitempty"`
	// Rows holds the first errors of an import, and RowCount counts them all.
	Rows     []RowError `json:"rows,omitempty"`
	RowCount int        `json:"row_errors,omitzero"`
	// Recorded is set when a change was stored and only the answer failed.
	Recorded bool `json:"recorded,omitzero"`
	// RequestID finds the cause of a 503 in the server's log.
	RequestID string `json:"request_id,omitzero"`
}

func Errorf(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// FieldErrorf is Errorf for a refusal that one field of the input caused.
func FieldErrorf(code Code, field, format string, args ...any) *Error {
	return Errorf(code, format, args...).With(Details{Field: field})
}

func (e *Error) With(details Details) *Error {
	e.Details = details
	return e
}

func (e *Error) Error() string {
	if e.cause != nil {
		return e.Message + " (" + e.cause.Error() + ")"
	}
	return e.Message
}

func (e *Error) Unwrap() error { return e.cause }

// AsError returns what a caller may be told about err. Anything but a refusal means that
// Stale could not tell, and its cause belongs in the log alone.
func AsError(err error) *Error {
	if refusal, ok := errors.AsType[*Error](err); ok {
		return refusal
	}
	if errors.Is(err, errInternal) {
		const message = "Stale has hit an error of its own, and its log has the cause. " +
			"Trying again may not help; treat the action as blocked, and tell whoever runs Stale."
		return &Error{Code: Unavailable, Message: message, cause: err}
	}
	return &Error{
		Code: Unavailable,
		Message: "Stale could not get an answer from its stores. " +
			"Try again shortly; until then, treat every action as blocked.",
		cause: err,
	}
}

// Is reports whether err is a refusal with this code.
func (c Code) Is(err error) bool {
	refusal, ok := errors.AsType[*Error](err)
	return ok && refusal.Code == c
}

// RecoverInto, when deferred, turns a panic into an error, so that a bug fails one request closed.
func RecoverInto(err *error) {
	if fault := recover(); fault != nil { //nolint:revive // The function itself is what callers defer.
		*err = Internalf("panic: %v\n%s", fault, debug.Stack())
	}
}

// ErrFull says that a store answers, and has no room for a write.
var ErrFull = errors.New("a store is full")

var errInternal = errors.New("internal error")

// Internalf reports a bug in Stale, so that it is not taken for an outage of a store.
func Internalf(format string, args ...any) error {
	return fmt.Errorf("%w: %s", errInternal, fmt.Sprintf(format, args...))
}

// Recorded reports a change that was stored, although something failed afterwards.
func Recorded(message string, cause error) *Error {
	return &Error{Code: Unavailable, Message: message, Details: Details{Recorded: true}, cause: cause}
}
