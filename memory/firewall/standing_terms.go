package firewall

import (
	"cmp"
	"slices"
	"strings"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/conditions"
	"stale/memory/internal/engine"
	"stale/memory/internal/payloads"
)

const maxDailyCount = 1_000_000

// rule is the compiled terms of a standing approval, ready to test payloads.
type rule struct {
	terms memory.StandingTerms
	// These amounts are in millionths.
	minAmount, maxAmount, dailySum, perDailySum int64
	condition                                   *conditions.Condition
}

// ProposedTerms holds terms that are not signed yet.
type ProposedTerms struct{ memory.StandingTerms }

// Check validates new terms. It is stricter than compileTerms, which must go on accepting whatever was once signed.
func (in ProposedTerms) Check() error {
	t := in.StandingTerms
	if len(t.Condition) > memory.MaxShortText {
		// The check of lengths refuses this condition, so it is not worth compiling.
		t.Condition = "true"
	}
	_, err := compileTerms(t)
	return memory.Join(err,
		checkEnds("source_type", t.SourceType),
		checkEnds("tool", t.Tool),
		checkEnds("per_field", strings.Split(t.PerField, ".")...),
		checkEnds("amount_field", strings.Split(t.AmountField, ".")...))
}

// checkEnds refuses a name with a space or an invisible character at either end. It would look right to
// whoever signs it, and match nothing.
func checkEnds(field string, names ...string) error {
	for _, name := range names {
		if name != memory.Trim(name) {
			return memory.FieldErrorf(
				memory.Invalid, field, "%s has a space or an invisible character at one end of %.80q. Remove it.",
				field, name,
			)
		}
	}
	return nil
}

func (r *rule) readAmounts() error {
	err := memory.Join(
		readAmount("min_amount", &r.terms.MinAmount, &r.minAmount),
		readAmount("max_amount", &r.terms.MaxAmount, &r.maxAmount),
		readAmount("per_daily_sum", &r.terms.PerDailySum, &r.perDailySum),
		readAmount("daily_sum", &r.terms.DailySum, &r.dailySum))
	if r.minAmount > r.maxAmount {
		return memory.Join(err, memory.FieldErrorf(memory.Invalid, "min_amount",
			"min_amount is above max_amount, so nothing would be covered. Swap them.").
			OnForm("min_amount is above the largest, so nothing would be covered. Swap them."))
	}
	return err
}

// readAmount stores an amount's millionths in units, and respells it plainly. It leaves an empty one alone.
func readAmount(field string, amount *memory.Amount, units *int64) error {
	if *amount == "" {
		return nil
	}
	millionths, ok := amount.Millionths()
	if !ok {
		return memory.FieldErrorf(memory.Invalid, field,
			"%s cannot be %.40q. Give a number above 0 and up to a trillion, with at most %d decimals and no commas.",
			field, *amount, memory.AmountPlaces)
	}
	*units = millionths
	*amount = memory.AmountOf(millionths)
	return nil
}

func (r *rule) readCondition() (err error) {
	if !memory.IsBlank(r.terms.Condition) {
		r.condition, err = conditions.Compile("condition", r.terms.Condition)
	}
	return err
}

// standingFieldsOf returns what the firewall needs of the terms.
func standingFieldsOf(v *engine.View, rule *rule) (graph.StandingFields, error) {
	agent, err := v.SourceNamed("agent", rule.terms.Agent)
	if err != nil || !memory.IsAgentID(rule.terms.Agent) {
		return graph.StandingFields{}, memory.FieldErrorf(
			memory.Invalid, "agent",
			"%.80q is not an agent of this workspace. Give its source id, such as agent:support.", rule.terms.Agent,
		).OnForm("Choose one of this workspace's agents.")
	}
	typeKey := payloads.TypeKey(rule.terms.SourceType)
	if rule.terms.SourceType == AnySourceType {
		typeKey = graph.AnyType
	}
	return graph.StandingFields{
		Agent:   agent,
		TypeKey: typeKey,
		Count:   int64(rule.terms.DailyCount),
		Amount:  rule.dailySum,
	}, nil
}

