package connect

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"stale/memory"
)

const maxExplanation = 500

// Failure is a sentence for an admin. The error behind it is for the log.
type Failure struct {
	Message string
	Cause   error
}

func (e *Failure) Error() string { return e.Message }

func (e *Failure) Unwrap() error { return e.Cause }

// Failed returns a Failure, which is retried later. Its cause may be nil.
func Failed(cause error, format string, args ...any) error {
	return &Failure{Message: fmt.Sprintf(format, args...), Cause: cause}
}

// explain returns an error's message for an admin. If it was not written for people, it points to the log instead.
func (in *integration) explain(err error) string {
	for ; err != nil; err = errors.Unwrap(err) {
		switch worded := err.(type) { //nolint:errorlint // The loop unwraps, so that the outermost sentence wins.
		case *memory.Error:
			return in.hideSecrets(worded.Message)
		case *Failure, *CredentialsError, *UnreadableError, *RateLimitError, *StatusError:
			return in.hideSecrets(worded.Error())
		}
		if err == context.DeadlineExceeded { //nolint:errorlint // As above.
			return in.info.Title + " did not answer in time."
		}
	}
	return "Stale could not make sense of what " + in.info.Title + " sent. The server's log has the cause."
}

// cause returns the underlying error of a Failure, for the log.
func (in *integration) cause(err error) string {
	failure, worded := errors.AsType[*Failure](err)
	if worded && failure.Cause != nil {
		return in.cause(failure.Cause)
	}
	return in.hideSecrets(err.Error())
}

// hideSecrets also cuts the text to one line. A service may repeat a credential in its complaint.
func (in *integration) hideSecrets(text string) string {
	for _, field := range in.info.Fields {
		if secret := in.values[field.Name]; field.Secret && secret != "" {
			text = strings.NewReplacer(secret, "[hidden]", url.QueryEscape(secret), "[hidden]").Replace(text)
		}
	}
	text, _, _ = strings.Cut(text, "\n")
	return memory.Storable(text, maxExplanation)
}
