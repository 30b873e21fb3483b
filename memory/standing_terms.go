package memory

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"stale/memory/graph"
)

// StandingTerms says which actions a standing approval covers, and how many.
type StandingTerms struct {
	Agent       string `json:"agent"                 jsonschema:"The source id of the one agent that it is for, such as agent:support."`
	SourceType  string `json:"source_type"           jsonschema:"The type of untrusted source whose taint it waives, such as ticket."`
	Tool        string `json:"tool,omitzero"         jsonschema:"What the payload's tool must be. Give this, condition or both."`
	AmountField string `json:"amount_field,omitzero" jsonschema:"Where the payload holds its amount, such as input.amount_usd."`
	MinAmount   Amount `json:"min_amount,omitzero"   jsonschema:"The smallest amount of one action."`
	MaxAmount   Amount `json:"max_amount,omitzero"   jsonschema:"The largest amount of one action."`
	Condition   string `json:"condition,omitzero"    jsonschema:"A CEL expression about payload, which must be true."`
	DailyCount  int    `json:"daily_count"           jsonschema:"How many actions may run under it in any 24 hours."`
	DailySum    Amount `json:"daily_sum,omitzero"    jsonschema:"What their amounts may add up to. Required with amount_field."`
}

// Basis changes whenever the terms do.
func (t StandingTerms) Basis() string { return Digest(fmt.Sprintf("%#v", t))[:16] }

// signedTerms is the text of a Signed mark.
type signedTerms struct {
	StandingTerms

	Name string `json:"name"`
}

func readTerms(text MarkText) (terms signedTerms, err error) {
	if json.Unmarshal([]byte(text.Terms), &terms) != nil {
		return terms, fmt.Errorf("%w: the terms of a standing approval are malformed", ErrGraphDamaged)
	}
	return terms, nil
}

const maxDailyCount = 1_000_000

// rule is terms that have been checked, ready to be held against payloads.
type rule struct {
	terms            StandingTerms
	least, most, sum int64
	condition        *condition
}

// Check is for new terms. It asks more than rule, which must go on accepting whatever was once signed.
func (t StandingTerms) Check() error {
	if len(t.Condition) > maxShortText {
		// Its length is refused already, and is not worth compiling.
		t.Condition = "true"
	}
	_, err := t.rule()
	return Join(err,
		checkEnds("source_type", t.SourceType),
		checkEnds("tool", t.Tool),
		checkEnds("amount_field", strings.Split(t.AmountField, ".")...))
}

// checkEnds refuses a name that would look right to whoever signs it, and match nothing.
func checkEnds(field string, names ...string) error {
	for _, name := range names {
		if name != Trim(name) {
			return FieldErrorf(Invalid, field, "%s has a space or an invisible character at one end of %.80q. Remove it.",
				field, name)
		}
	}
	return nil
}

func (t StandingTerms) rule() (*rule, error) {
	r := &rule{terms: t, most: maxAmount}
	err := Join(t.checkCalls(), t.checkDailyCount(), t.checkAmountField(), r.readAmounts(), r.readCondition())
	if err != nil {
		return nil, err
	}
	return r, nil
}

func (t StandingTerms) checkCalls() error {
	if blank(t.Tool) && blank(t.Condition) {
		return FieldErrorf(Invalid, "tool", "Say which calls it covers: give a tool, a condition, or both.")
	}
	return nil
}

func (t StandingTerms) checkDailyCount() error {
	if t.DailyCount < 1 || t.DailyCount > maxDailyCount {
		return FieldErrorf(Invalid, "daily_count", "daily_count must be a number from 1 to 1,000,000.")
	}
	return nil
}

func (t StandingTerms) checkAmountField() error {
	const advice = "Say where the payload holds the amount, such as input.amount_usd."
	if t.AmountField == "" {
		if t.MinAmount == "" && t.MaxAmount == "" && t.DailySum == "" {
			return nil
		}
		return FieldErrorf(Invalid, "amount_field", "A limit on amounts needs amount_field. "+advice).
			OnForm("amount_field is required with a limit on amounts. " + advice)
	}
	var badPath, noSum error
	if slices.ContainsFunc(strings.Split(t.AmountField, "."), blank) {
		badPath = FieldErrorf(Invalid, "amount_field",
			"amount_field cannot be %.80q. Join the payload's keys with dots, as in input.amount_usd.", t.AmountField)
	}
	if t.DailySum == "" {
		noSum = FieldErrorf(Invalid, "daily_sum",
			"daily_sum is required with amount_field. Give the most that may be spent in 24 hours.").
			OnForm("daily_sum is required when the payload has an amount. Give the most that may be spent.")
	}
	return Join(badPath, noSum)
}

