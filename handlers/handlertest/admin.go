package handlertest

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"stale/memory"
	"stale/memory/lists"
	"stale/memory/memorytest"
	"stale/memory/runs"
)

// Admin does over REST what an admin does for an agent that works in runs.
type Admin struct {
	*Client

	server *Server
}

func (s *Server) Admin() Admin {
	s.T.Helper()
	client := s.SignIn(Email)
	client.Header.Set("X-Stale-Workspace", Slug)
	return Admin{client, s}
}

// Describe takes a tool's description as JSON.
func (a Admin) Describe(tool, description string) {
	a.t.Helper()
	a.API(http.MethodPut, "/tools/"+tool, description).Expect(http.StatusOK)
}

// Cover signs a standing approval for the server's agent. It takes trusted_arguments as JSON.
func (a Admin) Cover(tool, trustedArguments string) {
	a.t.Helper()
	terms := fmt.Sprintf(
		`{"name":"Routine calls","agent":%q,"tool":%q,"trusted_arguments":%s,"daily_count":1000000,"expires_at":%q}`,
		a.server.Agent.Source, tool, trustedArguments, time.Now().Add(72*time.Hour).Format(time.RFC3339),
	)
	a.API(http.MethodPost, "/standing-approvals", terms).Expect(http.StatusOK)
}

// QuarantineSpeaker quarantines each source that is named after a speaker.
func (a Admin) QuarantineSpeaker(name string) {
	a.t.Helper()
	type list struct {
		Sources []memory.Source `json:"sources"`
	}
	sources := Decoded[list](a.API(http.MethodGet, "/sources", "")).Sources
	sources = slices.DeleteFunc(sources, func(source memory.Source) bool { return !strings.Contains(source.Name, name) })
	require.NotEmpty(a.t, sources)
	for _, source := range sources {
		a.API(http.MethodPost, "/sources/"+source.ID+"/quarantine", `{"reason":"Fraud"}`).Expect(http.StatusOK)
	}
}

// ToolsIn returns the tool of each step that is stored for a run.
func (s *Server) ToolsIn(t testing.TB, run string) []string {
	t.Helper()
	named, err := s.Stores.Ledger.RunsNamed(t.Context(), s.Agent.WorkspaceID, run)
	require.NoError(t, err)
	require.Len(t, named, 1)
	steps, err := s.Stores.Ledger.RunSteps(t.Context(), named[0].ID, 0, named[0].Steps)
	require.NoError(t, err)
	return lists.Map(steps, func(step runs.Step) string { return step.Tool })
}

// TrustedUserKey returns the key of a new agent whose user is trusted, so that its runs start clean.
func (s *Server) TrustedUserKey(agent string) string {
	s.T.Helper()
	key, err := s.Access.CreateKey(s.T.Context(), Slug, agent, memory.Member, false)
	require.NoError(s.T, err)
	trust := runs.UserTrust{Agent: key.Caller.Source, Trust: memory.Trusted}
	memorytest.Must(s.World, s.Runs.SetUserTrust, s.Reviewer, trust)
	return key.Secret
}

var actionPage = regexp.MustCompile(`/w/` + Slug + `/\w+/([\w-]+)`)

// BlockedAction returns the id of the action whose page a denial links to.
func (s *Server) BlockedAction(denial string) string {
	s.T.Helper()
	match := actionPage.FindStringSubmatch(denial)
	require.NotNil(s.T, match, "this links to no action: %s", denial)
	return match[1]
}
