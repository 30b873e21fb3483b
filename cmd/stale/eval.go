package main

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"text/tabwriter"
	"time"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"stale/memory"
	"stale/memory/ingest/claims"
	"stale/memory/ingest/model"
	"stale/memory/nodes"
)

type evalCommand struct {
	File  string `arg:"" placeholder:"FILE.jsonl" help:"One JSON object a line. Either pairs: old (a known fact), new (a later message) and label (supersede, confirm, add, review or none). Or mail, in order: text, and perhaps subject, author, observed_at and mailbox."`
	Plant string `placeholder:"PAIRS.jsonl" help:"Pairs to plant among the mail."`
	JSON  bool   `name:"json" help:"Print each pair's outcome and each fact kept from the mail, one a line, in place of the summary."`

	Models ModelFlags `embed:""`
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

// evalLine is a line of either sort of file.
type evalLine struct {
	evalPair
	evalMail
}

func (c *evalCommand) Run(ctx context.Context, g *Globals, terminal console) error {
	pairs, mails, err := c.read()
	if err != nil {
		return err
	}
	var settings serveSettings
	if settings.ingest.Reader, _, err = c.Models.Readers(); err != nil {
		return err
	}
	if settings.memory.Meaning, err = c.Models.openLocal(ctx, terminal); err != nil {
		return err
	}
	if client, ok := settings.ingest.Reader.(*model.Client); ok {
		settings.ingest.Reader = forgivingReader{client, terminal.Err}
	}
	var tally *mailTally
	if len(mails) > 0 {
		tally, err = runMailboxes(ctx, *g, terminal, settings, mails, pairs)
	} else {
		err = runPairs(ctx, claims.WithMeaning(settings.ingest.Reader, settings.memory.Meaning), pairs)
	}
	if err != nil {
		return err
	}
	if c.JSON {
		return printOutcomes(terminal.Out, pairs, tally)
	}
	if tally != nil {
		if err := tally.print(terminal.Out); err != nil || len(pairs) == 0 {
			return err
		}
		terminal.printf("\n")
	}
	return summarise(terminal.Out, pairs)
}

func (c *evalCommand) read() ([]evalPair, []evalMail, error) {
	pairs, mails, err := readEvalFile(c.File, !c.JSON)
	if err != nil || c.Plant == "" {
		return pairs, mails, err
	}
	planted, moreMail, err := readEvalFile(c.Plant, !c.JSON)
	if err == nil && (len(mails) == 0 || len(moreMail) > 0) {
		err = errors.New("--plant takes a file of pairs, to plant among a file of mail")
	}
	return append(pairs, planted...), mails, err
}

func printOutcomes(to io.Writer, pairs []evalPair, tally *mailTally) (err error) {
	type keptFact struct {
		Fact      string `json:"fact"`
		BlockedBy string `json:"blocked_by,omitzero"`
	}
	out := json.NewEncoder(to)
	out.SetEscapeHTML(false)
	for _, pair := range pairs {
		err = errors.Join(err, out.Encode(pair))
	}
	if tally != nil {
		for _, id := range slices.Sorted(maps.Keys(tally.facts)) {
			err = errors.Join(err, out.Encode(keptFact{tally.facts[id], tally.blocked[id]}))
		}
	}
	return err
}

func readEvalFile(path string, needLabels bool) (pairs []evalPair, mails []evalMail, err error) {
	file, err := os.Open(path) //nolint:gosec // The user names it.
	if err != nil {
		return nil, nil, err
	}
	defer file.Close()
	lines := bufio.NewReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)))
	for number := 1; ; number++ {
		text, err := lines.ReadBytes('\n')
		text = bytes.TrimSpace(text)
		if len(text) > 0 {
			line, err := readEvalLine(text, needLabels)
			switch {
			case err != nil:
				return nil, nil, fmt.Errorf("%s: line %d: %w", path, number, err)
			case line.Text != "":
				mails = append(mails, line.evalMail)
			default:
				pairs = append(pairs, line.evalPair)
			}
		}
		switch {
		case errors.Is(err, io.EOF) && len(pairs)+len(mails) == 0:
			return nil, nil, fmt.Errorf("%s: there are no pairs or mail in it; give one JSON object a line", path)
		case errors.Is(err, io.EOF):
			return pairs, mails, nil
		case err != nil:
			return nil, nil, err
		}
	}
}

func readEvalLine(text []byte, needLabel bool) (evalLine, error) {
	var line evalLine
	if !utf8.Valid(text) {
		return line, errors.New("it is not UTF-8; save the file as UTF-8")
	}
	err := json.Unmarshal(text, &line)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field != "" {
		return line, fmt.Errorf("%s must be a string", wrong.Field[strings.LastIndexByte(wrong.Field, '.')+1:])
	}
	if _, ok := errors.AsType[*time.ParseError](err); ok {
		return line, errors.New("observed_at must be a time such as 2027-01-04T09:30:00Z")
	}
	line.Text = strings.TrimSpace(line.Text)
	line.Label = pairOutcome(strings.ToLower(strings.TrimSpace(string(line.Label))))
	switch {
	case err != nil:
		return line, fmt.Errorf("it is not one JSON object (%w); put each on a line of its own", err)
	case line.Text != "":
	case strings.TrimSpace(line.Old) == "":
		return line, errors.New("old is missing or empty; give the known fact, or give a mail's text")
	case strings.TrimSpace(line.New) == "":
		return line, errors.New("new is missing or empty; give the later message")
	case needLabel && !slices.Contains(outcomes, line.Label):
		return line, fmt.Errorf("label is %.40q; use supersede, confirm, add, review or none", line.Label)
	}
	return line, nil
}

func runPairs(ctx context.Context, reader claims.Reader, pairs []evalPair) (err error) {
	for i := range pairs {
		if pairs[i].Outcome, err = outcomeOf(ctx, reader, pairs[i].Old, pairs[i].New); err != nil {
			return fmt.Errorf("pair %d: %w", i+1, err)
		}
	}
	return nil
}

// outcomeOf says what ingest would do with a trusted message, in a workspace with default settings and one fact from
// the same source. Only a doubt about that fact counts as a review, since a doubtful new claim asks nobody.
func outcomeOf(ctx context.Context, reader claims.Reader, fact, message string) (pairOutcome, error) {
	found, err := reader.Extract(ctx, claims.Message{Text: message})
	if err != nil {
		return "", err
	}
	strongest := len(outcomes) - 1
	for _, claim := range found {
		var facts []claims.Fact
		finds := func(query string) bool { return nodes.Finds(query, fact) }
		if claims.NeedsContext(claim) || slices.ContainsFunc(claims.Queries(claim), finds) {
			facts = []claims.Fact{{ID: "old", Content: fact}}
		}
		match, err := reader.Reconcile(ctx, claim, facts)
		if err != nil {
			return "", err
		}
		result := pairOutcome(match.Relation)
		doubted := claim.Confidence < memory.DefaultSettings().ConfidenceThreshold
		switch {
		case match.Relation == claims.Conflict, match.Relation == claims.Supersede && doubted:
			result = outcomeReview
		case match.Relation == claims.Add && doubted:
			result = outcomeNone
		}
		strongest = min(strongest, slices.Index(outcomes, result))
	}
	return outcomes[strongest], nil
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
