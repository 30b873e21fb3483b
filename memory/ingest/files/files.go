// Package files turns a file into plain text from which statements can be taken. Headings start
// with "#", quotations with ">", code is fenced, and each table cell becomes a sentence.
package files

import (
	"context"
	"errors"
	"strings"
	"time"

	"stale/memory"
)

const (
	MaxFile = 100 << 20
	MaxText = 1 << 20

	// maxMarkup bounds the HTML, XML or CSV that is parsed to get at the text.
	maxMarkup = 32 << 20
	// parseTime bounds the work on a file, apart from the wait for Tesseract or a model.
	parseTime = 2 * time.Minute
)

// Document is what a file says. Author, URL, ExternalID and SentAt are set only by mail. They
// are whatever the sender typed, so they are no grounds for trust.
type Document struct {
	Text, Author, URL, ExternalID string
	SentAt                        time.Time
	// HasVersions is false for a mail, a picture or a recording, whose name says nothing of which one it is.
	HasVersions bool
	// Attachments are the files inside a mail, for the caller to Read in turn.
	Attachments []Attachment
}

type Attachment struct {
	Name string
	Data []byte
}

// SetupError says what must be set up before a file can be read. The file itself may be fine.
type SetupError struct{ Message string }

func (e *SetupError) Error() string { return e.Message }

// Vision writes out, as Markdown, the text in a PNG, JPEG, GIF or WebP picture.
type Vision interface {
	ReadImage(ctx context.Context, mediaType string, data []byte) (string, error)
}

// Transcriber writes out what is said in a recording. The extension has its dot.
type Transcriber interface {
	Transcribe(ctx context.Context, extension string, data []byte) (string, error)
}

// Reader is ready to use as its zero value, which reads pictures with Tesseract if that is installed.
type Reader struct {
	Vision      Vision
	Transcriber Transcriber
	// Languages are Tesseract's, such as "eng+deu". The default is English.
	Languages string
}

// Read fails with a *memory.Error (Invalid or TooLarge) when the file is at fault, with a
// *SetupError when the installation is, and otherwise with the error of ctx, Vision, Transcriber or package confine.
func (r Reader) Read(ctx context.Context, name string, data []byte) (Document, error) {
	switch {
	case len(data) > MaxFile:
		return Document{}, tooLarge("The file is larger than 100 MB.")
	case len(data) == 0:
		return Document{}, invalid("The file is empty. Check that it was saved, and send it again.")
	}
	if needsChild(name, data) {
		last, err := r.inChild(ctx, order{Name: name}, data)
		return last.Document, err
	}
	var document Document
	var out outline
	if err := r.read(ctx, name, data, &out, &document); err != nil {
		return Document{}, err
	}
	text, err := out.text()
	if err != nil {
		return Document{}, err
	}
	if text == "" && len(document.Attachments) == 0 {
		return Document{}, invalid("No text was found in the file. Check that it is the right one.")
	}
	document.Text = text
	return document, nil
}

func (r Reader) read(ctx context.Context, name string, data []byte, out *outline, document *Document) (err error) {
	kind, detail, err := identify(name, data)
	if err != nil {
		return err
	}
	document.HasVersions = kind != kindMail && kind != kindOutlook && kind != kindPicture && kind != kindRecording
	defer func() {
		// Parsers of binary formats meet input that their authors did not foresee.
		if recover() != nil {
			err = damaged(kind)
		}
		if ctx.Err() != nil {
			err = ctx.Err()
		} else if errors.Is(err, errTooSlow) {
			err = tooSlow()
		}
	}()
	parsing, cancel := context.WithTimeoutCause(ctx, parseTime, errTooSlow)
	defer cancel()
	switch kind {
	case kindPDF:
		return r.readPDF(ctx, parsing, data, out)
	case kindPicture:
		return r.readPicture(ctx, detail, data, out)
	case kindRecording:
		return r.readRecording(ctx, detail, data, out)
	case kindWord:
		return readWord(data, out)
	case kindWorkbook:
		return readWorkbook(parsing, data, out)
	case kindSlides:
		return readSlides(data, out)
	case kindOutlook:
		return readOutlook(parsing, data, out, document)
	case kindMail:
		return readMail(parsing, data, out, document)
	default:
		return readText(parsing, kind, data, out)
	}
}

func readText(ctx context.Context, kind kind, data []byte, out *outline) error {
	text, err := decode(data)
	if err != nil {
		return err
	}
	switch kind {
	case kindHTML:
		return readHTML(ctx, text, out)
	case kindMarkdown:
		return readMarkdown(ctx, text, out)
	case kindCSV:
		return readCSV(text, out)
	default:
		return readPlain(text, out)
	}
}

var errTooSlow = errors.New("reading took too long")

func invalid(format string, args ...any) error { return memory.Errorf(memory.Invalid, format, args...) }

func tooLarge(format string, args ...any) error {
	return memory.Errorf(memory.TooLarge, format+" Split it, and send the parts.", args...)
}

func tooSlow() error { return tooLarge("The file is too intricate to read in two minutes.") }

func tooMuchText() error { return tooLarge("The file comes to more than 1 MB of text.") }

func damaged(kind kind) error {
	return invalid(
		"The file is damaged or cut short, and cannot be read as %s. Save it again, and send the new copy.", kind,
	)
}

// squeeze leaves one space between words, and none at the ends.
func squeeze(text string) string { return strings.Join(strings.Fields(text), " ") }
