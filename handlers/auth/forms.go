package auth

import (
	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"stale/handlers/page"
	"stale/memory"
	"stale/views/ui"
)

// formPage draws a page, with the posted form filled in again if there is a refusal.
type formPage func(c echo.Context, refusal *memory.Error) error

func blank(show formPage) echo.HandlerFunc {
	return func(c echo.Context) error { return show(c, nil) }
}

// showAgain shows a form that failed, with its refusal. It returns any error that editing the form cannot fix.
func showAgain(c echo.Context, show formPage, err error) error {
	if refusal := page.Refusal(err); refusal != nil && refusal.Code != memory.Forbidden {
		return show(c, refusal)
	}
	return err
}

// finishForm redirects to a page with a message or, if err is set, shows the form again.
func (h *Handlers) finishForm(c echo.Context, show formPage, err error, path, message string) error {
	if err != nil {
		return showAgain(c, show, err)
	}
	return h.pages.Redirect(c, path, ui.Flash{Message: message})
}

func render(c echo.Context, refusal *memory.Error, view templ.Component) error {
	return page.Render(c, page.Status(refusal), view)
}
