// Package email reads mail that is posted to a hook or kept on an IMAP server.
package email

import (
	"context"
	"crypto/x509"
	"net"
	"net/url"
	"regexp"
	"strings"

	"stale/memory"
	"stale/memory/connect"
	"stale/memory/connect/webhook"
	"stale/memory/ingest/files"
)

const (
	sendersField      = "senders"
	checkerField      = "authserv_id"
	serverField       = "server"
	securityField     = "security"
	userField         = "username"
	passwordField     = "password"
	tokenURLField     = "token_url"
	clientField       = "client_id"
	clientSecretField = "client_secret"
	refreshField      = "refresh_token"

	startTLS = "starttls"
)

type Connector struct {
	// Roots vouch for IMAP servers' certificates. Nil means the system's.
	Roots *x509.CertPool
}

func (Connector) Kind() connect.Kind {
	return connect.Kind{
		Type:         "email",
		Title:        "Email",
		Places:       "mailboxes",
		HookReadsAll: true,
		Summary:      "Reads mailboxes over IMAP, and mail that your server posts to a hook.",
		Trusts:       "Listed senders whose mail your server has verified. Not a From address alone, or what anyone quotes or forwards.",
		Steps: []string{
			"List the senders to trust, and name the server that checks your incoming mail.",
			"For IMAP, enter the server and the user name, with a password or the OAuth settings. Then pick the mailboxes.",
			"Or have your mail server post each mail, as raw MIME, to the hook's address, signed with the secret as a Standard Webhook.",
		},
		Fields: []connect.Field{
			{
				Name:  sendersField,
				Label: "Trusted senders",
				Help:  "Addresses or whole domains, such as example.com, ana@example.org. A domain does not cover its subdomains.",
			},
			{
				Name: checkerField, Label: "Server that checks mail",
				Help: "For Gmail, mx.google.com; for Microsoft 365, mx.microsoft.com; for Fastmail, messagingengine.com. " +
					"Otherwise the name that starts the topmost Authentication-Results header, or none if there is no name. " +
					"The server must put that header on top of every mail, or remove forged ones. Until this is set, nobody is trusted.",
			},
			{
				Name:    serverField,
				Label:   "IMAP server",
				Help:    "Such as imap.example.com, or imap.example.com:993.",
				Address: true,
				ForPull: true,
			},
			{Name: userField, Label: "User name", ForPull: true},
			{Name: passwordField, Label: "Password", Help: "Leave it out to use OAuth.", Secret: true},
			{Name: securityField, Label: "Encryption", Default: "tls", Choices: []string{"tls", startTLS}, Optional: true},
			{
				Name:     tokenURLField,
				Label:    "OAuth token address",
				Help:     "Such as https://oauth2.googleapis.com/token.",
				Address:  true,
				Optional: true,
			},
			{Name: clientField, Label: "OAuth client id", Optional: true},
			{Name: clientSecretField, Label: "OAuth client secret", Secret: true, Optional: true},
			{Name: refreshField, Label: "OAuth refresh token", Secret: true, Optional: true},
			{
				Name:      connect.SecretField,
				Label:     "Signing secret",
				Help:      "whsec_ and then a key in base64.",
				Secret:    true,
				Generated: true,
				Optional:  true,
			},
		},
		Check: check,
	}
}

var (
	senderShape = regexp.MustCompile(`^([^@<>"*]*@)?[a-z0-9-]+(\.[a-z0-9-]+)+$`)
	serverShape = regexp.MustCompile(`^([\w.-]+|\[[0-9a-fA-F:]+\])(:\d{1,5})?$`)
)

func check(values connect.Values) error {
	var faults []error
	refuse := func(field, format string, args ...any) {
		faults = append(faults, memory.FieldErrorf(memory.Invalid, field, format, args...))
	}
	for _, sender := range listedSenders(values) {
		if !senderShape.MatchString(sender) {
			refuse(sendersField, "%.80q is not an address or a domain. Write them as ana@example.org, example.com.",
				sender)
		}
	}
	if strings.ContainsAny(values[checkerField], " \t\r\n;=") {
		refuse(checkerField, "Give only the server's name, which comes before the first semicolon, or none.")
	}
	if server := values[serverField]; server != "" && !serverShape.MatchString(server) {
		refuse(serverField,
			"Give the IMAP server as a name, with a port if it needs one, such as imap.example.com:993.")
	}
	if address := values[tokenURLField]; address != "" && !isHTTPSOrLoopback(address) {
		refuse(tokenURLField, "The token address must start with https://, since credentials are sent there.")
	}
	if values[refreshField] != "" && (values[tokenURLField] == "" || values[clientField] == "") {
		refuse(refreshField, "A refresh token needs the token address and the client id too.")
	}
	return memory.Join(append(faults, webhook.CheckSecret(values))...)
}

func isHTTPSOrLoopback(address string) bool {
	u, err := url.Parse(address)
	return err == nil && u.Host != "" &&
		(u.Scheme == "https" || u.Scheme == "http" && net.ParseIP(u.Hostname()).IsLoopback())
}

// Verify also refuses what is not mail, while its sender can still be told.
func (Connector) Verify(session *connect.Session, delivery connect.Delivery) (connect.Verification, error) {
	if err := webhook.CheckSignature(session, delivery); err != nil {
		return connect.Verification{}, err
	}
	if _, err := files.MailHeader(delivery.Body); err != nil {
		return connect.Verification{}, connect.Unreadable("The body is not a mail. Post the raw MIME, headers first.")
	}
	return connect.Verification{}, nil
}

func (Connector) Read(ctx context.Context, session *connect.Session, delivery connect.Delivery) (connect.Batch, error) {
	var batch connect.Batch
	err := addMail(ctx, session, &batch, delivery.Body, delivery.ReceivedAt)
	return batch, err
}
