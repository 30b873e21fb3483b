package web

import (
	"cmp"
	"io"
	"time"

	"github.com/labstack/echo/v4"

	"stale/handlers/request"
	"stale/memory"
	"stale/memory/recall"
	"stale/memory/recall/dossier"
	"stale/views/parts"
	"stale/views/recalls"
	"stale/views/ui"
)

func (h *Handlers) recallDossier(c echo.Context) error {
	return h.exportRecall(c, echo.MIMETextHTMLCharsetUTF8, func(w io.Writer, export *dossier.Export) error {
		c.Response().Header().Set(echo.HeaderContentSecurityPolicy, ui.ContentSecurityPolicy)
		return recalls.Dossier(workspace(c), export).Render(c.Request().Context(), w)
	})
}

func (h *Handlers) recallCSV(c echo.Context) error {
	board, err := h.recallBoard(c)
	if err != nil {
		return err
	}
	if board.State == recall.Cancelled {
		return memory.Errorf(memory.Conflict, "This recall is cancelled, so it has no findings. Its dossier has its history.")
	}
	return h.exportRecall(c, parts.CSVType, func(w io.Writer, export *dossier.Export) error {
		attach(c, export.ID+"-"+export.MadeAt.UTC().Format(time.DateOnly)+".csv")
		return recalls.WriteCSV(w, export)
	})
}

func (h *Handlers) exportRecall(
	c echo.Context,
	contentType string,
	write func(io.Writer, *dossier.Export) error,
) error {
	if err := h.awaitRecall(c); err != nil {
		return err
	}
	export, err := call(c, h.memory.Dossiers.Export, memory.IDQuery{ID: request.ID(c)})
	if err != nil {
		return err
	}
	c.Response().Header().Set(echo.HeaderContentType, contentType)
	if err := cmp.Or(write(patientWriter{c.Response()}, export), export.Err()); err != nil {
		cutShort(c, err)
	}
	return nil
}
