package views_test

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// templ drops the space between bare text and a component on the next line, giving "Createdjust now".
var runTogether = regexp.MustCompile(`WriteString\(\w+, \d+, "(.*[\pL,.:])"\)\n(?:.*\n){3}.*\.Render\(`)

func TestNoWordRunsIntoAComponent(t *testing.T) {
	files, err := filepath.Glob("*/*_templ.go")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		generated, err := os.ReadFile(file)
		require.NoError(t, err)
		for _, match := range runTogether.FindAllSubmatch(generated, -1) {
			assert.Fail(t, `end the text with a space, as in { "Created " }`, "%s: %s", file, match[1])
		}
	}
}
