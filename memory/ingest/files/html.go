package files

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

const maxTags = 1_000_000

func readHTML(ctx context.Context, source string, out *outline) error {
	if tooManyTags(source) {
		return tooLarge("The file has more than 1,000,000 tags, counting those left open each time that they repeat.")
	}
	root, err := html.ParseWithOptions(strings.NewReader(source), html.ParseOptionEnableScripting(false))
	if err != nil {
		return invalid("The file nests its elements more than 512 deep. Save it again from a browser, or as text.")
	}
	if err := dropHidden(ctx, root); err != nil {
		return err
	}
	page := htmlReader{out: out}
	page.children(root)
	page.flush()
	if page.cells > maxCells {
		return tooManyCells(maxCells)
	}
	return nil
}

var formatting = []atom.Atom{
	atom.A,
	atom.B,
	atom.Big,
	atom.Code,
	atom.Em,
	atom.Font,
	atom.I,
	atom.Nobr,
	atom.S,
	atom.Small,
	atom.Strike,
	atom.Strong,
	atom.Tt,
	atom.U,
}

// tooManyTags estimates the size of the tree. The parser opens again, in each paragraph, every
// formatting element that was left open, up to three of a kind.
func tooManyTags(source string) bool {
	tags := 0
	unclosed := 0
	open := map[atom.Atom]int{}
	distinct := map[string]bool{}
	for tokens := html.NewTokenizer(strings.NewReader(source)); tags <= maxTags; {
		kind := tokens.Next()
		if kind == html.ErrorToken {
			return false
		}
		raw := string(tokens.Raw())
		name, _ := tokens.TagName()
		switch tag := atom.Lookup(name); {
		case kind == html.TextToken:
		case !slices.Contains(formatting, tag):
			tags += 1 + min(unclosed, 3*len(distinct))/2
		case kind != html.EndTagToken:
			tags++
			unclosed++
			distinct[raw] = true
			open[tag]++
		case open[tag] > 0:
			unclosed--
			open[tag]--
		}
	}
	return true
}

type htmlReader struct {
	out *outline
	// line is the paragraph being gathered, and bullet the mark that it is to start with.
	line   strings.Builder
	bullet string
	cells  int
}

var blockElements = []atom.Atom{
	atom.Address,
	atom.Article,
	atom.Aside,
	atom.Blockquote,
	atom.Caption,
	atom.Center,
	atom.Dd,
	atom.Details,
	atom.Div,
	atom.Dl,
	atom.Dt,
	atom.Fieldset,
	atom.Figcaption,
	atom.Figure,
	atom.Footer,
	atom.Form,
	atom.H1,
	atom.H2,
	atom.H3,
	atom.H4,
	atom.H5,
	atom.H6,
	atom.Header,
	atom.Hr,
	atom.Li,
	atom.Main,
	atom.Ol,
	atom.P,
	atom.Pre,
	atom.Section,
	atom.Summary,
	atom.Table,
	atom.Td,
	atom.Th,
	atom.Tr,
	atom.Ul,
}

// quoteClasses are how mail programs mark an earlier message, besides blockquote.
var quoteClasses = []string{"gmail_quote", "yahoo_quoted", "protonmail_quote", "moz-forward-container", "zmail_extra"}

func (h *htmlReader) flush() {
	if text := strings.TrimSpace(h.line.String()); text != "" {
		h.out.paragraph(h.bullet + text)
		h.bullet = ""
	}
	h.line.Reset()
}

func (h *htmlReader) children(parent *html.Node) {
	for node := range parent.ChildNodes() {
		if h.out.full() || h.cells > maxCells {
			return
		}
		if !slices.Contains(blockElements, node.DataAtom) {
			writeInline(&h.line, node, h.children)
			continue
		}
		h.flush()
		h.block(node)
		h.flush()
	}
}

var sourceBreaks = strings.NewReplacer("\n", " ", "\r", " ")

func writeInline(line *strings.Builder, node *html.Node, children func(*html.Node)) {
	switch {
	case node.Type == html.TextNode:
		line.WriteString(sourceBreaks.Replace(node.Data))
	case node.DataAtom == atom.Br:
		line.WriteString("\n")
	case node.DataAtom == atom.Sup:
		line.WriteString(raised(flatText(node)))
	case node.DataAtom == atom.Code:
		line.WriteString("`" + squeeze(flatText(node)) + "`")
	default:
		children(node)
	}
}

