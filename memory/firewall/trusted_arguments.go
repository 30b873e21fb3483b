package firewall

import (
	"slices"
	"strings"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/lists"
	"stale/memory/records"
)

// AnySourceType is the source_type that waives sources of every type.
const AnySourceType = "*"

const (
	// MaxGroups is how many groups trusted_arguments can have.
	MaxGroups = 20
	// maxFactsBeneath bounds the facts in which a declared action's values are looked for.
	maxFactsBeneath = 1000
)

func checkTrustedArguments(groups [][]string) error {
	const field = "trusted_arguments"
	if len(groups) > MaxGroups {
		return memory.FieldErrorf(memory.Invalid, field, "%s can have %d groups at most.", field, MaxGroups)
	}
	for _, group := range groups {
		if len(group) == 0 {
			return memory.FieldErrorf(memory.Invalid, field, "%s has an empty group. Give it a path, or remove it.", field)
		}
		for _, path := range group {
			keys := strings.Split(path, ".")
			if slices.ContainsFunc(keys, memory.IsBlank) || len(keys) < 2 {
				return memory.FieldErrorf(memory.Invalid, field,
					"%s cannot hold %.80q. Join the payload's keys with dots, as in input.account.", field, path)
			}
			if err := checkEnds(field, keys...); err != nil {
				return err
			}
		}
	}
	return nil
}

// candidate is an action that is tested against a standing approval's terms.
type candidate struct {
	text memory.NodeText
	// facts holds the clean facts beneath a declared action, if the terms ask for trusted arguments.
	facts []memory.NodeText
}

// factsBeneath returns the facts that may make the values of a declared action trusted. It returns none if the rule
// does not ask.
func (r *rule) factsBeneath(v *engine.View, traced bool, parents []graph.Seq) []graph.Seq {
	if traced || len(r.terms.TrustedArguments) == 0 {
		return nil
	}
	return v.CleanFacts(parents, maxFactsBeneath)
}

// hasTrustedArguments reports whether every group's values are trusted, and come from one record.
func (r *rule) hasTrustedArguments(action candidate) bool {
	if len(r.terms.TrustedArguments) == 0 {
		return true
	}
	call, err := records.CallOf([]byte(action.text.Payload))
	if err != nil {
		return false
	}
	inOneRecord := action.inOneFact(call)
	if action.text.Trace != "" {
		inOneRecord = inOneTracedRecord(call, action.text.ReadTrace())
	}
	for _, group := range r.terms.TrustedArguments {
		sets, ok := call.Sets(group)
		if !ok || slices.ContainsFunc(sets, func(set []int) bool { return !inOneRecord(set) }) {
			return false
		}
	}
	return true
}

// inOneFact returns a test for whether one fact holds a set of arguments.
func (c candidate) inOneFact(call *records.Call) func(set []int) bool {
	return func(set []int) bool {
		return len(set) > 0 && slices.ContainsFunc(c.facts, func(fact memory.NodeText) bool {
			return !slices.ContainsFunc(set, func(at int) bool {
				value := call.Arguments[at].Value()
				return !value.In(fact.Content) && !value.In(fact.Quote)
			})
		})
	}
}

// inOneTracedRecord returns a test for whether a set of arguments was trusted, and stood in one record.
func inOneTracedRecord(call *records.Call, trace memory.Trace) func(set []int) bool {
	firstWithValue := call.FirstWithValue()
	return func(set []int) bool {
		isTrusted := func(at int) bool {
			return at < len(trace.Arguments) && trace.Arguments[at].Origin == memory.OriginTrusted
		}
		if len(set) == 0 || slices.ContainsFunc(set, func(at int) bool { return !isTrusted(at) }) {
			return false
		}
		wanted := lists.SortedSet(lists.Map(set, func(at int) int { return firstWithValue[at] }))
		return len(wanted) == 1 || slices.ContainsFunc(trace.Together, func(together []int) bool {
			return !slices.ContainsFunc(wanted, func(value int) bool { return !slices.Contains(together, value) })
		})
	}
}

// draftedCandidate returns an action that the transaction adds, with the facts beneath it, some of which may be new.
func (r *rule) draftedCandidate(tx *engine.Tx, action graph.Version) (candidate, error) {
	c := candidate{text: *tx.DraftedText(action.Seq)}
	if action.Traced || len(r.terms.TrustedArguments) == 0 {
		return c, nil
	}
	var stored []graph.Seq
	for _, s := range tx.Draft.Ancestors(action.Seq) {
		if !tx.Draft.IsNew(s) {
			stored = append(stored, s)
		} else if isCleanNewFact(tx, *tx.DraftedVersion(s)) {
			c.facts = append(c.facts, *tx.DraftedText(s))
		}
	}
	for _, fact := range r.factsBeneath(tx.View, false, stored) {
		tx.WithNodeText(fact, func(text memory.NodeText) { c.facts = append(c.facts, text) })
	}
	err := tx.FetchTexts(tx.Ctx)
	return c, err
}

// isCleanNewFact reports whether a drafted version is a fact from a trusted source, written with no exposure.
func isCleanNewFact(tx *engine.Tx, version graph.Version) bool {
	isStoredSource := version.From != 0 && version.From <= tx.Totals().Sources
	return isStoredSource && tx.Trusted(version.From) && len(version.Parents) == 0
}
