package firewall

import (
	"context"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/internal/payloads"
	"stale/memory/ledger"
)

const maxDailyCount = 1_000_000

// rule is terms that have been checked, ready to be held against payloads.
type rule struct {
	terms            memory.StandingTerms
	least, most, sum int64
	condition        *condition
}

// ProposedTerms is terms that are not signed yet.
type ProposedTerms struct{ memory.StandingTerms }

// Check asks more of new terms than rule does, which must go on accepting whatever was once signed.
func (in ProposedTerms) Check() error {
	t := in.StandingTerms
	if len(t.Condition) > memory.MaxShortText {
		// Its length is refused already, and is not worth compiling.
		t.Condition = "true"
	}
	_, err := compile(t)
	return memory.Join(err,
		checkEnds("source_type", t.SourceType),
		checkEnds("tool", t.Tool),
		checkEnds("amount_field", strings.Split(t.AmountField, ".")...))
}

// checkEnds refuses a name that would look right to whoever signs it, and match nothing.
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
		readAmount("min_amount", &r.terms.MinAmount, &r.least),
		readAmount("max_amount", &r.terms.MaxAmount, &r.most),
		readAmount("daily_sum", &r.terms.DailySum, &r.sum))
	if r.least > r.most {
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
		r.condition, err = compileCondition(r.terms.Condition)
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
		).
			OnForm(
				"Choose one of this workspace's agents.",
			)
	}
	return graph.StandingFields{
		Agent:   agent,
		TypeKey: payloads.TypeKey(rule.terms.SourceType),
		Count:   int64(rule.terms.DailyCount),
		Amount:  rule.sum,
	}, nil
}

// test returns the payload's amount too, if it is within the terms.
func (r *rule) test(text string) (amount int64, result fit) {
	payload := jsontext.Value(text)
	if text == "" || text == "{}" {
		return 0, fitOutside
	}
	var tool string
	if r.terms.Tool != "" && (json.Unmarshal(member(payload, "tool"), &tool) != nil || tool != r.terms.Tool) {
		return 0, fitOutside
	}
	result = r.condition.test(payload)
	if result != fitWithin || r.terms.AmountField == "" {
		return 0, result
	}
	switch amount, ok := memory.Amount(member(payload, r.terms.AmountField)).Millionths(); {
	case !ok:
		return 0, fitUnreadable
	case amount < r.least || amount > r.most:
		return 0, fitOutside
	default:
		return amount, fitWithin
	}
}

// member follows keys joined with dots, and returns nothing if one is missing.
func member(value jsontext.Value, path string) jsontext.Value {
	for key := range strings.SplitSeq(path, ".") {
		var object map[string]jsontext.Value
		if json.Unmarshal(value, &object) != nil {
			return nil
		}
		value = object[key]
	}
	return value
}

// payloadsAtOnce bounds the text that is held while many actions are tested.
const payloadsAtOnce = 250

// testAll fetches the actions' payloads, so it may not run under the snapshot's lock.
func testAll(
	ctx context.Context, v *engine.View, rule *rule, actions []graph.Seq,
	each func(action graph.Seq, amount int64, result fit),
) error {
	for chunk := range slices.Chunk(actions, payloadsAtOnce) {
		for _, action := range chunk {
			v.WithNodeText(action, func(text memory.NodeText) {
				amount, result := rule.test(text.Payload)
				each(action, amount, result)
			})
		}
		if err := v.FetchTexts(ctx); err != nil {
			return err
		}
	}
	return nil
}

// standingInForce returns the marks that signed an agent's standing approvals, apart from those that have lapsed.
func standingInForce(v *engine.View, agent graph.SourceSeq) []graph.Mark {
	var signed []graph.Mark
	for _, m := range v.StandingApprovals() {
		if mark := v.Mark(m); mark.Agent == agent && v.Lapse(m, v.Now.UnixMicro()) == "" {
			signed = append(signed, mark)
		}
	}
	return signed
}

// compiledRules holds the rules of a workspace's standing approvals, by the mark that signed each.
type compiledRules struct{ bySignature map[graph.Mark]*rule }

// ruleOf compiles a standing approval's terms once in each process. They never change.
func ruleOf(tx *engine.Tx, signed graph.Mark) (*rule, error) {
	rules := engine.Cached[compiledRules](tx)
	if known := rules.bySignature[signed]; known != nil {
		return known, nil
	}
	var text memory.MarkText
	tx.WithMarkText(signed.Seq, func(t memory.MarkText) { text = t })
	if err := tx.FetchTexts(tx.Ctx); err != nil {
		return nil, err
	}
	terms, err := ledger.ReadTerms(text)
	if err != nil {
		return nil, err
	}
	compiled, err := compile(terms.StandingTerms)
	if err != nil {
		return nil, err
	}
	if rules.bySignature == nil {
		rules.bySignature = map[graph.Mark]*rule{}
	}
	rules.bySignature[signed] = compiled
	return compiled, nil
}

// MatchNewActions marks each drafted version of an action with the standing approvals whose terms it meets.
func MatchNewActions(tx *engine.Tx) error {
	for i, version := range tx.Entry.Records.Versions {
		if version.Kind != graph.Action {
			continue
		}
		owner := version.By[0]
		if version.Supersedes != 0 {
			owner = tx.Owner(version.Supersedes)
		}
		for _, signed := range standingInForce(tx.View, owner) {
			rule, err := ruleOf(tx, signed)
			if err != nil {
				return err
			}
			amount, result := rule.test(tx.Entry.Versions[i].Payload)
			match(tx, signed.Seq, version.Seq, amount, result)
		}
	}
	return nil
}

func match(tx *engine.Tx, signed graph.MarkSeq, action graph.Seq, amount int64, result fit) {
	if result == fitWithin {
		tx.AddMark(
			graph.Mark{
				Kind:           graph.Matched,
				Version:        action,
				StandingFields: graph.StandingFields{Under: signed, Amount: amount},
			},
		)
	}
}

func compile(t memory.StandingTerms) (*rule, error) {
	r := &rule{terms: t, most: memory.MaxAmount}
	err := memory.Join(checkCalls(t), checkDailyCount(t), checkAmountField(t), r.readAmounts(), r.readCondition())
	if err != nil {
		return nil, err
	}
	return r, nil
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
		if t.MinAmount == "" && t.MaxAmount == "" && t.DailySum == "" {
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
