package email

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapclient"

	"stale/memory/connect"
)

// withClient signs in, does the work and hangs up. The client takes no context, so ending ctx closes the connection.
func (c Connector) withClient(
	ctx context.Context,
	session *connect.Session,
	work func(*imapclient.Client) error,
) error {
	signIn, err := credentials(ctx, session)
	if err != nil {
		return err
	}
	host, port := address(session.Values)
	conn, err := session.Network.DialContext(ctx, "tcp", net.JoinHostPort(host, port))
	if err != nil {
		return connect.Unreachable(host, err)
	}
	hangUp := func() { _ = conn.Close() }
	defer hangUp()
	defer context.AfterFunc(ctx, hangUp)()
	client, err := encrypt(
		ctx, limitedConn{conn, io.LimitReader(conn, maxConnectionBytes)}, session.Values,
		&tls.Config{ServerName: host, RootCAs: c.Roots, MinVersion: tls.VersionTLS12},
	)
	if err != nil {
		if _, answered := errors.AsType[*imap.Error](err); answered {
			return connect.Failed(err, "%s would not start TLS. Check the port, and the choice under Encryption.", host)
		}
		return connect.Unreachable(host, err)
	}
	defer func() { _ = client.Close() }()
	err = signIn(client)
	if err == nil {
		err = work(client)
	} else if refused(err) {
		return &connect.CredentialsError{
			Message: host + " refused the credentials. They may have expired, or IMAP may be off for the account: check, and enter new ones.",
		}
	}
	_, worded := errors.AsType[*connect.Failure](err)
	answer, answered := errors.AsType[*imap.Error](err)
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return connect.Failed(ctx.Err(), "%s did not answer in time.", host)
	case hasCode(err, busyCodes...):
		return &connect.RateLimitError{Wait: time.Minute}
	case worded:
		return err
	case answered:
		return connect.Failed(err, "%s answered %.200q.", host, answer.Text)
	}
	return connect.Failed(err, "Reading from %s broke off. The server's log has the cause.", host)
}

func address(values connect.Values) (host, port string) {
	if host, port, err := net.SplitHostPort(values[serverField]); err == nil {
		return host, port
	}
	host = strings.Trim(values[serverField], "[]")
	if values[securityField] == startTLS {
		return host, "143"
	}
	return host, "993"
}

// maxConnectionBytes limits what one connection reads. It is more than any page needs, and stops a server that sends forever.
const maxConnectionBytes = 4 * maxMail

type limitedConn struct {
	net.Conn

	limited io.Reader
}

func (r limitedConn) Read(into []byte) (int, error) { return r.limited.Read(into) }

func encrypt(
	ctx context.Context, conn net.Conn, values connect.Values, config *tls.Config,
) (*imapclient.Client, error) {
	if values[securityField] == startTLS {
		return imapclient.NewStartTLS(conn, &imapclient.Options{TLSConfig: config})
	}
	secured := tls.Client(conn, config)
	if err := secured.HandshakeContext(ctx); err != nil {
		return nil, err
	}
	return imapclient.New(secured, nil), nil
}

var busyCodes = []imap.ResponseCode{imap.ResponseCodeLimit, imap.ResponseCodeInUse, "THROTTLED"}

func hasCode(err error, codes ...imap.ResponseCode) bool {
	failure, answered := errors.AsType[*imap.Error](err)
	return answered && slices.Contains(codes, failure.Code)
}

// refused reports a "no" to one request, and not one that says that the whole server is busy or in trouble.
func refused(err error) bool {
	failure, answered := errors.AsType[*imap.Error](err)
	return answered && failure.Type == imap.StatusResponseTypeNo && !hasCode(err, busyCodes...) &&
		!hasCode(err, imap.ResponseCodeUnavailable, imap.ResponseCodeServerBug, "TEMPFAIL")
}

func credentials(ctx context.Context, session *connect.Session) (func(*imapclient.Client) error, error) {
	user := session.Values[userField]
	password := session.Values[passwordField]
	switch {
	case session.Values[refreshField] != "":
		// A session is over in minutes, well before an access token.
		token, err := connect.Cached(session, "access token", func() (string, error) { return accessToken(ctx, session) })
		return func(client *imapclient.Client) error { return client.Authenticate(xoauth2{user, token}) }, err
	case password != "":
		return func(client *imapclient.Client) error { return client.Login(user, password).Wait() }, nil
	}
	return nil, &connect.CredentialsError{Message: "Enter a password, or an OAuth refresh token."}
}
