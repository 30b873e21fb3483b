package connect

import (
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"syscall"
)

// Unreachable returns a Failure that says why a host could not be reached.
func Unreachable(host string, err error) error {
	if refused, ok := errors.AsType[*AddressError](err); ok {
		return Failed(refused, "%s", refused)
	}
	// The whole address, which an HTTP client's error repeats, may hold a secret.
	if request, ok := errors.AsType[*url.Error](err); ok {
		err = request.Err
	}
	return Failed(err, "Could not reach %s: %s.", host, unreachableReason(err))
}

// unreachableReason says why a host gave no answer. It never repeats the error, which is written for programmers.
func unreachableReason(err error) string {
	lookup, lookedUp := errors.AsType[*net.DNSError](err)
	network, onNetwork := errors.AsType[net.Error](err)
	_, badCertificate := errors.AsType[*tls.CertificateVerificationError](err)
	_, notTLS := errors.AsType[tls.RecordHeaderError](err)
	switch {
	case lookedUp && lookup.IsNotFound:
		return "there is no host with that name"
	case lookedUp:
		return "its name could not be looked up"
	case onNetwork && network.Timeout():
		return "it did not answer in time"
	case badCertificate:
		return "its certificate is expired, untrusted or for another name"
	case notTLS, errors.Is(err, http.ErrSchemeMismatch):
		return "it does not use TLS on that port"
	case errors.Is(err, syscall.ECONNREFUSED):
		return "it refused the connection"
	case errors.Is(err, syscall.ECONNRESET), errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return "it hung up without answering"
	default:
		return "the connection failed"
	}
}
