package web

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"stale/handlers/api"
	"stale/handlers/page"
	"stale/views/reference"
	"stale/views/ui"
)

func (h *Handlers) showReference(c echo.Context) error {
	shell, err := h.Shell(c, "API reference", ui.SectionSettings)
	if err != nil {
		return err
	}
	tools, err := api.Reference()
	if err != nil {
		return err
	}
	return page.Render(c, http.StatusOK, reference.Page(shell, tools))
}