func (h *htmlReader) block(node *html.Node) {
	quoted := slices.ContainsFunc(
		strings.Fields(attribute(node, "class")),
		func(class string) bool { return slices.Contains(quoteClasses, class) },
	)
	switch tag := node.DataAtom; {
	case tag == atom.Blockquote || quoted:
		h.out.quote(func() {
			h.children(node)
			h.flush()
		})
	case tag == atom.Pre:
		h.out.code(preformatted(node))
	case tag == atom.Caption || len(node.Data) == 2 && node.Data[0] == 'h' && tag != atom.Hr:
		h.out.heading(flatText(node))
	case tag == atom.Li:
		h.bullet = "- "
		h.children(node)
		h.flush()
		h.bullet = ""
	case tag == atom.Table && holdsData(node):
		h.table(node)
	default:
		h.children(node)
	}
}

// flatText is the text of a heading or a cell, in which blocks are only set apart by spaces.
func flatText(root *html.Node) string {
	var text strings.Builder
	var children func(*html.Node)
	children = func(parent *html.Node) {
		for node := range parent.ChildNodes() {
			gap := ""
			if slices.Contains(blockElements, node.DataAtom) {
				gap = " "
			}
			text.WriteString(gap)
			writeInline(&text, node, children)
			text.WriteString(gap)
		}
	}
	children(root)
	return text.String()
}

func preformatted(root *html.Node) string {
	var text strings.Builder
	for node := range root.Descendants() {
		if node.Type == html.TextNode {
			text.WriteString(node.Data)
		} else if node.DataAtom == atom.Br {
			text.WriteString("\n")
		}
	}
	return text.String()
}

var superscripts = []rune("⁰¹²³⁴⁵⁶⁷⁸⁹")

// raised keeps a footnote's number from becoming the last digit of the price before it.
func raised(text string) string {
	return strings.Map(func(r rune) rune {
		if '0' <= r && r <= '9' {
			return superscripts[r-'0']
		}
		return r
	}, text)
}

// holdsData tells a table of values from one that lays out a page, as most mail's do.
func holdsData(table *html.Node) bool {
	rows := 0
	cells := 0
	for node := range table.Descendants() {
		switch node.DataAtom {
		case atom.Table, atom.Blockquote, atom.Pre, atom.H1, atom.H2:
			return false
		case atom.Tr:
			rows++
		case atom.Td, atom.Th:
			cells++
		default:
		}
	}
	return rows > 1 && cells > rows && attribute(table, "role") != "presentation"
}

const maxSpan = 100

func span(value string) int {
	n, _ := strconv.Atoi(value)
	return min(max(n, 1), maxSpan)
}

func (h *htmlReader) table(root *html.Node) {
	var grid table
	type carried struct {
		text string
		rows int
	}
	above := map[int]carried{}
	for tr := range root.Descendants() {
		if tr.DataAtom == atom.Caption {
			h.block(tr)
		}
		if tr.DataAtom != atom.Tr {
			continue
		}
		var row []string
		carry := func() {
			for cell := above[len(row)]; cell.rows > 0; cell = above[len(row)] {
				above[len(row)] = carried{cell.text, cell.rows - 1}
				row = append(row, cell.text)
			}
		}
		for td := range tr.ChildNodes() {
			if td.DataAtom != atom.Td && td.DataAtom != atom.Th || h.cells+len(row) > maxCells {
				continue
			}
			carry()
			grid.headed = grid.headed || td.DataAtom == atom.Th && len(row) > 0
			text := flatText(td)
			for range span(attribute(td, "colspan")) {
				if rows := span(attribute(td, "rowspan")); rows > 1 {
					above[len(row)] = carried{text, rows - 1}
				}
				row = append(row, text)
				text = ""
			}
		}
		carry()
		grid.rows = append(grid.rows, row)
		h.cells += len(row)
		if h.cells > maxCells {
			return
		}
	}
	if !grid.write(h.out) {
		writeLines(grid.rows, h.out)
	}
}

func attribute(node *html.Node, name string) string {
	value, _ := lookUpAttribute(node, name)
	return value
}

func lookUpAttribute(node *html.Node, name string) (string, bool) {
	for _, a := range node.Attr {
		if a.Key == name {
			return a.Val, true
		}
	}
	return "", false
}
