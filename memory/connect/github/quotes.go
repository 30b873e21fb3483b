package github

import (
	"regexp"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"

	"stale/memory/connect"
)

var (
	// hidden is what the page does not show, such as a template's instructions.
	hidden     = regexp.MustCompile(`(?s)(?m:^) {0,3}<!--.*?(?:-->|$)|<!--.*?-->`)
	htmlStruck = regexp.MustCompile(`(?is)<(?:del|s|strike)>.*?</(?:del|s|strike)> ?`)
	htmlQuote  = regexp.MustCompile(`(?is)<blockquote[^>]*>(?:(.*)</blockquote>|(.*))`)
	quoteMarks = regexp.MustCompile(`^[\s>]*>\s?`)
)

// splitQuotes divides Markdown into the writer's own words and those in block quotes.
func splitQuotes(markdown string) (own, quoted string) {
	markdown = hidden.ReplaceAllString(strings.ReplaceAll(markdown, "\r\n", "\n"), "")
	markdown = connect.WithoutStruck(htmlStruck.ReplaceAllString(markdown, ""))
	var ownLines, quotedLines strings.Builder
	var tagged string
	if found := htmlQuote.FindStringSubmatch(markdown); found != nil {
		markdown = strings.Replace(markdown, found[0], "", 1)
		tagged = found[1] + found[2]
	}
	inQuote, inCode := blocksOf(markdown)
	start := 0
	for line := range strings.Lines(markdown) {
		// A line's last byte is in its block, though its marks are not.
		last := start + max(len(strings.TrimRight(line, " \t\n"))-1, 0)
		start += len(line)
		if inQuote[last] || quoteMarks.MatchString(line) && !inCode[last] {
			quotedLines.WriteString(quoteMarks.ReplaceAllString(strings.TrimSuffix(line, "\n"), "") + "\n")
		} else {
			ownLines.WriteString(line)
		}
	}
	return ownLines.String(), quotedLines.String() + tagged
}

// blocksOf says of each byte whether it is quoted, and whether it is code. It takes a parser,
// since a quote runs on into lines with no mark, and can sit inside a list.
func blocksOf(markdown string) (inQuote, inCode []bool) {
	inQuote = make([]bool, len(markdown))
	inCode = make([]bool, len(markdown))
	var visit func(node ast.Node, quoted bool)
	visit = func(node ast.Node, quoted bool) {
		if node.Type() == ast.TypeInline {
			return
		}
		quoted = quoted || node.Kind() == ast.KindBlockquote
		for i := range node.Lines().Len() {
			line := node.Lines().At(i)
			for at := line.Start; at < line.Stop; at++ {
				inQuote[at] = quoted
				inCode[at] = node.Kind() == ast.KindFencedCodeBlock
			}
		}
		for child := node.FirstChild(); child != nil; child = child.NextSibling() {
			visit(child, quoted)
		}
	}
	visit(goldmark.DefaultParser().Parse(text.NewReader([]byte(markdown))), false)
	return inQuote, inCode
}
