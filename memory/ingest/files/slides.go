package files

import (
	"path"
	"slices"
	"strings"
)

// readSlides reads a presentation's slides in order. It leaves out hidden slides and the speaker's notes.
func readSlides(data []byte, out *outline) error {
	archive, err := openOffice(kindSlides, data)
	if err != nil {
		return err
	}
	links, err := readPart(archive, "ppt/_rels/presentation.xml.rels")
	if err != nil {
		return damaged(kindSlides)
	}
	parts := map[string]string{}
	for _, link := range links.Children {
		parts[link.attribute("Id")] = path.Join("ppt", strings.TrimPrefix(link.attribute("Target"), "/ppt/"))
	}
	presentation, err := readPart(archive, "ppt/presentation.xml")
	if err != nil || presentation.find("sldIdLst") == nil {
		return damaged(kindSlides)
	}
	for _, listed := range presentation.find("sldIdLst").Children {
		// A slide has a number and a link, and both are called id.
		for _, id := range listed.Attributes {
			name := parts[id.Value]
			if name == "" || out.full() {
				continue
			}
			delete(parts, id.Value)
			slide, err := readPart(archive, name)
			if err != nil || slide.find("cSld") == nil {
				return damaged(kindSlides)
			}
			if !isOff(slide.attribute("show")) {
				writeSlide(slide.find("cSld"), out)
			}
		}
	}
	return nil
}

func isOff(value string) bool { return value == "0" || value == "false" }

func writeSlide(slide *element, out *outline) {
	var shapes []*element
	each(slide, func(shape *element) { shapes = append(shapes, shape) }, "sp", "tbl")
	isTitle := func(shape *element) bool {
		return strings.HasSuffix(strings.ToLower(shape.find("nvSpPr", "nvPr", "ph").attribute("type")), "title")
	}
	if at := slices.IndexFunc(shapes, isTitle); at >= 0 {
		out.heading(strings.Join(slideLines(shapes[at]), " "))
		shapes = slices.Delete(shapes, at, at+1)
	}
	for _, shape := range shapes {
		hidden := shape.find("nvSpPr", "cNvPr").attribute("hidden")
		switch {
		case shape.XMLName.Local == "tbl":
			writeSlideTable(shape, out)
		case hidden == "" || isOff(hidden):
			for _, line := range slideLines(shape) {
				out.paragraph(line)
			}
		}
	}
}

func writeSlideTable(tbl *element, out *outline) {
	grid := table{headed: true}
	each(tbl, func(tr *element) {
		var row []string
		each(tr, func(tc *element) { row = append(row, strings.Join(slideLines(tc), " ")) }, "tc")
		grid.rows = append(grid.rows, row)
	}, "tr")
	if !grid.write(out) {
		writeLines(grid.rows, out)
	}
}

// slideLines returns the paragraphs of a shape or a cell, without what is struck out.
func slideLines(shape *element) (lines []string) {
	each(shape, func(p *element) {
		var line strings.Builder
		each(p, func(run *element) {
			strike := run.find("rPr").attribute("strike")
			if text := run.find("t"); text == nil {
				line.WriteString(" ")
			} else if strike == "" || strike == "noStrike" {
				line.WriteString(text.Text)
			}
		}, "r", "fld", "br")
		lines = append(lines, line.String())
	}, "p")
	return lines
}
