package connect

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"stale/memory"
	"stale/memory/ingest/files"
)

// These are the parts of a struck span. A link may hold tildes of its own.
const (
	bracketed   = `<[^<>\s][^<>\n]*>`
	struckFirst = `(?:` + bracketed + `|[^\s~])`
	struckInner = `(?:` + bracketed + `|[^~\n])`
	// A tilde after a dash or a bracket means "about", as in ~$5-~$10.
	struckLast = `(?:` + bracketed + `|[^\s~(/–-])`
)

// struckOrLiteral matches code and links too, so that a tilde within them starts nothing.
var struckOrLiteral = regexp.MustCompile("(?s:```.*?```)|`[^`\\n]+`|" + bracketed +
	`|\B~~?(?:` + struckFirst + struckInner + `*)?` + struckLast + `~~?\B ?`)

// WithoutStruck removes what Slack and GitHub show struck out, since it is no longer being said.
func WithoutStruck(markup string) string {
	return struckOrLiteral.ReplaceAllStringFunc(markup, func(match string) string {
		if strings.HasPrefix(match, "~") {
			return ""
		}
		return match
	})
}

// ReadHTML returns the words of some HTML, with each cell of a table as a sentence.
func ReadHTML(ctx context.Context, html string) (string, error) {
	page := `<!doctype html><meta charset="utf-8"><body>` + html
	document, err := files.Reader{}.Read(ctx, "message.html", []byte(page))
	if memory.Invalid.Is(err) {
		// That only means that there are no words in it.
		return "", nil
	}
	return document.Text, err
}

// AddHTML adds a message whose text is given as HTML, which is how a service's own rich text
// gets the same reading of tables, code and quotations as a file does.
func (b *Batch) AddHTML(ctx context.Context, session *Session, message Message, html string) error {
	text, err := ReadHTML(ctx, html)
	switch {
	case memory.TooLarge.Is(err):
		b.Skipped = append(b.Skipped, fmt.Sprintf("%s was left out. %v", message.URL, err))
		return nil
	case err != nil:
		return err
	}
	var own, quoted strings.Builder
	fenced := false
	for line := range strings.Lines(text) {
		fenced = fenced != strings.HasPrefix(line, "```")
		if !fenced && strings.HasPrefix(line, ">") {
			quoted.WriteString(strings.TrimLeft(line, "> "))
		} else {
			own.WriteString(line)
		}
	}
	message.Text = own.String()
	return b.AddWithParts(ctx, session, message, Quotes(message.Author, quoted.String()))
}
