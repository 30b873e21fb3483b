package files

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/xml"
	"errors"
	"io"
	"path"
	"regexp"
	"strings"

	"github.com/xuri/excelize/v2"
)

func readWorkbook(ctx context.Context, data []byte, out *outline) error {
	reader := workbookReader{restyle: showDatesPlainly, maxText: 2 * MaxText, overText: tooMuchText(), obeysStrikes: true}
	return reader.eachSheet(ctx, data, func(name string, rows [][]string) error {
		out.title = squeeze(name)
		if !(table{rows: rows, headed: true}).write(out) {
			return noHeader("The sheet “" + name + "”")
		}
		return nil
	})
}

// eachSheet passes over the hidden ones.
func (w *workbookReader) eachSheet(
	ctx context.Context, data []byte, use func(name string, rows [][]string) error,
) error {
	archive, err := openOffice(kindWorkbook, data)
	if err != nil {
		return err
	}
	links, err := readPart(archive, "xl/_rels/workbook.xml.rels")
	if err != nil {
		return damaged(kindWorkbook)
	}
	parts := map[string]string{}
	for _, link := range links.Children {
		if target := link.attribute("Target"); strings.HasSuffix(link.attribute("Type"), "/worksheet") {
			parts[link.attribute("Id")] = path.Join("xl", strings.TrimPrefix(target, "/xl/"))
		}
	}
	book, err := excelize.OpenReader(bytes.NewReader(data), excelize.Options{
		UnzipSizeLimit: maxExpanded, UnzipXMLSizeLimit: maxExpanded, ShortDatePattern: isoDate,
	})
	if err != nil {
		return damaged(kindWorkbook)
	}
	defer book.Close()
	w.restyle(book)

	if w.obeysStrikes {
		if w.strikes, err = readStrikes(archive); err != nil {
			return err
		}
	}
	w.book = book
	w.archive = archive
	for _, sheet := range book.WorkBook.Sheets.Sheet {
		if parts[sheet.ID] == "" || sheet.State == "hidden" || sheet.State == "veryHidden" {
			continue
		}
		rows, err := w.read(ctx, sheet.Name, parts[sheet.ID])
		if err != nil {
			return err
		}
		if err := use(sheet.Name, rows); err != nil {
			return err
		}
	}
	return nil
}

const isoDate = "yyyy-mm-dd"

var formatLiteral = regexp.MustCompile(`"[^"]*"|\[[^\]]*\]|\\.`)

// showDatesPlainly replaces the workbook's date formats, since 01/02/27 is two different days.
func showDatesPlainly(book *excelize.File) { replaceDateFormats(book, isoDate+" hh:mm") }

func replaceDateFormats(book *excelize.File, withTime string) {
	if book.Styles.NumFmts == nil {
		return
	}
	for _, format := range book.Styles.NumFmts.NumFmt {
		switch code := strings.ToLower(formatLiteral.ReplaceAllString(format.FormatCode, "")); {
		case !strings.Contains(code, "d") || !strings.Contains(code, "m"):
		case strings.Contains(code, "h"):
			format.FormatCode = withTime
		default:
			format.FormatCode = isoDate
		}
	}
}

type workbookReader struct {
	// restyle sets how cells are shown, before any is read.
	restyle func(*excelize.File)
	// overText refuses a sheet with more than maxText bytes.
	maxText  int
	overText error
	// obeysStrikes leaves out what is struck out.
	obeysStrikes bool

	strikes strikes
	// struck holds what is left of the current sheet's cells that have a strike, by their names.
	struck  map[string]string
	book    *excelize.File
	archive *zip.Reader
	cells   int
}

func (w *workbookReader) read(ctx context.Context, name, part string) ([][]string, error) {
	w.struck = map[string]string{}
	merges, err := w.scan(name, part)
	if err != nil {
		return nil, err
	}
	stream, err := w.book.Rows(name)
	if err != nil {
		return nil, damaged(kindWorkbook)
	}
	defer stream.Close()
	var rows [][]string
	size := 0
	for stream.Next() {
		row, err := stream.Columns()
		if err != nil {
			return nil, damaged(kindWorkbook)
		}
		for _, cell := range row {
			size += len(cell)
		}
		w.cells += len(row) + 1
		switch {
		case ctx.Err() != nil:
			return nil, context.Cause(ctx)
		case w.cells > maxCells:
			return nil, tooManyCells(maxCells)
		case size > w.maxText:
			return nil, w.overText
		}
		rows = append(rows, row)
	}
	if stream.Error() != nil {
		return nil, damaged(kindWorkbook)
	}
	strikeOut(rows, w.struck)
	return rows, w.fillDown(rows, merges)
}

// scan returns a sheet's merged ranges, and finds what the library's stream passes over in
// silence: broken XML, and formulas that were saved without their results.
func (w *workbookReader) scan(name, part string) (merges []string, err error) {
	file, err := w.archive.Open(part)
	if err != nil || !isMarkup(part) {
		return nil, damaged(kindWorkbook)
	}
	defer file.Close()
	var cell []xml.Attr
	var inside string
	var formula, result bool
	for decoder, depth := newXMLDecoder(file), 0; ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return merges, nil
		} else if err != nil {
			return nil, damaged(kindWorkbook)
		}
		switch token := token.(type) {
		case xml.StartElement:
			depth++
			if depth > maxXMLDepth {
				return nil, tooIntricate()
			}
			inside = token.Name.Local
			switch inside {
			case "c":
				cell = token.Copy().Attr
				formula = false
				result = false
			case "f":
				formula = true
			case "mergeCell":
				merges = append(merges, xmlAttribute(token.Attr, "ref"))
			}
		case xml.CharData:
			result = result || inside == "v"
			if inside == "v" || inside == "t" {
				if left, struck := w.strikes.left(xmlAttribute(cell, "s"), xmlAttribute(cell, "t"), string(token)); struck {
					w.struck[xmlAttribute(cell, "r")] = left
				}
			}
		case xml.EndElement:
			depth--
			inside = ""
			if token.Name.Local == "c" && formula && !result && xmlAttribute(cell, "t") != "str" {
				return nil, invalid(
					"Cell %.10s of the sheet “%s” has a formula but no result. Open the workbook in a spreadsheet program, and save it again.",
					xmlAttribute(cell, "r"),
					name,
				)
			}
		}
	}
}

// fillDown gives each row the value of a cell that is merged across several.
func (w *workbookReader) fillDown(rows [][]string, merges []string) error {
	for _, merge := range merges {
		from, to, _ := strings.Cut(merge, ":")
		column, top, errFrom := excelize.CellNameToCoordinates(from)
		_, bottom, errTo := excelize.CellNameToCoordinates(to)
		if errFrom != nil || errTo != nil || top > len(rows) {
			continue
		}
		for i := top; i < min(bottom, len(rows)); i++ {
			w.cells += 1 + max(0, column-len(rows[i]))
			if w.cells > maxCells {
				return tooManyCells(maxCells)
			}
			if len(rows[i]) > 0 {
				rows[i] = append(rows[i], make([]string, max(0, column-len(rows[i])))...)
				rows[i][column-1] = cellAt(rows[top-1], column-1)
			}
		}
	}
	return nil
}
