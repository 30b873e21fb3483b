package connect

import (
	"errors"
	"fmt"
	"math"
	"net/http"
	"slices"
	"strconv"
	"time"

	"stale/memory"
)

// ErrUnsigned refuses a delivery whose signature is missing, wrong or too old.
var ErrUnsigned = memory.Errorf(
	memory.Unauthenticated,
	"The delivery's signature is missing, wrong or too old. Check that both sides have the same secret and the right time.",
)

// RateLimitError asks for the same call again after Wait.
type RateLimitError struct{ Wait time.Duration }

func (e *RateLimitError) Error() string {
	if e.Wait <= time.Minute {
		return "The service is limiting requests. Try again in a minute."
	}
	return fmt.Sprintf("The service is limiting requests. Try again in %.0f minutes.", math.Ceil(e.Wait.Minutes()))
}

// CredentialsError says that the service no longer accepts the credentials, and what to do about it.
type CredentialsError struct{ Message string }

func (e *CredentialsError) Error() string { return e.Message }

// UnreadableError says that a delivery or an archive will never make sense, so it is not tried again.
type UnreadableError struct{ Message string }

func (e *UnreadableError) Error() string { return e.Message }

func Unreadable(format string, args ...any) error {
	return &UnreadableError{Message: fmt.Sprintf(format, args...)}
}

// StatusError is an answer other than 2xx.
type StatusError struct {
	Host   string
	Status int
	Header http.Header
	// Body is the start of the answer. It may repeat the request, so it is no part of the message.
	Body []byte
}

func (e *StatusError) Error() string {
	return fmt.Sprintf("%s answered %d %s.", e.Host, e.Status, http.StatusText(e.Status))
}

// HasStatus reports whether err is an answer with one of the statuses.
func HasStatus(err error, statuses ...int) bool {
	failure, failed := errors.AsType[*StatusError](err)
	return failed && slices.Contains(statuses, failure.Status)
}

// RetryAfter reads the header of that name, in seconds or as a date, or else when a spent quota resets.
// It is a minute if there is neither.
func RetryAfter(header http.Header, now time.Time) time.Duration {
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(value, 10, 31); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if moment, err := http.ParseTime(value); err == nil {
		return max(moment.Sub(now), 0)
	}
	reset, err := strconv.ParseUint(header.Get("X-Ratelimit-Reset"), 10, 32)
	if err == nil &&
		header.Get("X-Ratelimit-Remaining") == "0" {
		return max(time.Unix(int64(reset), 0).Sub(now), time.Second)
	}
	return time.Minute
}
