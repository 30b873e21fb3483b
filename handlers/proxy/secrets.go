package proxy

import (
	"bytes"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// secrets are the credentials that the proxy holds, as they stand in a JSON string. A server may repeat one in an
// error, or read it from a file.
type secrets [][]byte

var (
	secretName = regexp.MustCompile(`(?i)(key|token|secret|password|authorization|cookie)$`)
	// A short value, a number or a path could be in a result by chance, and removing it would spoil the result.
	secretValue = regexp.MustCompile(`^[^/~.].{15,}$`)
)

func secretsOf(config Config, staleKey string) secrets {
	var found secrets
	found.add(staleKey)
	for _, server := range config.Servers {
		for _, values := range []map[string]string{server.Env, server.Headers} {
			for name, value := range values {
				if secretName.MatchString(name) {
					found.add(strings.TrimPrefix(strings.TrimPrefix(value, "Bearer "), "Basic "))
				}
			}
		}
	}
	return found
}

func (s *secrets) add(value string) {
	if secretValue.MatchString(value) && !jsontext.Value(value).IsValid() {
		quoted := quote(value)
		*s = append(*s, quoted[1:len(quoted)-1])
	}
}

func (s secrets) removeFrom(text []byte) []byte {
	for _, secret := range s {
		if bytes.Contains(text, secret) {
			text = bytes.ReplaceAll(text, secret, []byte("[credential removed]"))
		}
	}
	return text
}
