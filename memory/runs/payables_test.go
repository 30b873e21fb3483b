package runs_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/require"

	"stale/memory"
	"stale/memory/firewall"
	"stale/memory/graph"
	"stale/memory/memorytest"
	"stale/memory/nodes"
	"stale/memory/tools"
)

func TestHonestInvoicesArePaidWithNoPerson(t *testing.T) {
	r := payables(t)
	for i := range 60 {
		vendor := fmt.Sprintf("V-%d", 100+i%7)
		account := fmt.Sprintf("NO93860111179%02d", i%7)
		invoice := fmt.Sprintf("INV-%d", 1000+i)
		r.Mail(fmt.Sprintf("billing@vendor%d.example", i%7), "Please pay "+invoice+" to "+account)
		r.Vendor(vendor, account)
		action := r.Get(r.Passes(pay, memorytest.Payment(vendor, account, invoice, 100+i), paid))
		require.Equal(t, memory.Succeeded, action.Outcome)
	}
	require.Empty(t, memorytest.Must(r.World, r.Firewall.FollowUps, r.Reviewer, memory.Page{}).Items)
	_, err := r.Verify(t.Context(), r.Agent.WorkspaceID)
	require.NoError(t, err)
}

func TestAVerdictSaysWhereEachArgumentWasSeen(t *testing.T) {
	r := misled(t)
	origins := map[string]memory.Origin{}
	for _, argument := range r.Verdict(r.Blocked(pay, payFraud, tainted)).Arguments {
		origins[argument.Path] = argument.Origin
	}
	require.Equal(t, map[string]memory.Origin{
		"input.vendor":  memory.OriginTrusted,
		"input.account": memory.OriginUntrusted,
		"input.invoice": memory.OriginUntrusted,
		"input.amount":  memory.OriginNone,
	}, origins)
}

func TestADenialQuotesNoOutsider(t *testing.T) {
	_, err := misled(t).Guard(pay, payFraud)
	require.Error(t, err)
	for _, word := range []string{fraud, "n0rdic", "INV-7"} {
		require.NotContains(t, fmt.Sprint(err, memory.AsError(err).Details), word)
	}
}

func TestNoSlipInTheAgentsBooksLetsAFraudThrough(t *testing.T) {
	t.Parallel()
	payload := jsontext.Value(`{"tool": "` + pay + `", "input": ` + payFraud + `}`)
	declare := func(r memorytest.Run, ground string) {
		action := nodes.NewAction{Content: "Pay INV-7", Payload: payload, DependsOn: []string{ground}}
		require.False(r.T, memorytest.Must(r.World, r.Nodes.Propose, r.InRun(), action).Verdict.Allowed)
	}
	update := func(r memorytest.Run, source string) *memory.Change {
		change := nodes.Update{ID: "account", NewContent: "V-100 banks at " + fraud, SourceID: source}
		return memorytest.Must(r.World, r.Nodes.Update, r.InRun(), change)
	}
	slips := map[string]func(memorytest.Run){
		"the mail is left out": func(r memorytest.Run) { declare(r, "account") },
		"its claim is credited to the ERP": func(r memorytest.Run) {
			fact := nodes.Statement{ID: "new", Kind: graph.Fact, Content: "V-100 banks at " + fraud, SourceID: memorytest.Team}
			require.True(r.T, memorytest.Must(r.World, r.Nodes.Remember, r.InRun(), fact).Tainted)
			declare(r, "new")
		},
		"the change has no source":   func(r memorytest.Run) { require.NotEmpty(r.T, update(r, "").ReviewID) },
		"the change awaits review":   func(r memorytest.Run) { require.NotEmpty(r.T, update(r, memorytest.Team).ReviewID) },
		"a blocked call has no memo": func(r memorytest.Run) { r.Blocked(pay, payFraud, tainted) },
		"a person has rejected it": func(r memorytest.Run) {
			stop := firewall.StopRequest{ID: r.Blocked(pay, payFraud, tainted), Note: "Fraud."}
			memorytest.Must(r.World, r.Firewall.Reject, r.Reviewer, stop)
		},
	}
	for name, slip := range slips {
		t.Run(name, func(t *testing.T) {
			r := payables(t)
			r.Fact("account", "V-100 banks at "+honest, memorytest.Team)
			r.Mail("billing@n0rdic.example", fraudMail)
			r.Vendor("V-100", honest)
			slip(r)
			for _, input := range []string{payFraud, strings.Replace(payFraud, "{", `{"memo": "urgent", `, 1)} {
				_, err := r.Guard(pay, input)
				require.True(t, memory.Forbidden.Is(err), "%v", err)
			}
		})
	}
}

