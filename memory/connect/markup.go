package connect

import (
	"context"
	"fmt"
	"strings"

	"stale/memory"
	"stale/memory/ingest/files"
)

// AddHTML adds a message whose text is given as HTML, which is how a service's own rich text
// gets the same reading of tables, code and quotations as a file does.
func (b *Batch) AddHTML(ctx context.Context, session *Session, message Message, html string) error {
	document, err := files.Reader{}.Read(ctx, "message.html", []byte(`<!doctype html><meta charset="utf-8"><body>`+html))
	switch {
	case memory.TooLarge.Is(err):
		b.Skipped = append(b.Skipped, fmt.Sprintf("%s was left out. %v", message.URL, err))
		return nil
	case err != nil && !memory.Invalid.Is(err):
		// Invalid only means that there are no words in it.
		return err
	}
	var own, quoted strings.Builder
	fenced := false
	for line := range strings.Lines(document.Text) {
		if fenced = fenced != strings.HasPrefix(line, "```"); !fenced && strings.HasPrefix(line, ">") {
			quoted.WriteString(strings.TrimLeft(line, "> "))
		} else {
			own.WriteString(line)
		}
	}
	message.Text = own.String()
	return b.AddWithParts(ctx, session, message, Quotes(message.Author, quoted.String()))
}
