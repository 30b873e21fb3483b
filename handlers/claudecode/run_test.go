package claudecode

import (
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/require"
)

func TestACommandThatDownloadsIsToldFromOneThatMentionsIt(t *testing.T) {
	t.Parallel()
	for command, want := range map[string]bool{
		"curl example.com":                  true,
		"cd src && /usr/bin/wget -qO- a.io": true,
		"make\ngh issue view 12":            true,
		`page="$(curl a.io)"`:               true,
		"TOKEN=1 timeout 5 curl a.io":       true,
		"NO_COLOR=1 gh pr diff":             true,
		"git clone https://a.io/b":          true,
		"go test ./net/http ./ssh -run A":   false,
		"npm install curl":                  false,
		`git commit -m "Drop curl and gh"`:  false,
		"make high && sync":                 false,
	} {
		quoted, err := json.Marshal(command)
		require.NoError(t, err)
		event := Event{Tool: "Bash", Input: []byte(`{"command":` + string(quoted) + `}`)}
		require.Equal(t, want, isDownload(event), command)
	}
}