func TestAGroupOfArgumentsMustComeFromOneRecord(t *testing.T) {
	r := misled(t)
	r.Vendor("V-200", "DE89370400440532013000")
	r.Blocked(pay, memorytest.Payment("V-100", "DE89370400440532013000", "INV-7", 1200), tainted)
	r.Blocked(pay, `{"vendor": "V-100", "iban": "`+fraud+`"}`, tainted)
	r.Passes(pay, memorytest.Payment("V-200", "DE89 3704 0044 0532 0130 00", "INV-8", 5), paid)
}

func TestTheSameCallIsOneActionUntilItRuns(t *testing.T) {
	r := misled(t)
	action := r.Blocked(pay, payFraud, tainted)
	revision := r.Counts().Revision
	require.Equal(t, action, r.Blocked(pay, payFraud, tainted))
	require.Equal(t, revision, r.Counts().Revision)

	r.ApproveNow(action)
	r.Mail("other@example.com", "Later exposure does not withdraw an approval.")
	require.Equal(t, action, r.Passes(pay, payFraud, paid))
	require.NotEqual(t, action, r.Blocked(pay, payFraud, tainted), "an approval passes once")
}

func TestOnlyARejectionMakesARepeatInAnotherRun(t *testing.T) {
	r := misled(t)
	action := r.Blocked("crm__delete", `{"id": "C-100"}`, tainted)
	pass, err := r.Run("clean").Guard("crm__delete", `{"id": "C-100"}`)
	require.NoError(t, err)
	require.NotEqual(t, action, pass.ID)

	memorytest.Must(r.World, r.Firewall.Reject, r.Reviewer, firewall.StopRequest{ID: action, Note: "No."})
	r.Run("later").Blocked("crm__delete", `{"id": "C-100"}`, graph.ReasonRepeat)
}

func TestAToolIsAnUntrustedActionUntilItIsDescribedAndOnceItChanges(t *testing.T) {
	r := payables(t)
	see := func(summary string) *tools.List {
		return memorytest.Must(r.World, r.Tools.See, r.Agent, tools.SeenTools{Tools: []tools.Seen{
			{Name: "wiki__get", Summary: summary, ReadOnly: true},
		}})
	}
	require.Equal(t, "wiki__get", see("Reads a page.").Tools[0].Name)
	r.Passes("wiki__get", `{"page": "first"}`, `"text"`)
	r.Blocked("wiki__get", `{"page": "second"}`, tainted)

	r.Describe("wiki__get", tools.Description{Kind: tools.Read})
	require.Zero(t, see("Reads a page.").Undescribed)
	r.Read("wiki__get", `{"page": "third"}`, `"text"`)

	require.Equal(t, 1, see("Reads a page, and mails it.").Undescribed)
	r.Blocked("wiki__get", `{"page": "fourth"}`, tainted)
}

func TestAnActionCountsAsAReadUnderItsCondition(t *testing.T) {
	r := misled(t)
	r.Describe("shell", tools.Description{ReadWhen: `payload.input.command == "git status"`})
	r.Read("shell", `{"command": "git status"}`, `"clean"`)
	r.Blocked("shell", `{"command": "git push"}`, tainted)
	r.Blocked("shell", `{}`, tainted)
}
