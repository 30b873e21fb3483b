package web

import (
	"cmp"
	"net/http"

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

const importsAtOnce = 10

func (h *Handlers) importRoutes(g *echo.Group) {
	g.GET(imports.Page, func(c echo.Context) error { return h.showImportForm(c, importer.MayImport(request.Caller(c))) })
	g.GET(imports.Page+"/samples/:id", downloadSample)
	g.GET(imports.Page+"/undo/:id", h.showUndoImport)
	g.POST(imports.Page+"/undo/:id", h.undoImport)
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
	past, err := call(c, h.memory.Importer.Imports, memory.Page{Limit: importsAtOnce, Cursor: c.QueryParam("cursor")})
	if err != nil {
		return err
	}
	shell.RefreshURL = parts.Address(shell.Workspace.Path(imports.Page), "cursor", c.QueryParam("cursor"))
	return page.Render(c, page.Status(refusal), imports.UploadPage(shell, past, c.Request().URL, refusal))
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
	id, err := call(c, h.memory.Importer.KeepUpload, importer.Replace(earlier, in.Files))
	if err != nil {
		return h.showImportForm(c, err)
	}
	return h.Redirect(c, imports.Path(workspace(c), id, in.Choices), ui.Flash{})
}

// readUpload returns the request for a kept upload, with the choices and options of the page's form.
func (h *Handlers) readUpload(c echo.Context) (in sheets.Request, err error) {
	in.FreeFiles = true
	in.Files, err = call(c, h.memory.Importer.Uploaded, request.ID(c))
	return in, cmp.Or(err, request.ImportChoices(c, &in.Choices), request.Form(c, &in.Options))
}

func (h *Handlers) previewImport(c echo.Context) error {
	in, err := h.readUpload(c)
	if err != nil {
		return h.showImportForm(c, err)
	}
	in.DryRun = true
	in.Options = importer.Options{Update: true}
	preview := imports.Preview{ID: request.ID(c), Choices: in.Choices}
	preview.Report, preview.Reading, err = sheets.Import(c.Request().Context(), h.memory.Importer, request.Caller(c), in)
	return h.showPreview(c, preview, err, func(*memory.Error) int { return http.StatusOK })
}

func (h *Handlers) confirmImport(c echo.Context) error {
	in, err := h.readUpload(c)
	if err != nil {
		return h.showImportForm(c, err)
	}
	ctx := c.Request().Context()
	preview := imports.Preview{ID: request.ID(c), Choices: in.Choices}
	preview.Report, preview.Reading, err = sheets.Import(ctx, h.memory.Importer, request.Caller(c), in)
	if refusal := page.Refusal(err); refusal != nil && refusal.Details.Field == "basis" {
		flash := ui.Flash{Message: refusal.Message, Tone: ui.Warn}
		return h.Redirect(c, imports.Path(workspace(c), preview.ID, in.Choices), flash)
	}
	if err != nil {
		return h.showPreview(c, preview, err, page.Status)
	}
	// The import has succeeded whether or not this works, and files that are left behind expire.
	_ = h.memory.Importer.DiscardUpload(ctx, request.Caller(c), preview.ID)
	flash := ui.Flash{Message: "Imported " + cmp.Or(preview.Report.Summary(), "nothing new") + "."}
	return h.Redirect(c, workspace(c).Path(string(ui.SectionRecalls)), flash)
}

func (h *Handlers) showPreview(
	c echo.Context,
	preview imports.Preview,
	err error,
	status func(*memory.Error) int,
) error {
	preview.Refusal = page.Refusal(err)
	if err != nil && preview.Refusal == nil {
		return err
	}
	// A replaced workbook may lack a sheet about which something was chosen.
	preview.Choices = preview.Choices.Among(preview.Reading.Labels())
	shell, err := h.Shell(c, "Check the import", ui.SectionRecalls)
	if err != nil {
		return err
	}
	// A live update needs only the sidebar, and must not read the files again.
	shell.RefreshURL = shell.Workspace.Path(imports.Page)
	return page.Render(c, status(preview.Refusal), imports.PreviewPage(shell, preview))
}

func (h *Handlers) showUndoImport(c echo.Context) error {
	undo, err := call(c, h.memory.Importer.Undo, importer.Undo{ID: request.ID(c), DryRun: true})
	if err != nil {
		return h.showImportForm(c, err)
	}
	shell, err := h.Shell(c, "Undo the import", ui.SectionRecalls)
	if err != nil {
		return err
	}
	shell.RefreshURL = shell.Workspace.Path(imports.Page)
	return page.Render(c, http.StatusOK, imports.UndoPage(shell, c.Request().URL, undo))
}

func (h *Handlers) undoImport(c echo.Context) error {
	undo, err := call(c, h.memory.Importer.Undo, importer.Undo{ID: request.ID(c)})
	if err != nil {
		return h.showImportForm(c, err)
	}
	flash := ui.Flash{Message: "Undid the import: " + cmp.Or(undo.Summary(), "nothing was left of it") + "."}
	return h.Redirect(c, workspace(c).Path(imports.Page), flash)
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
