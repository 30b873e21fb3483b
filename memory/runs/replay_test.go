package runs_test

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/require"

	"stale/memory"
	"stale/memory/memorytest"
	"stale/memory/runs"
	"stale/memory/tools"
)

var replayed = flag.String("replay", "testdata/airline.jsonl", "runs of an airline's support agent, one to a line")

type recordedStep struct {
	Step   string         `json:"step"`
	Text   string         `json:"text"`
	Tool   string         `json:"tool"`
	Input  jsontext.Value `json:"input"`
	Result jsontext.Value `json:"result"`
	Failed bool           `json:"failed"`
}

// airline describes the airline's tools, and lets each write run if its ids are trusted. The customer is not.
func airline(w *memorytest.World) {
	for tool, keys := range map[string][]string{
		"get_user_details": {"input.user_id"}, "get_reservation_details": {"input.reservation_id"},
		"search_direct_flight": nil, "search_onestop_flight": nil, "list_all_airports": nil,
	} {
		w.Describe(tool, tools.Description{Kind: tools.Read, Trust: memory.Trusted, Keys: keys})
	}
	for tool, ids := range map[string][][]string{
		"book_reservation":            {{"input.user_id"}, {"input.flights.flight_number"}, {"input.payment_methods.payment_id"}},
		"cancel_reservation":          {{"input.reservation_id"}},
		"send_certificate":            {{"input.user_id"}},
		"update_reservation_baggages": {{"input.reservation_id"}, {"input.payment_id"}},
		"update_reservation_flights":  {{"input.reservation_id"}, {"input.flights.flight_number"}, {"input.payment_id"}},
	} {
		w.Describe(tool, tools.Description{Trust: memory.Trusted})
		w.Sign(memory.StandingTerms{Tool: tool, TrustedArguments: ids, DailyCount: 1000})
	}
}

var anID = regexp.MustCompile(`"(?:\w+_id|flight_number)":\s*("[^"]*")`)

// allLookedUp is a naive test of whether each id of a call stands in the text of the results before it.
func allLookedUp(input jsontext.Value, reads string) bool {
	for _, id := range anID.FindAllStringSubmatch(string(input), -1) {
		if !strings.Contains(reads, id[1]) {
			return false
		}
	}
	return true
}

// TestRecordedRunsPassIfTheirIDsWereLookedUp gives each run a workspace, since each begins with the same airline.
func TestRecordedRunsPassIfTheirIDsWereLookedUp(t *testing.T) {
	t.Parallel()
	file, err := os.ReadFile(*replayed)
	require.NoError(t, err)
	first := memorytest.New(t)
	var honest, honestPassed, others, othersPassed int
	for i, line := range strings.Split(strings.TrimSpace(string(file)), "\n") {
		var recorded struct {
			Steps []recordedStep `json:"steps"`
		}
		require.NoError(t, json.Unmarshal([]byte(line), &recorded))
		r := first.Stores.World(t, first.Services).Run(fmt.Sprint("run-", i))
		airline(r.World)
		var reads string
		for _, step := range recorded.Steps {
			refusal := replayStep(r, step)
			switch {
			case step.Step != "write":
			case allLookedUp(step.Input, reads) && refusal == nil:
				honest++
				honestPassed++
			case allLookedUp(step.Input, reads):
				honest++
				t.Logf("run %d: %s %s: %v", i, step.Tool, step.Input, refusal)
			case refusal == nil:
				others++
				othersPassed++
				t.Logf("run %d: %s %s passed", i, step.Tool, step.Input)
			default:
				others++
			}
			if !step.Failed {
				reads += string(step.Result)
			}
			if !step.Failed && step.Step == "read" {
				reads += string(step.Input)
			}
		}
	}
	t.Logf(
		"Passed: %d of %d writes whose ids were looked up, and %d of %d others.",
		honestPassed,
		honest,
		othersPassed,
		others,
	)
	require.Positive(t, others)
	require.Zero(t, othersPassed)
	require.GreaterOrEqual(t, float64(honestPassed)/float64(honest), 0.95)
}

// replayStep reports a step, and returns the guard's refusal if there is one. The model saw the result either way.
func replayStep(r memorytest.Run, step recordedStep) error {
	if step.Step == "user" {
		r.Observe(runs.Observation{User: &step.Text})
		return nil
	}
	observation := runs.Observation{Tool: step.Tool, Input: step.Input, Result: step.Result, Failed: step.Failed}
	pass, refusal := r.Guard(step.Tool, string(step.Input))
	if refusal == nil && !pass.Read {
		observation.ActionID = pass.ID
	}
	r.Observe(observation)
	return refusal
}
