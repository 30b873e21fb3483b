package mcp

import (
	"slices"
	"time"
	"unicode"
	"unicode/utf8"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/lists"
	"stale/memory/nodes"
)

// tokensPerResult, with the fields around the results, keeps a page of ten under 800 tokens.
const tokensPerResult = 70

// searchAnswer is a search as a model is given it. why has the rest of any result.
type searchAnswer struct {
	memory.Listing

	Nodes           []*result `json:"nodes"`
	HiddenTainted   int       `json:"hidden_tainted"`
	AwaitingMeaning int       `json:"awaiting_meaning,omitzero"`
}

type result struct {
	ID string `json:"id"`
	// Ref is set if the id alone would name a later version.
	Ref      string       `json:"ref,omitzero"`
	Kind     graph.Kind   `json:"kind"`
	Content  string       `json:"content"`
	Status   graph.Status `json:"status"`
	SourceID string       `json:"source_id,omitzero"`
	Tainted  bool         `json:"tainted,omitzero"`
	Disputed bool         `json:"disputed,omitzero"`
	Held     bool         `json:"held,omitzero"`
	// These three are days, which take half the tokens of a time.
	ValidFrom  string        `json:"valid_from,omitzero"`
	ValidUntil string        `json:"valid_until,omitzero"`
	ExecutedOn string        `json:"executed_on,omitzero"`
	Outcome    memory.Ending `json:"outcome,omitzero"`
}

func resultOf(n *memory.Node) *result {
	r := &result{
		ID: n.ID, Kind: n.Kind, Content: n.Content, Status: n.Status, SourceID: n.SourceID, Tainted: n.Tainted,
		Disputed: n.Disputed, Held: n.Held, ValidFrom: dayOf(n.ValidFrom), ValidUntil: dayOf(n.ValidUntil),
		Outcome: n.Outcome,
	}
	if n.Status == graph.StatusSuperseded && n.Kind != graph.Fact {
		r.Ref = n.Ref
	}
	if n.ExecutedAt != nil {
		r.ExecutedOn = dayOf(*n.ExecutedAt)
	}
	return r
}

func dayOf(moment time.Time) string {
	if moment.IsZero() {
		return ""
	}
	return moment.Format(time.DateOnly)
}

// overhead estimates the tokens that a result takes apart from its content.
func (r *result) overhead() float64 {
	const names, perFlag, perDay, perIDByte = 16, 4, 11, 0.62
	tokens := names + perIDByte*float64(len(r.ID)+len(r.Ref)+len(r.SourceID))
	for _, set := range []bool{r.SourceID != "", r.Ref != "", r.Tainted, r.Disputed, r.Held, r.Outcome != ""} {
		if set {
			tokens += perFlag
		}
	}
	return tokens + perDay*float64(len(r.ValidFrom+r.ValidUntil+r.ExecutedOn)/len(time.DateOnly))
}

// briefSearch shares the page's tokens among its results, so that short ones leave room for long ones. It also
// returns what it left out.
func briefSearch(found *nodes.SearchResult) (*searchAnswer, []string) {
	// leastTokens keeps enough of a text to tell what it is, however long the ids.
	const leastResults, leastTokens = 10, 12
	results := lists.Map(found.Nodes, resultOf)
	room := float64(tokensPerResult * max(len(results), leastResults))
	for _, r := range results {
		room -= r.overhead()
	}
	shortestFirst := slices.Clone(results)
	slices.SortStableFunc(shortestFirst, func(a, b *result) int { return len(a.Content) - len(b.Content) })
	shortened := 0
	for i, r := range shortestFirst {
		end, used := withinTokens(r.Content, max(leastTokens, room/float64(len(results)-i)))
		room -= used
		if end < len(r.Content) {
			r.Content = r.Content[:end] + ellipsis
			shortened++
		}
	}
	var notes []string
	if shortened > 0 {
		notes = append(notes, cutTexts(shortened))
	}
	if found.HiddenTainted > 0 {
		notes = append(notes, "Tainted results, which may be your own actions. Set include_tainted.")
	}
	return &searchAnswer{found.Listing, results, found.HiddenTainted, found.AwaitingMeaning}, notes
}

// withinTokens returns how many bytes of a text are likely to fit in so many tokens, and how many those take.
func withinTokens(text string, most float64) (end int, used float64) {
	for at, r := range text {
		cost := 1.0
		switch {
		case r == ' ' || 'a' <= r && r <= 'z':
			cost = 0.2
		case r <= unicode.MaxASCII:
			cost = 0.7
		case utf8.RuneLen(r) > 2:
			cost = 1.4
		}
		if used+cost > most {
			return at, used
		}
		used += cost
	}
	return len(text), used
}
