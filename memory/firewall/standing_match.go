package firewall

import (
	"context"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/conditions"
	"stale/memory/internal/engine"
	"stale/memory/internal/payloads"
	"stale/memory/ledger"
	"stale/memory/lists"
)

// MatchNewActions marks each action that the transaction adds with the standing approvals whose terms it
// meets.
func MatchNewActions(tx *engine.Tx) error {
	for _, version := range tx.Entry.Records.Versions {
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
			action, err := rule.draftedCandidate(tx, version)
			if err != nil {
				return err
			}
			markIfWithin(tx, signed.Seq, version.Seq, rule.test(action))
		}
	}
	return nil
}

// testedPayload says whether an action is within the terms and, if it is, what it counts for against which caps.
type testedPayload struct {
	fit    conditions.Result
	amount int64
	// value is the digest of its per_field.
	value int64
}

func markIfWithin(tx *engine.Tx, signed graph.MarkSeq, action graph.Seq, tested testedPayload) {
	if tested.fit != conditions.Met {
		return
	}
	fields := graph.StandingFields{Under: signed, Amount: tested.amount, Key: tested.value}
	tx.AddMark(graph.Mark{Kind: graph.Matched, Version: action, StandingFields: fields})
}

// payloadsAtOnce bounds the text that is held while many actions are tested.
const payloadsAtOnce = 250

// storedAction is an action to test, with the facts that its test needs.
type storedAction struct {
	seq   graph.Seq
	facts []graph.Seq
}

func (r *rule) withFactsBeneath(v *engine.View, actions []graph.Seq) []storedAction {
	return lists.Map(actions, func(action graph.Seq) storedAction {
		return storedAction{action, r.factsBeneath(v, v.Traced(action), v.Parents(action))}
	})
}

// testPayloads tests each action's payload against the rule. It fetches texts, so it must not run under the
// snapshot's lock.
func testPayloads(
	ctx context.Context, v *engine.View, rule *rule, actions []storedAction,
	each func(graph.Seq, testedPayload),
) error {
	for chunk := range slices.Chunk(actions, payloadsAtOnce) {
		for _, action := range chunk {
			var facts []memory.NodeText
			for _, fact := range action.facts {
				v.WithNodeText(fact, func(text memory.NodeText) { facts = append(facts, text) })
			}
			v.WithNodeText(action.seq, func(text memory.NodeText) {
				each(action.seq, rule.test(candidate{text, facts}))
			})
		}
		if err := v.FetchTexts(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (r *rule) test(action candidate) testedPayload {
	amount, result := r.testCall(action)
	if result != conditions.Met || r.terms.PerField == "" {
		return testedPayload{fit: result, amount: amount}
	}
	// One amount cannot be shared out among the values of a list.
	identities := payloads.Identities(action.text.Payload, []string{r.terms.PerField}, r.terms.Agent)
	if len(identities) != 1 {
		return testedPayload{fit: conditions.Unreadable}
	}
	return testedPayload{result, amount, identities[0]}
}

// testCall says whether an action is within the terms and, if it is, returns its amount too.
func (r *rule) testCall(action candidate) (amount int64, result conditions.Result) {
	text := action.text.Payload
	payload := jsontext.Value(text)
	if text == "" || text == "{}" {
		return 0, conditions.Unmet
	}
	var tool string
	if r.terms.Tool != "" && (json.Unmarshal(valueAt(payload, "tool"), &tool) != nil || tool != r.terms.Tool) {
		return 0, conditions.Unmet
	}
	result = r.condition.Test(text)
	if result == conditions.Met && !r.hasTrustedArguments(action) {
		return 0, conditions.Unmet
	}
	if result != conditions.Met || r.terms.AmountField == "" {
		return 0, result
	}
	amount, ok := AmountAt(payload, r.terms.AmountField)
	switch {
	case !ok:
		return 0, conditions.Unreadable
	case amount < r.minAmount || amount > r.maxAmount:
		return 0, conditions.Unmet
	default:
		return amount, conditions.Met
	}
}

// AmountAt returns, in millionths, the amount that a standing approval reads at a path of a payload.
func AmountAt(payload jsontext.Value, path string) (int64, bool) {
	return memory.Amount(valueAt(payload, path)).Millionths()
}

// valueAt follows keys joined with dots, and returns nothing if one is missing.
func valueAt(value jsontext.Value, path string) jsontext.Value {
	for key := range strings.SplitSeq(path, ".") {
		var object map[string]jsontext.Value
		if json.Unmarshal(value, &object) != nil {
			return nil
		}
		value = object[key]
	}
	return value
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
	compiled, err := compileTerms(terms.StandingTerms)
	if err != nil {
		return nil, err
	}
	if rules.bySignature == nil {
		rules.bySignature = map[graph.Mark]*rule{}
	}
	rules.bySignature[signed] = compiled
	return compiled, nil
}
