// Package mailer sends plain-text mail through the operator's SMTP server.
package mailer

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/mail"
	"net/textproto"
	"strings"
	"time"

	gomail "github.com/wneessen/go-mail"
	"github.com/wneessen/go-mail/smtp"
)

// Timeout is the longest that one message takes, from dialling to the server's last word.
const Timeout = 20 * time.Second

// Message goes to one address, so that a refusal of it keeps nobody else from hearing.
type Message struct {
	// ID, if given, is the same on each attempt, so that a mail program can drop a second copy.
	ID string `json:"-"`
	// To and ReplyTo are bare addresses. ToName and ReplyTo may be empty.
	To      string `json:"-"`
	ToName  string `json:"-"`
	ReplyTo string `json:"-"`
	Subject string `json:"subject"`
	Body    string `json:"body"`
}

// Error is a message that the server did not take. Its text is for the operator, and may hold the address.
type Error struct {
	// Reason is a sentence that is safe to store and show. It holds no address and none of the server's words.
	Reason string
	// Permanent says that the server has refused this very message, so that trying again soon will not help.
	Permanent bool

	cause error
}

func (e *Error) Error() string {
	if e.cause == nil {
		return e.Reason
	}
	return fmt.Sprintf("%s (%v)", e.Reason, e.cause)
}

func (e *Error) Unwrap() error { return e.cause }

// Send returns nil once the server has taken the message, and otherwise an *Error. A nil Server takes none.
func (s *Server) Send(ctx context.Context, message Message) error {
	if s == nil {
		return &Error{Reason: "This server has no mail server to send through."}
	}
	letter := s.compose(message)
	err := s.converse(ctx, func(client *gomail.Client, session *smtp.Client) error {
		return client.SendWithSMTPClient(session, letter)
	})
	// A server that hangs up after taking the message must not be sent it again.
	if letter.IsDelivered() {
		return nil
	}
	return explain(err)
}

// Check connects and signs in, and sends nothing.
func (s *Server) Check(ctx context.Context) error {
	if err := s.converse(ctx, func(*gomail.Client, *smtp.Client) error { return nil }); err != nil {
		return explain(err)
	}
	return nil
}

func (s *Server) compose(message Message) *gomail.Msg {
	letter := gomail.NewMsg(gomail.WithNoDefaultUserAgent())
	letter.FromMailAddress(s.from)
	letter.ToMailAddress(&mail.Address{Name: oneLine(message.ToName), Address: message.To})
	if message.ReplyTo != "" {
		letter.ReplyToMailAddress(&mail.Address{Address: message.ReplyTo})
	}
	domain := s.from.Address[strings.LastIndex(s.from.Address, "@"):]
	letter.SetMessageIDWithValue(cmp.Or(message.ID, rand.Text()) + domain)
	// This keeps out-of-office replies from coming back.
	letter.SetGenHeader("Auto-Submitted", "auto-generated")
	letter.Subject(oneLine(message.Subject))
	letter.SetBodyString(gomail.TypeTextPlain, message.Body)
	return letter
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// converse runs use on a connection of its own, which is secured and signed in.
func (s *Server) converse(ctx context.Context, use func(*gomail.Client, *smtp.Client) error) error {
	ctx, cancel := context.WithTimeout(ctx, Timeout)
	defer cancel()
	// The library heeds a context only while it dials, and leaves the connection open when a greeting fails.
	dial := func(_ context.Context, network, address string) (net.Conn, error) {
		conn, err := (&net.Dialer{}).DialContext(ctx, network, address)
		if err != nil {
			return nil, err
		}
		context.AfterFunc(ctx, func() { _ = conn.Close() })
		if s.implicitTLS {
			return tls.Client(conn, s.tls), nil
		}
		return conn, nil
	}
	client, err := gomail.NewClient(s.host, append(s.options(), gomail.WithDialContextFunc(dial))...)
	if err != nil {
		return err
	}
	session, err := client.DialToSMTPClientWithContext(ctx)
	if err != nil {
		return errors.Join(err, ctx.Err())
	}
	defer func() { _ = client.CloseWithSMTPClient(session) }()
	return use(client, session)
}

func explain(err error) *Error {
	failed := &Error{Reason: "The mail server could not be reached, or the connection could not be secured.", cause: err}
	refusal, refused := errors.AsType[*gomail.SendError](err)
	reply, replied := errors.AsType[*textproto.Error](err)
	_, badCertificate := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case refused && refusal.ErrorCode() != 0:
		what := "the message"
		switch refusal.Reason {
		case gomail.ErrSMTPRcptTo:
			what = "the recipient's address"
		case gomail.ErrSMTPMailFrom:
			what = "the sender's address"
		default:
		}
		failed.Reason = fmt.Sprintf("The mail server refused %s (%d).", what, refusal.ErrorCode())
		failed.Permanent = !refusal.IsTemp()
	case replied && reply.Code == codeBadCredentials:
		failed.Reason = "The mail server refused Stale's user name or password."
	case replied:
		failed.Reason = fmt.Sprintf("The mail server turned Stale away (%d).", reply.Code)
	case badCertificate:
		failed.Reason = "The mail server's certificate is expired, untrusted or for another name."
	case errors.Is(err, context.DeadlineExceeded):
		failed.Reason = "The mail server did not answer in time."
	}
	return failed
}

const codeBadCredentials = 535
