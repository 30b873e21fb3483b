package mailer_test

import (
	"context"
	"net"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/emersion/go-smtp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/memory/mailer"
	"stale/memory/mailer/mailertest"
)

var hello = mailer.Message{To: "ana@example.com", Subject: "Hello", Body: "Hello.\n"}

func failure(t *testing.T, err error) *mailer.Error {
	t.Helper()
	var failed *mailer.Error
	require.ErrorAs(t, err, &failed)
	return failed
}

func open(t *testing.T, address string) *mailer.Server {
	t.Helper()
	server, err := mailer.Open(address, mailertest.From)
	require.NoError(t, err)
	return server
}

func listen(t *testing.T) net.Listener {
	t.Helper()
	listener, err := (&net.ListenConfig{}).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	return listener
}

func TestTextArrivesAsItWasWritten(t *testing.T) {
	for _, scheme := range []string{"smtp", "smtps"} {
		server := mailertest.Start(t, scheme)
		message := mailer.Message{
			ID: "msg_1", To: "orders@lune.example", ToName: "Café \"Lune\"\r\nBcc: eve@example.com",
			ReplyTo: "quality@example.com", Subject: "Brie à rappeler\r\nBcc: eve@example.com",
			Body: "Dear Café,\n.\n.. = 100%\n" + strings.Repeat("long ", 400) + "\nFrom us\n",
		}
		require.NoError(t, server.Mailer.Send(t.Context(), message))
		got := server.Take()
		require.Len(t, got, 1)
		assert.Equal(t, "orders@lune.example", got[0].To)
		assert.Equal(t, "Brie à rappeler Bcc: eve@example.com", got[0].Subject)
		assert.Equal(t, message.Body, got[0].Body)
		assert.Empty(t, got[0].Header.Get("Bcc"))
		assert.Equal(t, "<msg_1@example.com>", got[0].Header.Get("Message-Id"))
		assert.Equal(t, "<quality@example.com>", got[0].Header.Get("Reply-To"))
		to, err := got[0].Header.AddressList("To")
		require.NoError(t, err)
		require.Len(t, to, 1)
		assert.Equal(t, `Café "Lune" Bcc: eve@example.com`, to[0].Name)
	}
}

func TestAFailureNamesItsCauseAndNoAddress(t *testing.T) {
	server := mailertest.New(t)
	require.NoError(t, server.Mailer.Check(t.Context()))
	for code, permanent := range map[int]bool{450: false, 550: true} {
		server.Refuse(hello.To, code)
		failed := failure(t, server.Mailer.Send(t.Context(), hello))
		assert.Regexp(t, `^The mail server refused the recipient's address \(\d+\)\.$`, failed.Reason)
		assert.Equal(t, permanent, failed.Permanent)
	}

	address, err := url.Parse(server.URL)
	require.NoError(t, err)
	address.User = url.UserPassword(mailertest.User, "wrong")
	assert.Contains(t, failure(t, open(t, address.String()).Check(t.Context())).Reason, "user name or password")
	address.RawQuery = ""
	assert.Contains(t, failure(t, open(t, address.String()).Check(t.Context())).Reason, "certificate")

	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	silent := open(t, "smtp://"+listen(t).Addr().String())
	assert.Contains(t, failure(t, silent.Send(ctx, hello)).Reason, "did not answer in time")

	var none *mailer.Server
	assert.Contains(t, failure(t, none.Send(t.Context(), hello)).Reason, "no mail server")
	assert.Empty(t, server.Take())
}

func TestNothingTravelsInTheClearUnlessAskedFor(t *testing.T) {
	listener := listen(t)
	plain := smtp.NewServer(smtp.BackendFunc(func(*smtp.Conn) (smtp.Session, error) { return greeter{}, nil }))
	go func() { _ = plain.Serve(listener) }()
	address := "smtp://" + listener.Addr().String()
	require.ErrorContains(t, open(t, address).Check(t.Context()), "does not support STARTTLS")
	require.NoError(t, open(t, address+"?sslmode=disable").Check(t.Context()))
}

// greeter is a session that is never sent a message.
type greeter struct{ smtp.Session }

func (greeter) Reset()        {}
func (greeter) Logout() error { return nil }

func TestBadSettingsAreRefusedWithoutThePassword(t *testing.T) {
	for address, want := range map[string]string{
		"":                                       "--smtp-url must be",
		"127.0.0.1:587":                          "--smtp-url must be",
		"smtp://u:secret/1@127.0.0.1":            "percent-encoded",
		"smtp://u:12#secret@127.0.0.1":           "percent-encoded",
		"smtp://u:secret@127.0.0.1:99999":        "port",
		"smtp://u:secret@127.0.0.1?tls=1":        "only the parameters",
		"smtp://127.0.0.1?sslmode=prefer":        "verify-full",
		"smtp://127.0.0.1?sslrootcert=mailer.go": "no certificate",

		"smtp://u:secret@127.0.0.1?sslmode=disable": "needs no password",
	} {
		_, err := mailer.Open(address, mailertest.From)
		require.ErrorContains(t, err, want, address)
		assert.NotContains(t, err.Error(), "secret")
	}
	_, err := mailer.Open("smtp://127.0.0.1", "")
	require.ErrorContains(t, err, "--smtp-from")
	server, err := mailer.Open("", "")
	require.NoError(t, err)
	assert.Nil(t, server)
}
