package auth_test

import (
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"stale/handlers/handlertest"
	"stale/handlers/web/webtest"
	"stale/memory"
	"stale/memory/memorytest"
	"stale/memory/reports"
	"stale/memory/trust"
)

// inspect checks a page at a phone's width. Set STALE_SCREENSHOTS to a folder to check and picture it at a desktop's too.
func inspect(t *testing.T, b *webtest.Browser, name string) {
	t.Helper()
	defer b.SetViewport(1440, 900)
	b.SetViewport(390, 844)
	b.Axe()
	folder := os.Getenv("STALE_SCREENSHOTS")
	if folder == "" {
		return
	}
	for _, width := range []int{390, 1440} {
		b.SetViewport(width, 844)
		for _, dark := range []bool{true, false} {
			b.SetDark(dark)
			b.Screenshot(filepath.Join(folder, fmt.Sprintf("%s-%d-%t.png", name, width, dark)), true)
		}
	}
	b.Axe()
}

func confirm(b *webtest.Browser, button string) {
	b.Click(button)
	b.Click("[data-confirm-accept]")
}

func TestATeamSetsUpInABrowser(t *testing.T) {
	s := handlertest.NewEmpty(t)
	require.NoError(t, s.Access.DeleteWorkspace(t.Context(), s.Reviewer, handlertest.Slug))
	setup, err := s.Access.SetupURL(t.Context())
	require.NoError(t, err)
	preview := handlertest.NewClient(t, "")
	preview.Get(setup).Expect(http.StatusOK)

	b := webtest.New(t, s.URL)
	b.AllowErrors("400", "409")
	b.Go(setup)
	inspect(t, b, "setup")
	b.Fill("Email", "dana@example.com")
	b.Fill("Password", handlertest.Password)
	b.Fill("Workspace name", "Fir & <Oak>")
	b.Press("Enter")
	b.WaitText("Welcome to Fir & <Oak>.")
	preview.Get(setup).Expect(http.StatusNotFound)

	b.Go("/w/fir-oak/settings/people")
	b.Fill("Email", jo)
	b.Click("Create invitation")
	invitation := b.Text("[aria-label='Invitation link'] code")
	preview.Get(invitation).Expect(http.StatusOK)
	inspect(t, b, "people-invited")
	b.Go(invitation)
	b.WaitText("You are signed in with another address.")
	b.Click("Sign out")
	b.WaitText("Choose a password")
	inspect(t, b, "invitation")
	b.Fill("Choose a password", handlertest.Password)
	b.Press("Enter")
	b.WaitText("Welcome to Fir & <Oak>.")
	preview.Get(invitation).Expect(http.StatusNotFound)
	b.Go("/w/fir-oak/settings")
	b.WaitText("Only an admin can change these.")
	inspect(t, b, "rules-member")

	joined := s.SignIn(jo)
	b.Go("/account")
	b.Click("End session")
	b.WaitText("That session has ended.")
	joined.API(http.MethodGet, "/overview", "").Expect(http.StatusUnauthorized)
	b.Fill("Current password", handlertest.Password)
	b.Fill("New password", "plum tractor violin")
	b.Press("Enter")
	b.WaitText("Your password is changed")
	b.Go("/w/fir-oak/settings/workspace")
	confirm(b, "Leave workspace")
	b.WaitText("You are in no workspace")
	inspect(t, b, "workspaces-none")
}

func TestAnAdminManagesPeopleAndWorkspacesInABrowser(t *testing.T) {
	s := handlertest.New(t)
	s.AddPerson(jo, memory.Viewer)
	member := s.SignIn(jo)
	b := s.Browser(handlertest.Email)
	b.AllowErrors("400", "409")

	b.Go(handlertest.Path("/settings/people"))
	b.Fill("[aria-label='Role of "+handlertest.Email+"']", "viewer")
	b.Click("Save role")
	b.WaitText("is the last admin")
	b.Fill("[aria-label='Role of "+jo+"']", "member")
	inspect(t, b, "people")
	b.Click("Save role")
	b.WaitText("Role changed to member.")
	member.API(http.MethodPost, "/sources", `{"name": "Phone"}`).Expect(http.StatusOK)
	confirm(b, "[aria-label='Remove "+jo+"']")
	b.WaitText("They are removed")
	member.API(http.MethodGet, "/overview", "").Expect(http.StatusUnauthorized)

	b.Go("/workspaces")
	b.Fill("Workspace name", "Acme")
	b.Press("Enter")
	b.WaitText("The short name acme is taken.")
	inspect(t, b, "workspaces")
	b.Fill("Short name (optional)", "labs")
	b.Press("Enter")
	b.WaitText("Acme is ready")
	b.Go("/w/labs/settings/workspace")
	b.Fill("Workspace name", "Acme Labs")
	b.Press("Enter")
	b.WaitText("Workspace renamed.")
	b.Fill("#field-confirm", "Acme")
	b.Press("Enter")
	b.WaitText("nothing was deleted")
	inspect(t, b, "workspace")
	b.Fill("#field-confirm", "Acme Labs")
	b.Press("Enter")
	b.WaitText("The workspace is deleted.")
	require.Equal(t, 1, b.Count("main .rows li"))
}

