package access

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hmac"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

const (
	// SecretFile is the name of the generated key in the data folder.
	SecretFile      = "secret.key"
	minSecretLength = 32
)

// LoadSecret returns the configured key, or else the data folder's, which it generates the first time.
func LoadSecret(configured, dataDir string) ([]byte, error) {
	if configured != "" {
		return checkSecret(configured, "the configured secret key")
	}
	path := filepath.Join(dataDir, SecretFile)
	stored, err := os.ReadFile(filepath.Clean(path))
	if errors.Is(err, fs.ErrNotExist) {
		if err := generateSecret(path); err != nil {
			return nil, fmt.Errorf("generate the secret key: %w", err)
		}
		stored, err = os.ReadFile(filepath.Clean(path))
	}
	if err != nil {
		return nil, fmt.Errorf("read the secret key: %w", err)
	}
	return checkSecret(string(stored), "the secret key in "+path)
}

// StoredSecret is LoadSecret for a command that must not make up a key. It returns nil if there is none.
func StoredSecret(configured, dataDir string) ([]byte, error) {
	if _, err := os.Stat(filepath.Join(dataDir, SecretFile)); configured == "" && errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return LoadSecret(configured, dataDir)
}

// Fingerprint identifies a secret key. It is empty if there is no key.
func Fingerprint(secret []byte) string {
	if secret == nil {
		return ""
	}
	return fmt.Sprintf("%x", keyedHash(secret, "fingerprint")[:8])
}

func checkSecret(secret, origin string) ([]byte, error) {
	secret = strings.TrimSpace(secret)
	if len(secret) < minSecretLength {
		return nil, fmt.Errorf(
			"%s is shorter than %d characters; make one with `openssl rand -hex 32`", origin, minSecretLength,
		)
	}
	return []byte(secret), nil
}

// generateSecret links a finished file into place, so that of several processes one wins and none reads half a key.
func generateSecret(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	draft, err := os.CreateTemp(filepath.Dir(path), ".secret-*")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(draft.Name()) }()
	_, err = draft.WriteString(newToken() + newToken() + "\n")
	if err := errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return refuseAs(os.Link(draft.Name(), path), fs.ErrExist, nil)
}

// DerivedKey returns 32 bytes that serve one purpose and say nothing of the key for another.
func (s *Service) DerivedKey(purpose string) []byte { return keyedHash(s.options.Secret, purpose) }

func keyedHash(key []byte, text string) []byte {
	mac := hmac.New(sha256.New, key)
	mac.Write([]byte(text))
	return mac.Sum(nil)
}

// Seal encrypts a credential that Stale must be able to read back.
func (s *Service) Seal(purpose, credential string) ([]byte, error) {
	box, err := s.box(purpose)
	if err != nil {
		return nil, err
	}
	return box.Seal(nil, nil, []byte(credential), nil), nil //nolint:gosec // This mode draws its own nonce.
}

// Unseal fails if the purpose or the secret key is not the one it was sealed with.
func (s *Service) Unseal(purpose string, sealed []byte) (string, error) {
	box, err := s.box(purpose)
	if err != nil {
		return "", err
	}
	credential, err := box.Open(nil, nil, sealed, nil)
	return string(credential), err
}

func (s *Service) box(purpose string) (cipher.AEAD, error) {
	block, err := aes.NewCipher(s.DerivedKey("seal " + purpose))
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}