func compileTerms(t memory.StandingTerms) (*rule, error) {
	if len(t.TrustedArguments) == 0 {
		t.TrustedArguments = nil
	} else if t.SourceType == "" {
		t.SourceType = AnySourceType
	}
	r := &rule{terms: t, maxAmount: memory.MaxAmount}
	err := memory.Join(
		checkSourceType(t),
		checkCalls(t),
		checkDailyCount(t),
		checkAmountField(t),
		checkCapsOfEach(t),
		checkTrustedArguments(t.TrustedArguments),
		r.readAmounts(),
		r.readCondition())
	if err != nil {
		return nil, err
	}
	return r, nil
}

func checkSourceType(t memory.StandingTerms) error {
	if memory.IsBlank(t.SourceType) {
		return memory.FieldErrorf(memory.Invalid, "source_type", "source_type is required, and cannot be blank.")
	}
	return nil
}

func checkCalls(t memory.StandingTerms) error {
	if memory.IsBlank(t.Tool) && memory.IsBlank(t.Condition) {
		return memory.FieldErrorf(memory.Invalid, "tool", "Say which calls it covers: give a tool, a condition, or both.")
	}
	return nil
}

func checkDailyCount(t memory.StandingTerms) error {
	if t.DailyCount < 1 || t.DailyCount > maxDailyCount {
		return memory.FieldErrorf(memory.Invalid, "daily_count", "daily_count must be a number from 1 to 1,000,000.")
	}
	return nil
}

func checkAmountField(t memory.StandingTerms) error {
	const advice = "Say where the payload holds the amount, such as input.amount_usd."
	if t.AmountField == "" {
		if t.MinAmount == "" && t.MaxAmount == "" && t.DailySum == "" && t.PerDailySum == "" {
			return nil
		}
		return memory.FieldErrorf(memory.Invalid, "amount_field", "A limit on amounts needs amount_field. "+advice).
			OnForm("amount_field is required with a limit on amounts. " + advice)
	}
	var badPath, noSum error
	if slices.ContainsFunc(strings.Split(t.AmountField, "."), memory.IsBlank) {
		badPath = memory.FieldErrorf(memory.Invalid, "amount_field",
			"amount_field cannot be %.80q. Join the payload's keys with dots, as in input.amount_usd.", t.AmountField)
	}
	if t.DailySum == "" {
		noSum = memory.FieldErrorf(memory.Invalid, "daily_sum",
			"daily_sum is required with amount_field. Give the most that may be spent in 24 hours.").
			OnForm("daily_sum is required when the payload has an amount. Give the most that may be spent.")
	}
	return memory.Join(badPath, noSum)
}

func checkCapsOfEach(t memory.StandingTerms) error {
	hasCap := t.PerDailyCount != 0 || t.PerDailySum != ""
	switch {
	case t.PerDailyCount < 0 || t.PerDailyCount > maxDailyCount:
		return memory.FieldErrorf(memory.Invalid, "per_daily_count", "per_daily_count must be a number from 1 to 1,000,000.")
	case t.PerField == "" && !hasCap:
		return nil
	case slices.ContainsFunc(strings.Split(t.PerField, "."), memory.IsBlank):
		return memory.FieldErrorf(memory.Invalid, "per_field",
			"per_field must say whose values have caps of their own. Join the payload's keys with dots, as in input.payee.")
	case !hasCap:
		return memory.FieldErrorf(memory.Invalid, "per_daily_count",
			"per_daily_count or per_daily_sum is required with per_field.").
			OnForm("Give the most actions or the largest sum for each value, or both.")
	default:
		return nil
	}
}

// capsOfEach returns the caps of each value of per_field. One that the terms leave out is that of them all.
func (r *rule) capsOfEach() graph.StandingFields {
	return graph.StandingFields{
		Count:  int64(cmp.Or(r.terms.PerDailyCount, r.terms.DailyCount)),
		Amount: cmp.Or(r.perDailySum, r.dailySum),
	}
}
