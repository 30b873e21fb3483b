package connect_test

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"

	"stale/memory/connect"
)

func TestTroubleOnTheNetworkIsToldInPlainWords(t *testing.T) {
	t.Parallel()
	for want, cause := range map[string]error{
		"it did not answer in time":                                 context.DeadlineExceeded,
		"there is no host with that name":                           &net.DNSError{IsNotFound: true},
		"its name could not be looked up":                           &net.DNSError{IsTimeout: true},
		"its certificate is expired, untrusted or for another name": &tls.CertificateVerificationError{},
		"it does not use TLS on that port":                          http.ErrSchemeMismatch,
		"it refused the connection":                                 &net.OpError{Err: syscall.ECONNREFUSED},
		"it hung up without answering":                              io.EOF,
		"the connection failed":                                     errors.New("something else"),
	} {
		err := connect.Unreachable("example.com", &url.Error{Op: "Post", URL: "https://example.com/secret", Err: cause})
		assert.EqualError(t, err, "Could not reach example.com: "+want+".")
	}
}
