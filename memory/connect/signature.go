package connect

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"strings"
)

// NewSigningSecret returns one that suits any hook, in the form that a Standard Webhook needs.
func NewSigningSecret() string {
	key := make([]byte, 33)
	_, _ = rand.Read(key)
	return "whsec_" + base64.StdEncoding.EncodeToString(key)
}

// CheckSignature returns ErrUnsigned unless signature is prefix and then the HMAC-SHA256 of signed, in hex.
func CheckSignature(secret, signature, prefix string, signed []byte) error {
	digits, prefixed := strings.CutPrefix(signature, prefix)
	given, err := hex.DecodeString(digits)
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write(signed)
	if secret == "" || !prefixed || err != nil || !hmac.Equal(given, mac.Sum(nil)) {
		return ErrUnsigned
	}
	return nil
}
