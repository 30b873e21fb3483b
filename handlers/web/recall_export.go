package web

import (
	"cmp"
	"io"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"stale/handlers/request"
	"stale/memory"
	"stale/views/recalls"
	"stale/views/ui"
)

func (h *Handlers) recallDossier(c echo.Context) error {
	return h.exportRecall(c, echo.MIMETextHTMLCharsetUTF8, func(w io.Writer, export *memory.RecallExport) error {
		c.Response().Header().Set(echo.HeaderContentSecurityPolicy, ui.ContentSecurityPolicy)
		return recalls.Dossier(workspace(c), export).Render(c.Request().Context(), w)
	})
}

func (h *Handlers) recallCSV(c echo.Context) error {
	return h.exportRecall(c, "text/csv; charset=utf-8", func(w io.Writer, export *memory.RecallExport) error {
		attach(c, export.ID+"-"+export.MadeAt.UTC().Format(time.DateOnly)+".csv")
		return recalls.WriteCSV(w, export)
	})
}

func (h *Handlers) exportRecall(c echo.Context, contentType string, write func(io.Writer, *memory.RecallExport) error) error {
	if err := h.awaitRecall(c); err != nil {
		return err
	}
	export, err := call(c, h.memory.ExportRecall, memory.ItemQuery{ID: request.ID(c)})
	if err != nil {
		return err
	}
	c.Response().Header().Set(echo.HeaderContentType, contentType)
	if err := cmp.Or(write(patientWriter{c.Response()}, export), export.Err()); err != nil {
		cutShort(c, err)
	}
	return nil
}

// patientWriter gives a client its time for each part of a long answer, and not for the whole.
type patientWriter struct{ response *echo.Response }

func (w patientWriter) Write(part []byte) (int, error) {
	// A writer that takes no deadline has none to extend.
	_ = http.NewResponseController(w.response).SetWriteDeadline(time.Now().Add(exportPatience))
	return w.response.Write(part)
}