func TestAnAdminManagesAnAgentInABrowser(t *testing.T) {
	s := handlertest.New(t)
	s.Fact("price", "The renewal price is $9,000.", memorytest.Team)
	s.Action("send", "Send the renewal contract.", "price")
	b := s.Browser(handlertest.Email)
	b.AllowErrors("400")
	status := func(key string) int { return s.WithKey(key).API(http.MethodGet, "/overview", "").Status }
	const shownKey = "[aria-label='API key'] code"

	b.Go(handlertest.Path("/settings/agents"))
	require.Zero(t, b.Count("[name=vouch]:checked"))
	b.Fill("Agent", "support")
	b.Fill("Expires", "30")
	b.Click("Create key")
	b.WaitText("choose whether it may vouch")
	inspect(t, b, "agents")
	b.Click("#field-vouch-false")
	b.Click("Create key")
	key := b.Text(shownKey)
	for _, snippet := range []string{"Claude Code", "An mcpServers file", "curl"} {
		require.Contains(t, b.Text("[aria-label='"+snippet+"'] code"), "Bearer "+key)
	}
	inspect(t, b, "new-key")
	require.Equal(t, http.StatusOK, status(key))

	b.Click("Done")
	b.WaitText("Last used")
	b.Back()
	b.WaitText("New API key")
	require.NotContains(
		t,
		b.Eval("document.documentElement.outerHTML + JSON.stringify([localStorage, sessionStorage, history.state])"),
		key,
	)
	b.Go(handlertest.Path("/settings/agents/support"))
	b.Click("Rotate")
	require.Equal(t, "24", b.Value("The old key stops working"))
	inspect(t, b, "rotate")
	b.Click("Create the new key")
	rotated := b.Text(shownKey)
	b.WaitText("still works")
	require.Equal(t, []int{200, 200}, []int{status(key), status(rotated)})
	b.Click("Done")
	b.WaitText("Being replaced")
	b.WaitText("Works until")
	inspect(t, b, "agent-new")
	confirm(b, "End now")
	b.WaitNoText("Being replaced")
	require.Equal(t, []int{401, 200}, []int{status(key), status(rotated)})
	confirm(b, "Revoke")
	b.WaitNoText("Rotate")
	b.WaitText("The key is revoked.")
	require.Equal(t, http.StatusUnauthorized, status(rotated))

	b.Go(handlertest.Path("/settings/agents/billing"))
	b.WaitText("The renewal price is $9,000.")
	b.Fill("Reason, for the log", "Its key leaked.")
	confirm(b, "Quarantine agent")
	b.WaitText("The agent is quarantined")
	require.True(t, s.Get("price").Tainted)
	require.False(t, s.Verdict("send").Allowed)
	inspect(t, b, "agent")
	confirm(b, "Restore agent")
	b.WaitText("quarantine is lifted")
	require.True(t, s.Verdict("send").Allowed)
}

func TestAnAdminChangesTheRulesInABrowser(t *testing.T) {
	s := handlertest.New(t)
	approver := s.AddPerson(jo, memory.Member)
	memorytest.Must(
		s.World, s.Trust.RegisterSource, s.Reviewer,
		trust.NewSource{ID: "books", Name: "The books", Trust: memory.Trusted},
	)
	stored := func() memory.Settings { return *memorytest.Must(s.World, s.Settings.Get, s.Reviewer, struct{}{}) }
	b := s.Browser(handlertest.Email)
	b.AllowErrors("400", "409")

	b.Go(handlertest.Path("/settings"))
	require.Equal(t, 1, b.Count("[name=open_sources]"), "agents can already cite what they registered")
	b.Click("#field-auto_apply-never")
	b.Fill("Confidence threshold", "0.85")
	b.Click("The books")
	b.Click("Only the people I choose")
	b.Click("Save settings")
	b.WaitText("Tick at least one person")
	inspect(t, b, "rules")
	b.Click(jo)
	b.Click("Save settings")
	b.WaitText("Settings saved.")
	require.Equal(
		t,
		memory.Settings{
			AutoApply:           memory.ApplyNever,
			OutsiderClaims:      memory.OutsidersWait,
			ConfidenceThreshold: 0.85, TimeZone: "UTC",
			OpenSources: []string{"books"},
			Approvers:   []string{approver.Source},
		},
		stored(),
	)
	require.Contains(
		t, memorytest.Must(s.World, s.Reports.Events, s.Reviewer, reports.EventsQuery{}).Events[0].Note,
		"every member → "+jo,
	)

	b.Fill("Confidence threshold", "0.5")
	memorytest.Must(s.World, s.Settings.Change, s.Reviewer, memory.SettingsChange{AutoApply: memory.ApplyTrusted})
	b.Click("Save settings")
	require.Contains(t, b.Text("#refusal"), "Someone changed the settings")
	b.Click("Look again")
	require.Equal(t, "0.5", b.Value("Confidence threshold"))
	require.Equal(t, 1, b.Count("#field-auto_apply-trusted:checked"))

	admin := s.SignIn(handlertest.Email)
	form := url.Values{"confidence_threshold": {"0"}, "approving": {"all"}, "listed": {"books"}}
	admin.Post(handlertest.Path("/settings"), form).Expect(http.StatusOK)
	require.Equal(
		t,
		memory.Settings{
			AutoApply:      memory.ApplyTrusted,
			OutsiderClaims: memory.DefaultSettings().OutsiderClaims,
			OpenSources:    []string{},
			Approvers:      []string{},
			TimeZone:       "UTC",
		},
		stored(),
	)
}
