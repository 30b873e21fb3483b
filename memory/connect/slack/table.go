package slack

import (
	"cmp"
	"context"
	"html"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"stale/memory/connect"
)

// element is a table's cell, or a piece of the rich text in one.
type element struct {
	Type     string         `json:"type"`
	Text     string         `json:"text"`
	Value    jsontext.Value `json:"value"`
	URL      string         `json:"url"`
	User     string         `json:"user_id"`
	Channel  string         `json:"channel_id"`
	Elements []element      `json:"elements"`
	// Style is an object for text, and a word for a list.
	Style jsontext.Value `json:"style"`
}

var escapes = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

func (e element) struck() bool {
	var style struct {
		Strike bool `json:"strike"`
	}
	return connect.Decode(e.Style, &style) == nil && style.Strike
}

func (e element) markup() string {
	switch {
	case e.struck():
		return ""
	case e.User != "":
		return "<@" + e.User + ">"
	case e.Channel != "":
		return "<#" + e.Channel + ">"
	case e.Type == "raw_number":
		return escapes.Replace(cmp.Or(e.Text, string(e.Value)))
	}
	markup := escapes.Replace(cmp.Or(e.Text, e.URL))
	for _, inner := range e.Elements {
		markup += inner.markup()
		if len(inner.Elements) > 0 {
			markup += " "
		}
	}
	return markup
}

// table holds the markup of each cell, by row.
type table [][]string

func tablesIn(blocks []block) (tables []table) {
	for _, b := range blocks {
		var rows [][]element
		if b.Type != "table" || connect.Decode(b.Rows, &rows) != nil {
			continue
		}
		cells := make(table, len(rows))
		for i, row := range rows {
			for _, cell := range row {
				cells[i] = append(cells[i], cell.markup())
			}
		}
		tables = append(tables, cells)
	}
	return tables
}

// tables returns the author's own, and those in the messages that they share. A pasted table is in no text.
func (m *message) tables() (own, forwarded []table) {
	own = tablesIn(m.Blocks)
	for _, a := range m.Attachments {
		switch {
		case a.Share || a.Unfurl:
			forwarded = append(forwarded, tablesIn(a.Blocks)...)
		case !a.isPreview():
			own = append(own, tablesIn(a.Blocks)...)
		}
	}
	return own, forwarded
}

// withTables follows a text with a sentence for each cell, as a spreadsheet is read.
func (r *reader) withTables(ctx context.Context, text string, tables []table) (string, error) {
	if len(tables) == 0 {
		return text, nil
	}
	var page strings.Builder
	for _, rows := range tables {
		page.WriteString("<table>")
		tag := "<th>"
		for _, row := range rows {
			page.WriteString("<tr>")
			for _, cell := range row {
				words, err := r.plain(ctx, cell)
				if err != nil {
					return "", err
				}
				page.WriteString(tag + html.EscapeString(words))
			}
			tag = "<td>"
		}
		page.WriteString("</table>")
	}
	sentences, err := connect.ReadHTML(ctx, page.String())
	return text + "\n\n" + sentences, err
}
