package files

import (
	"archive/zip"
	"bytes"
	"io"
)

const (
	maxArchiveEntries = 250_000
	// maxElements bounds the XML that is held as a tree, where "<p/>" grows forty times.
	maxElements = 2_000_000
	// maxAttributes and maxXMLDepth bound what a decoder holds of XML that is only streamed.
	maxAttributes = 100_000
	maxXMLDepth   = 10_000
)

// OpenArchive fails with a *memory.Error if the archive lists too many files, which it learns before
// the list is built, and with the zip package's error if it is no archive.
func OpenArchive(data []byte) (*zip.Reader, error) {
	const entrySignature = "PK\x01\x02"
	if bytes.Count(data, []byte(entrySignature)) > maxArchiveEntries {
		return nil, tooLarge("The archive holds more than 250,000 files.")
	}
	return zip.NewReader(bytes.NewReader(data), int64(len(data)))
}

// markupCount errs on the high side, since it takes any "=" for an attribute.
type markupCount struct {
	// elements includes their attributes, and widest is the most attributes that one has.
	elements, widest int

	attributes int
	opened     bool
}

func (c *markupCount) Write(markup []byte) (int, error) {
	for _, b := range markup {
		if c.opened && b != '/' {
			c.elements++
			c.attributes = 0
		} else if b == '=' {
			c.elements++
			c.attributes++
			c.widest = max(c.widest, c.attributes)
		}
		c.opened = b == '<'
	}
	return len(markup), nil
}

// add leaves a damaged part for its reader to report.
func (c *markupCount) add(part *zip.File) {
	if markup, err := part.Open(); err == nil {
		_, _ = io.Copy(c, markup) //nolint:gosec // Its size has been checked.
		_ = markup.Close()
	}
}

func tooIntricate() error {
	return tooLarge(
		"The file's markup has more than 2,000,000 elements and attributes, 100,000 attributes on one element, or 10,000 levels.",
	)
}
