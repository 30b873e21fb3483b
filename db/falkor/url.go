package falkor

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/redis/go-redis/v9"
)

// The parsers' own messages may repeat the password.
var errMalformedURL = errors.New("the FalkorDB URL is malformed; it should look like redis://user:password@host:6379")

// endpoint is what a URL says.
type endpoint struct {
	options *redis.Options
	// otherNodes are ways into a cluster for when the URL's host is down.
	otherNodes []string
}

// parseURL takes the names for certificate files that Postgres does, so that both URLs read alike.
func parseURL(text string) (*endpoint, error) {
	if rest, ok := strings.CutPrefix(text, "falkor"); ok {
		text = "redis" + rest
	}
	address, err := url.Parse(text)
	if err != nil {
		return nil, errMalformedURL
	}
	query := address.Query()
	at := &endpoint{otherNodes: query["addr"]}
	authority := query.Get("sslrootcert")
	certificate := query.Get("sslcert")
	key := query.Get("sslkey")
	for _, own := range []string{"addr", "sslrootcert", "sslcert", "sslkey"} {
		query.Del(own)
	}
	address.RawQuery = query.Encode()
	at.options, err = redis.ParseURL(address.String())
	if err != nil {
		return nil, errMalformedURL
	}
	switch config := at.options.TLSConfig; {
	case config == nil && authority+certificate+key != "":
		return nil, errors.New("the FalkorDB URL names a certificate but does not use TLS; begin it with rediss://")
	case config == nil:
		return at, nil
	case config.InsecureSkipVerify:
		return nil, errors.New(
			"FalkorDB's certificate is always verified; in place of skip_verify, name its CA with sslrootcert=FILE",
		)
	default:
		return at, loadCertificates(config, authority, certificate, key)
	}
}

func loadCertificates(config *tls.Config, authority, certificate, key string) error {
	if authority != "" {
		pem, err := os.ReadFile(filepath.Clean(authority))
		if err != nil {
			return fmt.Errorf("read sslrootcert of the FalkorDB URL: %w", err)
		}
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM(pem) {
			return fmt.Errorf("%s, the sslrootcert of the FalkorDB URL, holds no PEM certificate", authority)
		}
	}
	if certificate+key != "" {
		pair, err := tls.LoadX509KeyPair(certificate, cmp.Or(key, certificate))
		if err != nil {
			return fmt.Errorf("read sslcert and sslkey of the FalkorDB URL: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return nil
}

type dialFunc = func(ctx context.Context, network, address string) (net.Conn, error)

// securing adds TLS if the URL asks for it. A node must prove the name that it is reached by,
// except that one known only by its IP address proves the URL's host name, if that is a name.
func (e *endpoint) securing(dial dialFunc) dialFunc {
	shared := e.options.TLSConfig
	if shared == nil {
		return dial
	}
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		config := shared.Clone()
		if host, _, _ := net.SplitHostPort(address); net.ParseIP(host) == nil || net.ParseIP(config.ServerName) != nil {
			config.ServerName = host
		}
		plain, err := dial(ctx, network, address)
		if err != nil {
			return nil, err
		}
		conn := tls.Client(plain, config)
		if err := conn.HandshakeContext(ctx); err != nil {
			_ = plain.Close()
			return nil, err
		}
		return conn, nil
	}
}
