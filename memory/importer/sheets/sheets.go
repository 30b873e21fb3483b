// Package sheets reads CSV and XLSX files, as spreadsheets save them, into the rows that the importer takes.
//
// Each sheet becomes a Table. Its kind and the source of each field are chosen by a person, or remembered from the last
// import, or guessed, in that order.
package sheets

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"stale/memory"
	"stale/memory/calendar"
	"stale/memory/importer"
	"stale/memory/ingest/files"
	"stale/memory/lists"
	"stale/memory/recall/policy"
)

// Request is files to import, and how to read them.
type Request struct {
	Choices
	importer.Options

	Files  []importer.UploadedFile `json:"-"`
	DryRun bool                    `json:"dry_run,omitzero" jsonschema:"Report what would happen, and store nothing."`
	// FreeFiles has Import empty the files once it has read them, so that they take no memory while their rows do.
	FreeFiles bool `json:"-"`
}

type ImportReport struct {
	importer.Imported

	// Notes says what was assumed or left out in reading the files.
	Notes []string `json:"notes"`
}

// Reading is what was made of the files.
type Reading struct {
	Tables []*Table

	rows importer.Import
	// cells and textBytes count what has been read, against the limits.
	cells, textBytes int
	commaCodes       map[string]bool
	madeCodes        map[string]int
	implied          map[importer.ThingRow]bool
}

// Import reads the files and imports their rows. The reading comes back beside a refusal too, to show what went wrong.
func Import(
	ctx context.Context, service *importer.Service, caller memory.Caller, in Request,
) (*ImportReport, *Reading, error) {
	background, err := service.Background(ctx, caller)
	if err != nil {
		return nil, &Reading{}, err
	}
	done, err := service.Queue(ctx, in.Files)
	if err != nil {
		return nil, &Reading{}, err
	}
	defer done()
	reading, err := Read(ctx, in.Files, in.Choices, background)
	if err != nil {
		return nil, reading, err
	}
	if in.FreeFiles {
		clear(in.Files)
	}
	rows := reading.TakeRows()
	rows.DryRun = in.DryRun
	rows.Options = in.Options
	imported, err := service.Import(ctx, caller, rows)
	if err != nil {
		return nil, reading, err
	}
	report := &ImportReport{Imported: *imported, Notes: reading.notes()}
	var mappings []importer.Mapping
	for _, t := range reading.Tables {
		report.Warnings = append(report.Warnings, t.warnings()...)
		if !t.fixedKind && t.Header != 0 && !in.DryRun {
			mappings = append(mappings, t.toRemember())
		}
	}
	if service.Remember(ctx, caller, mappings) != nil {
		report.Notes = append(report.Notes, "The rows are stored, but how the sheets were read could not be remembered.")
	}
	return report, reading, nil
}

// Read refuses what keeps a whole sheet from being read. Errors in single rows are left for the import to report.
func Read(
	ctx context.Context, uploads []importer.UploadedFile, choices Choices, background *importer.Background,
) (*Reading, error) {
	r := &Reading{madeCodes: map[string]int{}, implied: map[importer.ThingRow]bool{}}
	if err := cmp.Or(importer.CheckUpload(uploads), memory.CheckFields(choices)); err != nil {
		return r, err
	}
	for _, upload := range uploads {
		if err := r.open(ctx, upload, choices, background.Packs); err != nil {
			return r, err
		}
	}
	zone, badZone := memory.FindZone("time_zone", cmp.Or(strings.TrimSpace(choices.TimeZone), background.TimeZone))
	var faults importer.RowErrors
	var dateQuestion error
	for _, t := range r.Tables {
		if t.Fault == nil {
			t.refuse(t.understand(choices, background))
		}
		if t.Fault != nil {
			faults.Add(t.place(0), t.Fault)
		} else if t.Kind == memory.EvidenceFile {
			t.Dates = surveyDates(t, choices.dateOrderOf(t), cmp.Or(zone, time.UTC))
			dateQuestion = cmp.Or(dateQuestion, t.Dates.question(t.Label))
		}
	}
	guessUnlistedRecipients(r.Tables, choices, background.Packs)
	if err := cmp.Or(choices.check(r.Tables), badZone, faults.Refusal(importer.RowErrors{}), dateQuestion); err != nil {
		return r, err
	}
	r.findCommaCodes(background.CommaCodes)
	// The cells have been counted. From here on, it is the rows that are made of them.
	r.textBytes = 0
	for _, t := range r.Tables {
		if t.Kind == Skip {
			continue
		}
		if err := r.readRows(t); err != nil {
			return r, err
		}
	}
	return r, nil
}

