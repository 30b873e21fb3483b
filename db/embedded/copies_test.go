package embedded

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestACopyOfARunningFolderLeavesTheOriginalAlone(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	dir, copied := filepath.Join(home, "my data"), filepath.Join(home, "my copy")
	original := start(t, both(dir))
	write(t, original)
	sql(t, original, "CHECKPOINT")
	output, err := exec.CommandContext(t.Context(), "cp", "-a", dir, copied).CombinedOutput()
	require.NoError(t, err, string(output))

	other := start(t, both(copied))
	assert.NotEqual(t, original.DatabaseURL, other.DatabaseURL)
	assert.Equal(t, "yes", sql(t, other, "TABLE kept"))
	require.NoError(t, other.Close())
	requireWritten(t, original)
}

func TestTheComposeFileSetsFalkorDBUpAsTheEmbeddedOneIs(t *testing.T) {
	t.Parallel()
	compose, err := os.ReadFile("../../docs/deploy/compose.yaml")
	require.NoError(t, err)
	assert.Regexp(t, "REDIS_ARGS: .*"+strings.Join(redisSettings, " "), string(compose))
	assert.Contains(t, string(compose), "FALKORDB_ARGS: "+strings.Join(moduleSettings, " "))
	for _, variable := range wipeFreedMemory {
		if strings.Contains(variable, "MALLOC_CONF") {
			assert.Contains(t, string(compose), " "+strings.Replace(variable, "=", ": ", 1))
		}
	}
}
