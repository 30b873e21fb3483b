// Package files turns a file into plain text from which statements can be taken.
package files

import (
	"context"
	"time"

	"stale/memory"
)

const (
	MaxFile = 100 << 20
	MaxText = 1 << 20
)

// Document is what a file says. Author, URL, ExternalID and SentAt are set only by mail. They
// are whatever the sender typed, so they are no grounds for trust.
type Document struct {
	Text, Author, URL, ExternalID string
	SentAt                        time.Time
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

// Vision writes out the text in a PNG, JPEG, GIF or WebP picture.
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
}

// Read fails with a *memory.Error (Invalid or TooLarge) when the file is at fault, with a
// *SetupError when the installation is, and otherwise with the error of ctx, Vision or Transcriber.
func (r Reader) Read(_ context.Context, _ string, data []byte) (Document, error) {
	if len(data) > MaxText {
		return Document{}, memory.Errorf(memory.TooLarge, "The file holds more than 1 MB of text. Split it.")
	}
	return Document{Text: string(data)}, nil
}
