package nodes

import (
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/ingest/stated"
	"stale/memory/internal/engine"
	"stale/memory/internal/payloads"
	"stale/memory/lists"
)

// argument is a string or a number in a payload, with the JSON pointer to it.
type argument struct {
	pointer jsontext.Pointer
	text    string
}

// requireFreshPayload refuses to recheck an action whose payload holds a value that has been replaced
// beneath it. Only someone who could approve the action may say that such a call is still right.
func requireFreshPayload(tx *engine.Tx, action graph.Seq, oldPayload, payload string, parents []graph.Seq) error {
	if payload == "" || tx.HasRun(action) || tx.MayRelease() {
		return nil
	}
	recent, earlier := tx.Displaced(action)
	if len(recent)+len(earlier) == 0 {
		return nil
	}
	all, err := argumentsOf(payload)
	if err != nil {
		return err
	}
	before, err := argumentsOf(oldPayload)
	if err != nil {
		return err
	}
	// What the last version carried over was accepted then, perhaps by a person.
	added := lists.Without(all, before)
	if len(added) == 0 {
		earlier = nil
	}
	for _, old := range recent {
		replaced := tx.SupersededBy(old) != 0 && !tx.TakenOver(old)
		if replaced && tx.Erased(old) && len(added) == 0 {
			const unknown = "may hold a value from %s, which was replaced and then erased"
			return outdatedPayload(tx, action, old, unknown, tx.Ref(old))
		}
	}
	if err := requireNoneReplaced(tx, action, recent, all, all, parents); err != nil {
		return err
	}
	return requireNoneReplaced(tx, action, earlier, added, all, parents)
}

// requireNoneReplaced looks for the values of the displaced versions in some of the call's arguments.
func requireNoneReplaced(
	tx *engine.Tx, action graph.Seq, displaced []graph.Seq, suspect, all []argument, parents []graph.Seq,
) error {
	wordings, err := loadWordings(tx, slices.Concat(displaced, lists.Map(displaced, tx.Newest)))
	if err != nil {
		return err
	}
	searched := readCall(suspect)
	whole := readCall(all)
	var grounds *stated.Grounds
	for _, old := range displaced {
		var now string
		if newest := tx.Newest(old); tx.Current(newest) {
			now = wordings[newest]
		}
		for _, leftover := range stated.Leftovers(wordings[old], now, searched, whole) {
			// Most rechecks leave nothing over, and need not read the other facts.
			if grounds == nil {
				grounds, err = groundsOf(tx, parents)
				if err != nil {
					return err
				}
			}
			if !grounds.Explain(leftover) {
				found := suspect[leftover.Argument]
				return outdatedPayload(tx, action, old, "still holds %.80q at %.80s, a value from %s, which no longer stands",
					found.text, found.pointer, tx.Ref(old))
			}
		}
	}
	return nil
}

func readCall(arguments []argument) stated.Call {
	return stated.ReadCall(lists.Map(arguments, func(a argument) string { return a.text }))
}

// groundsOf reads the current facts beneath the parents. A parent that this transaction adds is not stored
// yet, so its newest stored version is used instead.
func groundsOf(tx *engine.Tx, parents []graph.Seq) (*stated.Grounds, error) {
	stored := lists.Map(parents, func(parent graph.Seq) graph.Seq { return tx.Newest(tx.Draft.FirstVersion(parent)) })
	facts := slices.DeleteFunc(tx.FactsOf(stored), func(fact graph.Seq) bool { return !tx.Current(fact) })
	wordings, err := loadWordings(tx, facts)
	return stated.ReadGrounds(lists.Map(facts, func(fact graph.Seq) string { return wordings[fact] })), err
}

func loadWordings(tx *engine.Tx, versions []graph.Seq) (map[graph.Seq]string, error) {
	wordings := map[graph.Seq]string{}
	for _, s := range lists.Distinct(slices.Clone(versions)) {
		tx.WithNodeText(s, func(text memory.NodeText) { wordings[s] = text.Content })
	}
	return wordings, tx.FetchTexts(tx.Ctx)
}

func outdatedPayload(tx *engine.Tx, action, old graph.Seq, fault string, args ...any) error {
	const advice = "Nothing was changed. Resolve it again with a payload that fits what is true now or, " +
		"if the call is right as it is, ask someone who may approve it to look at "
	refusal := memory.Errorf(memory.Conflict, "The payload of %s "+fault, append([]any{tx.ID(action)}, args...)...)
	refusal.Message += ". " + advice + tx.ActionURL(action)
	return refusal.With(
		memory.Details{Field: "payload", Current: tx.ShowNode(tx.Newest(old)), PageURL: tx.ActionURL(action)},
	)
}

// argumentsOf leaves out a tool's name and cosmetic fields, which no fact supplies.
func argumentsOf(payload string) ([]argument, error) {
	bare, err := payloads.WithoutCosmetics(payload)
	if err != nil {
		return nil, err
	}
	_, isToolCall := payloads.AsToolCall([]byte(bare))
	var arguments []argument
	decoder := jsontext.NewDecoder(strings.NewReader(bare))
	for {
		token, err := decoder.ReadToken()
		if errors.Is(err, io.EOF) {
			return arguments, nil
		}
		if err != nil {
			return nil, err
		}
		pointer := decoder.StackPointer()
		container, length := decoder.StackIndex(decoder.StackDepth())
		isKey := container == '{' && length%2 == 1
		switch {
		case isToolCall && pointer == "/tool":
		case token.Kind() == '0':
			arguments = append(arguments, argument{pointer, withoutExponent(token.String())})
		// A key can be data too, such as the account that an amount goes to.
		case token.Kind() == '"' && (!isKey || strings.ContainsAny(token.String(), "0123456789@")):
			arguments = append(arguments, argument{pointer, token.String()})
		}
	}
}

// withoutExponent spells a JSON number without an exponent, and so that its point cannot be taken for a thousands mark.
func withoutExponent(number string) string {
	if !strings.ContainsAny(number, ".eE") {
		return number
	}
	value, err := strconv.ParseFloat(number, 64)
	if err != nil {
		return number
	}
	plain := strconv.FormatFloat(value, 'f', -1, 64)
	if _, fraction, _ := strings.Cut(plain, "."); len(fraction) == 3 {
		return plain + "0"
	}
	return plain
}
