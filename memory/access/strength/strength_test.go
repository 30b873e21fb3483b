package strength_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/memory/access/strength"
)

func TestGuessable(t *testing.T) {
	t.Parallel()
	for want, passwords := range map[bool][]string{
		true: {
			"password", "PASSWORD", "Password1!", "P@ssw0rd123", "passwordpassword", "12345678", "87654321", "19840412",
			"qwertyuiop", "1qaz2wsx3edc", "abcdefghijkl", "iloveyou1", "changeme", "admin123", "Summer2026!", "Welcome123!",
			"xqzxqzxqzxqz", "        ", "ana.okoro@fernwick.example", "Fernwick2027!", strings.Repeat("a", 1000),
		},
		false: {
			"correct horse battery staple", "plum tractor violin", "k7#Qm2xZ", "xkqjwpfz", "café au lait",
			"日本語のパスワードです", "İİȺȺẞẞ1 \xff\x00 oak", "9f86d081884c7d659a2feaa0c55ad015",
		},
	} {
		for _, password := range passwords {
			guessable, err := strength.Guessable(password, "ana.okoro@fernwick.example")
			require.NoError(t, err)
			assert.Equal(t, want, guessable, password)
		}
	}
}
