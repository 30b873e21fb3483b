package services_test

import (
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/memory"
	"stale/memory/firewall"
	"stale/memory/ledger"
)

func TestAProgramIsToldTheFirstFaultAndAFormThemAll(t *testing.T) {
	t.Parallel()
	terms := memory.StandingTerms{SourceType: "ticket", Tool: "refund ", AmountField: "usd"}
	refusal := memory.AsError(memory.CheckFields(firewall.ProposedTerms{StandingTerms: terms}))

	body, err := json.Marshal(refusal)
	require.NoError(t, err)
	assert.JSONEq(t, `{"error": "agent is required, and cannot be blank.", "details": {"field": "agent"}}`, string(body))

	told := map[string]string{}
	for _, fault := range refusal.Faults() {
		told[fault.Field] = fault.Text("LABEL")
	}
	assert.Equal(t, map[string]string{
		"agent":       "LABEL is required, and cannot be blank.",
		"tool":        `LABEL has a space or an invisible character at one end of "refund ". Remove it.`,
		"daily_count": "LABEL must be a number from 1 to 1,000,000.",
		"daily_sum":   "LABEL is required when the payload has an amount. Give the most that may be spent.",
	}, told)

	assert.Equal(
		t, "Daily count must be a number from 1 to 1,000,000.", refusal.ForPage("agent", "tool", "daily_sum").Message,
	)
	assert.Nil(t, refusal.ForPage("agent", "tool", "daily_sum", "daily_count"))
}

func TestARefusalNeverHidesAFailure(t *testing.T) {
	t.Parallel()
	refusal := memory.FieldErrorf(memory.Invalid, "name", "name is wrong.")
	require.NoError(t, memory.Join(nil, nil))
	require.ErrorIs(t, memory.Join(refusal, ledger.ErrGraphDamaged), ledger.ErrGraphDamaged)
}
