package web

import (
	"cmp"
	"net/http"
	"slices"

	"github.com/labstack/echo/v4"

	"stale/handlers/page"
	"stale/handlers/request"
	"stale/memory"
	"stale/memory/importer"
	"stale/memory/importer/sheets"
	"stale/views/imports"
	"stale/views/parts"
	"stale/views/ui"
)

func (h *Handlers) importRoutes(g *echo.Group) {
	g.GET(imports.Page, func(c echo.Context) error { return h.showImportForm(c, importer.MayImport(request.Caller(c))) })
	g.GET(imports.Page+"/samples/:id", downloadSample)
	g.GET(imports.Page+"/:id", h.previewImport)
	g.POST(request.ImportPage, h.uploadImport)
	g.POST(request.ImportFilesPage, h.uploadImport)
	g.POST(imports.Page+"/:id", h.confirmImport)
	g.POST(imports.Page+"/:id/discard", h.discardImport)
}

// showImportForm shows err above the form, unless it is about the caller or the stores.
func (h *Handlers) showImportForm(c echo.Context, err error) error {
	refusal := page.Refusal(err)
	if err != nil && (refusal == nil || refusal.Code == memory.Forbidden) {
		return err
	}
	shell, err := h.Shell(c, "Import records", ui.SectionRecalls)
	if err != nil {
		return err
	}
	return page.Render(c, page.Status(refusal), imports.UploadPage(shell, refusal))
}

func downloadSample(c echo.Context) error {
	file := request.ID(c)
	data := sheets.Sample(memory.ImportFile(file))
	if data == nil {
		return echo.ErrNotFound
	}
	attach(c, file+".csv")
	return c.Blob(http.StatusOK, parts.CSVType, append([]byte(parts.ByteOrderMark), data...))
}

// uploadImport keeps the files, together with those of an earlier upload that they do not replace.
func (h *Handlers) uploadImport(c echo.Context) error {
	var in sheets.Request
	var earlier []importer.UploadedFile
	err := request.Import(c, &in)
	if err == nil && request.ID(c) != "" {
		earlier, err = call(c, h.memory.Importer.Uploaded, request.ID(c))
	}
	if err != nil {
		return h.showImportForm(c, err)
	}
	for _, kept := range earlier {
		if !slices.ContainsFunc(in.Files, func(file importer.UploadedFile) bool { return file.File == kept.File }) {
			in.Files = append(in.Files, kept)
		}
	}
	id, err := call(c, h.memory.Importer.KeepUpload, in.Files)
	if err != nil {
		return h.showImportForm(c, err)
	}
	return h.Redirect(c, imports.Path(workspace(c), id, in.Choices), ui.Flash{})
}

func (h *Handlers) previewImport(c echo.Context) error { return h.runImport(c, true) }

func (h *Handlers) confirmImport(c echo.Context) error { return h.runImport(c, false) }

func (h *Handlers) runImport(c echo.Context, dryRun bool) error {
	preview := imports.Preview{ID: request.ID(c)}
	files, err := call(c, h.memory.Importer.Uploaded, preview.ID)
	err = cmp.Or(err, request.Form(c, &preview.Choices))
	if err != nil {
		return h.showImportForm(c, err)
	}
	ctx := c.Request().Context()
	caller := request.Caller(c)
	preview.Report, preview.Reading, err = sheets.Import(
		ctx,
		h.memory.Importer,
		h.memory.Settings,
		caller,
		sheets.Request{Choices: preview.Choices, Files: files, DryRun: dryRun},
	)
	preview.Refusal = page.Refusal(err)
	if err != nil && preview.Refusal == nil {
		return err
	}
	if err == nil && !dryRun {
		// The import has succeeded whether or not this works, and files that are left behind expire.
		_ = h.memory.Importer.DiscardUpload(ctx, caller, preview.ID)
		return h.Redirect(
			c, workspace(c).Path(string(ui.SectionRecalls)),
			ui.Flash{Message: "Imported " + cmp.Or(preview.Report.Summary(), "nothing new") + "."},
		)
	}
	shell, err := h.Shell(c, "Check the import", ui.SectionRecalls)
	if err != nil {
		return err
	}
	// A live update needs only the sidebar, and must not read the files again.
	shell.RefreshURL = shell.Workspace.Path(imports.Page)
	status := http.StatusOK
	if !dryRun {
		status = page.Status(preview.Refusal)
	}
	return page.Render(c, status, imports.PreviewPage(shell, preview))
}

func (h *Handlers) discardImport(c echo.Context) error {
	if err := act(c, h.memory.Importer.DiscardUpload, request.ID(c)); err != nil {
		return err
	}
	return h.Redirect(
		c, workspace(c).Path(imports.Page),
		ui.Flash{Message: "The files are discarded. Nothing was imported.", Tone: ui.Info},
	)
}
