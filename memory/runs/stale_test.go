package runs_test

import (
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/require"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/memorytest"
	"stale/memory/runs"
	"stale/memory/tools"
)

const (
	moved = "SE4550000000058398257466"
	// wire is a payment tool that no standing approval covers.
	wire = "bank__wire"
)

func guardRereading(r memorytest.Run, tool, input string) error {
	call := runs.Call{Run: r.Name, CanReread: true, ToolCall: memory.ToolCall{Tool: tool, Input: jsontext.Value(input)}}
	_, err := r.Runs.Guard(r.T.Context(), r.Caller, call)
	return err
}

// reread makes the one read that a refusal asks for.
func reread(r memorytest.Run, refusal error, result string, failed bool) {
	r.T.Helper()
	require.True(r.T, memory.Conflict.Is(refusal), "%v", refusal)
	reads := memory.AsError(refusal).Details.Reread
	var read memory.ToolCall
	for _, asked := range reads {
		if asked.Tool == getVendor {
			read = asked
			continue
		}
		mail := `[{"from": "billing@n0rdic.example", "body": "` + fraudMail + `"}]`
		r.Observe(runs.Observation{Tool: asked.Tool, Input: asked.Input, Result: jsontext.Value(mail), Reread: true})
	}
	r.Observe(runs.Observation{
		Tool: read.Tool, Input: read.Input, Result: jsontext.Value(result), Failed: failed, Reread: true,
	})
}

func TestAChangedRecordWithdrawsAnApprovalWhicheverRunReadsIt(t *testing.T) {
	r := misled(t)
	action := r.Blocked(wire, payHonest, tainted)
	r.ApproveNow(action)
	r.Run("tuesday").Vendor("V-100", moved)

	require.Equal(t, graph.StateWithdrawn, r.Verdict(action).State)
	require.Equal(t, 1, r.Counts().Stale)
	require.Zero(t, r.Counts().ToRepair)
	require.Equal(t, action, r.Blocked(wire, payHonest, stale, tainted))
}

func TestAPaymentThatWaitedIsCheckedAgainstTheRecordAsItIsNow(t *testing.T) {
	r := misled(t)
	r.ApproveNow(r.Blocked(wire, payHonest, tainted))

	reread(r, guardRereading(r, wire, payHonest), memorytest.VendorRecord("V-100", moved), false)
	r.Blocked(wire, payHonest, stale, tainted)
}

func TestOldRecordsAreReadAgainAndAFailedReadStopsTheCall(t *testing.T) {
	r := misled(t)
	r.Stores.Advance(2 * runs.RecordLifetime)

	reread(r, guardRereading(r, pay, payHonest), `"The ERP is down."`, true)
	_, err := r.Guard(pay, payHonest)
	reread(r, err, memorytest.VendorRecord("V-100", honest), false)
	require.NoError(t, guardRereading(r, pay, payHonest))
}

func TestOnlyTheRecordThatAValueCameFromCounts(t *testing.T) {
	r := misled(t)
	r.Describe(
		"erp__list",
		tools.Description{Kind: tools.Read, Trust: memory.Trusted, IgnoreFields: []string{"result.at"}},
	)
	list := func(at, first, second string) {
		r.Read("erp__list", `{}`, `{"at": "`+at+`", "vendors": [`+first+`, `+second+`]}`)
	}
	ours := memorytest.VendorRecord("V-300", moved)
	list("09:00", ours, memorytest.VendorRecord("V-200", "DE89370400440532013000"))
	action := r.Blocked(wire, memorytest.Payment("V-300", moved, "INV-9", 5), tainted)

	list("09:01", memorytest.VendorRecord("V-200", "DE00000000000000000000"), ours)
	require.Equal(t, graph.StatusValid, r.Get(action).Status)
	list("09:02", `{}`, `{}`)
	require.Equal(t, graph.StatusStale, r.Get(action).Status)
}

func TestACallIsJudgedAfreshOnceTheModelHasSeenTheNewRecord(t *testing.T) {
	r := misled(t)
	r.Stores.Advance(2 * runs.RecordLifetime)
	changed := `{"vendor": "V-100", "account": "` + honest + `", "terms": "net 60"}`
	reread(r, guardRereading(r, pay, payHonest), changed, false)
	action := r.Blocked(pay, payHonest, stale, tainted)

	r.Read(getVendor, `{"vendor": "V-100"}`, changed)
	require.Equal(t, action, r.Passes(pay, payHonest, paid))
}

func TestAValueThatTheRecordNoLongerHoldsIsNotTrusted(t *testing.T) {
	r := misled(t)
	r.Vendor("V-100", moved)
	r.Blocked(pay, payHonest, tainted)
}
