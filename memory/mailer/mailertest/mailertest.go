// Package mailertest runs an SMTP server on loopback, which asks for TLS and a password and keeps what it is sent.
package mailertest

import (
	"crypto/tls"
	"io"
	"log"
	"net"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/emersion/go-message/mail"
	"github.com/emersion/go-sasl"
	"github.com/emersion/go-smtp"
	"github.com/stretchr/testify/require"

	"stale/db/dbtest"
	"stale/memory/mailer"
)

const (
	From     = "Stale <stale@example.com>"
	User     = "stale@example.com"
	Password = "p@ss/word#1"
)

// Mail is a message as its reader sees it. To is the envelope's address.
type Mail struct {
	To, Subject, Body string
	Header            mail.Header
}

var link = regexp.MustCompile(`https?://\S+`)

// Link returns the first link in the body.
func (m Mail) Link() string { return link.FindString(m.Body) }

type Server struct {
	// URL is what --smtp-url takes, and Mailer is opened on it.
	URL    string
	Mailer *mailer.Server

	mu       sync.Mutex
	received []Mail
	refused  map[string]int
}

// New starts a server that offers STARTTLS.
func New(t testing.TB) *Server { return Start(t, "smtp") }

// Start starts a server for the scheme smtp or smtps.
func Start(t testing.TB, scheme string) *Server {
	t.Helper()
	files := dbtest.NewCertificates(t)
	certificate, err := tls.LoadX509KeyPair(files.Certificate, files.Key)
	require.NoError(t, err)
	listener, err := (&net.ListenConfig{}).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	address := url.URL{
		Scheme: scheme, User: url.UserPassword(User, Password), Host: listener.Addr().String(),
		RawQuery: url.Values{"sslrootcert": {files.CA}}.Encode(),
	}
	s := &Server{URL: address.String(), refused: map[string]int{}}
	server := smtp.NewServer(smtp.BackendFunc(func(*smtp.Conn) (smtp.Session, error) { return &session{Server: s}, nil }))
	server.ErrorLog = log.New(io.Discard, "", 0)
	server.TLSConfig = &tls.Config{Certificates: []tls.Certificate{certificate}, MinVersion: tls.VersionTLS12}
	if scheme == "smtps" {
		listener = tls.NewListener(listener, server.TLSConfig)
	}
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() { _ = server.Close() })
	s.Mailer, err = mailer.Open(s.URL, From)
	require.NoError(t, err)
	return s
}

// Refuse answers mail for an address with a code. Zero takes it again.
func (s *Server) Refuse(address string, code int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.refused[address] = code
}

// Take returns what has arrived since it was last called.
func (s *Server) Take() []Mail {
	s.mu.Lock()
	defer s.mu.Unlock()
	received := s.received
	s.received = nil
	return received
}

type session struct {
	*Server

	signedIn bool
	to       []string
}

func (*session) AuthMechanisms() []string { return []string{sasl.Plain} }

func (s *session) Auth(string) (sasl.Server, error) {
	return sasl.NewPlainServer(func(_, user, password string) error {
		if user != User || password != Password {
			return smtp.ErrAuthFailed
		}
		s.signedIn = true
		return nil
	}), nil
}

func (s *session) Mail(string, *smtp.MailOptions) error {
	if !s.signedIn {
		return smtp.ErrAuthRequired
	}
	return nil
}

func (s *session) Rcpt(to string, _ *smtp.RcptOptions) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if code := s.refused[to]; code != 0 {
		return &smtp.SMTPError{Code: code, Message: "No mail for " + to}
	}
	s.to = append(s.to, to)
	return nil
}

func (s *session) Data(data io.Reader) error {
	reader, err := mail.CreateReader(data)
	if err != nil {
		return err
	}
	part, err := reader.NextPart()
	if err != nil {
		return err
	}
	body, err := io.ReadAll(part.Body)
	if err != nil {
		return err
	}
	subject, err := reader.Header.Subject()
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, to := range s.to {
		s.received = append(s.received, Mail{to, subject, strings.ReplaceAll(string(body), "\r\n", "\n"), reader.Header})
	}
	return err
}

func (s *session) Reset() { s.to = nil }

func (*session) Logout() error { return nil }