func (r *rule) readAmounts() error {
	err := Join(
		readAmount("min_amount", &r.terms.MinAmount, &r.least),
		readAmount("max_amount", &r.terms.MaxAmount, &r.most),
		readAmount("daily_sum", &r.terms.DailySum, &r.sum))
	if r.least > r.most {
		return Join(err, FieldErrorf(Invalid, "min_amount",
			"min_amount is above max_amount, so nothing would be covered. Swap them.").
			OnForm("min_amount is above the largest, so nothing would be covered. Swap them."))
	}
	return err
}

// readAmount stores an amount's millionths in units, and respells it plainly. It leaves an empty one alone.
func readAmount(field string, amount *Amount, units *int64) error {
	if *amount == "" {
		return nil
	}
	millionths, ok := amount.millionths()
	if !ok {
		return FieldErrorf(Invalid, field,
			"%s cannot be %.40q. Give a number above 0 and up to a trillion, with at most %d decimals and no commas.",
			field, *amount, amountPlaces)
	}
	*units = millionths
	*amount = amountOf(millionths)
	return nil
}

func (r *rule) readCondition() (err error) {
	if !blank(r.terms.Condition) {
		r.condition, err = compileCondition(r.terms.Condition)
	}
	return err
}

// grant returns what the firewall needs of the terms.
func (r *reading) grant(rule *rule) (graph.Grant, error) {
	agent, err := r.findSource("agent", rule.terms.Agent)
	if err != nil || !isAgent(rule.terms.Agent) {
		return graph.Grant{}, FieldErrorf(Invalid, "agent", "%.80q is not an agent of this workspace. Give its source id, such as agent:support.", rule.terms.Agent).
			OnForm("Choose one of this workspace's agents.")
	}
	return graph.Grant{Agent: agent, TypeKey: typeKey(rule.terms.SourceType), Count: int64(rule.terms.DailyCount), Amount: rule.sum}, nil
}

// typeKey stands for a source's type in the snapshot. It is zero for a source with none.
func typeKey(sourceType string) int64 {
	if sourceType == "" {
		return 0
	}
	return textKey(sourceType)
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
	if result = r.condition.test(payload); result != fitWithin || r.terms.AmountField == "" {
		return 0, result
	}
	switch amount, ok := Amount(member(payload, r.terms.AmountField)).millionths(); {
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
func (r *reading) testAll(ctx context.Context, rule *rule, actions []graph.Seq, each func(action graph.Seq, amount int64, result fit)) error {
	for chunk := range slices.Chunk(actions, payloadsAtOnce) {
		for _, action := range chunk {
			r.withNodeText(action, func(text NodeText) {
				amount, result := rule.test(text.Payload)
				each(action, amount, result)
			})
		}
		if err := r.fill(ctx); err != nil {
			return err
		}
	}
	return nil
}

// inForce returns the marks that signed an agent's standing approvals, apart from those that have lapsed.
func (r *reading) inForce(agent graph.SourceSeq) []graph.Mark {
	var signed []graph.Mark
	for _, m := range r.Waivers() {
		if mark := r.Mark(m); mark.Agent == agent && r.Lapse(m, r.moment.UnixMicro()) == "" {
			signed = append(signed, mark)
		}
	}
	return signed
}

// ruleOf compiles a standing approval's terms once in each process. They never change.
func (d *draft) ruleOf(signed graph.Mark) (*rule, error) {
	w := d.service.workspace(d.caller.WorkspaceID)
	if known := w.rules[signed]; known != nil {
		return known, nil
	}
	var text MarkText
	d.withMarkText(signed.Seq, func(t MarkText) { text = t })
	if err := d.fill(d.ctx); err != nil {
		return nil, err
	}
	terms, err := readTerms(text)
	if err != nil {
		return nil, err
	}
	compiled, err := terms.rule()
	if err == nil {
		w.rules[signed] = compiled
	}
	return compiled, err
}

// matchNewActions marks each drafted version of an action with the standing approvals whose terms it meets.
func (d *draft) matchNewActions() error {
	for i, version := range d.entry.records.Versions {
		if version.Kind != graph.Action {
			continue
		}
		owner := version.By[0]
		if version.Supersedes != 0 {
			owner = d.Owner(version.Supersedes)
		}
		for _, signed := range d.inForce(owner) {
			rule, err := d.ruleOf(signed)
			if err != nil {
				return err
			}
			amount, result := rule.test(d.entry.versions[i].Payload)
			d.match(signed.Seq, version.Seq, amount, result)
		}
	}
	return nil
}

func (d *draft) match(signed graph.MarkSeq, action graph.Seq, amount int64, result fit) {
	if result == fitWithin {
		d.addMark(graph.Mark{Kind: graph.Matched, Version: action, Grant: graph.Grant{Under: signed, Amount: amount}})
	}
}
