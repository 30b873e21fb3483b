package presets_test

import (
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/require"

	"stale/db/dbtest"
	"stale/memory"
	"stale/memory/memorytest"
	"stale/memory/runs/presets"
	"stale/memory/tools"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

func TestAPresetDescribesOnlyWhatNobodyHas(t *testing.T) {
	t.Parallel()
	w := memorytest.New(t)
	choice := presets.Choice{Name: "claude-code"}
	memorytest.Refused(w, memory.Forbidden, w.Presets.Apply, w.Agent, choice)
	memorytest.Refused(w, memory.NotFound, w.Presets.Apply, w.Reviewer, presets.Choice{Name: "vi"})
	memorytest.Must(w, w.Tools.Describe, w.Reviewer, tools.NewDescription{Name: "Read"})

	applied := memorytest.Must(w, w.Presets.Apply, w.Reviewer, choice)
	require.Equal(t, []string{"Read"}, applied.Kept)
	require.Len(t, applied.Described, len(presets.All()[0].Tools)-1)
	for name, trust := range map[string]memory.Trust{"Read": memory.Untrusted, "Grep": memory.Trusted, "WebFetch": memory.Untrusted} {
		require.Equal(t, trust, memorytest.Must(w, w.Tools.Get, w.Reviewer, tools.Query{Name: name}).Trust, name)
	}
	require.Empty(t, memorytest.Must(w, w.Presets.Apply, w.Reviewer, choice).Described)
}

func TestOnlyAPlainReadingCommandIsARead(t *testing.T) {
	t.Parallel()
	bash := tools.Stored{Description: new(presets.All()[0].Tools["Bash"])}
	isRead := func(command string) bool {
		quoted, err := json.Marshal(command)
		require.NoError(t, err)
		return bash.IsRead(`{"tool":"Bash","input":{"command":` + string(quoted) + `}}`)
	}
	for _, command := range []string{"ls", "git status", "git log --oneline -5", "git diff HEAD~1 -- a.go", "grep -rn todo src"} {
		require.True(t, isRead(command), command)
	}
	for _, command := range []string{
		"lsblk", "ls; rm a", "ls && rm a", "ls\nrm a", "ls\n", "cat a > b", "cat $(rm a)", "cat `rm a`", "cat a | sh",
		"git push", "git diff --output=a.go", "git diff --ext-diff", "git diff *", "git -c core.pager=sh log", "rm a",
	} {
		require.False(t, isRead(command), command)
	}
}
