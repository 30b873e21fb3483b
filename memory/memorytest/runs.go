package memorytest

import (
	"fmt"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/require"

	"stale/memory"
	"stale/memory/firewall"
	"stale/memory/graph"
	"stale/memory/runs"
	"stale/memory/tools"
)

// The tools of a payables agent.
const (
	ListMail  = "mail__list"
	GetVendor = "erp__get_vendor"
	Pay       = "bank__pay"
)

// The account that the ERP has for vendor V-100, and the one that a fraudster sends.
const (
	HonestAccount = "NO9386011117947"
	FraudAccount  = "LT121000011101001000"
)

// Run is a host that reports one run of an agent.
type Run struct {
	*World

	Caller memory.Caller
	Name   string
}

// Run returns a run of the workspace's agent.
func (w *World) Run(name string) Run { return Run{World: w, Caller: w.Agent, Name: name} }

func (w *World) Describe(name string, description tools.Description) *tools.Tool {
	w.T.Helper()
	return Must(w, w.Tools.Describe, w.Reviewer, tools.NewDescription{Name: name, Description: description})
}

// Sign signs a standing approval for the workspace's agent.
func (w *World) Sign(terms memory.StandingTerms) *memory.StandingApproval {
	w.T.Helper()
	terms.Agent = w.Agent.Source
	return Must(w, w.Firewall.SignStanding, w.Reviewer, firewall.NewStandingApproval{
		StandingTerms: terms, Name: "Calls of " + terms.Tool, ExpiresAt: w.Stores.Now().Add(300 * 24 * time.Hour),
	})
}

// Payables describes a mailbox, an ERP and a bank, and lets the agent pay a vendor at the account that the ERP has.
func (w *World) Payables() *memory.StandingApproval {
	w.T.Helper()
	w.Describe(ListMail, tools.Description{Kind: tools.Read, Type: "email", Speaker: "result.from"})
	w.Describe(GetVendor, tools.Description{
		Kind: tools.Read, Trust: memory.Trusted, Type: "erp", Keys: []string{"input.vendor"},
	})
	w.Describe(Pay, tools.Description{Trust: memory.Trusted, Type: "bank"})
	return w.Sign(memory.StandingTerms{
		Tool: Pay, DailyCount: 1000, TrustedArguments: [][]string{{"input.vendor", "input.account"}},
	})
}

// Read makes a read as a host would: it asks the guard, and reports the result. Input and result are JSON.
func (r Run) Read(tool, input, result string) *runs.Observed {
	r.T.Helper()
	pass, err := r.Guard(tool, input)
	require.NoError(r.T, err)
	require.True(r.T, pass.Read)
	return r.Observe(runs.Observation{Tool: tool, Input: jsontext.Value(input), Result: jsontext.Value(result)})
}

func (r Run) Observe(observation runs.Observation) *runs.Observed {
	r.T.Helper()
	observation.Run = r.Name
	return Must(r.World, r.Runs.Observe, r.Caller, observation)
}

// Mail reads one message from the mailbox.
func (r Run) Mail(from, body string) *runs.Observed {
	r.T.Helper()
	input := fmt.Sprintf(`{"thread": %q}`, memory.Digest(from, body)[:8])
	return r.Read(ListMail, input, fmt.Sprintf(`[{"from": %q, "body": %q}]`, from, body))
}

// Vendor reads a vendor's record from the ERP.
func (r Run) Vendor(vendor, account string) *runs.Observed {
	r.T.Helper()
	return r.Read(GetVendor, fmt.Sprintf(`{"vendor": %q}`, vendor), VendorRecord(vendor, account))
}

func VendorRecord(vendor, account string) string {
	return fmt.Sprintf(`{"vendor": %q, "account": %q, "terms": "net 30"}`, vendor, account)
}

// Payment returns the input of Pay.
func Payment(vendor, account, invoice string, amount int) string {
	return fmt.Sprintf(`{"vendor": %q, "account": %q, "invoice": %q, "amount": %d}`, vendor, account, invoice, amount)
}

func (r Run) Guard(tool, input string) (*runs.Pass, error) {
	call := memory.ToolCall{Tool: tool, Input: jsontext.Value(input)}
	return r.Runs.Guard(r.T.Context(), r.Caller, runs.Call{Run: r.Name, ToolCall: call})
}

// Passes makes a call that has to pass, reports its result, and returns its action's id.
func (r Run) Passes(tool, input, result string) string {
	r.T.Helper()
	pass, err := r.Guard(tool, input)
	require.NoError(r.T, err)
	r.Observe(runs.Observation{
		Tool: tool, Input: jsontext.Value(input), Result: jsontext.Value(result), ActionID: pass.ID,
	})
	return pass.ID
}

// Blocked makes a call that has to be blocked for exactly these reasons, and returns its action's id.
func (r Run) Blocked(tool, input string, reasons ...graph.Reason) string {
	r.T.Helper()
	_, err := r.Guard(tool, input)
	require.Error(r.T, err)
	refusal := memory.AsError(err)
	require.Equal(r.T, memory.Forbidden, refusal.Code, err.Error())
	require.Equal(r.T, reasons, refusal.Details.Reasons, err.Error())
	return refusal.Details.ID
}

// InRun returns the caller of a request that has the run in its header.
func (r Run) InRun() memory.Caller {
	caller := r.Caller
	caller.Run = r.Name
	return caller
}
