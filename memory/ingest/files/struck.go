package files

import (
	"archive/zip"
	"cmp"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
)

// struckOut stands in a cell whose text is all struck out. An empty cell could be taken to repeat the one above.
const struckOut = "—"

// strikes knows what a workbook strikes out.
type strikes struct {
	// styles holds the numbers of the cell styles that do, and texts what is left of the shared texts that do in part.
	styles map[string]bool
	texts  map[string]string
}

func readStrikes(archive *zip.Reader) (strikes, error) {
	s := strikes{styles: map[string]bool{}, texts: map[string]string{}}
	styles, err := readPart(archive, "xl/styles.xml")
	if err != nil {
		return s, damaged(kindWorkbook)
	}
	fonts := map[string]bool{}
	for i, font := range cmp.Or(styles.find("fonts"), new(element)).Children {
		fonts[strconv.Itoa(i)] = font.find("strike").on()
	}
	for i, style := range cmp.Or(styles.find("cellXfs"), new(element)).Children {
		s.styles[strconv.Itoa(i)] = fonts[style.attribute("fontId")]
	}
	texts, err := readPart(archive, "xl/sharedStrings.xml")
	if err != nil {
		return s, damaged(kindWorkbook)
	}
	for i, text := range texts.Children {
		var left strings.Builder
		struck := false
		each(text, func(run *element) {
			if run.find("rPr", "strike").on() {
				struck = true
			} else if words := run.find("t"); words != nil {
				left.WriteString(words.Text)
			}
		}, "r")
		if struck {
			s.texts[strconv.Itoa(i)] = cmp.Or(strings.TrimSpace(left.String()), struckOut)
		}
	}
	return s, nil
}

// left returns what is left of a cell with a style and a type, if any of it is struck out.
func (s strikes) left(style, cellType, value string) (text string, struck bool) {
	if text, partly := s.texts[value]; partly && cellType == "s" {
		return text, true
	}
	return struckOut, s.styles[style]
}

// strikeOut puts in each cell, by its name, what is left of it.
func strikeOut(rows [][]string, left map[string]string) {
	for name, text := range left {
		column, row, err := excelize.CellNameToCoordinates(name)
		if err == nil && row <= len(rows) && column <= len(rows[row-1]) {
			rows[row-1][column-1] = text
		}
	}
}
