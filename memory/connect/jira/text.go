package jira

import (
	"cmp"
	"html"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"stale/memory/connect"
)

// toHTML takes a text as the API gives it, a tree in the Atlassian Document Format, or as
// webhooks often do, a string of wiki markup.
func toHTML(text jsontext.Value) string {
	var wiki string
	if connect.Decode(text, &wiki) == nil {
		return wikiToHTML(wiki)
	}
	var document node
	var out strings.Builder
	if connect.Decode(text, &document) == nil {
		document.write(&out)
	}
	return out.String()
}

type node struct {
	Type    string `json:"type"`
	Text    string `json:"text"`
	Content []node `json:"content"`
	Marks   []node `json:"marks"`
	Attrs   struct {
		Text string `json:"text"`
		URL  string `json:"url"`
		// Timestamp is in milliseconds, as a string or a number.
		Timestamp jsontext.Value `json:"timestamp"`
	} `json:"attrs"`
}

var tags = map[string]string{
	"paragraph":    "p",
	"heading":      "h2",
	"blockquote":   "blockquote",
	"codeBlock":    "pre",
	"hardBreak":    "br",
	"bulletList":   "ul",
	"orderedList":  "ul",
	"listItem":     "li",
	"taskList":     "ul",
	"taskItem":     "li",
	"decisionList": "ul",
	"decisionItem": "li",
	"table":        "table",
	"tableRow":     "tr",
	"tableHeader":  "th",
	"tableCell":    "td",
}

func (n node) write(out *strings.Builder) {
	for _, mark := range n.Marks {
		// What is struck out is no longer being said.
		if mark.Type == "strike" {
			return
		}
	}
	tag := tags[n.Type]
	if tag != "" {
		out.WriteString("<" + tag + ">")
	}
	if millis, err := strconv.ParseInt(strings.Trim(string(n.Attrs.Timestamp), `"`), 10, 64); err == nil {
		out.WriteString(time.UnixMilli(millis).UTC().Format(time.DateOnly))
	}
	if n.Attrs.URL != "" {
		// A card stands apart from the words around it, with or without a space.
		n.Text = " " + n.Attrs.URL + " "
	}
	out.WriteString(html.EscapeString(cmp.Or(n.Text, n.Attrs.Text)))
	for _, child := range n.Content {
		child.write(out)
	}
	if tag != "" && tag != "br" {
		out.WriteString("</" + tag + ">")
	}
}

// wikiRules apply in order, to text that is already escaped. A quotation or a block of code
// that is never closed runs to the end.
var wikiRules = []struct {
	pattern *regexp.Regexp
	becomes string
}{
	{regexp.MustCompile(`(?s)\{(?:code|noformat)(?::[^}]*)?\}(.*?)(?:\{(?:code|noformat)\}|$)`), "<pre>$1</pre>"},
	{regexp.MustCompile(`(?s)\{quote\}(.*?)(?:\{quote\}|$)`), "<blockquote>$1</blockquote>"},
	{regexp.MustCompile(`(?m)^ *bq\. (.*)`), "<blockquote>$1</blockquote>"},
	{regexp.MustCompile(`(?m)^ *h[1-6]\. (.*)`), "<h2>$1</h2>"},
	{regexp.MustCompile(`(?m)^ *[*#-]+ (.*)`), "<li>$1</li>"},
	{regexp.MustCompile(`\{(?:color|panel|anchor)(?::[^}]*)?\}|![^\s!]+\.\w+(?:\|[^!\n]*)?!`), ""},
	{regexp.MustCompile(`\[~(?:accountid:)?([^\]\n]+)\]`), "@$1"},
	{regexp.MustCompile(`\[([^\]|\n]+)\|[^\]\n]+\]|\[((?:https?|mailto):[^\]\n]+)\]|\{\{([^}\n]+)\}\}`), "$1$2$3"},
	{regexp.MustCompile(`(?m)(^|\s)-[^\s-](?:[^-\n]*[^\s-])?-($|[\s.,])`), "$1$2"},
	{regexp.MustCompile(`(?m)(^|[\s(>])(?:\*([^\s*][^*\n]*)\*\B|_([^\s_][^_\n]*)_\b|\+([^\s+][^+\n]*)\+\B)`), "$1$2$3$4"},
}

var (
	wikiTable = regexp.MustCompile(`(?m)(?:^\|.*\n?)+`)
	wikiCells = strings.NewReplacer("||\n", "<tr>", "|\n", "<tr>", "\n", "<tr>", "||", "<th>", "|", "<td>")
	wikiLines = strings.NewReplacer("\n\n", "<p>", "\n", "<br>", `\\`, "<br>")
)

func wikiToHTML(wiki string) string {
	text := html.EscapeString(strings.ReplaceAll(wiki, "\r\n", "\n"))
	for _, rule := range wikiRules {
		text = rule.pattern.ReplaceAllString(text, rule.becomes)
	}
	return wikiLines.Replace(wikiTable.ReplaceAllStringFunc(text, func(rows string) string {
		return "<table><tr>" + wikiCells.Replace(strings.TrimSuffix(rows, "\n")+"\n") + "</table>"
	}))
}
