// Package model has a language model extract claims, propose matches, and read pictures and
// recordings. Whatever the model answers is checked before it is passed on.
package model

import "time"

// Error is a failed call. Its message is safe to show and to log.
type Error struct {
	Message string
	// Retry is set when the same call may succeed later. Otherwise a person must change something.
	Retry bool
	// After is how long the server asked to be left alone, if it said.
	After time.Duration
}

func (e *Error) Error() string { return e.Message }
