package main

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// report is Markdown tables, in the order in which they were begun.
type report struct {
	tables []*table
}

type table struct {
	title string
	rows  [][]string
}

// table returns the one with that title, and begins it with the headings if there is none.
func (r *report) table(title string, headings ...string) *table {
	at := slices.IndexFunc(r.tables, func(t *table) bool { return t.title == title })
	if at < 0 {
		at, r.tables = len(r.tables), append(
			r.tables, &table{title, [][]string{headings, slices.Repeat([]string{"---"}, len(headings))}},
		)
	}
	return r.tables[at]
}

func (t *table) add(cells ...string) { t.rows = append(t.rows, cells) }

func (r *report) String() string {
	var text strings.Builder
	for _, t := range r.tables {
		fmt.Fprintf(&text, "\n### %s\n\n", t.title)
		for _, row := range t.rows {
			fmt.Fprintf(&text, "| %s |\n", strings.Join(row, " | "))
		}
	}
	return text.String()
}

// goal is a figure beside its target.
type goal struct {
	measured, target string
	met              bool
}

// atLeast and atMost take the wording of both figures, such as "%s times floor".
func atLeast(wording string, measured, target float64) goal {
	return goal{fmt.Sprintf(wording, figure(measured)), "≥ " + figure(target), measured >= target}
}

func atMost(wording string, measured, target float64) goal {
	return goal{fmt.Sprintf(wording, figure(measured)), "≤ " + figure(target), measured <= target}
}

func (g goal) result() string {
	if g.met {
		return "met"
	}
	return "**missed**"
}

func (r *report) targets() *table { return r.table("Targets", "Work", "Measured", "Target", "Result") }

func (r *report) judge(work string, goals ...goal) {
	for _, g := range goals {
		r.targets().add(work, g.measured, g.target, g.result())
		work = ""
	}
}

func count(n int) string { return message.NewPrinter(language.English).Sprint(n) }

// figure keeps about three digits, which is more than two runs agree on.
func figure(value float64) string {
	if value >= 100 {
		return count(int(math.Round(value)))
	}
	return fmt.Sprintf("%.3g", value)
}

// spread is the median and a high percentile.
func (s samples) spread(high int) string { return figure(s.p(50)) + " / " + figure(s.p(high)) }