func (c Choices) dateOrderOf(t *Table) calendar.Order {
	if order, _ := chosen(c.DateOrders, t.Label); slices.Contains(calendar.Orders, calendar.Order(order)) {
		return calendar.Order(order)
	}
	return c.DateOrder
}

func (t *Table) refuse(err error) {
	if err != nil {
		t.Fault = memory.AsError(err)
	}
}

// The limits on all the files together. A small workbook can hold a great many cells.
const (
	maxSheets = 50
	maxCells  = 24_000_000
)

// open adds a table for each sheet of a file, or for the one that a file of a fixed kind is to give.
func (r *Reading) open(ctx context.Context, upload importer.UploadedFile, choices Choices, packs policy.Packs) error {
	sheets, err := files.Sheets(ctx, upload.Data)
	if _, refused := errors.AsType[*memory.Error](err); err != nil && !refused {
		return err
	}
	sheets = slices.DeleteFunc(sheets, func(sheet files.Sheet) bool { return len(topRows(sheet)) == 0 })
	if err == nil && len(sheets) == 0 {
		err = memory.Errorf(memory.Invalid, "The file is empty. Check that it is the right one, and that it was saved.")
	}
	fileLabel := strings.TrimSuffix(upload.Name, path.Ext(upload.Name))
	switch {
	case upload.File != memory.AnyFile:
		t := &Table{Label: string(upload.File), FileName: upload.Name, Kind: upload.File, fixedKind: true}
		if err == nil {
			err = t.pickSheet(sheets, choices, packs)
		}
		t.refuse(err)
		return r.add(t)
	case err != nil:
		return r.add(&Table{Label: r.freeLabel(fileLabel), FileName: upload.Name, Fault: memory.AsError(err)})
	}
	for _, sheet := range sheets {
		label := fileLabel
		if len(sheets) > 1 {
			label = sheet.Name
		}
		if err := r.add(&Table{Label: r.freeLabel(label), FileName: upload.Name, sheet: sheet}); err != nil {
			return err
		}
	}
	return nil
}

func (r *Reading) add(t *Table) error {
	r.Tables = append(r.Tables, t)
	for _, row := range t.sheet.Rows {
		r.cells += len(row) + 1
		for _, cell := range row {
			r.textBytes += len(cell)
		}
	}
	if len(r.Tables) > maxSheets || r.cells > maxCells || r.textBytes > maxText {
		r.Tables = nil
		const format = "An import can have %d sheets, %s cells and %d MB of text in all. Import fewer at a time."
		return memory.Errorf(memory.TooLarge, format, maxSheets, humanize.Comma(maxCells), maxText>>20)
	}
	return nil
}

// freeLabel returns a label that no other table has, and that a choice can spell.
func (r *Reading) freeLabel(name string) string {
	name = cmp.Or(tidyCode(memory.Trim(strings.ReplaceAll(memory.Storable(name, maxHeading), "=", " "))), "sheet")
	label := name
	for number := 2; slices.Contains(r.Labels(), label); number++ {
		label = fmt.Sprintf("%s (%d)", name, number)
	}
	return label
}

func (r *Reading) Labels() []string {
	return lists.Map(r.Tables, func(t *Table) string { return t.Label })
}

// findCommaCodes adds the things in these sheets to the stored ones whose codes would otherwise be taken for lists.
func (r *Reading) findCommaCodes(stored map[string]bool) {
	r.commaCodes = map[string]bool{}
	maps.Copy(r.commaCodes, stored)
	for _, t := range r.Tables {
		if t.Kind != memory.ThingsFile {
			continue
		}
		values := newRowValues(t)
		for _, values.row = range t.sheet.Rows {
			if code := values.one("id"); strings.ContainsAny(code, ",;|") {
				r.commaCodes[strings.ToLower(tidyCode(code))] = true
			}
		}
	}
}

// TakeRows hands the rows over, so that they can be freed while the reading is still shown.
func (r *Reading) TakeRows() importer.Import {
	rows := r.rows
	*r = Reading{Tables: r.Tables}
	return rows
}

func (r *Reading) notes() (notes []string) {
	for _, t := range r.Tables {
		if t.Dates.Example != "" {
			notes = append(notes, "Dates such as "+t.Dates.Example+" are read "+strings.ToLower(t.Dates.Order.Words())+".")
		}
		if t.Dates.Zoneless {
			notes = append(notes, "Dates and times that name no zone are read in "+t.Dates.zone.String()+".")
		}
	}
	for _, t := range r.Tables {
		notes = append(notes, t.notes()...)
	}
	return lists.Distinct(notes)
}
