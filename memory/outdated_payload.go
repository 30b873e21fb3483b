package memory

import (
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"stale/memory/graph"
	"stale/memory/ingest/claims"
	"stale/memory/lists"
)

// argument is a string or a number in a payload, with the JSON pointer to it.
type argument struct {
	pointer jsontext.Pointer
	text    string
}

// requireFreshPayload refuses to recheck an action whose payload holds a value that has been replaced
// beneath it. Only someone who could approve the action may say that such a call is still right.
func (d *draft) requireFreshPayload(action graph.Seq, oldPayload, payload string, parents []graph.Seq) error {
	if payload == "" || d.HasRun(action) || d.mayRelease() {
		return nil
	}
	recent, earlier := d.Displaced(action)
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
	added := without(all, before)
	if len(added) == 0 {
		earlier = nil
	}
	for _, old := range recent {
		replaced := d.SupersededBy(old) != 0 && !d.TakenOver(old)
		if replaced && d.Erased(old) && len(added) == 0 {
			const unknown = "may hold a value from %s, which was replaced and then erased"
			return d.outdatedPayload(action, old, unknown, d.Ref(old))
		}
	}
	if err := d.requireNoneReplaced(action, recent, all, all, parents); err != nil {
		return err
	}
	return d.requireNoneReplaced(action, earlier, added, all, parents)
}

// requireNoneReplaced looks for the values of the displaced versions in some of the call's arguments.
func (d *draft) requireNoneReplaced(action graph.Seq, displaced []graph.Seq, suspect, all []argument, parents []graph.Seq) error {
	wordings, err := d.wordings(slices.Concat(displaced, lists.Map(displaced, d.Newest)))
	if err != nil {
		return err
	}
	searched, whole := readCall(suspect), readCall(all)
	var grounds *claims.Grounds
	for _, old := range displaced {
		var now string
		if newest := d.Newest(old); d.Current(newest) {
			now = wordings[newest]
		}
		for _, leftover := range claims.Leftovers(wordings[old], now, searched, whole) {
			// Most rechecks leave nothing over, and need not read the other facts.
			if grounds == nil {
				if grounds, err = d.groundsOf(parents); err != nil {
					return err
				}
			}
			if !grounds.Explain(leftover) {
				found := suspect[leftover.Argument]
				return d.outdatedPayload(action, old, "still holds %.80q at %.80s, a value from %s, which no longer stands",
					found.text, found.pointer, d.Ref(old))
			}
		}
	}
	return nil
}

func readCall(arguments []argument) claims.Call {
	return claims.ReadCall(lists.Map(arguments, func(a argument) string { return a.text }))
}

// groundsOf reads the facts beneath the parents. A parent that this entry adds stands on the newest versions of its own.
func (d *draft) groundsOf(parents []graph.Seq) (*claims.Grounds, error) {
	stored := lists.Map(parents, func(parent graph.Seq) graph.Seq { return d.Newest(d.Draft.Line(parent)) })
	facts := slices.DeleteFunc(d.FactsOf(stored), func(fact graph.Seq) bool { return !d.Current(fact) })
	wordings, err := d.wordings(facts)
	return claims.ReadGrounds(lists.Map(facts, func(fact graph.Seq) string { return wordings[fact] })), err
}

func (d *draft) wordings(versions []graph.Seq) (map[graph.Seq]string, error) {
	wordings := map[graph.Seq]string{}
	for _, s := range distinct(slices.Clone(versions)) {
		d.withNodeText(s, func(text NodeText) { wordings[s] = text.Content })
	}
	return wordings, d.fill(d.ctx)
}

func (d *draft) outdatedPayload(action, old graph.Seq, fault string, args ...any) error {
	const advice = "Nothing was changed. Resolve it again with a payload that fits what is true now or, " +
		"if the call is right as it is, ask someone who may approve it to look at "
	refusal := Errorf(Conflict, "The payload of %s "+fault, append([]any{d.ID(action)}, args...)...)
	refusal.Message += ". " + advice + d.pageURL(action)
	return refusal.with(Details{Field: "payload", Current: d.node(d.Newest(old)), PageURL: d.pageURL(action)})
}

// argumentsOf leaves out a tool's name and cosmetic fields, which no fact supplies.
func argumentsOf(payload string) ([]argument, error) {
	bare, err := withoutCosmetics(payload)
	if err != nil {
		return nil, err
	}
	_, isToolCall := asToolCall([]byte(bare))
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
