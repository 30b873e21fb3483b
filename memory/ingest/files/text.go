package files

import (
	"bytes"
	"context"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"
	marktext "github.com/yuin/goldmark/text"
	"golang.org/x/net/html/charset"
)

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\ufeff", "")

// decode reads bytes as a browser would, and ends each line with LF.
func decode(data []byte) (string, error) {
	if len(data) > maxMarkup {
		return "", tooLarge("The file holds more than 32 MB of text and markup.")
	}
	// The library judges by the first 1,024 bytes alone, which are often plain ASCII.
	declared := ""
	if utf8.Valid(data) {
		declared = "text/plain; charset=utf-8"
	}
	encoding, name, _ := charset.DetermineEncoding(data, declared)
	if !utf8.Valid(data) &&
		(name == "utf-8" && !bytes.HasPrefix(data, []byte("\ufeff")) || name == "windows-1252" && !looksWestern(data)) {
		return "", invalid(
			"The file is not in UTF-8, UTF-16 or Windows-1252, or mixes them. It may be in Shift JIS, GBK or the like. Save it as UTF-8.",
		)
	}
	text, err := encoding.NewDecoder().Bytes(data)
	text = bytes.TrimRight(text, "\x00\x1a")
	if err != nil || bytes.IndexByte(text, 0) >= 0 || !utf8.Valid(text) {
		return "", invalid("The file is not text, or its encoding is mixed or not marked. Save it as UTF-8.")
	}
	return lineEnds.Replace(string(text)), nil
}

// looksWestern checks the library's last guess. In a Western text, letters beyond ASCII mostly stand alone. In other
// scripts, and in UTF-8, they come in runs.
func looksWestern(data []byte) bool {
	var inRuns, alone, run int
	longRun := false
	for i := range len(data) + 1 {
		if i < len(data) && data[i] >= utf8.RuneSelf {
			run++
			continue
		}
		if run == 1 {
			alone++
		} else {
			inRuns += run
		}
		longRun = longRun || run > 2
		run = 0
	}
	unassigned := slices.ContainsFunc(data, func(b byte) bool { return strings.IndexByte("\x81\x8d\x8f\x90\x9d", b) >= 0 })
	return !unassigned && (!longRun || inRuns <= 2*alone)
}

func readPlain(text string, out *outline) error {
	if tabbed(text) {
		return readCSV(text, out)
	}
	out.verbatim(text)
	return nil
}

// tabbed reports whether text is a sheet, which Excel's "Unicode Text" saves under the name .txt.
func tabbed(text string) bool {
	rows := 0
	tabs := 0
	for line := range strings.Lines(text) {
		if strings.TrimSpace(line) == "" {
			continue
		}
		count := strings.Count(line, "\t")
		if count == 0 || rows > 0 && count != tabs ||
			rows == 0 && (line[0] == '\t' || !headerLike(strings.Split(strings.TrimSpace(line), "\t"))) {
			return false
		}
		rows++
		tabs = count
	}
	return rows > 1
}

// Raw HTML is let through so that what it hides is dropped like any other hidden text.
var markdown = goldmark.New(
	goldmark.WithExtensions(extension.Table, extension.Strikethrough), goldmark.WithRendererOptions(html.WithUnsafe()),
)

var deepNesting = regexp.MustCompile(`^(?:[ \t]*(?:>|[-+*] |\d+[.)] )){64}`)

// tooCostlyAt returns the line at which text would cost the parser quadratic time, or else 0.
func tooCostlyAt(text string) int {
	number := 0
	marks := 0
	lines := 0
	columns := 0
	for line := range strings.Lines(text) {
		number++
		if strings.TrimSpace(line) == "" || strings.HasPrefix(line, "- ") || strings.HasPrefix(line, "* ") {
			marks = 0
			lines = 0
			columns = 0
		}
		for _, mark := range "]*_~" {
			marks += strings.Count(line, string(mark))
		}
		lines++
		columns = max(columns, strings.Count(line, "|"))
		if marks > 10_000 || lines*columns > 500_000 || deepNesting.MatchString(line) {
			return number
		}
	}
	return 0
}

func readMarkdown(ctx context.Context, text string, out *outline) error {
	if len(text) > MaxText {
		return tooMuchText()
	}
	if line := tooCostlyAt(text); line > 0 {
		return invalid(
			"The Markdown at line %d is nested too deep, or has too many marks in one paragraph or table. Save it as plain text, or split it.",
			line,
		)
	}
	if rest, ok := strings.CutPrefix(text, "---\n"); ok {
		if matter, body, closed := strings.Cut(rest, "\n---\n"); closed && !strings.Contains(matter, "\n\n") {
			out.code(matter)
			text = body
		}
	}
	source := []byte(text)
	tree := markdown.Parser().Parse(marktext.NewReader(source))
	// Addresses are not read, and one long one could be referred to from thousands of places.
	_ = ast.Walk(tree, func(node ast.Node, _ bool) (ast.WalkStatus, error) {
		switch node := node.(type) {
		case *ast.Link:
			node.Destination = nil
			node.Title = nil
		case *ast.Image:
			node.Destination = nil
			node.Title = nil
		}
		return ast.WalkContinue, nil
	})
	var page strings.Builder
	if markdown.Renderer().Render(&page, source, tree) != nil {
		return damaged(kindMarkdown)
	}
	return readHTML(ctx, page.String(), out)
}
