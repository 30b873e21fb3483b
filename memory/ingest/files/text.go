package files

import (
	"bytes"
	"context"
	"strings"
	"unicode/utf8"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"
	"golang.org/x/net/html/charset"
)

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\ufeff", "")

// decode reads bytes as a browser would, and ends each line with LF.
func decode(data []byte) (string, error) {
	if len(data) > maxMarkup {
		return "", tooLarge("The file holds more than 32 MB of text and markup.")
	}
	// The library judges by the first 1,024 bytes alone, which are often plain ASCII.
	declared := ""
	if utf8.Valid(data) {
		declared = "text/plain; charset=utf-8"
	}
	encoding, _, _ := charset.DetermineEncoding(data, declared)
	text, err := encoding.NewDecoder().Bytes(data)
	if text = bytes.TrimRight(text, "\x00\x1a"); err != nil || bytes.IndexByte(text, 0) >= 0 || !utf8.Valid(text) {
		return "", invalid("The file is not text, or its encoding is mixed or not marked. Save it as UTF-8.")
	}
	return lineEnds.Replace(string(text)), nil
}

func readPlain(text string, out *outline) error {
	if tabbed(text) {
		return readCSV(text, out)
	}
	out.verbatim(text)
	return nil
}

// tabbed reports whether text is a sheet, which Excel's "Unicode Text" saves under the name .txt.
func tabbed(text string) bool {
	rows, tabs := 0, 0
	for line := range strings.Lines(text) {
		if strings.TrimSpace(line) == "" {
			continue
		}
		count := strings.Count(line, "\t")
		if count == 0 || rows > 0 && count != tabs || rows == 0 && (line[0] == '\t' || !headerLike(strings.Split(strings.TrimSpace(line), "\t"))) {
			return false
		}
		rows, tabs = rows+1, count
	}
	return rows > 1
}

// Raw HTML is let through so that what it hides is dropped like any other hidden text.
var markdown = goldmark.New(
	goldmark.WithExtensions(extension.Table, extension.Strikethrough),
	goldmark.WithRendererOptions(html.WithUnsafe()),
)

func readMarkdown(ctx context.Context, text string, out *outline) error {
	if len(text) > MaxText {
		return tooMuchText()
	}
	if rest, ok := strings.CutPrefix(text, "---\n"); ok {
		if matter, body, closed := strings.Cut(rest, "\n---\n"); closed && !strings.Contains(matter, "\n\n") {
			out.code(matter)
			text = body
		}
	}
	var page strings.Builder
	if markdown.Convert([]byte(text), &page) != nil {
		return damaged(kindMarkdown)
	}
	return readHTML(ctx, page.String(), out)
}
