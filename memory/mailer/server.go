package mailer

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/mail"
	"net/url"
	"os"
	"strconv"

	gomail "github.com/wneessen/go-mail"
)

// Server is the operator's SMTP server. It is safe for concurrent use.
type Server struct {
	host string
	port int
	user *url.Userinfo
	from *mail.Address
	// tls is nil if the operator has turned it off.
	tls         *tls.Config
	implicitTLS bool
}

var defaultPorts = map[string]string{"smtp": "587", "smtps": "465"}

// Open reads the settings, and calls nobody. It returns nil if neither is given. No error repeats the URL, which may
// hold a password.
func Open(address, from string) (*Server, error) {
	if address == "" && from == "" {
		return nil, nil
	}
	parsed, err := url.Parse(address)
	if err != nil || defaultPorts[parsed.Scheme] == "" || parsed.Hostname() == "" || len(parsed.Path) > 1 ||
		parsed.Fragment != "" {
		return nil, errors.New(
			"--smtp-url must be smtp://USER:PASSWORD@HOST:PORT or smtps://…, with any % / ? or # in the password percent-encoded",
		)
	}
	s := &Server{host: parsed.Hostname(), user: parsed.User, implicitTLS: parsed.Scheme == "smtps"}
	port, err := strconv.ParseUint(cmp.Or(parsed.Port(), defaultPorts[parsed.Scheme]), 10, 16)
	if err != nil || port == 0 {
		return nil, errors.New("the port in --smtp-url must be between 1 and 65535")
	}
	s.port = int(port)
	s.from, err = mail.ParseAddress(from)
	if err != nil {
		return nil, errors.New(`--smtp-from must be the sender's address, such as "Stale <stale@example.com>"`)
	}
	if err := s.secure(parsed.Query()); err != nil {
		return nil, err
	}
	return s, nil
}

// secure reads the parameters that the stores' URLs also take.
func (s *Server) secure(query url.Values) error {
	for name := range query {
		if name != "sslmode" && name != "sslrootcert" {
			return errors.New("--smtp-url takes only the parameters sslmode and sslrootcert")
		}
	}
	switch mode := query.Get("sslmode"); {
	case mode == "disable" && (s.implicitTLS || s.user != nil):
		return errors.New("sslmode=disable is for an smtp:// relay that needs no password")
	case mode == "disable":
		return nil
	case mode != "" && mode != "verify-full":
		return errors.New("the sslmode of --smtp-url must be verify-full, which is the default, or disable")
	}
	s.tls = &tls.Config{ServerName: s.host, MinVersion: tls.VersionTLS12}
	file := query.Get("sslrootcert")
	if file == "" {
		return nil
	}
	authority, err := os.ReadFile(file) //nolint:gosec // The operator names the file.
	if err != nil {
		return fmt.Errorf("read the sslrootcert of --smtp-url: %w", err)
	}
	s.tls.RootCAs = x509.NewCertPool()
	if !s.tls.RootCAs.AppendCertsFromPEM(authority) {
		return fmt.Errorf("%s holds no certificate in PEM form", file)
	}
	return nil
}

// Address is the server's host and port.
func (s *Server) Address() string { return net.JoinHostPort(s.host, strconv.Itoa(s.port)) }

func (s *Server) options() []gomail.Option {
	options := []gomail.Option{gomail.WithPort(s.port), gomail.WithTimeout(2 * Timeout)}
	if s.tls == nil || s.implicitTLS {
		options = append(options, gomail.WithTLSPolicy(gomail.NoTLS))
	} else {
		options = append(options, gomail.WithTLSPolicy(gomail.TLSMandatory), gomail.WithTLSConfig(s.tls))
	}
	if s.user == nil {
		return options
	}
	password, _ := s.user.Password()
	return append(
		options, gomail.WithUsername(s.user.Username()), gomail.WithPassword(password),
		gomail.WithOpportunisticSMTPAuth(gomail.SMTPAuthPlain, gomail.SMTPAuthLogin),
	)
}
