package records

import (
	"slices"
	"strings"
)

// Shape is what an admin has said of a tool's results. Each entry is a path.
type Shape struct {
	UntrustedFields []string `json:"untrusted_fields,omitempty"`
	Speaker         string   `json:"speaker,omitzero"`
	Keys            []string `json:"keys,omitempty"`
}

// HasOutsiders reports whether a part of a result may be someone else's words than the tool's.
func (s Shape) HasOutsiders() bool { return len(s.UntrustedFields) > 0 || s.Speaker != "" }

// Author says whose words a field holds. The zero value is the tool itself.
type Author struct {
	Outsider bool
	// Speaker is who the record names as its writer, if it names anyone.
	Speaker string
}

// Field is one plain value in a result.
type Field struct {
	Author

	Path, Text string
	// HasLines marks a text of several lines. Each line is also a row of its own.
	HasLines bool
}

// Row is an element of a list or a map, a line of text, or the whole result.
type Row struct {
	// Parent is the position of the row around it, and -1 for the whole result.
	Parent int
	Fields []Field

	node *node
	// speakers holds what it has at the speaker's path. mayName says that the path could lead to a field of this row.
	speakers []string
	mayName  bool
}

// IsLine reports whether the row is one line of a longer text in the row around it.
func (r Row) IsLine() bool { return r.node == nil }

// Result is a tool's result, cut into rows. A row comes after the row around it.
type Result struct {
	Rows []Row

	tree *node
}

// place is where the reader is in a result.
type place struct {
	row                int
	path               string
	untrusted, speaker paths
}

// Read cuts a result into rows. keys holds the call's arguments that are its tool's keys, which count as fields of the
// whole result.
func Read(result []byte, shape Shape, keys []Argument) (*Result, error) {
	tree, err := parser{readsText: true}.parse(result, 0)
	if err != nil {
		return nil, err
	}
	start := place{
		row:       -1,
		path:      ResultRoot,
		untrusted: pathsFrom(ResultRoot, shape.UntrustedFields),
		speaker:   pathsFrom(ResultRoot, []string{shape.Speaker}),
	}
	r := &Result{tree: tree}
	start = r.addRow(tree, start)
	r.visit(tree, start)
	r.nameSpeakers()
	for _, key := range keys {
		r.Rows[0].Fields = append(r.Rows[0].Fields, Field{Path: key.Path, Text: key.Text})
	}
	return r, nil
}

// addRow starts a row inside the one that the place is in, and returns the place inside the new row.
func (r *Result) addRow(n *node, at place) place {
	r.Rows = append(r.Rows, Row{Parent: at.row, node: n, mayName: len(at.speaker) > 0 && !at.speaker.matched()})
	at.row = len(r.Rows) - 1
	return at
}

func (r *Result) visit(n *node, at place) {
	switch n.kind {
	case '{':
		r.visitObject(n, at)
	case '[':
		r.visitList(n, at)
	case 'n':
	default:
		r.addText(n.plainText(), at)
	}
}

func (r *Result) visitObject(object *node, at place) {
	rows := mapRows(object)
	for i, member := range object.children {
		inside := at
		inside.untrusted = at.untrusted.into(member.key, rows[i])
		inside.speaker = at.speaker.into(member.key, rows[i])
		keyIsData := rows[i] && isID(member.key)
		if !keyIsData {
			inside.path += "." + member.key
		}
		// A sender and a recipient have the same fields, but the sender speaks for the row around them both.
		holdsSpeaker := len(at.speaker.into(member.key, false)) > 0 && !keyIsData
		if !rows[i] || holdsSpeaker {
			r.visit(member, inside)
			continue
		}
		if keyIsData {
			r.handOver(at)
		}
		inside = r.addRow(member, inside)
		r.addField(Field{Path: at.path, Text: member.key, Author: Author{Outsider: at.untrusted.matched()}}, inside)
		r.visit(member, inside)
	}
}

// senderLists names the lists that say who wrote the row around them. Any other list on the speaker's path holds
// records of its own, such as comments.
var senderLists = []string{"from", "sender", "senders", "author", "authors"}

func (r *Result) visitList(list *node, at place) {
	isTableRow := at.row > 0 && r.Rows[at.row].node == list
	namesSenders := at.speaker.matched() || len(at.speaker) > 0 && slices.Contains(senderLists, strings.ToLower(list.key))
	if !namesSenders {
		r.handOver(at)
	}
	for _, element := range list.children {
		if namesSenders || isTableRow && element.isPlain() {
			r.visit(element, at)
		} else {
			r.visit(element, r.addRow(element, at))
		}
	}
}

// handOver notes that the speaker's path leads into a list or a map, so the row around that is nobody's message.
func (r *Result) handOver(at place) {
	if len(at.speaker) > 0 && !at.speaker.matched() {
		r.Rows[at.row].mayName = false
	}
}

func (r *Result) addText(text string, at place) {
	text = strings.TrimSpace(text)
	if text == "" {
		return
	}
	if at.speaker.matched() {
		r.Rows[at.row].speakers = append(r.Rows[at.row].speakers, text)
	}
	// If a path expects fields and meets a text, nobody can tell which part of the text the outsider wrote.
	unreadable := len(at.untrusted) > 0 && at.path == ResultRoot || at.untrusted.leadOn()
	field := Field{Path: at.path, Text: text, Author: Author{Outsider: at.untrusted.matched() || unreadable}}
	field.HasLines = strings.Contains(text, "\n")
	r.addField(field, at)
	if !field.HasLines {
		return
	}
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" {
			inside := r.addRow(nil, place{row: at.row})
			r.addField(Field{Path: at.path, Text: line, Author: field.Author}, inside)
		}
	}
}

func (r *Result) addField(field Field, at place) {
	r.Rows[at.row].Fields = append(r.Rows[at.row].Fields, field)
}

// nameSpeakers gives each speaker the whole of their row, and the rows inside it. A row that should name its speaker
// and does not is an unnamed outsider's.
func (r *Result) nameSpeakers() {
	authors := make([]Author, len(r.Rows))
	for i := range r.Rows {
		row := &r.Rows[i]
		switch {
		case len(row.speakers) > 0:
			authors[i] = Author{Outsider: true, Speaker: strings.Join(row.speakers, " ")}
		case i > 0 && authors[row.Parent].Outsider:
			authors[i] = authors[row.Parent]
		case row.mayName:
			authors[i] = Author{Outsider: true}
		default:
			continue
		}
		for f := range row.Fields {
			row.Fields[f].Author = authors[i]
		}
	}
}

// Authors returns everyone but the tool whose words the result holds, in order.
func (r *Result) Authors() (authors []Author) {
	listed := map[Author]bool{{}: true}
	for i := range r.Rows {
		for _, field := range r.Rows[i].Fields {
			if !listed[field.Author] {
				listed[field.Author] = true
				authors = append(authors, field.Author)
			}
		}
	}
	return authors
}
