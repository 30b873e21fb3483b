package files

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
)

// wordReader reads a document as it stands with its tracked changes accepted.
type wordReader struct {
	out    *outline
	styles map[string]*element
	cells  int
}

func readWord(data []byte, out *outline) error {
	archive, err := openOffice(kindWord, data)
	if err != nil {
		return err
	}
	links, err := readPart(archive, "_rels/.rels")
	if err != nil {
		return damaged(kindWord)
	}
	main := "word/document.xml"
	for _, link := range links.Children {
		if strings.HasSuffix(link.attribute("Type"), "/officeDocument") {
			main = strings.TrimPrefix(link.attribute("Target"), "/")
		}
	}
	var parts []*element
	for _, name := range []string{"word/styles.xml", main, "word/footnotes.xml", "word/endnotes.xml"} {
		part, err := readPart(archive, name)
		if err != nil || name == main && part.find("body") == nil {
			return damaged(kindWord)
		}
		parts = append(parts, part)
	}
	w := wordReader{out: out, styles: map[string]*element{}}
	for _, style := range parts[0].Children {
		if id := style.attribute("styleId"); id != "" {
			w.styles[id] = style
		}
	}
	for _, part := range parts[1:] {
		w.blocks(part)
	}
	if w.cells > maxCells {
		return tooManyCells(maxCells)
	}
	return nil
}

// each visits the elements with these names, looking inside wrappers such as content controls.
func each(parent *element, visit func(*element), names ...string) {
	for _, child := range parent.Children {
		switch name := child.XMLName.Local; {
		// Fallback repeats, for old readers, what stands beside it.
		case name == "del" || name == "moveFrom" || name == "Fallback" || strings.HasSuffix(name, "Pr"):
		case name == names[0] || name == names[len(names)-1]:
			visit(child)
		default:
			each(child, visit, names...)
		}
	}
}

func (w *wordReader) blocks(parent *element) {
	each(parent, func(block *element) {
		if block.XMLName.Local == "tbl" {
			w.table(block)
			return
		}
		w.paragraph(block)
		each(block, w.blocks, "txbxContent")
	}, "p", "tbl")
}

var codeStyle = regexp.MustCompile(`\bcode\b|preformatted|verbatim`)

func (w *wordReader) paragraph(p *element) {
	id := p.find("pPr", "pStyle").attribute("val")
	style := strings.ToLower(cmp.Or(w.styles[id].find("name").attribute("val"), id))
	switch text := w.text(p); {
	case strings.TrimSpace(text) == "", strings.HasPrefix(style, "toc "):
	case strings.HasPrefix(style, "heading") || strings.HasSuffix(style, "title"):
		w.out.heading(text)
	case strings.Contains(style, "quot") || style == "block text":
		w.out.quote(func() { w.out.paragraph(text) })
	case codeStyle.MatchString(style):
		w.out.code(text)
	case p.find("pPr", "numPr") != nil || strings.HasPrefix(style, "list"):
		w.out.paragraph("- " + text)
	default:
		w.out.paragraph(text)
	}
}

func (w *wordReader) text(p *element) string {
	var text strings.Builder
	paragraphStyle := w.styles[p.find("pPr", "pStyle").attribute("val")]
	each(p, func(run *element) {
		runStyle := w.styles[run.find("rPr", "rStyle").attribute("val")]
		for _, name := range []string{"vanish", "strike", "dstrike"} {
			if cmp.Or(run.find("rPr", name), runStyle.find("rPr", name), paragraphStyle.find("rPr", name)).on() {
				return
			}
		}
		for _, piece := range run.Children {
			switch piece.XMLName.Local {
			case "t":
				if run.find("rPr", "vertAlign").attribute("val") == "superscript" {
					text.WriteString(raised(piece.Text))
				} else {
					text.WriteString(piece.Text)
				}
			case "tab", "ptab":
				text.WriteString("\t")
			case "br", "cr":
				text.WriteString("\n")
			case "noBreakHyphen":
				text.WriteString("-")
			}
		}
	}, "r")
	return text.String()
}

func (w *wordReader) table(tbl *element) {
	var grid table
	var layout []*element
	nested := false
	each(tbl, func(tr *element) {
		if tr.find("trPr", "del") != nil || w.cells > maxCells {
			return
		}
		grid.headed = grid.headed || tr.find("trPr", "tblHeader").on()
		before, _ := strconv.Atoi(tr.find("trPr", "gridBefore").attribute("val"))
		row := make([]string, min(max(before, 0), maxSpan))
		each(tr, func(tc *element) {
			layout = append(layout, tc)
			nested = nested || tc.find("tbl") != nil
			var lines []string
			if !nested {
				each(tc, func(p *element) { lines = append(lines, w.text(p)) }, "p")
			}
			cell := strings.Join(lines, " ")
			if merge := tc.find("tcPr", "vMerge"); merge != nil && merge.attribute("val") != "restart" && len(grid.rows) > 0 {
				cell = cellAt(grid.rows[len(grid.rows)-1], len(row))
			}
			row = append(append(row, cell), make([]string, span(tc.find("tcPr", "gridSpan").attribute("val"))-1)...)
		}, "tc")
		grid.rows = append(grid.rows, row)
		w.cells += len(row)
	}, "tr")
	switch {
	case nested || len(layout) == len(grid.rows):
		for _, tc := range layout {
			w.blocks(tc)
		}
	case !grid.write(w.out):
		writeLines(grid.rows, w.out)
	}
}
