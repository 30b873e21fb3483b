package dbtest

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// Certificates names the files of a new private CA, and of a certificate that it gave to 127.0.0.1 alone.
type Certificates struct{ CA, Certificate, Key string }

func NewCertificates(t testing.TB) Certificates {
	t.Helper()
	dir := t.TempDir()
	save := func(name, kind string, der []byte, err error) string {
		require.NoError(t, err)
		path := filepath.Join(dir, name)
		require.NoError(t, os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}), 0o600))
		return path
	}
	draft := func(name string) (*x509.Certificate, *ecdsa.PrivateKey) {
		key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
		require.NoError(t, err)
		return &x509.Certificate{
			Subject:   pkix.Name{CommonName: name},
			NotBefore: time.Now().Add(-time.Hour),
			NotAfter:  time.Now().Add(time.Hour),
		}, key
	}
	authority, authorityKey := draft("Test CA")
	authority.IsCA = true
	authority.BasicConstraintsValid = true
	authority.KeyUsage = x509.KeyUsageCertSign
	leaf, leafKey := draft("stale")
	leaf.IPAddresses = []net.IP{net.IPv4(127, 0, 0, 1)}

	var files Certificates
	der, err := x509.CreateCertificate(rand.Reader, authority, authority, authorityKey.Public(), authorityKey)
	files.CA = save("ca.pem", "CERTIFICATE", der, err)
	der, err = x509.CreateCertificate(rand.Reader, leaf, authority, leafKey.Public(), authorityKey)
	files.Certificate = save("certificate.pem", "CERTIFICATE", der, err)
	der, err = x509.MarshalPKCS8PrivateKey(leafKey)
	files.Key = save("key.pem", "PRIVATE KEY", der, err)
	return files
}

// Query is the part of a URL that trusts the CA and presents the certificate, to either store.
func (c Certificates) Query() string {
	return "sslrootcert=" + c.CA + "&sslcert=" + c.Certificate + "&sslkey=" + c.Key
}
