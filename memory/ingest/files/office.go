package files

import (
	"archive/zip"
	"encoding/xml"
	"errors"
	"io"
	"io/fs"
	"slices"
	"strings"

	"golang.org/x/net/html/charset"

	"stale/memory"
)

const maxExpanded = 200 << 20

// openOffice refuses an archive that expands too far. The sizes that it declares can be believed,
// because archive/zip fails on a part that outgrows its own.
func openOffice(kind kind, data []byte) (*zip.Reader, error) {
	archive, err := OpenArchive(data)
	if memory.TooLarge.Is(err) {
		return nil, err
	} else if err != nil {
		return nil, damaged(kind)
	}
	var all, markup uint64
	for _, part := range archive.File {
		size := min(part.UncompressedSize64, maxExpanded+1)
		all += size
		if isMarkup(part.Name) {
			markup += size
		}
	}
	if all > maxExpanded || markup > maxMarkup {
		return nil, tooLarge("The file expands to more than 32 MB of markup, or 200 MB in all.")
	}
	var held, streamed markupCount
	for _, part := range archive.File {
		if kind == kindWorkbook && strings.HasPrefix(part.Name, "xl/worksheets/") && strings.HasSuffix(part.Name, ".xml") {
			streamed.add(part)
		} else if isMarkup(part.Name) {
			held.add(part)
		}
	}
	if held.elements > maxElements || max(held.widest, streamed.widest) > maxAttributes {
		return nil, tooIntricate()
	}
	return archive, nil
}

func isMarkup(name string) bool {
	return !strings.Contains(name, "/media/") && !strings.Contains(name, "/embeddings/") &&
		!strings.Contains(name, "/fonts/")
}

func newXMLDecoder(part io.Reader) *xml.Decoder {
	decoder := xml.NewDecoder(part)
	decoder.CharsetReader = charset.NewReaderLabel
	return decoder
}

// element is any XML element. Names are compared without their namespaces, which differ between
// the strict and the transitional form of a file.
type element struct {
	XMLName    xml.Name
	Attributes []xml.Attr `xml:",any,attr"`
	Children   []*element `xml:",any"`
	Text       string     `xml:",chardata"`
}

// readPart gives an empty element for a part that is not there, or that the limits on markup did not cover.
func readPart(archive *zip.Reader, name string) (*element, error) {
	root := new(element)
	part, err := archive.Open(name)
	if errors.Is(err, fs.ErrNotExist) || !isMarkup(name) {
		return root, nil
	} else if err != nil {
		return nil, err
	}
	defer part.Close()
	if err := newXMLDecoder(part).Decode(root); err != nil {
		return nil, err
	}
	_, err = io.Copy(io.Discard, part) // The checksum is compared at the end.
	return root, err
}

// find follows a path of names, and gives nil where it breaks off.
func (e *element) find(path ...string) *element {
	for _, name := range path {
		if e == nil {
			return nil
		}
		at := slices.IndexFunc(e.Children, func(child *element) bool { return child.XMLName.Local == name })
		if at < 0 {
			return nil
		}
		e = e.Children[at]
	}
	return e
}

func (e *element) attribute(name string) string {
	if e == nil {
		return ""
	}
	return xmlAttribute(e.Attributes, name)
}

func xmlAttribute(attributes []xml.Attr, name string) string {
	for _, attribute := range attributes {
		if attribute.Name.Local == name {
			return attribute.Value
		}
	}
	return ""
}

// on reads a switch, which is on by being there unless its value says otherwise.
func (e *element) on() bool {
	value := e.attribute("val")
	return e != nil && value != "0" && value != "false" && value != "off"
}
