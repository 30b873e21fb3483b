// Package sheets reads an import's CSV and XLSX files, as spreadsheets save them, into the rows that memory takes.
package sheets

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"stale/memory"
	"stale/memory/importer"
	"stale/memory/settings"
)

// Request is files to import, and how to read them.
type Request struct {
	Choices

	Files  []importer.UploadedFile `json:"-"`
	DryRun bool                    `json:"dry_run,omitzero" jsonschema:"Report what would happen, and store nothing."`
}

type ImportReport struct {
	importer.Imported

	// Notes says what was assumed or left out in reading the files.
	Notes []string `json:"notes"`
}

// Reading is what was made of the files.
type Reading struct {
	Tables []*Table
	Dates  Dates

	rows importer.Import
}

// Import reads the files and imports their rows. The reading comes back beside a refusal too, to show what went wrong.
func Import(
	ctx context.Context, imports *importer.Service, workspaces *settings.Service, caller memory.Caller, in Request,
) (*ImportReport, *Reading, error) {
	if err := importer.MayImport(caller); err != nil {
		return nil, &Reading{}, err
	}
	current, err := workspaces.Get(ctx, caller, struct{}{})
	if err != nil {
		return nil, &Reading{}, err
	}
	in.TimeZone = cmp.Or(in.TimeZone, current.TimeZone)
	reading, err := Read(ctx, in.Files, in.Choices)
	if err != nil {
		return nil, reading, err
	}
	rows := reading.rows
	rows.DryRun = in.DryRun
	imported, err := imports.Import(ctx, caller, rows)
	if err != nil {
		return nil, reading, err
	}
	return &ImportReport{*imported, reading.notes()}, reading, nil
}

// Read refuses what keeps a whole file from being read. Errors in single rows are left for the import to report.
func Read(ctx context.Context, uploads []importer.UploadedFile, choices Choices) (*Reading, error) {
	r := &Reading{}
	if err := importer.CheckUpload(uploads); err != nil {
		return r, err
	}
	zone, badChoice := choices.check()
	var faults importer.RowErrors
	for _, file := range memory.ImportFiles {
		at := slices.IndexFunc(uploads, func(upload importer.UploadedFile) bool { return upload.File == file })
		if at < 0 {
			continue
		}
		table := &Table{File: file, Name: uploads[at].Name}
		r.Tables = append(r.Tables, table)
		err := table.open(ctx, uploads[at].Data, choices)
		if refusal, refused := errors.AsType[*memory.Error](err); refused {
			faults.Add(file, 0, refusal)
		} else if err != nil {
			return r, err
		} else if file == memory.EvidenceFile {
			r.Dates = surveyDates(table, choices.DateOrder, zone)
		}
	}
	if err := cmp.Or(badChoice, faults.Refusal(importer.RowErrors{}), r.Dates.question()); err != nil {
		return r, err
	}
	for _, table := range r.Tables {
		if err := r.readRows(table); err != nil {
			return r, err
		}
	}
	return r, nil
}

func (r *Reading) notes() (notes []string) {
	if r.Dates.Example != "" {
		notes = append(notes, "Dates such as "+r.Dates.Example+" are read "+strings.ToLower(r.Dates.Order.Words())+".")
	}
	if r.Dates.Zoneless {
		notes = append(notes, "Dates and times that name no zone are read in "+r.Dates.zone.String()+".")
	}
	for _, table := range r.Tables {
		notes = append(notes, table.notes()...)
	}
	return notes
}
