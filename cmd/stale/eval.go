package main

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"text/tabwriter"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"stale/memory"
	"stale/memory/ingest/claims"
	"stale/memory/nodes"
)

type evalCommand struct {
	File string `arg:"" placeholder:"FILE.jsonl" help:"One JSON object a line: old (a known fact), new (a later message) and label (supersede, confirm, add, review or none)."`
	JSON bool   `name:"json" help:"Print each pair's outcome, one line a pair, in place of the summary."`
}

type pairOutcome string

const (
	outcomeSupersede pairOutcome = "supersede"
	outcomeReview    pairOutcome = "review"
	outcomeConfirm   pairOutcome = "confirm"
	outcomeAdd       pairOutcome = "add"
	outcomeNone      pairOutcome = "none"
)

// outcomes is in order of weight: a message with several claims is given the first that any of them has.
var outcomes = []pairOutcome{outcomeSupersede, outcomeReview, outcomeConfirm, outcomeAdd, outcomeNone}

type evalPair struct {
	ID      json.RawMessage `json:"id,omitzero"`
	Old     string          `json:"old"`
	New     string          `json:"new"`
	Label   pairOutcome     `json:"label,omitzero"`
	Origin  string          `json:"origin,omitzero"`
	Kind    string          `json:"kind,omitzero"`
	Outcome pairOutcome     `json:"outcome"`
}

func (c *evalCommand) Run(terminal console) error {
	file, err := os.Open(c.File)
	if err != nil {
		return err
	}
	defer file.Close()
	pairs, err := readPairs(file, !c.JSON)
	if err != nil {
		return fmt.Errorf("%s: %w", c.File, err)
	}
	for i := range pairs {
		pairs[i].Outcome = outcomeOf(pairs[i].Old, pairs[i].New)
	}
	if !c.JSON {
		return summarise(terminal.Out, pairs)
	}
	out := json.NewEncoder(terminal.Out)
	out.SetEscapeHTML(false)
	for _, pair := range pairs {
		if err := out.Encode(pair); err != nil {
			return err
		}
	}
	return nil
}

func readPairs(file io.Reader, needLabels bool) ([]evalPair, error) {
	lines := bufio.NewReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)))
	var pairs []evalPair
	for number := 1; ; number++ {
		line, err := lines.ReadBytes('\n')
		line = bytes.TrimSpace(line)
		if len(line) > 0 {
			pair, err := readPair(line, needLabels)
			if err != nil {
				return nil, fmt.Errorf("line %d: %w", number, err)
			}
			pairs = append(pairs, pair)
		}
		switch {
		case errors.Is(err, io.EOF) && len(pairs) == 0:
			return nil, errors.New("there are no pairs in it; give one JSON object a line, with old, new and label")
		case errors.Is(err, io.EOF):
			return pairs, nil
		case err != nil:
			return nil, err
		}
	}
}

func readPair(line []byte, needLabel bool) (evalPair, error) {
	var pair evalPair
	if !utf8.Valid(line) {
		return pair, errors.New("it is not UTF-8; save the file as UTF-8")
	}
	err := json.Unmarshal(line, &pair)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field != "" {
		return pair, fmt.Errorf("%s must be a string", wrong.Field)
	}
	pair.Label = pairOutcome(strings.ToLower(strings.TrimSpace(string(pair.Label))))
	switch {
	case err != nil:
		return pair, fmt.Errorf("it is not one JSON object (%w); put each pair on a line of its own", err)
	case strings.TrimSpace(pair.Old) == "":
		return pair, errors.New("old is missing or empty; give the known fact")
	case strings.TrimSpace(pair.New) == "":
		return pair, errors.New("new is missing or empty; give the later message")
	case needLabel && !slices.Contains(outcomes, pair.Label):
		return pair, fmt.Errorf("label is %.40q; use supersede, confirm, add, review or none", pair.Label)
	}
	return pair, nil
}

// outcomeOf says what ingest would do with a trusted message, in a workspace with default settings and one fact.
func outcomeOf(fact, message string) pairOutcome {
	strongest := len(outcomes) - 1
	for _, claim := range claims.Extract(claims.Message{Text: message}) {
		var found []claims.Fact
		if slices.ContainsFunc(claims.Queries(claim), func(query string) bool { return nodes.Finds(query, fact) }) {
			found = []claims.Fact{{ID: "old", Content: fact}}
		}
		result := outcomeReview
		relation := claims.Reconcile(claim, found).Relation
		if relation != claims.Conflict &&
			claim.Confidence >= memory.DefaultSettings().ConfidenceThreshold {
			result = pairOutcome(relation)
		}
		strongest = min(strongest, slices.Index(outcomes, result))
	}
	return outcomes[strongest]
}

// share is the part of the pairs with certain labels that had certain outcomes.
type share struct {
	name             string
	labels, outcomes []pairOutcome
}

var (
	changed  = []pairOutcome{outcomeSupersede}
	harmless = []pairOutcome{outcomeConfirm, outcomeAdd, outcomeNone}
	shares   = []share{
		{"Real changes caught (replaced or queued)", changed, []pairOutcome{outcomeSupersede, outcomeReview}},
		{"Real changes taken for a confirmation", changed, []pairOutcome{outcomeConfirm}},
		{"Real changes applied with no review", changed, []pairOutcome{outcomeSupersede}},
		{"Harmless pairs that wrongly replace a fact", harmless, []pairOutcome{outcomeSupersede}},
		{"Harmless pairs sent to review", harmless, []pairOutcome{outcomeReview}},
	}
)

func (m share) count(pairs []evalPair) (hits, total int) {
	for _, pair := range pairs {
		if slices.Contains(m.labels, pair.Label) {
			total++
			if slices.Contains(m.outcomes, pair.Outcome) {
				hits++
			}
		}
	}
	return hits, total
}

func summarise(out io.Writer, pairs []evalPair) error {
	var text strings.Builder
	for _, m := range shares {
		if hits, total := m.count(pairs); total > 0 {
			fmt.Fprintf(&text, "%s\t%.1f%%\t%d of %d\n", m.name, 100*float64(hits)/float64(total), hits, total)
		}
	}
	groups := map[string]map[pairOutcome]int{}
	for _, pair := range pairs {
		group := fmt.Sprintf("%s\t%s\t%s", cell(pair.Origin), cell(pair.Kind), pair.Label)
		if groups[group] == nil {
			groups[group] = map[pairOutcome]int{}
		}
		groups[group][pair.Outcome]++
	}
	text.WriteString("\norigin\tkind\tlabel")
	for _, o := range outcomes {
		text.WriteString("\t" + string(o))
	}
	for _, group := range slices.Sorted(maps.Keys(groups)) {
		text.WriteString("\n" + group)
		for _, o := range outcomes {
			fmt.Fprintf(&text, "\t%d", groups[group][o])
		}
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	_, err := io.WriteString(table, text.String()+"\n")
	return errors.Join(err, table.Flush())
}

// cell escapes what a terminal would act on.
func cell(text string) string { return cmp.Or(strings.Trim(fmt.Sprintf("%q", text), `"`), "-") }
