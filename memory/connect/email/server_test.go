package email

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapserver"
	"github.com/emersion/go-imap/v2/imapserver/imapmemserver"
	"github.com/emersion/go-sasl"
	"github.com/stretchr/testify/require"

	"stale/memory/connect"
)

// server is a real IMAP server with an OAuth token endpoint beside it.
type server struct {
	user      *imapmemserver.User
	connector Connector
	values    connect.Values
	tokenURL  string
	// faults are met by the next fetches, one each. errHangUp drops the connection.
	faults            chan error
	grants, writeable atomic.Int32
}

var errHangUp = errors.New("hang up")

func newServer(t *testing.T, security string) *server {
	t.Helper()
	s := &server{
		user:      imapmemserver.NewUser("stale", "right"),
		connector: Connector{Roots: x509.NewCertPool()},
		faults:    make(chan error, 2*pageMails),
	}
	require.NoError(t, s.user.Create("INBOX", nil))
	memory := imapmemserver.New()
	memory.AddUser(s.user)

	certified := httptest.NewTLSServer(nil)
	certified.Close()
	s.connector.Roots.AddCert(certified.Certificate())
	config := &tls.Config{Certificates: certified.TLS.Certificates, MinVersion: tls.VersionTLS12}
	options := &imapserver.Options{
		Logger: log.New(io.Discard, "", 0),
		NewSession: func(conn *imapserver.Conn) (imapserver.Session, *imapserver.GreetingData, error) {
			return &session{memory.NewSession(), s, conn}, nil, nil
		},
	}
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	s.values = connect.Values{
		serverField:   listener.Addr().String(),
		userField:     "stale",
		passwordField: "right",
		securityField: startTLS,
	}
	switch security {
	case "tls":
		listener, s.values[securityField] = tls.NewListener(listener, config), security
	case startTLS:
		options.TLSConfig = config
	default:
		options.InsecureAuth = true
	}
	running := imapserver.New(options)
	go func() { _ = running.Serve(listener) }()

	tokens := httptest.NewServer(http.HandlerFunc(s.grant))
	s.tokenURL = tokens.URL + "/token"
	t.Cleanup(func() {
		tokens.Close()
		_ = running.Close()
	})
	return s
}

func (s *server) grant(w http.ResponseWriter, r *http.Request) {
	s.grants.Add(1)
	r.Body = http.MaxBytesReader(w, r.Body, 1<<10)
	token := map[string]string{"fresh": "good", "once": "good", "unscoped": "bad"}[r.PostFormValue("refresh_token")]
	if token == "" || r.PostFormValue("grant_type") != "refresh_token" || r.PostFormValue("client_id") != "app" ||
		r.PostFormValue("client_secret") != "hush" {
		http.Error(w, `{"error":"invalid_grant"}`, http.StatusBadRequest)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	next := map[string]string{"once": "fresh"}[r.PostFormValue("refresh_token")]
	_, _ = io.WriteString(w, `{"access_token":"`+token+`","refresh_token":"`+next+`","expires_in":3600}`)
}

func (s *server) receive(t *testing.T, raw string, flags ...imap.Flag) {
	t.Helper()
	_, err := s.user.Append(
		"INBOX", strings.NewReader(strings.ReplaceAll(raw, "\n", "\r\n")), &imap.AppendOptions{Flags: flags},
	)
	require.NoError(t, err)
}

type session struct {
	imapserver.Session

	server *server
	conn   *imapserver.Conn
}

func (s *session) Select(mailbox string, options *imap.SelectOptions) (*imap.SelectData, error) {
	if !options.ReadOnly {
		s.server.writeable.Add(1)
	}
	return s.Session.Select(mailbox, options)
}

func (s *session) Fetch(w *imapserver.FetchWriter, set imap.NumSet, options *imap.FetchOptions) (err error) {
	select {
	case err = <-s.server.faults:
	default:
	}
	if errors.Is(err, errHangUp) {
		_ = s.conn.NetConn().Close()
	}
	if err != nil {
		return err
	}
	return s.Session.Fetch(w, set, options)
}

func (*session) AuthenticateMechanisms() []string { return []string{"XOAUTH2"} }

func (s *session) Authenticate(string) (sasl.Server, error) { return s, nil }

// Next explains a bad token in a challenge before refusing it, as Gmail does.
func (s *session) Next(response []byte) (challenge []byte, done bool, err error) {
	switch string(response) {
	case "user=stale\x01auth=Bearer good\x01\x01":
		return nil, true, s.Login("stale", "right")
	case "":
		return nil, true, imapserver.ErrAuthFailed
	}
	return []byte(`{"status":"400"}`), false, nil
}
