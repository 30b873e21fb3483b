package oddity

import (
	"slices"
	"strings"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/trust"
	"stale/memory/values"
)

// maxBeneath is how many of the nearest nodes beneath an action are looked at.
const maxBeneath = 256

// factsBeneath returns the facts among the nearest few nodes beneath an action. It leaves out exposure, which holds
// nobody's words.
func factsBeneath(v *engine.View, action graph.Seq, most int) (facts []graph.Seq) {
	reached := []graph.Seq{action}
	for at := 0; at < len(reached); at++ {
		for _, parent := range v.Parents(reached[at]) {
			if len(reached) > most {
				return facts
			}
			if slices.Contains(reached, parent) || memory.IsExposureID(v.ID(parent)) {
				continue
			}
			reached = append(reached, parent)
			if v.Kind(parent) == graph.Fact {
				facts = append(facts, parent)
			}
		}
	}
	return facts
}

// isSender reports whether a source stands for somebody, and not for a tool, a member or an agent.
func isSender(sourceID string) bool {
	return !memory.IsReservedID(sourceID) || trust.SpeakerParts(sourceID) != nil
}

// groundState is all that can change about a fact beneath an action.
type groundState struct {
	fact graph.Seq
	// newest is the fact as it stands now, if that is valid and untainted.
	newest graph.Seq
	// clean says that the fact itself is.
	clean                 bool
	outdated, fromTrusted bool
}

func groundStates(v *engine.View, action graph.Seq) (states []groundState) {
	for _, fact := range factsBeneath(v, action, maxBeneath) {
		state := groundState{fact: fact, outdated: !v.Current(fact), fromTrusted: v.Trusted(v.From(fact))}
		if newest := v.Newest(fact); v.Status(newest) == graph.StatusValid && !v.Tainted(newest) {
			state.newest = newest
			state.clean = newest == fact
			state.fromTrusted = v.Trusted(v.From(newest))
		}
		states = append(states, state)
	}
	return states
}

// fact is the text of a fact, and whose it is.
type fact struct {
	id, ref              string
	source               graph.SourceSeq
	sourceID, sourceName string
	// isRecord says that each line of its text is a field's name and value.
	isRecord bool
	text     string
	tokens   map[string]bool
}

// askForFact returns a fact that is filled in when the texts are fetched.
func askForFact(v *engine.View, s graph.Seq) *fact {
	f := &fact{id: v.ID(s), ref: v.Ref(s), source: v.From(s), sourceID: v.SourceID(v.From(s)), isRecord: v.Traced(s)}
	v.WithSourceText(f.source, func(text memory.SourceText) { f.sourceName = trust.OwnName(f.sourceID, text.Name) })
	v.WithNodeText(s, func(text memory.NodeText) {
		f.text = text.Content
		if text.Quote != "" && text.Quote != text.Content {
			f.text = text.Quote + "\n" + text.Content
		}
	})
	return f
}

// mayHold rules most values out without reading the text again.
func (f *fact) mayHold(value values.Value) bool {
	if f.tokens == nil {
		f.tokens = map[string]bool{}
		for token := range values.Tokens(f.text) {
			f.tokens[token] = true
		}
	}
	return slices.ContainsFunc(value.Searches(), func(search []string) bool {
		return !slices.ContainsFunc(search, func(token string) bool { return !f.tokens[token] })
	})
}

func (f *fact) holds(value values.Value) bool { return f.mayHold(value) && value.LooselyIn(f.text) }

// fieldsNamed returns the values of a record's fields that have a name.
func (f *fact) fieldsNamed(name string) (found []string) {
	if !f.isRecord || name == "" {
		return nil
	}
	for line := range strings.Lines(f.text) {
		path, text, isField := strings.Cut(strings.TrimSpace(line), ": ")
		if isField && !strings.Contains(path, " ") && nameOf(path) == name {
			found = append(found, text)
		}
	}
	return found
}

// wordsAround is how many characters of a line are kept on each side of a value.
const wordsAround = 90

// quote returns a place with the words of the line in which a value stands.
func (g ground) quote(value values.Value) Place {
	place := Place{SourceID: g.then.sourceID, Ref: g.then.ref, Outdated: g.outdated}
	for line := range strings.Lines(g.then.text) {
		line = strings.TrimSpace(line)
		start, end, found := value.Locate(line)
		if !found {
			continue
		}
		before := []rune(line[:start])
		place.Before = string(before)
		if len(before) > wordsAround {
			place.Before = "…" + string(before[len(before)-wordsAround:])
		}
		place.Words = shorten(line[start:end], maxShownValue)
		place.After = shorten(line[end:], wordsAround)
		break
	}
	return place
}

// ground is a fact beneath an action.
type ground struct {
	groundState

	// then is the version that the action rests on. now is the newest, and nil unless that can be trusted.
	then, now *fact
}

// askForGrounds shares one fact among all the actions that rest on it.
func askForGrounds(v *engine.View, states []groundState, asked map[graph.Seq]*fact) []ground {
	ask := func(s graph.Seq) *fact {
		if s != 0 && asked[s] == nil {
			asked[s] = askForFact(v, s)
		}
		return asked[s]
	}
	grounds := make([]ground, len(states))
	for i, state := range states {
		grounds[i] = ground{groundState: state, then: ask(state.fact), now: ask(state.newest)}
	}
	return grounds
}
