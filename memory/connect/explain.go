package connect

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"
	"syscall"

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

// Failed words a failure that trying again may get past. Its cause may be nil.
func Failed(cause error, format string, args ...any) error {
	return &Failure{Message: fmt.Sprintf(format, args...), Cause: cause}
}

// Unreachable words the failure of a connection to a host.
func Unreachable(host string, err error) error {
	// The whole address, which an HTTP client's error repeats, may hold a secret.
	if request, ok := errors.AsType[*url.Error](err); ok {
		err = request.Err
	}
	return Failed(err, "Could not reach %s. %s", host, whyUnreachable(err))
}

func whyUnreachable(err error) string {
	if refused, ok := errors.AsType[*AddressError](err); ok {
		return refused.Error()
	}
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		return "Its name could not be found. Check the spelling."
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return "Its certificate has expired, is for another name, or is from an issuer that this server does not trust."
	}
	if _, ok := errors.AsType[tls.RecordHeaderError](err); ok {
		return "It does not use TLS on that port. Check the port."
	}
	if failure, ok := errors.AsType[net.Error](err); ok && failure.Timeout() {
		return "It did not answer in time."
	}
	if errors.Is(err, syscall.ECONNREFUSED) {
		return "It refused the connection. Check the address and the port."
	}
	return "The connection failed or broke off."
}

// explain words an error for an admin. One that was not written for people is only pointed to.
func (in *integration) explain(err error) string {
	for ; err != nil; err = errors.Unwrap(err) {
		switch worded := err.(type) { //nolint:errorlint // The loop unwraps, so that the outermost sentence wins.
		case *memory.Error:
			return in.hideSecrets(worded.Message)
		case *Failure, *CredentialsError, *UnreadableError, *RateLimitError, *StatusError:
			return in.hideSecrets(worded.Error())
		}
		if err == context.DeadlineExceeded { //nolint:errorlint // As above.
			return in.offer.Title + " did not answer in time."
		}
	}
	return "Stale could not make sense of what " + in.offer.Title + " sent. The server's log has the cause."
}

// cause returns, for the log, the error behind a sentence.
func (in *integration) cause(err error) string {
	failure, worded := errors.AsType[*Failure](err)
	if worded && failure.Cause != nil {
		return in.cause(failure.Cause)
	}
	return in.hideSecrets(err.Error())
}

// hideSecrets also cuts the text to one line. A service may repeat a credential in its complaint.
func (in *integration) hideSecrets(text string) string {
	for _, field := range in.offer.Fields {
		if secret := in.values[field.Name]; field.Secret && secret != "" {
			text = strings.NewReplacer(secret, "[hidden]", url.QueryEscape(secret), "[hidden]").Replace(text)
		}
	}
	text, _, _ = strings.Cut(text, "\n")
	return memory.Storable(text, maxExplanation)
}
