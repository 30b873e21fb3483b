package notion

import (
	"cmp"
	"html"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"stale/memory/connect"
)

// object is what pages and blocks have in common.
type object struct {
	Object   string    `json:"object"`
	ID       string    `json:"id"`
	Created  time.Time `json:"created_time"`
	Edited   time.Time `json:"last_edited_time"`
	Creator  user      `json:"created_by"`
	Editor   user      `json:"last_edited_by"`
	InTrash  bool      `json:"in_trash"`
	Archived bool      `json:"archived"`
	Parent   struct {
		Page       string `json:"page_id"`
		Block      string `json:"block_id"`
		DataSource string `json:"data_source_id"`
		Database   string `json:"database_id"`
	} `json:"parent"`
}

// trashed also knows the name that earlier versions of the API use.
func (o object) trashed() bool { return o.InTrash || o.Archived }

type page struct {
	object

	URL        string                    `json:"url"`
	Properties map[string]jsontext.Value `json:"properties"`
	// Title is a data source's. A page has its own among its properties.
	Title richText `json:"title"`
}

func titleOrDefault(title string) string { return cmp.Or(strings.TrimSpace(title), "Untitled") }

func (p page) place() connect.Place {
	title, _ := p.cells()
	return connect.Place{ID: p.ID, Name: titleOrDefault(title), URL: p.URL}
}

// cells returns the title, and the other properties that have a value in words.
func (p page) cells() (title string, cells map[string]string) {
	cells = map[string]string{}
	for name, raw := range p.Properties {
		var value property
		if connect.Decode(raw, &value) != nil {
			continue
		}
		if value.Type == "title" {
			title = value.Title.plain()
		} else if text := value.text(); text != "" {
			cells[name] = text
		}
	}
	return title, cells
}

// html gives a row's properties as a table of one row.
func (p page) html() string {
	title, cells := p.cells()
	if len(cells) == 0 {
		return ""
	}
	heads := []string{"Name"}
	values := []string{titleOrDefault(title)}
	for _, name := range slices.Sorted(maps.Keys(cells)) {
		heads = append(heads, name)
		values = append(values, cells[name])
	}
	return tableHTML(heads, values)
}

func tableHTML(heads, values []string) string {
	row := func(tag string, cells []string) (out string) {
		for _, cell := range cells {
			out += tag + html.EscapeString(cell)
		}
		return "<tr>" + out
	}
	return "<table>" + row("<th>", heads) + row("<td>", values) + "</table>"
}

type option struct {
	Name string `json:"name"`
}

// property holds one of its fields, by its type.
type property struct {
	Type     string         `json:"type"`
	Title    richText       `json:"title"`
	RichText richText       `json:"rich_text"`
	Number   jsontext.Value `json:"number"`
	Checkbox *bool          `json:"checkbox"`
	Boolean  *bool          `json:"boolean"`
	String   string         `json:"string"`
	URL      string         `json:"url"`
	Email    string         `json:"email"`
	Phone    string         `json:"phone_number"`
	Select   option         `json:"select"`
	Status   option         `json:"status"`
	Several  []option       `json:"multi_select"`
	People   []option       `json:"people"`
	Formula  *property      `json:"formula"`
	Rollup   *property      `json:"rollup"`
	Date     struct {
		Start string `json:"start"`
		End   string `json:"end"`
	} `json:"date"`
}

func (p property) text() string {
	var names []string
	for _, chosen := range slices.Concat(p.Several, p.People) {
		names = append(names, chosen.Name)
	}
	computed := cmp.Or(p.Formula, p.Rollup)
	ticked := cmp.Or(p.Checkbox, p.Boolean)
	switch {
	case computed != nil:
		return computed.text()
	case ticked != nil && *ticked:
		return "yes"
	case ticked != nil:
		return "no"
	case p.Number.Kind() == '0':
		return string(p.Number)
	case p.Date.End != "":
		return p.Date.Start + " to " + p.Date.End
	default:
		return cmp.Or(
			p.RichText.plain(), p.String, p.URL, p.Email, p.Phone, p.Select.Name, p.Status.Name, p.Date.Start,
			strings.Trim(strings.Join(names, ", "), ", "),
		)
	}
}

type richText []struct {
	Text        string `json:"plain_text"`
	Annotations struct {
		Struck bool `json:"strikethrough"`
	} `json:"annotations"`
}

// plain leaves out what is struck out, which is no longer being said.
func (r richText) plain() string {
	var text strings.Builder
	for _, run := range r {
		if !run.Annotations.Struck {
			text.WriteString(run.Text)
		}
	}
	return text.String()
}

type block struct {
	object

	Type        string `json:"type"`
	HasChildren bool   `json:"has_children"`
	content     content
}

// content is found under the name of its block's type.
type content struct {
	RichText   richText   `json:"rich_text"`
	Cells      []richText `json:"cells"`
	Headed     bool       `json:"has_column_header"`
	SyncedFrom *struct{}  `json:"synced_from"`
}

func decodeBlock(raw jsontext.Value) (b block, err error) {
	var fields map[string]jsontext.Value
	err = cmp.Or(connect.Decode(raw, &b), connect.Decode(raw, &fields))
	if err == nil && fields[b.Type] != nil {
		err = connect.Decode(fields[b.Type], &b.content)
	}
	return b, err
}

func (b block) row() (cells []string) {
	for _, cell := range b.content.Cells {
		cells = append(cells, cell.plain())
	}
	return cells
}

// html takes the heads of the table that the block is a row of, if any.
func (b block) html(heads []string) string {
	text := strings.ReplaceAll(html.EscapeString(b.content.RichText.plain()), "\n", "<br>")
	switch {
	case b.Type == "table_row":
		return tableHTML(heads, b.row())
	case text == "":
		return ""
	case b.Type == "code":
		return "<pre>" + text + "</pre>"
	case strings.HasPrefix(b.Type, "heading_"):
		return "<h2>" + text + "</h2>"
	default:
		return "<p>" + text + "</p>"
	}
}
