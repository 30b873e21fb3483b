package slack

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"stale/memory/connect"
)

// attachment is a bot's card, a shared message or a link's preview.
type attachment struct {
	Share    bool   `json:"is_share"`
	Unfurl   bool   `json:"is_msg_unfurl"`
	Pretext  string `json:"pretext"`
	Title    string `json:"title"`
	Text     string `json:"text"`
	Fallback string `json:"fallback"`
	Fields   []struct {
		Title string `json:"title"`
		Value string `json:"value"`
	} `json:"fields"`
	Blocks []block `json:"blocks"`
	// These are set in the preview of a link.
	FromURL     string `json:"from_url"`
	OriginalURL string `json:"original_url"`
	AppUnfurl   bool   `json:"is_app_unfurl"`
}

func (a attachment) isPreview() bool { return a.FromURL != "" || a.OriginalURL != "" || a.AppUnfurl }

func (a attachment) markup() string {
	lines := []string{a.Pretext, a.Title, a.Text}
	for _, field := range a.Fields {
		lines = append(lines, strings.TrimPrefix(field.Title+": "+field.Value, ": "))
	}
	if len(tablesIn(a.Blocks)) > 0 {
		// A table's fallback says only that there is no preview.
		return joined(lines)
	}
	return cmp.Or(joined(lines), a.Fallback)
}

// block is part of a bot's layout, or a table. A person's other blocks only repeat the message's text.
type block struct {
	Type string         `json:"type"`
	Rows jsontext.Value `json:"rows"`
	// Text is a string in some blocks, and a label in others.
	Text   jsontext.Value `json:"text"`
	Fields []label        `json:"fields"`
}

type label struct {
	Text string `json:"text"`
}

func (b block) markup() string {
	var first label
	if connect.Decode(b.Text, &first) != nil && connect.Decode(b.Text, &first.Text) != nil {
		first.Text = ""
	}
	lines := []string{first.Text}
	for _, field := range b.Fields {
		lines = append(lines, field.Text)
	}
	return joined(lines)
}

func joined(lines []string) string {
	return strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "" }), "\n")
}

// markup is what the author wrote. Under a person's message, a preview is some web page's words, and is left out.
func (m *message) markup() string {
	if !m.fromBot() {
		return cmp.Or(m.Comment.Text, m.Text)
	}
	var layout []string
	for _, b := range m.Blocks {
		layout = append(layout, b.markup())
	}
	lines := []string{cmp.Or(joined(layout), m.Text)}
	for _, a := range m.Attachments {
		if !a.Share && !a.Unfurl {
			lines = append(lines, a.markup())
		}
	}
	return joined(lines)
}

func (m *message) forwarded() string {
	var lines []string
	for _, a := range m.Attachments {
		if a.Share || a.Unfurl {
			lines = append(lines, a.markup())
		}
	}
	return joined(lines)
}

// quoteMark is one > for a line, or three for the rest of the message.
var quoteMark = regexp.MustCompile(`^\s*(?:((?:&gt;|>){3})|&gt;|>) ?`)

// words returns, as plain text, what the author said and what they quoted or forwarded.
func (r *reader) words(ctx context.Context, m *message) (own, quoted string, err error) {
	var ownLines, quotedLines []string
	var fenced, restQuoted bool
	markup := connect.WithoutStruck(m.markup())
	fencesClose := strings.Count(markup, "```")%2 == 0
	for line := range strings.SplitSeq(markup, "\n") {
		switch mark := quoteMark.FindStringSubmatch(line); {
		case restQuoted:
			quotedLines = append(quotedLines, line)
		case mark != nil && !fenced:
			quotedLines = append(quotedLines, line[len(mark[0]):])
			restQuoted = mark[1] != ""
		default:
			ownLines = append(ownLines, line)
			fenced = fencesClose && fenced != (strings.Count(line, "```")%2 == 1)
		}
	}
	own, err = r.plain(ctx, strings.Join(ownLines, "\n"))
	if err != nil {
		return "", "", err
	}
	quoted, err = r.plain(ctx, strings.Join(append(quotedLines, connect.WithoutStruck(m.forwarded())), "\n"))
	if err != nil {
		return "", "", err
	}
	ownTables, forwardedTables := m.tables()
	own, err = r.withTables(ctx, own, ownTables)
	if err != nil {
		return "", "", err
	}
	quoted, err = r.withTables(ctx, quoted, forwardedTables)
	return own, quoted, err
}

var (
	bracketed = regexp.MustCompile(`<[^<>\n]+>`)
	entities  = strings.NewReplacer("&amp;", "&", "&lt;", "<", "&gt;", ">")
)

// plain reads the brackets before the entities, so that a typed "<@U1>" stays as it was typed.
func (r *reader) plain(ctx context.Context, markup string) (text string, err error) {
	text = bracketed.ReplaceAllStringFunc(markup, func(reference string) (shown string) {
		if err == nil {
			target, label, _ := strings.Cut(reference[1:len(reference)-1], "|")
			shown, err = r.reference(ctx, target, label)
		}
		return shown
	})
	return entities.Replace(text), err
}

func (r *reader) reference(ctx context.Context, target, label string) (string, error) {
	if id, is := strings.CutPrefix(target, "@"); is {
		u, err := r.user(ctx, id)
		return "@" + shortName(cmp.Or(u.name(), label, id)), err
	}
	if id, is := strings.CutPrefix(target, "#"); is {
		if label != "" {
			return "#" + label, nil
		}
		c, err := r.channel(ctx, id)
		return "#" + cmp.Or(c.Name, id), err
	}
	if command, is := strings.CutPrefix(target, "!"); is {
		name, _, _ := strings.Cut(command, "^")
		return cmp.Or(label, "@"+name), nil
	}
	scheme, rest, _ := strings.Cut(target, ":")
	switch {
	case scheme == "mailto" || scheme == "tel":
		return cmp.Or(label, rest), nil
	case label == "" || label == target || "//"+label == rest:
		return cmp.Or(label, target), nil
	}
	return label + " (" + target + ")", nil
}

// nameWords keeps two words of a name. Its owner chooses it, and it lands in the words of whoever mentions them.
var nameWords = regexp.MustCompile(`^[\pL\pM\pN_'’-]+(?:[. ][\pL\pM\pN_'’-]+)?`)

func shortName(name string) string { return cmp.Or(nameWords.FindString(name), "someone") }
