package mcp_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"stale/handlers/api"
	"stale/handlers/handlertest"
)

func TestEveryExampleOfTheReferenceCanBeSent(t *testing.T) {
	t.Parallel()
	s := handlertest.New(t)
	client := handlertest.ConnectMCP(t, s.URL, s.Key)
	tools, err := api.Reference()
	require.NoError(t, err)
	var shown []string
	for _, tool := range tools {
		shown = append(shown, tool.Name)
		require.NotEmpty(t, tool.Examples, tool.Name)
		for _, example := range tool.Examples {
			require.NotContains(t, client.Must(tool.Name, example).Body, `"outcome":"unchanged"`, tool.Name)
		}
		for _, field := range tool.Fields {
			require.NotEmpty(t, field.Meaning, "%s does not explain %s", tool.Name, field.Name)
		}
	}
	for tool, err := range client.Tools(t.Context(), nil) {
		require.NoError(t, err)
		require.True(t, slices.Contains(shown, tool.Name), "the reference lacks %s", tool.Name)
	}
}
